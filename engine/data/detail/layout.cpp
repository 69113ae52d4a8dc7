#include "engine/data/detail/layout.hpp"

#include <algorithm>
#include <array>
#include <map>
#include <set>

#include <fmt/format.h>

#include "engine/base/text.hpp"
#include "engine/data/detail/table_builder.hpp"

namespace cagtp::data::detail {
namespace {

using Column = Layout::Column;

bool is_number(const std::string& cell) { return parse_number(cell).has_value(); }

bool is_one_of(const std::string& cell, std::initializer_list<std::string_view> words) {
  return std::ranges::count(words, lowercase(cell)) != 0;
}

/// A value that is missing or broken does not make its row a header.
bool is_word(const std::string& cell) {
  return !is_number(cell) && !is_missing(cell) && !is_one_of(cell, {"inf", "-inf"});
}

std::size_t count_numbers(const Record& row) {
  return row.cells[0].starts_with('#')
             ? 0
             : static_cast<std::size_t>(std::ranges::count_if(row.cells, is_number));
}

struct Shape {
  std::size_t width = 0;
  std::size_t numbers = 0;
};

/// The width whose rows hold the most numbers; with none, the last row's.
Shape commonest_shape(std::span<const Record> rows) {
  Shape best{rows.empty() ? 0 : rows.back().cells.size()};
  std::map<std::size_t, std::size_t> numbers;
  for (const Record& row : rows) {
    const std::size_t total = numbers[row.cells.size()] += count_numbers(row);
    best = total > best.numbers ? Shape{row.cells.size(), total} : best;
  }
  return best;
}

std::vector<Column> judge_columns(std::span<const Record> rows, Shape shape) {
  std::vector<std::array<std::size_t, 3>> counts(shape.width);
  for (const Record& row : rows) {
    if (row.cells.size() == shape.width && (shape.numbers == 0 || count_numbers(row) != 0)) {
      for (std::size_t c = 0; c < shape.width; ++c) {
        ++counts[c][is_number(row.cells[c]) ? 0 : is_word(row.cells[c]) ? 1 : 2];
        counts[c][2] -= row.cells[c].empty() ? 1 : 0;
      }
    }
  }
  std::vector<Column> columns;
  columns.reserve(counts.size());
  for (const auto& [numbers, words, broken] : counts) {
    columns.push_back(numbers + words + broken == 0 ? Column::empty
                      : words > numbers             ? Column::text
                                                    : Column::numbers);
  }
  return columns;
}

/// Whether the first row, which counts 0, 1, 2 … from column `first`, is unlike the rows below it.
bool counts_the_columns(std::span<const Record> rows, const std::vector<Column>& columns,
                        std::size_t first) {
  // No longer row of data counts by chance, unless the whole table does.
  constexpr std::size_t telling_width = 4;
  constexpr std::size_t telling_rows = 10;
  const std::vector<std::string>& cells = rows[0].cells;
  const auto data = rows.subspan(1);
  if (first == 1) {
    return true;
  }
  if (std::ranges::count(data, cells, &Record::cells) != 0) {
    return false;
  }
  std::size_t fractional = 0;
  bool outside = false;
  for (std::size_t c = 0; c < cells.size(); ++c) {
    const auto any_cell = [&](const auto& holds) {
      return std::ranges::any_of(data, [&](const Record& row) {
        return c < row.cells.size() && is_number(row.cells[c]) && holds(row.cells[c]);
      });
    };
    const auto own = static_cast<double>(c);
    const auto value = [](const std::string& cell) {
      return parse_number(cell).value_or(Number{}).value;
    };
    if (columns[c] == Column::text) {
      return true;
    }
    fractional += any_cell([](const std::string& cell) { return !parse<long>(cell); }) ? 1 : 0;
    // A column that counts the rows from 0 lies above its first value.
    outside = outside || (c != 0 && !(any_cell([&](auto& cell) { return value(cell) <= own; }) &&
                                      any_cell([&](auto& cell) { return value(cell) >= own; })));
  }
  const bool goes_on = data[0].cells[0] == std::to_string(cells.size()) &&
                       data[0].cells.back() == std::to_string(2 * cells.size() - 1);
  return cells.size() == 2
             ? fractional == 2
             : fractional != 0 || (!goes_on && (cells.size() >= telling_width ||
                                                (outside && data.size() >= telling_rows)));
}

/// pandas names columns 0, 1, 2, and a spectrum's are its wavelengths beside a word like "class".
bool names_by_numbers(std::span<const Record> rows, const std::vector<Column>& columns,
                      std::string_view label) {
  const std::vector<std::string>& cells = rows[0].cells;
  if (cells.size() != columns.size() || rows.size() < 2) {
    return false;
  }
  const std::size_t first = cells[0].empty() ? 1 : 0;
  std::size_t counted = first;
  while (counted < cells.size() && cells[counted] == std::to_string(counted - first)) {
    ++counted;
  }
  if (counted == cells.size()) {
    return cells.size() > 1 && counts_the_columns(rows, columns, first);
  }
  // A column of any name that was added to a frame without names.
  const bool added = counted >= 3 && counted + 1 == cells.size();
  for (std::size_t c = 0; c < cells.size(); ++c) {
    const bool names_labels =
        is_word(cells[c]) &&
        (added ||
         is_one_of(cells[c], {"label", "labels", "class", "target", "category", "species", "id",
                              columns[c] == Column::numbers ? "y" : "label", lowercase(label)})) &&
        !is_one_of(cells[c], {"first", "last"});
    if (names_labels && std::ranges::none_of(rows.subspan(1), [&](const Record& row) {
          return c < row.cells.size() && row.cells[c] == cells[c];
        })) {
      return true;
    }
  }
  return false;
}

/// Counts the rows up to the last title or header before the first whole row of data. A row that
/// is mostly numbers is data, so that its bad cell is named.
std::size_t count_above(std::span<const Record> rows, const std::vector<Column>& columns,
                        std::string_view label) {
  const auto wanted = static_cast<std::size_t>(std::ranges::count(columns, Column::numbers));
  std::size_t above = 0;
  for (std::size_t r = 0; r < rows.size(); ++r) {
    const std::vector<std::string>& cells = rows[r].cells;
    const bool aligned = cells.size() == columns.size();
    std::size_t numbers = 0;
    std::size_t words = 0;
    for (std::size_t c = 0; c < cells.size(); ++c) {
      const bool text = c < columns.size() && columns[c] == Column::text &&
                        (aligned || (c == 0 && cells.size() > 1 && is_number(cells[1])));
      numbers += !text && is_number(cells[c]) ? 1 : 0;
      words += !text && is_word(cells[c]) ? 1 : 0;
    }
    // A row of units under a header has dashes where there are none.
    const bool units = r != 0 && above == r && numbers == 0 && cells[0] == "-";
    if (units || is_comment(rows[r], columns.size()) || words > numbers ||
        (!aligned && words == numbers && words != 0) ||
        names_by_numbers(rows.subspan(r), columns, label)) {
      above = r + 1;
    } else if (aligned && numbers >= wanted) {
      break;
    }
  }
  return above;
}

/// A row as the names of the columns, or nothing if it has another width.
std::vector<std::string> names_in(const Record& row, const Record& data, char separator,
                                  std::size_t width) {
  std::vector<std::string> names = row.cells;
  if (names[0].starts_with('#') && (names[0] != "#" || separator == ' ')) {
    names[0] = std::string{trim(std::string_view{names[0]}.substr(1))};
    if (names[0].empty()) {
      names.erase(names.begin());
    }
  }
  // R gives its column of row names no cell in the header.
  if (names.size() + 1 == width && names.size() > 1 && data.cells[0] == "1" &&
      row.stored + 1 == data.stored && separator == ' ') {
    names.emplace(names.begin());
  }
  const bool fits = names.size() == width || (names.size() > width && names.size() == data.stored);
  return fits ? names : std::vector<std::string>{};
}

/// Whether each row has a different whole number or word in that column.
bool holds_row_names(std::span<const Record> rows, std::size_t column) {
  std::set<std::string_view> seen;
  return std::ranges::all_of(rows, [&](const Record& row) {
    return column < row.cells.size() && seen.insert(row.cells[column]).second &&
           (parse<std::size_t>(row.cells[column]) || is_word(row.cells[column]));
  });
}

std::string text_of(const Record& row, char separator) {
  return fmt::to_string(fmt::join(row.cells, std::string(1, separator == '\t' ? ' ' : separator)));
}

}  // namespace

char find_separator(std::span<const std::string> head) {
  char best = ',';
  std::pair<std::size_t, bool> highest;
  for (const char separator : {'\t', ';', ',', '|', ' '}) {
    Splitter splitter(separator);
    std::vector<Record> rows;
    for (const std::string& line : head) {
      if (const Record* row = splitter.feed(line, 1)) {
        rows.push_back(*row);
      }
    }
    // Among words alone, a space is part of a cell.
    const Shape shape = commonest_shape(rows);
    const std::pair score{shape.numbers, shape.width > 1 && separator != ' '};
    if (score > highest) {
      highest = score;
      best = separator;
    }
  }
  return best;
}

bool is_comment(const Record& row, std::size_t width) {
  return row.cells[0].starts_with('#') &&
         (row.cells.size() != width || row.cells[0] == "#" || row.cells[0].starts_with("# ") ||
          (width > 1 && std::ranges::none_of(row.cells, is_number)));
}

Layout find_layout(std::span<const Record> rows, char separator, std::string_view label) {
  Layout layout{.columns = judge_columns(rows, commonest_shape(rows))};
  layout.above = count_above(rows, layout.columns, label);
  if (layout.above == rows.size()) {
    return layout;
  }
  const auto data = rows.subspan(layout.above);
  const Record* header = nullptr;
  std::ptrdiff_t fewest_blanks = 0;
  for (const Record& row : rows.first(layout.above)) {
    auto names = names_in(row, data[0], separator, layout.columns.size());
    const std::ptrdiff_t blanks = std::ranges::count(names, "");
    if (!names.empty() && (header == nullptr || blanks < fewest_blanks ||
                           (blanks == fewest_blanks && (separator == ' ' || names.size() == 1 ||
                                                        header->cells[0].starts_with('#'))))) {
      header = &row;
      fewest_blanks = blanks;
      layout.names = std::move(names);
    }
  }
  if (const std::size_t titles = layout.above - (header != nullptr ? 1 : 0); titles != 0) {
    const Record& first = rows[header == rows.data() ? 1 : 0];
    layout.notes.push_back(note_on_titles(titles, first.line, text_of(first, separator)));
  }
  if (header == nullptr) {
    return layout;
  }
  if (count_numbers(*header) != 0) {
    layout.notes.push_back(fmt::format("Row {} was taken as the header: {}.", header->line,
                                       excerpt(text_of(*header, separator))));
  }
  layout.columns.resize(layout.names.size(), Column::empty);
  for (std::size_t c = 0; c < layout.names.size(); ++c) {
    if (layout.columns[c] == Column::empty && !layout.names[c].empty()) {
      layout.columns[c] = Column::numbers;
    }
  }
  if (layout.columns.size() > 1 && layout.columns[0] != Column::empty &&
      is_one_of(layout.names[0], {"", "unnamed: 0"}) && holds_row_names(data, 0)) {
    layout.columns[0] = Column::index;
  }
  return layout;
}

}  // namespace cagtp::data::detail
