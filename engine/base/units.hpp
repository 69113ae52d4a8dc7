#pragma once

#include <cstdint>
#include <string>

/// Figures for people: three significant digits and a unit, the same in every locale.
namespace cagtp::units {

std::string duration(double seconds);    // "3.61 µs"
std::string bytes(std::uint64_t count);  // "79.2 GiB"
std::string count(std::uint64_t count);  // "21,025"
std::string compact(double value);       // "37.2 M"

}  // namespace cagtp::units
