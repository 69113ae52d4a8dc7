#pragma once

#include <string>
#include <string_view>

namespace cagtp {

/// Text that cannot steer a terminal. Control characters other than line ends and tabs, and bytes
/// that are not UTF-8, are written as \x1b.
std::string printable(std::string_view text);

/// Writes "cagtp: ", the printable message and a line end to standard error.
void say(std::string_view message);

}  // namespace cagtp
