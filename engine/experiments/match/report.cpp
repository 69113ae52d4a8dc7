#include "engine/experiments/match/report.hpp"

#include <algorithm>
#include <numeric>

#include <fmt/format.h>

#include "engine/base/csv_cell.hpp"
#include "engine/base/output_file.hpp"
#include "engine/base/output_plan.hpp"
#include "engine/base/printable.hpp"
#include "engine/base/units.hpp"

namespace cagtp::experiments::matching {
namespace {

constexpr std::size_t shown_rows = 10;

std::string shortened(const std::string& bytes) {
  constexpr std::size_t longest = 60;
  return printable(bytes.substr(0, longest)) + (bytes.size() > longest ? "…" : "");
}

std::size_t text_at(const data::Texts& texts, std::size_t byte) {
  return static_cast<std::size_t>(std::ranges::upper_bound(texts.ends, byte) - texts.ends.begin());
}

}  // namespace

trace::Table commonest_patterns(const data::Patterns& list, const std::vector<Found>& found) {
  std::vector<std::size_t> counts(list.patterns.size());
  for (const Found& match : found) {
    ++counts[match.pattern];
  }
  std::vector<std::size_t> order(counts.size());
  std::iota(order.begin(), order.end(), 0);
  std::ranges::stable_sort(order, std::greater{}, [&](std::size_t at) { return counts[at]; });
  order.resize(std::min(order.size(), shown_rows));
  trace::Table table{
      .title = "Commonest patterns",
      .columns = {"pattern", "line", "matches"},
      .note = fmt::format("{} of {} patterns occur.",
                          units::count(counts.size() - std::ranges::count(counts, 0)),
                          units::count(counts.size()))};
  for (const std::size_t at : order) {
    table.rows.push_back(
        {shortened(list.patterns[at]), std::to_string(list.lines[at]), units::count(counts[at])});
  }
  return table;
}

trace::Table first_matches(const data::Texts& texts, const data::Patterns& list,
                           const std::vector<Found>& found) {
  trace::Table table{.title = "First matches",
                     .columns = {"text", "offset", "pattern"},
                     .note = "An offset counts bytes from 0. Save a .csv file for all matches."};
  for (std::size_t row = 0; row < std::min(found.size(), shown_rows); ++row) {
    const std::size_t text = text_at(texts, found[row].first);
    table.rows.push_back({shortened(texts.names[text]),
                          std::to_string(found[row].first - texts.begin(text)),
                          shortened(list.patterns[found[row].pattern])});
  }
  return table;
}

void save_matches(const std::string& path, const data::Texts& texts, const data::Patterns& list,
                  const std::vector<Found>& found) {
  OutputPlan{texts.files}.check_not_an_input(path);
  OutputFile file{path};
  std::string rows = "text,offset,pattern,line\n";
  for (const auto& [first, pattern] : found) {
    const std::size_t text = text_at(texts, first);
    fmt::format_to(std::back_inserter(rows), "{},{},{},{}\n", csv_cell(texts.names[text]),
                   first - texts.begin(text), csv_cell(list.patterns[pattern]),
                   list.lines[pattern]);
    if (rows.size() > std::size_t{1} << 20U) {
      file.write(rows);
      rows.clear();
    }
  }
  file.write(rows);
  file.commit();
}

}  // namespace cagtp::experiments::matching
