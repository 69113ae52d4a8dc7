#pragma once

#include <filesystem>
#include <string>

#include "engine/base/errors.hpp"

namespace cagtp {

/// A new folder under TMPDIR that only this user can open. It goes with all that it holds.
class TemporaryFolder {
 public:
  TemporaryFolder() : TemporaryFolder{"scratch"} {}
  /// Its name begins with cagtp- and `purpose`. Throws Error.
  explicit TemporaryFolder(const std::string& purpose);
  TemporaryFolder(const TemporaryFolder&) = delete;
  TemporaryFolder& operator=(const TemporaryFolder&) = delete;
  ~TemporaryFolder();

  [[nodiscard]] const std::filesystem::path& path() const { return path_; }

 private:
  std::filesystem::path path_;
};

}  // namespace cagtp
