#pragma once

#include <cstdint>
#include <filesystem>
#include <string_view>

namespace cagtp {

/// Unlike `canonical`, follows a link to a file that does not exist yet. Throws InputError.
std::filesystem::path follow_links(const std::filesystem::path& path);

/// Whether it is a pipe, a device or an open descriptor such as /dev/stdout.
bool is_stream(const std::filesystem::path& path);

/// Removes a part of an earlier output that the new one lacks, if it is there. Throws Error.
void remove_stale(const std::filesystem::path& path);

/// A file being written, unbuffered. A symbolic link is followed, never replaced. A stream is
/// written directly, whatever the mode. A file that is growing in place is refused to others.
class OutputFile {
 public:
  enum class Mode : std::uint8_t {
    atomic,    // bytes go to a temporary file, which takes the name at `commit` or is removed
    in_place,  // an earlier file is emptied by the first write
  };

  /// Throws InputError if the file cannot be made.
  explicit OutputFile(std::filesystem::path path, Mode mode = Mode::atomic);
  OutputFile(const OutputFile&) = delete;
  OutputFile& operator=(const OutputFile&) = delete;
  ~OutputFile();

  /// These throw Error. After one failure every later call fails, so no torn file is committed.
  void write(std::string_view bytes);
  void commit();

  /// Makes the next write replace all that was written. Not for a stream.
  void start_over() { stale_ = true; }

 private:
  void open_in_place(bool exists);
  void open_temporary();
  [[noreturn]] void fail(int error);

  std::filesystem::path path_;       // as the user gave it
  std::filesystem::path target_;     // with links followed
  std::filesystem::path temporary_;  // empty when writing directly, and after `commit`
  int descriptor_ = -1;
  bool stale_ = false;   // the file's bytes go at the next write
  bool unused_ = false;  // it was made in place, and has not been written
  int error_ = 0;
};

}  // namespace cagtp
