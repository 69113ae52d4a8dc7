#pragma once

#include <cstddef>
#include <cstdint>
#include <filesystem>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "engine/data/table_choices.hpp"

namespace cagtp::data {

/// Samples in rows and features in columns, with the label column set apart.
struct Table {
  std::string name;  // for people: the file's name
  std::size_t rows = 0;
  std::size_t columns = 0;
  std::vector<double> values;             // [row][column], all finite
  std::vector<std::string> column_names;  // empty without a header
  std::string label_name;
  /// Each distinct label, by value if all are numbers and else by first appearance. Labels are one
  /// class if they have the same `class_key`.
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
  std::vector<std::size_t> unused = {};     // columns that are no features, ascending
  std::size_t width = 0;                    // the file's columns of data, its labels included
  std::vector<std::size_t> dropped = {};    // those of them that were asked to be left out
  std::vector<std::uint32_t> omitted = {};  // the file's rows of data that lack a value, ascending
};

/// Reads separated text, ARFF, LIBSVM text (all also gzipped) or a NumPy or MATLAB array of one or
/// two dimensions. `label` is a column's name, its position from 1 (or from -1, the last), `first`,
/// `last` or `none`; empty takes the column that holds text, if there is one. A LIBSVM file has its
/// own labels. Throws InputError, naming the file and the cause, and the row and column of a bad
/// cell.
Table read_table(const std::filesystem::path& path, const std::string& label = {},
                 const TableChoices& choices = {});

/// Labels the rows from a file of one column, such as the `y.npy` beside an `X.npy`. With
/// `drop_missing`, a row whose label is missing is left out. `variable` chooses among the vectors
/// of a MATLAB file.
void read_labels_into(Table& table, const std::filesystem::path& path, bool drop_missing = false,
                      const std::string& variable = {});

/// The place of each row among the file's rows of data, from 0.
std::vector<std::uint32_t> rows_in_file(const Table& table);

/// A whole number's shortest form, so "1" for +1 and 1.0; other text with its accents composed.
std::string class_key(std::string_view label);

Columns columns_of(const Table& table);

/// Gives a table those columns: by name if both have names, and else by position. Only beside
/// LIBSVM text may it have more, after them or before them; returns how many lie before. Throws
/// InputError if it lacks one that is used.
std::size_t follow(Table& table, const Columns& training);

/// Gives both tables the same columns and classes, so a class may have no training row. Throws as
/// `follow` does.
void match_tables(Table& training, Table& test);

}  // namespace cagtp::data
