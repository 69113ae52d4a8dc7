#pragma once

#include <cstdint>
#include <filesystem>
#include <string_view>

namespace cagtp {

/// A file being written, unbuffered. A symbolic link is followed, never replaced. A pipe, a device
/// or an open descriptor such as /dev/stdout is written directly, whatever the mode.
class OutputFile {
 public:
  enum class Mode : std::uint8_t {
    atomic,    // bytes go to a temporary file, which takes the name at `commit` or is removed
    in_place,  // an earlier file is emptied at once
  };

  /// Throws InputError if the file cannot be made.
  explicit OutputFile(std::filesystem::path path, Mode mode = Mode::atomic);
  OutputFile(const OutputFile&) = delete;
  OutputFile& operator=(const OutputFile&) = delete;
  ~OutputFile();

  /// These throw Error. After one failure every later call fails, so no torn file is committed.
  void write(std::string_view bytes);
  void commit();

 private:
  [[noreturn]] void fail(int error);

  std::filesystem::path path_;       // as the user gave it
  std::filesystem::path target_;     // with links followed
  std::filesystem::path temporary_;  // empty when writing directly, and after `commit`
  int descriptor_ = -1;
  int error_ = 0;
};

}  // namespace cagtp
