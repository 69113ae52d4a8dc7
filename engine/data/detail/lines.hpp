#pragma once

#include <cstdint>
#include <filesystem>
#include <memory>
#include <optional>
#include <string>
#include <string_view>

struct gzFile_s;

namespace cagtp::data::detail {

/// The lines of a text file, gzipped or not, with any line ending and no byte order mark.
class Lines {
 public:
  static constexpr std::size_t max_line_bytes = std::size_t{1} << 20;

  /// Throws InputError, as does `next`.
  explicit Lines(std::filesystem::path path);

  /// Valid until the next call. Nothing after the last line.
  std::optional<std::string_view> next();

  /// Of the line last given, from 1.
  [[nodiscard]] std::uint64_t number() const { return number_; }

 private:
  bool fill();

  std::filesystem::path path_;
  std::unique_ptr<gzFile_s, int (*)(gzFile_s*)> file_;
  std::string buffer_;
  std::size_t consumed_ = 0;
  std::uint64_t number_ = 0;
  bool after_return_ = false;
};

}  // namespace cagtp::data::detail
