#pragma once

#include <cstddef>
#include <cstdint>
#include <filesystem>
#include <fstream>
#include <initializer_list>
#include <optional>
#include <string>
#include <string_view>

/// How every reader opens a file, and refuses it.
namespace cagtp::data::detail {

/// Throws an InputError that reads "`path` `rest`".
[[noreturn]] void refuse(const std::filesystem::path& path, std::string_view rest);

struct InputFile {
  std::ifstream stream;
  std::uint64_t size = 0;

  /// Throws InputError unless the path is a readable file with something in it.
  explicit InputFile(const std::filesystem::path& path);

  /// Shorter than `count` where the file ends.
  std::string read(std::uint64_t offset, std::size_t count);
};

/// The first file that is `base` with one of the endings, in lower or upper case.
std::optional<std::filesystem::path> first_file(const std::filesystem::path& base,
                                                std::initializer_list<std::string_view> endings);

/// ".mat" for "A.MAT".
std::string lowercase_extension(const std::filesystem::path& path);

}  // namespace cagtp::data::detail
