#pragma once

#include <array>
#include <filesystem>
#include <map>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "engine/data/detail/words.hpp"
#include "engine/data/table.hpp"

/// What the readers of tables share.
namespace cagtp::data::detail {

/// Throws InputError past the limits: 2²⁰ columns, and 2²⁸ values, which take 2 GiB.
void check_table_size(const std::filesystem::path& path, std::size_t rows, std::size_t columns);

/// The column that `label` means, from 0, as `read_table` describes it. `used` lists the columns
/// that hold data, and `names` is empty or names every column. Throws InputError.
std::optional<std::size_t> find_label(const std::filesystem::path& path, std::string_view label,
                                      std::span<const std::size_t> used,
                                      std::span<const std::string> names);

/// Collects numbers written with either decimal mark. What 1,234 means is settled by the others.
class Numbers {
 public:
  void add(const Number& number, std::string_view text, std::uint64_t row);

  /// `usual` is the mark to assume where nothing shows it. Throws InputError if doubt remains.
  std::vector<double> finish(const std::filesystem::path& path, char usual);

  [[nodiscard]] std::size_t size() const { return values_.size(); }
  /// After `finish`.
  [[nodiscard]] bool decimal_commas() const { return marks_[1].sure; }

 private:
  struct Mark {
    bool sure = false;                  // some number has it as its decimal mark
    std::vector<std::size_t> doubtful;  // until then
    std::string example;                // the first doubtful number and its row
  };
  std::array<Mark, 2> marks_;  // the point and the comma
  std::vector<double> values_;
};

/// Collects a label a row.
class Labels {
 public:
  /// Throws InputError at more than 65,535 classes.
  void add(const std::filesystem::path& path, std::string_view text);

  /// Fills `classes` and `labels`.
  void finish(Table& table);

 private:
  std::map<std::string, std::uint32_t, std::less<>> index_;
  std::vector<std::string> texts_;
  std::vector<std::uint32_t> labels_;
};

/// "Row 1 was passed over as a title: …", for rows above the data that are not its header.
std::string note_on_titles(std::size_t count, std::uint64_t first_row, std::string_view first_text);

/// `head` is what `read_head` gives.
Table read_separated(const std::filesystem::path& path, std::span<const std::string> head,
                     std::string_view label);
bool looks_like_libsvm(std::span<const std::string> head);
Table read_libsvm(const std::filesystem::path& path);

}  // namespace cagtp::data::detail
