#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <vector>

/// Events that carry what an experiment found, beside its maps and plots.
namespace cagtp::trace {

/// Text in columns, ready to show. Replaces the earlier table of the same title.
struct Table {
  std::string title;
  std::vector<std::string> columns;
  std::vector<std::vector<std::string>> rows;
  std::string note;
  bool of_dataset = false;  // it shows the input as read, and stays until the dataset changes
  bool operator==(const Table&) const = default;
};

/// A sample of the points in two dimensions, each in a group. Replaces the earlier scatter.
struct Scatter {
  std::string caption;
  std::string x_label;
  std::string y_label;
  std::vector<double> x;
  std::vector<double> y;
  std::vector<int> groups;  // a point's cluster or predicted class; empty before there are any
  std::vector<int> truth;   // its label; empty if there are none
  std::map<int, std::string> group_names;  // a number has the colour of that class in a map
  std::map<int, std::string> truth_names;
  static constexpr std::size_t most = 20'000;  // points
  bool operator==(const Scatter&) const = default;
};

/// A grid of values. Replaces the earlier heat map of the same title.
struct HeatMap {
  /// A confusion matrix counts samples, with a row a true class and a column a predicted one.
  enum class Role : std::uint8_t { values, confusion };
  Role role = Role::values;
  std::string title;
  std::string row_label;
  std::string column_label;
  std::string value_label;
  std::vector<std::string> rows;
  std::vector<std::string> columns;
  std::vector<double> values;  // row by row; NaN where there is none yet
  std::vector<int> classes;    // of a scene's confusion matrix: each row's value in the maps
  std::string note;
  bool operator==(const HeatMap&) const = default;
};

}  // namespace cagtp::trace
