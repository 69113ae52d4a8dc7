#pragma once

#include <cstdint>
#include <filesystem>

namespace cagtp::app {

/// Where a source lies.
enum class Folder : std::uint8_t {
  lasting,
  temporary,  // the working folder, which is another each time
};

/// The program of a user's experiment, which is built unless the cache holds one from the same
/// source, headers and toolchain. The compiler writes to standard error. Throws InputError.
std::filesystem::path program_of(const std::filesystem::path& source, Folder folder);

}  // namespace cagtp::app
