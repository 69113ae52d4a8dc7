#pragma once

#include <exception>
#include <filesystem>
#include <memory>
#include <string>
#include <string_view>

struct archive;
struct gzFile_s;

namespace cagtp::trace::detail {

/// A file's bytes, unpacked if they are in gzip, zstd or a zip of one file. Throws InputError,
/// naming the file.
class Blocks {
 public:
  explicit Blocks(std::filesystem::path path);
  Blocks(const Blocks&) = delete;
  Blocks& operator=(const Blocks&) = delete;

  [[nodiscard]] const std::filesystem::path& path() const { return path_; }

  /// Until `next` is called.
  [[nodiscard]] std::string_view first() const { return first_; }
  /// Valid until the next call, and empty at the end.
  std::string_view next();

  [[nodiscard]] double share_read() const;
  [[nodiscard]] bool packed() const;
  /// Whether the packed data ended early.
  [[nodiscard]] bool cut() const;

 private:
  [[noreturn]] void refuse_by_errno() const;
  std::string_view read_file();
  void open_archive();
  bool find_member();
  std::string_view read_archive();
  /// Returns if the archive is merely cut.
  void refuse_if_damaged();

  std::filesystem::path path_;
  std::unique_ptr<gzFile_s, int (*)(gzFile_s*)> file_;
  std::string block_ = std::string(std::size_t{1} << 18, '\0');
  std::string_view first_;
  double size_ = 0;
  int error_ = 0;

  std::unique_ptr<archive, int (*)(archive*)> archive_{nullptr, nullptr};
  std::string_view unread_;     // of the file, by the archive
  std::exception_ptr failure_;  // of the file, which must not be thrown through the library
  std::string unpacked_;
  bool file_ended_ = false;
  bool archive_ended_ = false;
  bool archive_cut_ = false;
};

}  // namespace cagtp::trace::detail
