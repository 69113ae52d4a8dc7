#include "engine/data/table.hpp"

#include <algorithm>
#include <new>

#include <fmt/format.h>

#include "engine/base/units.hpp"
#include "engine/data/detail/input_file.hpp"
#include "engine/data/detail/mat.hpp"
#include "engine/data/detail/names.hpp"
#include "engine/data/detail/npy.hpp"
#include "engine/data/detail/records.hpp"
#include "engine/data/detail/table_builder.hpp"
#include "engine/data/file_kind.hpp"

namespace cagtp::data {
namespace {

namespace fs = std::filesystem;
using detail::refuse;

Table read_npy_table(const fs::path& path, const std::string& label, const TableChoices& choices) {
  detail::NpyFile npy(path);
  if (npy.shape.empty() || npy.shape.size() > 2 || detail::product(npy.shape) == 0) {
    refuse(path, fmt::format("holds {}. Save the table as samples × features.",
                             detail::describe_shape(npy.shape)));
  }
  const std::size_t width = npy.array.shape[1];
  detail::check_table_size(path, npy.shape[0], width);
  std::vector<double> values;
  {
    const std::string bytes = npy.read(0, npy.shape[0] * width);
    npy.array.values = bytes.data();
    values = detail::to_doubles(npy.array);
  }
  return detail::table_of_array(path, std::move(values), width, label, choices, "NumPy array");
}

Table table_of(const fs::path& path, detail::MatTable array, const std::string& label,
               const TableChoices& choices) {
  return detail::table_of_array(path, std::move(array.values), array.width, label, choices,
                                "MATLAB array");
}

/// It may have labels alone.
Table read_any(const fs::path& path, const std::string& label, const TableChoices& choices) {
  const bool npy = detail::lowercase_extension(path) == ".npy";
  if (const DatasetKind kind = kind_of(path);
      !npy && !detail::is_matlab(path) && kind != DatasetKind::table) {
    refuse(path,
           fmt::format("is {}, not a table. Use CSV, TSV, LIBSVM text, .npy or .mat.",
                       kind == DatasetKind::matrix ? "a matrix" : "a scene or a binary file"));
  }
  try {
    if (npy) {
      return read_npy_table(path, label, choices);
    }
    if (detail::is_matlab(path)) {
      return table_of(path, detail::read_mat_table(path, choices.variable), label, choices);
    }
    const std::vector<std::string> head = detail::read_head(path);
    if (detail::looks_like_arff(path)) {
      return detail::read_arff(path, label, choices);
    }
    return detail::looks_like_libsvm(head) ? detail::read_libsvm(path, choices)
                                           : detail::read_separated(path, head, label, choices);
  } catch (const std::bad_alloc&) {
    refuse(path, "does not fit in memory. Save a part of the table.");
  }
}

/// Only the count of the rows tells a header that is one word above words, or the 0 that pandas
/// writes above a series without a name.
bool begins_with_header(const Table& labels, std::size_t rows_wanted) {
  if (labels.rows + labels.omitted.size() != rows_wanted + 1 || labels.labels.empty() ||
      !labels.label_name.empty() || !labels.format.starts_with("Text")) {
    return false;
  }
  const std::string& first = labels.classes[labels.labels[0]];
  return first == "0" ||
         (!detail::parse_number(first) && std::ranges::count(labels.labels, labels.labels[0]) == 1);
}

/// The index that pandas writes before a series, where no header shows it to be one.
bool has_only_an_index(const Table& labels) {
  const std::vector<std::uint32_t> rows = rows_in_file(labels);
  return labels.columns == 1 && labels.rows > 1 &&
         std::ranges::equal(labels.values, rows, [&](double value, double row) {
           return value - labels.values[0] == row - rows[0];
         });
}

}  // namespace

Table read_table(const fs::path& path, const std::string& label, const TableChoices& choices) {
  Table table = read_any(path, label, choices);
  if (table.columns == 0) {
    refuse(path,
           "has one column, which is taken as the labels, and no features. Check its separator, "
           "or use `--set label=none`.");
  }
  table.name = path.filename();
  return table;
}

void read_labels_into(Table& table, const fs::path& path, bool drop_missing,
                      const std::string& variable) {
  const std::size_t rows = table.rows + table.omitted.size();
  const TableChoices choices{.drop_missing = drop_missing};
  const Table column =
      detail::is_matlab(path)
          ? table_of(path, detail::read_mat_column(path, rows, variable), "last", choices)
          : read_any(path, "last", choices);
  const std::size_t header = begins_with_header(column, rows) ? 1 : 0;
  if (const std::size_t found = column.rows + column.omitted.size() - header;
      found != rows || (column.columns != 0 && !has_only_an_index(column))) {
    refuse(path,
           fmt::format("is {} × {}, but the labels of {} must be one column of {} rows. "
                       "Choose the file that belongs to this table.",
                       units::count(found), column.columns + 1, table.name, units::count(rows)));
  }
  std::vector<const std::string*> texts(rows + header);
  for (std::size_t at = 0; const std::uint32_t row : rows_in_file(column)) {
    texts[row] = &column.classes[column.labels[at++]];
  }

  detail::Labels labels;
  std::size_t kept = 0;
  for (std::size_t at = 0; const std::uint32_t row : rows_in_file(table)) {
    if (const std::string* text = texts[row + header]) {
      labels.add(path, *text);
      for (std::size_t c = 0; c < table.columns; ++c) {
        table.values[kept * table.columns + c] = table.values[at * table.columns + c];
      }
      ++kept;
    } else {
      table.omitted.push_back(row);
    }
    ++at;
  }
  if (kept == 0) {
    refuse(path, fmt::format("has no label for any whole row of {}. Fill them in.", table.name));
  }
  std::ranges::sort(table.omitted);
  table.rows = kept;
  table.values.resize(kept * table.columns);
  table.label_name = header != 0 ? column.classes[column.labels[0]] : column.label_name;
  Table finished;
  labels.finish(finished);
  table.classes = std::move(finished.classes);
  table.labels = std::move(finished.labels);
  for (const std::string& note : header != 0 ? finished.notes : column.notes) {
    table.notes.push_back(fmt::format("In {}: {}", path.filename().string(), note));
  }
}

std::vector<std::uint32_t> rows_in_file(const Table& table) {
  std::vector<std::uint32_t> rows;
  rows.reserve(table.rows);
  for (std::uint32_t row = 0; rows.size() < table.rows; ++row) {
    if (!std::ranges::binary_search(table.omitted, row)) {
      rows.push_back(row);
    }
  }
  return rows;
}

std::string class_key(std::string_view label) {
  return detail::whole_number(label).value_or(detail::composed(label));
}

}  // namespace cagtp::data
