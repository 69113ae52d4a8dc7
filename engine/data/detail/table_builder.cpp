#include "engine/data/detail/table_builder.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <utility>

#include <fmt/format.h>

#include "engine/base/text.hpp"
#include "engine/base/units.hpp"
#include "engine/data/detail/column_choice.hpp"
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

Table table_of_array(const fs::path& path, std::vector<double> values, std::size_t width,
                     std::string_view label, const TableChoices& choices, std::string format) {
  Table table{.format = std::move(format)};
  FileColumns file{std::vector<std::size_t>(width)};
  std::iota(file.used.begin(), file.used.end(), 0);
  const ColumnChoice choice{path, file, label, choices, table};
  std::vector<std::size_t> read = choice.features;
  if (choice.label) {
    read.push_back(*choice.label);
  }
  Labels labels;
  std::size_t kept = 0;
  for (std::uint32_t row = 0; row < values.size() / width; ++row) {
    const double* const cells = &values[row * width];
    const auto bad = std::ranges::find_if(read, [&](auto c) { return !std::isfinite(cells[c]); });
    if (bad != read.end()) {
      const bool missing = std::isnan(cells[*bad]);
      if (!missing || !choices.drop_missing) {
        refuse(path, fmt::format("has {} in row {}, column {} (from 1), which is not a finite "
                                 "number. {}",
                                 cells[*bad], row + 1, *bad + 1,
                                 missing ? missing_remedy : "Correct it, or remove that row."));
      }
      table.omitted.push_back(row);
      continue;
    }
    if (choice.label) {
      labels.add(path, fmt::to_string(cells[*choice.label]));
    }
    for (const std::size_t c : choice.features) {
      values[kept++] = cells[c];
    }
    ++table.rows;
  }
  values.resize(kept);
  table.values = std::move(values);
  note_omitted_rows(path, table);
  labels.finish(table);
  choice.mark_counters(table);
  return table;
}

void note_omitted_rows(const fs::path& path, Table& table) {
  const std::size_t count = table.omitted.size();
  if (table.rows == 0) {
    refuse(path, count == 0 ? "has no row of data. The copy may be incomplete."
                            : "lacks a value in every row. Leave out the columns that are mostly "
                              "empty, with `--set drop-columns=A,B`.");
  }
  if (count != 0) {
    table.notes.push_back(fmt::format(
        "{} of {} rows {} left out.", units::count(count), units::count(count + table.rows),
        count == 1 ? "lacks a value and was" : "lack a value and were"));
  }
}

void Numbers::add(const Number& number, std::string_view text, std::uint64_t row) {
  Mark& mark = marks_[number.mark == ',' ? 1 : 0];
  const auto place = [&] { return fmt::format("{} in row {}", excerpt(text), row); };
  if (number.mark != 0 && !number.doubtful && mark.sure++ == 0) {
    mark.first_sure = place();
    mark.doubtful = {};
  }
  if (number.mark != 0 && number.doubtful) {
    if (std::exchange(mark.latest_row, row) != row && mark.doubtful_rows++ == 0) {
      mark.first_doubtful = place();
    }
    if (mark.sure == 0) {
      mark.doubtful.push_back(values_.size());
    }
  }
  values_.push_back(number.value);
}

std::vector<double> Numbers::finish(const fs::path& path, char usual) {
  auto& [point, comma] = marks_;
  if (point.sure == 0 && comma.sure == 0) {
    if (comma.doubtful_rows != 0 && (usual != ',' || point.doubtful_rows != 0)) {
      refuse(path, fmt::format("has {}, whose comma may mark decimals or thousands. Save the "
                               "numbers with decimal points and no thousands separators.",
                               comma.first_doubtful));
    }
    comma.sure = comma.doubtful.size();
    return std::move(values_);
  }
  for (const auto& [own, other] : {std::pair{&point, &comma}, {&comma, &point}}) {
    if (own->doubtful_rows == 0 || other->sure == 0) {
      continue;
    }
    // One stray cell must not decide what a whole column means.
    if (own->sure != 0 || 2 * other->sure <= own->doubtful_rows) {
      const Mark* rarer = own->sure != 0 && own->sure < other->sure ? own : other;
      refuse(path, fmt::format("has {}, with a decimal {}, so {} may have decimals or thousands. "
                               "Write all numbers with one decimal mark and no thousands "
                               "separators.",
                               rarer->first_sure, rarer == &comma ? "comma" : "point",
                               own->first_doubtful));
    }
    for (const std::size_t at : own->doubtful) {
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
  struct Class {
    std::string name;
    std::optional<double> value;
    std::vector<std::uint32_t> texts;
  };
  std::vector<Class> classes;
  std::map<std::string, std::size_t> by_key;
  for (std::uint32_t t = 0; t < texts_.size(); ++t) {
    const std::string& text = texts_[t];
    const auto [entry, fresh] = by_key.emplace(class_key(text), classes.size());
    if (fresh) {
      // A code such as 007 keeps its zeros.
      const bool code = text.find_first_not_of("0123456789") == text.npos;
      const auto number = parse_number(text);
      classes.push_back(
          {code ? text : entry->first, number ? std::optional{number->value} : std::nullopt, {}});
    }
    classes[entry->second].texts.push_back(t);
  }

  std::map<std::string, const std::string*> by_letters;
  const std::string* word = nullptr;
  std::size_t numbers = 0;
  std::string twins;
  for (const Class& each : classes) {
    numbers += each.value ? 1 : 0;
    word = each.value ? word : &each.name;
    const std::string letters = each.value ? fmt::to_string(*each.value) : lowercase(each.name);
    if (const auto [earlier, fresh] = by_letters.emplace(letters, &each.name); !fresh) {
      twins = fmt::format("{} and {}", excerpt(*earlier->second), excerpt(each.name));
    }
  }
  if (!twins.empty()) {
    table.notes.push_back(fmt::format("The labels {} are different classes.", twins));
  }
  if (word == nullptr) {
    std::ranges::stable_sort(classes, {}, &Class::value);
  } else if (2 * numbers > classes.size()) {
    table.notes.push_back(
        fmt::format("The label {} is a class, though most are numbers.", excerpt(*word)));
  }

  std::vector<std::uint32_t> class_of(texts_.size());
  table.classes.clear();
  for (Class& each : classes) {
    for (const std::uint32_t t : each.texts) {
      class_of[t] = static_cast<std::uint32_t>(table.classes.size());
    }
    table.classes.push_back(std::move(each.name));
  }
  table.labels = std::move(labels_);
  std::ranges::for_each(table.labels, [&](std::uint32_t& label) { label = class_of[label]; });
}

std::string note_on_titles(std::size_t count, std::uint64_t first_row,
                           std::string_view first_text) {
  return count == 1
             ? fmt::format("Row {} was passed over as a title: {}.", first_row, excerpt(first_text))
             : fmt::format("{} rows above the data were passed over, from row {}: {}.", count,
                           first_row, excerpt(first_text));
}

}  // namespace cagtp::data::detail
