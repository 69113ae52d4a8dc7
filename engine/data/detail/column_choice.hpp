#pragma once

#include <cstddef>
#include <filesystem>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "engine/data/table.hpp"

namespace cagtp::data::detail {

/// The columns of a file, counted from 0.
struct FileColumns {
  std::vector<std::size_t> used;            // those that hold data, ascending; at least one
  std::vector<std::size_t> text = {};       // those of them that hold text
  std::span<const std::string> names = {};  // of every column; empty without a header
};

/// Which columns of a file become the features of a table, and which its labels.
class ColumnChoice {
 public:
  /// `wanted` is the `label` of `read_table`. Fills in all that `table` says of its columns.
  /// Throws InputError.
  ColumnChoice(const std::filesystem::path& path, const FileColumns& file, std::string_view wanted,
               const TableChoices& choices, Table& table);

  /// Once the table has its values: marks the features that only count its rows as unused.
  void mark_counters(Table& table) const;

  std::vector<std::size_t> features;
  std::optional<std::size_t> label;

 private:
  std::vector<std::size_t> kept_;  // even if they count the rows
};

/// How an option can name that column: by its name if that needs no quotes, or else by position.
std::string option_for(std::size_t column, std::span<const std::string> names);

}  // namespace cagtp::data::detail
