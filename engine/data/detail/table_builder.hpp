#pragma once

#include <array>
#include <filesystem>
#include <functional>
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

/// The table in `values`, which are [row][column] and `width` wide. Throws InputError.
Table table_of_array(const std::filesystem::path& path, std::vector<double> values,
                     std::size_t width, std::string_view label, const TableChoices& choices,
                     std::string format);

/// Notes how many rows lacked a value. Throws InputError if no row is left.
void note_omitted_rows(const std::filesystem::path& path, Table& table);

/// What the refusal of a missing value ends with.
inline constexpr std::string_view missing_remedy =
    "Fill it in, or leave out such rows with `--set missing=drop`.";

/// Collects numbers written with either decimal mark. What 1,234 means is settled by the others.
class Numbers {
 public:
  void add(const Number& number, std::string_view text, std::uint64_t row);

  /// `usual` is the mark to assume where nothing shows it. Throws InputError if doubt remains.
  std::vector<double> finish(const std::filesystem::path& path, char usual);

  [[nodiscard]] std::size_t size() const { return values_.size(); }
  /// After `finish`.
  [[nodiscard]] bool decimal_commas() const { return marks_[1].sure != 0; }

 private:
  struct Mark {
    std::size_t sure = 0;               // numbers that can only have it as their decimal mark
    std::string first_sure;             // with its row
    std::vector<std::size_t> doubtful;  // the places of the others, until a number is sure
    std::string first_doubtful;
    std::size_t doubtful_rows = 0;
    std::uint64_t latest_row = 0;  // of those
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

struct Layout;
struct Record;

/// The table in the rows of data that `next` gives, until it gives null.
Table read_rows(const std::filesystem::path& path, Layout layout, char separator,
                std::string_view label, const TableChoices& choices,
                const std::function<const Record*()>& next);

/// `head` is what `read_head` gives.
Table read_separated(const std::filesystem::path& path, std::span<const std::string> head,
                     std::string_view label, const TableChoices& choices);
bool looks_like_arff(const std::filesystem::path& path);
Table read_arff(const std::filesystem::path& path, std::string_view label,
                const TableChoices& choices);
bool looks_like_libsvm(std::span<const std::string> head);
Table read_libsvm(const std::filesystem::path& path, const TableChoices& choices);

}  // namespace cagtp::data::detail
