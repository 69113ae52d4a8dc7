#pragma once

#include <cstdint>
#include <filesystem>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "engine/data/detail/lines.hpp"

struct csv_parser;

namespace cagtp::data::detail {

/// The first lines of a text file that are not blank, from which its layout is judged.
std::vector<std::string> read_head(const std::filesystem::path& path);

/// A row of separated text. Its cells are trimmed, and the last is not empty.
struct Record {
  std::uint64_t line = 0;
  std::vector<std::string> cells;
  std::size_t stored = 0;  // cells, with the empty ones at its end
};

/// Splits lines with libcsv. The separator ' ' stands for any run of spaces and tabs.
class Splitter {
 public:
  /// A row is cut off after one cell more.
  static constexpr std::size_t max_cells = std::size_t{1} << 17;

  explicit Splitter(char separator, char quote = '"');
  Splitter(const Splitter&) = delete;
  Splitter& operator=(const Splitter&) = delete;
  ~Splitter();

  /// The row that this line ends, until the next call. Null if it is blank or inside quotes.
  const Record* feed(std::string_view line, std::uint64_t number);

  /// The line where the row begins whose quotes are still open, or 0.
  [[nodiscard]] std::uint64_t open_since() const { return open_ ? record_.line : 0; }
  [[nodiscard]] std::size_t open_bytes() const { return bytes_; }

 private:
  std::unique_ptr<csv_parser> parser_;
  char separator_;
  Record record_;
  std::string line_;
  std::size_t bytes_ = 0;
  bool open_ = false;
};

/// The rows of a file that are not blank. Throws InputError.
class Records {
 public:
  Records(const std::filesystem::path& path, char separator)
      : path_(path), lines_(path), splitter_(separator) {}

  /// Valid until the next call. Null after the last.
  const Record* next();

 private:
  std::filesystem::path path_;
  Lines lines_;
  Splitter splitter_;
};

}  // namespace cagtp::data::detail
