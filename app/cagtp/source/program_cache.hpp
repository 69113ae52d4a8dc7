#pragma once

#include <filesystem>
#include <string>

namespace cagtp::app {

/// The program of a user's experiment, which is built unless the cache holds one from the same
/// source, headers and toolchain. `place` tells it from other files of its name. The compiler
/// writes to standard error. Throws InputError.
std::filesystem::path program_of(const std::filesystem::path& source, const std::string& place);

}  // namespace cagtp::app
