#include <algorithm>

#include <fmt/format.h>

#include "engine/base/text.hpp"
#include "engine/base/units.hpp"
#include "engine/data/detail/column_choice.hpp"
#include "engine/data/detail/input_file.hpp"
#include "engine/data/detail/layout.hpp"
#include "engine/data/detail/names.hpp"
#include "engine/data/detail/table_builder.hpp"

namespace cagtp::data::detail {
namespace {

namespace fs = std::filesystem;
using Column = Layout::Column;

std::string_view name_of(char separator) {
  switch (separator) {
    case '\t':
      return "tabs";
    case ';':
      return "semicolons";
    case '|':
      return "bars";
    case ' ':
      return "spaces";
    default:
      return "commas";
  }
}

FileColumns columns_in(const fs::path& path, const Layout& layout) {
  FileColumns file{.used = {}, .names = layout.names};
  for (std::size_t c = 0; c < layout.columns.size(); ++c) {
    if (layout.columns[c] == Column::numbers || layout.columns[c] == Column::text) {
      file.used.push_back(c);
    }
    if (layout.columns[c] == Column::text) {
      file.text.push_back(c);
    }
  }
  if (file.used.empty()) {
    refuse(path, "has no column of data. Save a table with a row for each sample.");
  }
  return file;
}

/// Makes a table of rows of text.
class RowReader {
 public:
  RowReader(const fs::path& path, Layout layout, char separator, std::string_view label,
            const TableChoices& choices)
      : path_{path},
        separator_{separator},
        drop_missing_{choices.drop_missing},
        layout_{std::move(layout)},
        table_{.notes = layout_.notes},
        choice_{path, columns_in(path, layout_), label, choices, table_} {
    if (layout_.columns[0] == Column::index && choice_.label != 0) {
      table_.notes.emplace_back("Column 1 has no name and names the rows, so it was left out.");
    }
  }

  void add(const Record& row) {
    const std::size_t width = layout_.columns.size();
    if (is_comment(row, width)) {
      ++comments_;
      return;
    }
    for (std::size_t c = 0; c < row.cells.size(); ++c) {
      if (!row.cells[c].empty() && (c >= width || layout_.columns[c] == Column::empty)) {
        refuse(path_, fmt::format("has {} in {}, where the other rows have nothing. Check that row "
                                  "for stray {}.",
                                  excerpt(row.cells[c]), place_of(row, c), name_of(separator_)));
      }
    }
    if (drop_missing_ &&
        (lacks_label(row) || std::ranges::any_of(choice_.features, [&](std::size_t c) {
           return is_missing(cell_of(row, c));
         }))) {
      table_.omitted.push_back(static_cast<std::uint32_t>(table_.rows + table_.omitted.size()));
      return;
    }
    check_table_size(path_, ++table_.rows, table_.columns);
    for (const std::size_t c : choice_.features) {
      const auto number = parse_number(cell_of(row, c));
      if (!number) {
        refuse_cell(row, c);
      }
      numbers_.add(*number, cell_of(row, c), row.line);
    }
    if (const auto c = choice_.label) {
      const std::string_view cell = cell_of(row, *c);
      if (lacks_label(row)) {
        refuse_cell(row, *c);
      }
      if (first_list_.empty() && is_label_list(cell)) {
        first_list_ = fmt::format("{} in {}", excerpt(cell), place_of(row, *c));
      }
      labels_.add(path_, plain_spaces(cell));
    }
  }

  Table finish() {
    table_.values = numbers_.finish(path_, separator_ == ';' ? ',' : '.');
    if (!first_list_.empty() && separator_ != ';' && !numbers_.decimal_commas()) {
      refuse(path_, fmt::format("has {}, which is a multi-label: several classes of one sample. "
                                "Give each row one label, and write a decimal point in a number.",
                                first_list_));
    }
    table_.format = fmt::format("Text with {}{}", name_of(separator_),
                                numbers_.decimal_commas() ? " and decimal commas" : "");
    if (comments_ != 0) {
      table_.notes.push_back(fmt::format("Comments among the data were passed over: {} {}.",
                                         units::count(comments_), comments_ == 1 ? "row" : "rows"));
    }
    note_omitted_rows(path_, table_);
    labels_.finish(table_);
    choice_.mark_counters(table_);
    return std::move(table_);
  }

