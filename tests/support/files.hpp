#pragma once

#include <cstdlib>
#include <filesystem>
#include <fstream>
#include <optional>
#include <sstream>
#include <string>
#include <string_view>

#include "engine/base/temporary_folder.hpp"

namespace cagtp::test {

using cagtp::TemporaryFolder;

/// The folder of public test data that CAGTP_TEST_DATA names. Without it, a test skips.
inline std::optional<std::filesystem::path> shared_data() {
  const char* folder = std::getenv("CAGTP_TEST_DATA");
  if (folder == nullptr || *folder == '\0') {
    return std::nullopt;
  }
  return folder;
}

/// A program that was built with the tests.
inline std::string beside(const char* name) {
  return std::filesystem::read_symlink("/proc/self/exe").replace_filename(name);
}

inline std::string read_bytes(const std::filesystem::path& path) {
  std::ostringstream bytes;
  bytes << std::ifstream(path, std::ios::binary).rdbuf();
  return bytes.str();
}

inline void write_bytes(const std::filesystem::path& path, std::string_view bytes) {
  std::ofstream(path, std::ios::binary) << bytes;
}

}  // namespace cagtp::test
