#include <algorithm>

#include <fmt/core.h>

#include "engine/base/units.hpp"
#include "engine/data/detail/input_file.hpp"
#include "engine/data/detail/layout.hpp"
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

class SeparatedReader {
 public:
  SeparatedReader(const fs::path& path, char separator)
      : path_(path), separator_(separator), records_(path, separator) {}

  Table read(std::size_t judged_by, std::string_view label) {
    std::vector<Record> first_rows;
    for (const Record* row = nullptr;
         first_rows.size() < judged_by && (row = records_.next()) != nullptr;) {
      first_rows.push_back(*row);
    }
    layout_ = find_layout(first_rows, separator_, label);
    if (layout_.above == first_rows.size()) {
      refuse(path_, fmt::format("has no row of numbers in its first {} rows. Save a table with a "
                                "row for each sample.",
                                std::max<std::size_t>(first_rows.size(), 1)));
    }
    choose_columns(label);
    for (const Record& row : std::span{first_rows}.subspan(layout_.above)) {
      add(row);
    }
    while (const Record* row = records_.next()) {
      add(*row);
    }

    table_.values = numbers_.finish(path_, separator_ == ';' ? ',' : '.');
    table_.format = fmt::format("Text with {}{}", name_of(separator_),
                                numbers_.decimal_commas() ? " and decimal commas" : "");
    if (comments_ != 0) {
      table_.notes.push_back(fmt::format("Comments among the data were passed over: {} {}.",
                                         units::count(comments_), comments_ == 1 ? "row" : "rows"));
    }
    // scikit-learn's own files begin with their size and their classes, not with names.
    if (layout_.names.size() > 2 && layout_.names[0] == std::to_string(table_.rows) &&
        layout_.names[1] == std::to_string(layout_.names.size() - 1)) {
      table_.column_names.clear();
      table_.label_name.clear();
    }
    labels_.finish(table_);
    return std::move(table_);
  }

 private:
  void choose_columns(std::string_view label) {
    std::vector<std::size_t> used;
    for (std::size_t c = 0; c < layout_.columns.size(); ++c) {
      if (layout_.columns[c] == Column::numbers || layout_.columns[c] == Column::text) {
        used.push_back(c);
      }
    }
    if (used.empty()) {
      refuse(path_, "has no column of data. Save a table with a row for each sample.");
    }
    label_ = find_label(path_, label, used, layout_.names);
    for (const std::size_t c : used) {
      label_ = label.empty() && layout_.columns[c] == Column::text ? c : label_;
    }
    table_.notes = layout_.notes;
    if (layout_.columns[0] == Column::index && label_ != 0) {
      table_.notes.emplace_back("Column 1 has no name and names the rows, so it was left out.");
    }
    std::erase(used, label_);
    table_.columns = used.size();
    if (!layout_.names.empty()) {
      for (const std::size_t c : used) {
        table_.column_names.push_back(layout_.names[c]);
      }
      table_.label_name = label_ ? layout_.names[*label_] : "";
    }
  }

  [[noreturn]] void refuse_cell(const Record& row, std::size_t column) const {
    const bool named = column < layout_.names.size() && !layout_.names[column].empty();
    const std::string place =
        fmt::format("row {}, column {}{}", row.line, column + 1,
                    named ? fmt::format(" ({})", excerpt(layout_.names[column])) : "");
    if (column >= row.cells.size() || row.cells[column].empty()) {
      refuse(path_, fmt::format("has no value in {}. Fill it in, or remove that row.", place));
    }
    const std::string cell = excerpt(row.cells[column]);
    if (column >= layout_.columns.size() || layout_.columns[column] == Column::empty) {
      refuse(path_, fmt::format("has {} in {}, where the other rows have nothing. Check that row "
                                "for stray {}.",
                                cell, place, name_of(separator_)));
    }
    refuse(path_, fmt::format("has {} in {}, which is not a number. {}", cell, place,
                              layout_.columns[column] == Column::text
                                  ? fmt::format("If that column holds the classes, choose it with "
                                                "`--set label={}`. Otherwise remove it.",
                                                column + 1)
                                  : "Correct it, or remove that row."));
  }

  void add(const Record& row) {
    const std::size_t width = layout_.columns.size();
    if (is_comment(row, width)) {
      ++comments_;
      return;
    }
    check_table_size(path_, ++table_.rows, table_.columns);
    for (std::size_t c = 0; c < std::max(width, row.cells.size()); ++c) {
      const std::string_view cell = c < row.cells.size() ? row.cells[c] : std::string_view{};
      const Column column = c < width ? layout_.columns[c] : Column::empty;
      if (c == label_) {
        cell.empty() ? refuse_cell(row, c) : labels_.add(path_, plain_spaces(cell));
      } else if (column == Column::numbers || column == Column::text) {
        const auto number = parse_number(cell);
        if (!number) {
          refuse_cell(row, c);
        }
        numbers_.add(*number, cell, row.line);
      } else if (column == Column::empty && !cell.empty()) {
        refuse_cell(row, c);
      }
    }
  }

  const fs::path& path_;
  char separator_;
  Records records_;
  Layout layout_;
  std::optional<std::size_t> label_;
  Numbers numbers_;
  Labels labels_;
  std::size_t comments_ = 0;
  Table table_;
};

}  // namespace

Table read_separated(const fs::path& path, std::span<const std::string> head,
                     std::string_view label) {
  return SeparatedReader(path, find_separator(head)).read(head.size(), label);
}

}  // namespace cagtp::data::detail
