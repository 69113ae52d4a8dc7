#pragma once

#include <cstddef>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "engine/data/detail/records.hpp"

namespace cagtp::data::detail {

/// How a table lies in separated text, judged from its first rows.
struct Layout {
  enum class Column : std::uint8_t { numbers, text, empty, index };
  std::vector<Column> columns;
  std::size_t above = 0;           // rows before the first row of data
  std::vector<std::string> names;  // of every column, if one of those rows is a header
  std::vector<std::string> notes;
};

/// The separator that makes the most numbers in rows of one width.
char find_separator(std::span<const std::string> head);

/// `label` helps to tell a header that holds numbers.
Layout find_layout(std::span<const Record> rows, char separator, std::string_view label);

/// Whether the row begins with # and is not a row of numbers of this width.
bool is_comment(const Record& row, std::size_t width);

}  // namespace cagtp::data::detail
