#pragma once

#include <filesystem>
#include <memory>
#include <string>
#include <string_view>

struct gzFile_s;

namespace cagtp::trace::detail {

/// A file's bytes, unpacked if they are gzipped. Throws InputError, naming the file.
class Blocks {
 public:
  explicit Blocks(std::filesystem::path path);

  [[nodiscard]] const std::filesystem::path& path() const { return path_; }

  /// Until `next` is called.
  [[nodiscard]] std::string_view first() const { return first_; }
  /// Valid until the next call, and empty at the end.
  std::string_view next();

  [[nodiscard]] double share_read() const;
  /// Whether the gzip data ended early.
  [[nodiscard]] bool cut() const;

 private:
  [[noreturn]] void refuse_by_errno() const;
  std::string_view read();

  std::filesystem::path path_;
  std::unique_ptr<gzFile_s, int (*)(gzFile_s*)> file_;
  std::string block_ = std::string(std::size_t{1} << 18, '\0');
  std::string_view first_;
  double size_ = 0;
  int error_ = 0;
};

}  // namespace cagtp::trace::detail
