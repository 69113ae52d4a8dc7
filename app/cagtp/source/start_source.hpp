#pragma once

#include <string>

namespace cagtp::app {

/// Builds a user's experiment if need be, and replaces this process with it, under the same
/// arguments. With "-", its files first arrive on standard input. Throws Error.
[[noreturn]] void start_source(const std::string& source, char** argv);

}  // namespace cagtp::app
