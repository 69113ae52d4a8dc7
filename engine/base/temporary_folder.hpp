#pragma once

#include <cerrno>
#include <cstdlib>
#include <filesystem>
#include <string>
#include <system_error>

#include "engine/base/errors.hpp"

namespace cagtp {

/// A new folder under TMPDIR that only this user can open. It goes with all that it holds.
class TemporaryFolder {
 public:
  TemporaryFolder() : TemporaryFolder{"scratch"} {}
  /// Its name begins with cagtp- and `purpose`. Throws Error.
  explicit TemporaryFolder(const std::string& purpose) {
    std::error_code error;
    std::string name = std::filesystem::temp_directory_path(error) / ("cagtp-" + purpose);
    name += "-XXXXXX";
    if (!error && mkdtemp(name.data()) == nullptr) {
      error.assign(errno, std::generic_category());
    }
    if (error) {
      throw Error{"No temporary folder can be made: " + error.message() +
                  ". Set TMPDIR to a folder with room."};
    }
    path_ = name;
  }
  TemporaryFolder(const TemporaryFolder&) = delete;
  TemporaryFolder& operator=(const TemporaryFolder&) = delete;
  ~TemporaryFolder() {
    std::error_code ignored;
    std::filesystem::remove_all(path_, ignored);
  }

  [[nodiscard]] const std::filesystem::path& path() const { return path_; }

 private:
  std::filesystem::path path_;
};

}  // namespace cagtp
