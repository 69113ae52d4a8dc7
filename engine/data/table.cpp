#include "engine/data/table.hpp"

#include <algorithm>
#include <cmath>
#include <new>
#include <numeric>

#include <fmt/format.h>

#include "engine/base/text.hpp"
#include "engine/base/units.hpp"
#include "engine/data/detail/input_file.hpp"
#include "engine/data/detail/npy.hpp"
#include "engine/data/detail/records.hpp"
#include "engine/data/detail/table_builder.hpp"
#include "engine/data/file_kind.hpp"

namespace cagtp::data {
namespace {

namespace fs = std::filesystem;
using detail::refuse;

Table read_npy_table(const fs::path& path, const std::string& label) {
  detail::NpyFile npy(path);
  if (npy.shape.empty() || npy.shape.size() > 2 || detail::product(npy.shape) == 0) {
    refuse(path, fmt::format("holds {}. Save the table as samples × features.",
                             detail::describe_shape(npy.shape)));
  }
  const std::size_t width = npy.array.shape[1];
  Table table{.rows = npy.shape[0], .format = "NumPy array"};
  detail::check_table_size(path, table.rows, width);
  std::vector<std::size_t> used(width);
  std::iota(used.begin(), used.end(), 0);
  const auto label_column = detail::find_label(path, label, used, {});
  table.columns = width - (label_column ? 1 : 0);
  {
    const std::string bytes = npy.read(0, table.rows * width);
    npy.array.values = bytes.data();
    table.values = detail::to_doubles(npy.array);
  }
  detail::Labels labels;
  std::size_t kept = 0;
  for (std::size_t at = 0; at < table.values.size(); ++at) {
    const double value = table.values[at];
    if (!std::isfinite(value)) {
      refuse(path, fmt::format("has {} in row {}, column {} (from 1), which is not a finite "
                               "number. Correct it, or remove that row.",
                               value, at / width + 1, at % width + 1));
    }
    if (label_column && at % width == label_column) {
      labels.add(path, fmt::to_string(value));
    } else {
      table.values[kept++] = value;
    }
  }
  table.values.resize(kept);
  labels.finish(table);
  return table;
}

/// It may have labels alone.
Table read_any(const fs::path& path, const std::string& label) {
  const bool npy = detail::lowercase_extension(path) == ".npy";
  if (const DatasetKind kind = kind_of(path); !npy && kind != DatasetKind::table) {
    refuse(path,
           fmt::format("is {}, not a table. Use CSV, TSV, LIBSVM text or .npy.",
                       kind == DatasetKind::matrix ? "a matrix" : "a scene or a binary file"));
  }
  try {
    if (npy) {
      return read_npy_table(path, label);
    }
    const std::vector<std::string> head = detail::read_head(path);
    return detail::looks_like_libsvm(head) ? detail::read_libsvm(path)
                                           : detail::read_separated(path, head, label);
  } catch (const std::bad_alloc&) {
    refuse(path, "does not fit in memory. Save a part of the table.");
  }
}

/// Column c moves to `places[c]`, and the others are zero.
void move_columns(Table& table, const std::vector<std::size_t>& places, std::size_t columns) {
  detail::check_table_size(table.name, table.rows, columns);
  std::vector<double> values(table.rows * columns);
  for (std::size_t row = 0; row < table.rows; ++row) {
    for (std::size_t c = 0; c < table.columns; ++c) {
      values[row * columns + places[c]] = table.values[row * table.columns + c];
    }
  }
  table.values = std::move(values);
  table.columns = columns;
}

/// A LIBSVM file does not show the columns at either end that are zero in all its rows.
void widen(Table& training, Table& test) {
  const auto first_of = [&](const Table& table) {
    return training.indices && test.indices ? table.indices.value_or(Table::Indices{}).first : 1;
  };
  const std::size_t first = std::min(first_of(training), first_of(test));
  const std::size_t columns =
      std::max(first_of(training) + training.columns, first_of(test) + test.columns) - first;
  for (Table* table : {&training, &test}) {
    if (table->indices && table->columns != columns) {
      std::vector<std::size_t> places(table->columns);
      std::iota(places.begin(), places.end(), first_of(*table) - first);
      move_columns(*table, places, columns);
      table->indices->first -= places[0];
    }
  }
}

void follow_names(const Table& training, Table& test) {
  if (training.column_names.empty() || test.column_names.empty() ||
      training.column_names == test.column_names) {
    return;
  }
  std::map<std::string, std::size_t> unmatched;
  for (std::size_t c = 0; c < training.columns; ++c) {
    unmatched[lowercase(training.column_names[c])] = c;
  }
  std::vector<std::size_t> places;
  for (const std::string& name : test.column_names) {
    const auto match = unmatched.extract(lowercase(name));
    if (!match) {
      test.notes.push_back(fmt::format("{} has no column {}, so columns are matched by position.",
                                       training.name, detail::excerpt(name)));
      return;
    }
    places.push_back(match.mapped());
  }
  move_columns(test, places, test.columns);
  test.column_names = training.column_names;
}

void share_classes(Table& training, Table& test) {
  detail::Labels both;
  for (const Table* table : {&training, &test}) {
    for (const std::string& name : table->classes) {
      both.add(test.name, name);
    }
  }
  Table merged;
  both.finish(merged);
  const std::size_t known = training.classes.size();
  if (known != 0 && merged.classes.size() > known) {
    test.notes.push_back(
        fmt::format("{} of its classes {} no row in {}.", merged.classes.size() - known,
                    merged.classes.size() == known + 1 ? "has" : "have", training.name));
  }
  for (std::uint32_t& label : training.labels) {
    label = merged.labels[label];
  }
  for (std::uint32_t& label : test.labels) {
    label = merged.labels[known + label];
  }
  training.classes = test.classes = merged.classes;
}

}  // namespace

Table read_table(const fs::path& path, const std::string& label) {
  Table table = read_any(path, label);
  if (table.columns == 0) {
    refuse(path,
           "has one column, which is taken as the labels, and no features. Check its separator, "
           "or use `--set label=none`.");
  }
  table.name = path.filename();
  return table;
}

void read_labels_into(Table& table, const fs::path& path) {
  Table labels = read_any(path, "last");
  if (labels.rows == table.rows + 1 && labels.label_name.empty() &&
      std::ranges::count(labels.labels, 0) == 1 && !detail::parse_number(labels.classes[0])) {
    // Above a column of words, only the count tells a header.
    labels.label_name = labels.classes[0];
    labels.classes.erase(labels.classes.begin());
    labels.labels.erase(labels.labels.begin());
    std::ranges::for_each(labels.labels, [](std::uint32_t& label) { --label; });
    --labels.rows;
  }
  if (labels.rows != table.rows || labels.columns != 0) {
    refuse(path, fmt::format("is {} × {}, but the labels of {} must be one column of {} rows. "
                             "Choose the file that belongs to this table.",
                             units::count(labels.rows), labels.columns + 1, table.name,
                             units::count(table.rows)));
  }
  table.label_name = std::move(labels.label_name);
  table.classes = std::move(labels.classes);
  table.labels = std::move(labels.labels);
  for (const std::string& note : labels.notes) {
    table.notes.push_back(fmt::format("In {}: {}", path.filename().string(), note));
  }
}

void match_tables(Table& training, Table& test) {
  widen(training, test);
  if (training.columns != test.columns) {
    refuse(test.name, fmt::format("has {} features beside its labels, but {} has {}. Give both "
                                  "the same columns.",
                                  test.columns, training.name, training.columns));
  }
  follow_names(training, test);
  share_classes(training, test);
}

}  // namespace cagtp::data
