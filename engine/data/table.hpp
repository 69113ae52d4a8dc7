#pragma once

#include <cstddef>
#include <cstdint>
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
  std::vector<std::string> notes;     // how the file was read: its separator, rows passed over
};

}  // namespace cagtp::data
