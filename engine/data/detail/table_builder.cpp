#include "engine/data/detail/table_builder.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

#include <fmt/format.h>

#include "engine/base/text.hpp"
#include "engine/base/units.hpp"
#include "engine/data/detail/input_file.hpp"

namespace cagtp::data::detail {

namespace fs = std::filesystem;

void check_table_size(const fs::path& path, std::size_t rows, std::size_t columns) {
  constexpr std::size_t most_columns = std::size_t{1} << 20;
  constexpr std::size_t most_values = std::size_t{1} << 28;
  if (columns > most_columns || rows > most_values / std::max<std::size_t>(columns, 1)) {
    refuse(path, fmt::format("reaches {} rows × {} columns, and the limits are {} columns and {} "
                             "values. Save a part of the table.",
                             units::count(rows), units::count(columns), units::count(most_columns),
                             units::count(most_values)));
  }
}

std::optional<std::size_t> find_label(const fs::path& path, std::string_view label,
                                      std::span<const std::size_t> used,
                                      std::span<const std::string> names) {
  const std::string wanted = lowercase(trim(label));
  if (wanted.empty() || wanted == "none") {
    return std::nullopt;
  }
  if (wanted == "first" || wanted == "last") {
    return wanted == "first" ? used.front() : used.back();
  }
  if (const auto exact = std::ranges::find(names, trim(label)); exact != names.end()) {
    // A header of 0, 1, 2 must not turn position 2 into the third column unseen.
    if (const auto position = parse<int>(wanted); !position || *position > std::ssize(names)) {
      return exact - names.begin();
    }
  }
  if (const auto position = parse<std::ptrdiff_t>(wanted)) {
    if (*position > 0 && std::cmp_less_equal(*position, used.back() + 1)) {
      return *position - 1;
    }
    if (*position < 0 && *position >= -std::ssize(used)) {
      return *(used.end() + *position);
    }
    refuse(path, fmt::format("has no column {} to take the labels from. Its columns count from 1 "
                             "to {}.",
                             *position, used.back() + 1));
  }
  if (const auto named = std::ranges::find(names, wanted, lowercase); named != names.end()) {
    return named - names.begin();
  }
  constexpr std::size_t most_listed = 12;
  std::string known;
  for (std::size_t i = 0; i < std::min(names.size(), most_listed); ++i) {
    known += excerpt(names[i]) + (i + 1 == most_listed ? ", …, " : ", ");
  }
  refuse(path, fmt::format("has no column named {}{}. Set label to {}first, last, none or a "
                           "position from 1.",
                           excerpt(label), names.empty() ? ", and no header" : "", known));
}

void Numbers::add(const Number& number, std::string_view text, std::uint64_t row) {
  if (Mark& mark = marks_[number.mark == ',' ? 1 : 0]; number.mark != 0 && !mark.sure) {
    if (!number.doubtful) {
      mark = {.sure = true};
    } else {
      if (mark.doubtful.empty()) {
        mark.example = fmt::format("{} in row {}", excerpt(text), row);
      }
      mark.doubtful.push_back(values_.size());
    }
  }
  values_.push_back(number.value);
}

std::vector<double> Numbers::finish(const fs::path& path, char usual) {
  auto& [point, comma] = marks_;
  if (!point.sure && !comma.sure && !comma.doubtful.empty()) {
    if (usual != ',' || !point.doubtful.empty()) {
      refuse(path, fmt::format("has {}, whose comma may mark decimals or thousands. Save the "
                               "numbers with decimal points and no thousands separators.",
                               comma.example));
    }
    comma = {.sure = true};
  }
  if (point.sure != comma.sure) {
    for (const std::size_t at : (point.sure ? comma : point).doubtful) {
      values_[at] = std::round(values_[at] * 1000);
    }
  }
  return std::move(values_);
}

void Labels::add(const fs::path& path, std::string_view text) {
  auto found = index_.find(text);
  if (found == index_.end()) {
    if (texts_.size() == UINT16_MAX) {
      refuse(path,
             "has more than 65,535 different labels, which is the limit. Check that the label "
             "column holds classes.");
    }
    found = index_.emplace(text, texts_.size()).first;
    texts_.emplace_back(text);
  }
  labels_.push_back(found->second);
}

void Labels::finish(Table& table) {
  table.labels = std::move(labels_);
  std::vector<double> values;
  std::map<std::string, const std::string*> by_letters;
  const std::string* word = nullptr;
  std::string twins;
  for (const std::string& text : texts_) {
    if (const auto number = parse_number(text)) {
      values.push_back(number->value + 0.0);  // which makes 0 of -0
      continue;
    }
    word = &text;
    if (const auto [earlier, fresh] = by_letters.emplace(lowercase(text), &text); !fresh) {
      twins = fmt::format("{} and {}", excerpt(*earlier->second), excerpt(text));
    }
  }
  if (word != nullptr) {
    if (values.size() > by_letters.size()) {
      table.notes.push_back(
          fmt::format("The label {} is a class, though most are numbers.", excerpt(*word)));
    }
    if (!twins.empty()) {
      table.notes.push_back(fmt::format("The labels {} are different classes.", twins));
    }
    table.classes = std::move(texts_);
    return;
  }
  std::vector<double> sorted = values;
  std::ranges::sort(sorted);
  sorted.erase(std::unique(sorted.begin(), sorted.end()), sorted.end());
  for (std::uint32_t& label : table.labels) {
    label = static_cast<std::uint32_t>(std::ranges::lower_bound(sorted, values[label]) -
                                       sorted.begin());
  }
  table.classes.clear();
  for (const double value : sorted) {
    table.classes.push_back(fmt::to_string(value));
  }
}

std::string note_on_titles(std::size_t count, std::uint64_t first_row,
                           std::string_view first_text) {
  return count == 1
             ? fmt::format("Row {} was passed over as a title: {}.", first_row, excerpt(first_text))
             : fmt::format("{} rows above the data were passed over, from row {}: {}.", count,
                           first_row, excerpt(first_text));
}

}  // namespace cagtp::data::detail
