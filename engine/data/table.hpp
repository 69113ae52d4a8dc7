#pragma once

#include <cstddef>
#include <cstdint>
#include <filesystem>
#include <optional>
#include <string>
#include <vector>

namespace cagtp::data {

/// Samples in rows and features in columns, with the label column set apart.
struct Table {
  std::string name;  // for people: the file's name
  std::size_t rows = 0;
  std::size_t columns = 0;
  std::vector<double> values;             // [row][column], all finite
  std::vector<std::string> column_names;  // empty without a header
  std::string label_name;
  /// Each distinct label, by value if all are numbers and else by first appearance. Numbers are in
  /// their shortest form, so +1 and 1.0 are both "1".
  std::vector<std::string> classes;
  std::vector<std::uint32_t> labels;  // a row's index in `classes`; empty without a label column
  std::vector<std::string> notes;     // what was passed over or assumed, as sentences
  std::string format = {};            // "Text with semicolons and decimal commas"
  /// Of a LIBSVM file: the index that its first column has, 0 or 1, and the columns that its own
  /// indices reach, which `match_tables` may add to.
  struct Indices {
    std::size_t first = 1;
    std::size_t columns = 0;
  };
  std::optional<Indices> indices = {};
};

/// Reads separated text, LIBSVM text (both also gzipped) or a .npy array of one or two dimensions.
/// `label` is a column's name, its position from 1 (or from -1, the last), `first`, `last` or
/// `none`; empty takes the column that holds text, if there is one. A LIBSVM file has its own
/// labels. Throws InputError, naming the file and the cause, and the row and column of a bad cell.
Table read_table(const std::filesystem::path& path, const std::string& label = {});

/// Labels the rows from a file of one column, such as the `y.npy` beside an `X.npy`.
void read_labels_into(Table& table, const std::filesystem::path& path);

/// Gives both tables the same columns and classes, so a class may have no training row. Throws
/// InputError if their columns cannot be the same.
void match_tables(Table& training, Table& test);

}  // namespace cagtp::data