 private:
  static std::string_view cell_of(const Record& row, std::size_t column) {
    return column < row.cells.size() ? row.cells[column] : std::string_view{};
  }

  /// Among words, "none" and "-" may well be classes.
  [[nodiscard]] bool lacks_label(const Record& row) const {
    if (!choice_.label) {
      return false;
    }
    const std::string_view cell = cell_of(row, *choice_.label);
    return cell.empty() || cell == "?" ||
           (is_missing(cell) && (layout_.columns[*choice_.label] == Column::numbers ||
                                 (drop_missing_ && cell != "-" && lowercase(cell) != "none")));
  }

  [[nodiscard]] std::string place_of(const Record& row, std::size_t column) const {
    const bool named = column < layout_.names.size() && !layout_.names[column].empty();
    return fmt::format("row {}, column {}{}", row.line, column + 1,
                       named ? fmt::format(" ({})", excerpt(layout_.names[column])) : "");
  }

  /// Names every column that needs it, so that following the advice once is enough.
  [[nodiscard]] std::string remedy_for_text(std::size_t column) const {
    const std::vector<std::size_t> used = columns_in(path_, layout_).used;
    std::vector<std::string> options;
    for (std::size_t place = 0; place < used.size(); ++place) {
      const std::size_t c = used[place];
      if (std::ranges::binary_search(table_.dropped, place) ||
          (layout_.columns[c] == Column::text && c != choice_.label)) {
        options.push_back(option_for(c, layout_.names));
        column = choice_.label || !std::ranges::binary_search(choice_.features, c) ? column : c;
      }
    }
    return fmt::format(
        "Leave out the text with `--set drop-columns={}`. If a column holds the classes, choose it "
        "instead, like `--set label={}`.",
        fmt::join(options, ","), option_for(column, layout_.names));
  }

  [[noreturn]] void refuse_cell(const Record& row, std::size_t column) const {
    const std::string_view cell = cell_of(row, column);
    const std::string place = place_of(row, column);
    std::string remedy = layout_.columns[column] == Column::text && column != choice_.label
                             ? remedy_for_text(column)
                         : is_missing(cell) ? std::string{missing_remedy}
                                            : "Correct it, or remove that row.";
    if (column == choice_.label && table_.rows == 1) {
      remedy += " If no row has a label, use `--set label=none`.";
    }
    refuse(path_, cell.empty()
                      ? fmt::format("has no value in {}. {}", place, remedy)
                      : fmt::format("has {} in {}, which is not a {}. {}", excerpt(cell), place,
                                    column == choice_.label ? "label" : "number", remedy));
  }

  const fs::path& path_;
  char separator_;
  bool drop_missing_;
  Layout layout_;
  Table table_;
  ColumnChoice choice_;
  Numbers numbers_;
  Labels labels_;
  std::size_t comments_ = 0;
  std::string first_list_;  // a label like 1,4, and its place
};

}  // namespace

Table read_rows(const fs::path& path, Layout layout, char separator, std::string_view label,
                const TableChoices& choices, const std::function<const Record*()>& next) {
  RowReader reader{path, std::move(layout), separator, label, choices};
  while (const Record* row = next()) {
    reader.add(*row);
  }
  return reader.finish();
}

Table read_separated(const fs::path& path, std::span<const std::string> head,
                     std::string_view label, const TableChoices& choices) {
  const char separator = find_separator(head);
  Records records{path, separator};
  std::vector<Record> first_rows;
  for (const Record* row = nullptr;
       first_rows.size() < head.size() && (row = records.next()) != nullptr;) {
    first_rows.push_back(*row);
  }
  Layout layout = find_layout(first_rows, separator, label);
  std::size_t at = layout.above;
  if (at == first_rows.size()) {
    refuse(path, fmt::format("has no row of numbers in its first {} rows. Save a table with a "
                             "row for each sample.",
                             std::max<std::size_t>(first_rows.size(), 1)));
  }
  // scikit-learn's own files begin with their size and their classes, not with names.
  if (auto& names = layout.names; names.size() > 2 && parse<std::size_t>(names[0]) &&
                                  names[1] == std::to_string(names.size() - 1) &&
                                  !parse_number(names[2])) {
    names.clear();
  }
  return read_rows(path, std::move(layout), separator, label, choices,
                   [&] { return at < first_rows.size() ? &first_rows[at++] : records.next(); });
}

}  // namespace cagtp::data::detail
