#include "engine/data/detail/column_choice.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

#include <fmt/format.h>

#include "engine/base/errors.hpp"
#include "engine/base/text.hpp"
#include "engine/data/detail/input_file.hpp"
#include "engine/data/detail/names.hpp"
#include "engine/data/detail/records.hpp"
#include "engine/data/detail/words.hpp"

namespace cagtp::data::detail {
namespace {

namespace fs = std::filesystem;
using Places = std::vector<std::size_t>;

/// Fewer rows count up by one by chance too often.
constexpr std::size_t fewest_counted_rows = 3;

/// The column with that name, or at that position, or the first or last of `used`.
std::optional<std::size_t> find_column(std::string_view text, const Places& used,
                                       std::span<const std::string> names) {
  const std::string name{trim(text)};
  const std::string word = lowercase(name);
  if (word == "first" || word == "last") {
    return word == "first" ? used.front() : used.back();
  }
  // A header of 0, 1, 2 must not turn position 2 into the third column unseen.
  if (const auto position = parse<std::ptrdiff_t>(name)) {
    if (*position > 0 && std::cmp_less_equal(*position, std::max(used.back() + 1, names.size()))) {
      return *position - 1;
    }
    if (*position <= 0) {
      return *position < 0 && *position >= -std::ssize(used)
                 ? std::optional{*(used.end() + *position)}
                 : std::nullopt;
    }
  }
  return match_names({&name, 1}, names).front();
}

[[noreturn]] void refuse_column(const fs::path& path, const FileColumns& file,
                                std::string_view option, std::string_view text) {
  if (const auto position = parse<std::ptrdiff_t>(trim(text))) {
    refuse(path, fmt::format("has no column {}, which {} names. Its columns count from 1 to {}.",
                             *position, option, file.used.back() + 1));
  }
  refuse(path, fmt::format("has no column named {}{}. Set {} to {}first, last{} or a position "
                           "from 1.",
                           excerpt(text), file.names.empty() ? ", and no header" : "", option,
                           file.names.empty() ? "" : some_names(file.names) + ", ",
                           option == "label" ? ", none" : ""));
}

/// The columns of a list. A table that follows a model need not have them all.
Places find_columns(const fs::path& path, const FileColumns& file, std::string_view option,
                    const std::string& list, bool all) {
  if (trim(list).empty()) {
    return {};
  }
  // A name may hold a comma.
  if (const auto one = find_column(list, file.used, file.names)) {
    return {*one};
  }
  Splitter splitter{','};
  const Record* entries = splitter.feed(list, 1);
  if (entries == nullptr) {
    refuse_column(path, file, option, list);
  }
  Places found;
  for (const std::string& entry : entries->cells) {
    if (entry.empty()) {
      continue;
    }
    if (const auto column = find_column(entry, file.used, file.names)) {
      found.push_back(*column);
    } else if (all) {
      refuse_column(path, file, option, entry);
    }
  }
  return found;
}

/// Of each column: whether a model uses the feature of that name.
std::vector<bool> needed_by(const Columns& model, std::span<const std::string> names) {
  std::vector<bool> needed(names.size());
  const auto places = match_names(model.names, names);
  for (std::size_t f = 0; f < places.size(); ++f) {
    if (const auto place = places[f]; place && !std::ranges::binary_search(model.unused, f)) {
      needed[*place] = true;
    }
  }
  return needed;
}

std::vector<std::string> names_at(const Places& columns, std::span<const std::string> names) {
  std::vector<std::string> chosen;
  for (const std::size_t c : columns) {
    if (c < names.size()) {
      chosen.push_back(names[c]);
    }
  }
  return chosen;
}

}  // namespace

ColumnChoice::ColumnChoice(const fs::path& path, const FileColumns& file, std::string_view wanted,
                           const TableChoices& choices, Table& table)
    : features{file.used} {
  const Columns* const model = choices.follows ? &*choices.follows : nullptr;
  const bool by_name = model != nullptr && are_comparable(model->names, file.names);
  Places dropped = find_columns(path, file, "drop-columns", choices.drop_columns, model == nullptr);
  if (model != nullptr && !by_name && model->width == file.used.size()) {
    for (const std::size_t place : model->dropped) {
      dropped.push_back(file.used.at(place));
    }
  }
  std::ranges::sort(dropped);
  std::erase_if(features, [&](std::size_t c) { return std::ranges::binary_search(dropped, c); });
  if (features.empty()) {
    refuse(path, "has no column beside those that drop-columns names. Keep some.");
  }
  table.width = file.used.size();
  for (std::size_t place = 0; place < file.used.size(); ++place) {
    if (std::ranges::binary_search(dropped, file.used[place])) {
      table.dropped.push_back(place);
    }
  }

  const std::string word = lowercase(trim(wanted));
  if (word.empty()) {
    for (const std::size_t c : file.text) {
      label = std::ranges::binary_search(dropped, c) ? label : c;
    }
  } else if (word != "none") {
    label = find_column(wanted, features, file.names);
    if (!label || *label > file.used.back()) {
      refuse_column(path, file, "label", wanted);
    }
    if (std::ranges::binary_search(dropped, *label)) {
      refuse(path, fmt::format("has its labels in column {}, which drop-columns names too. Change "
                               "one of the two.",
                               *label + 1));
    }
  }
  if (by_name) {
    const std::vector<bool> needed = needed_by(*model, file.names);
    if (label && (needed[*label] || word == "last")) {
      const auto named = match_names({&model->label_name, 1}, file.names).front();
      if (named && !model->label_name.empty() && !needed[*named]) {
        label = named;
      } else if (needed[*label]) {
        label.reset();
        table.notes.emplace_back("It has no column of labels, so its rows are not scored.");
      }
    }
    Places spare = features;
    std::erase_if(spare, [&](std::size_t c) { return needed[c] || c == label; });
    std::erase_if(features, [&](std::size_t c) { return !needed[c]; });
    if (features.empty()) {
      refuse(path, fmt::format("has none of the columns of {}: {}. Give them those names.",
                               model->source, some_names(model->names)));
    }
    if (!spare.empty()) {
      table.notes.push_back(fmt::format("What {} does not use was left out: {}.", model->source,
                                        some_names(names_at(spare, file.names))));
    }
  }
  std::erase(features, label);
  kept_ = choices.keep_all || model != nullptr
              ? features
              : find_columns(path, file, "keep-columns", choices.keep_columns, true);
  std::ranges::sort(kept_);

  table.columns = features.size();
  table.column_names = names_at(features, file.names);
  table.label_name = label && !file.names.empty() ? file.names[*label] : "";
}

void ColumnChoice::mark_counters(Table& table) const {
  const std::vector<std::uint32_t> rows = rows_in_file(table);
  const auto counts = [&](std::size_t f) {
    const double first = table.values[f];
    std::size_t row = 0;
    while (row < table.rows &&
           table.values[row * table.columns + f] - first == rows[row] - rows[0]) {
      ++row;
    }
    return row == table.rows && first == std::floor(first);
  };
  Places counters;
  for (std::size_t f = 0; f < table.columns && table.rows >= fewest_counted_rows; ++f) {
    if (!std::ranges::binary_search(kept_, features[f]) &&
        !std::ranges::binary_search(table.unused, f) && counts(f)) {
      counters.push_back(f);
    }
  }
  if (counters.size() + table.unused.size() == table.columns) {
    return;
  }
  table.unused.insert(table.unused.end(), counters.begin(), counters.end());
  std::ranges::sort(table.unused);
  for (const std::size_t f : counters) {
    const bool named = !table.column_names.empty();
    const std::string option = named ? option_for(0, {&table.column_names[f], 1}) : "1";
    table.notes.push_back(fmt::format(
        "Column {}{} counts up by one, so it is left out of learning. To use it, add `--set "
        "keep-columns={}`.",
        features[f] + 1, named ? fmt::format(" ({})", excerpt(table.column_names[f])) : "",
        option == "1" ? std::to_string(features[f] + 1) : option));
  }
}

std::string option_for(std::size_t column, std::span<const std::string> names) {
  const std::string word = column < names.size() ? lowercase(names[column]) : "";
  const bool plain =
      !word.empty() && word[0] >= 'a' && word[0] <= 'z' &&
      word.find_first_not_of("abcdefghijklmnopqrstuvwxyz0123456789_-.") == word.npos &&
      word != "first" && word != "last" && word != "none" &&
      std::ranges::count(names, names[column]) == 1;
  return plain ? names[column] : std::to_string(column + 1);
}

}  // namespace cagtp::data::detail
