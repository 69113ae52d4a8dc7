#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <vector>

namespace cagtp::data {

/// The columns that a model was trained on, which the tables that it is applied to must follow.
struct Columns {
  std::string source;                    // for people: the training table or the model
  std::size_t count = 0;                 // features, the unused ones included
  std::vector<std::string> names = {};   // of each; empty without a header
  std::vector<std::size_t> unused = {};  // ascending; a table may lack these
  std::string label_name = {};
  std::size_t width = 0;                        // as in Table
  std::vector<std::size_t> dropped = {};        // likewise
  std::optional<std::size_t> first_index = {};  // if the table was LIBSVM text
};

/// Which columns and rows of a table to read. A list has names, or positions from 1, with commas
/// between them.
struct TableChoices {
  std::string drop_columns = {};
  std::string keep_columns = {};  // these are features although they count up by one
  bool drop_missing = false;      // a row that lacks a value is left out, and not refused
  bool keep_all = false;          // as if `keep_columns` named every column
  /// Then only the columns that these need are read, and the labels are found by their name.
  std::optional<Columns> follows = {};
  std::string variable = {};  // of a MATLAB file
};

}  // namespace cagtp::data
