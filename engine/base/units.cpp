#include "engine/base/units.hpp"

#include <array>
#include <cmath>
#include <span>

#include <fmt/core.h>

namespace cagtp::units {
namespace {

/// The bounds are where rounding adds a digit.
std::string three_digits(double value) {
  const double size = std::abs(value);
  if (size < 0.9995 || !std::isfinite(value)) {
    return fmt::format("{:.3g}", value);
  }
  return fmt::format("{:.{}f}", value, size < 9.995 ? 2 : size < 99.95 ? 1 : 0);
}

std::string scaled(double value, double step, std::span<const char* const> suffixes) {
  std::size_t index = 0;
  while (std::isfinite(value) && std::abs(value) >= 999.5 && index + 1 < suffixes.size()) {
    value /= step;
    ++index;
  }
  // Five bytes are "5 B": a whole number of the smallest unit has no decimals to show.
  const bool whole = index == 0 && std::abs(value - std::round(value)) < 1e-9;
  return (whole ? fmt::format("{:.0f}", value) : three_digits(value)) + suffixes[index];
}

}  // namespace

std::string duration(double seconds) {
  return scaled(seconds * 1e9, 1000, std::array{" ns", " µs", " ms", " s"});
}

std::string bytes(std::uint64_t count) {
  return scaled(static_cast<double>(count), 1024,
                std::array{" B", " KiB", " MiB", " GiB", " TiB", " PiB", " EiB"});
}

std::string count(std::uint64_t count) {
  std::string text = std::to_string(count);
  for (std::size_t end = text.size(); end > 3; end -= 3) {
    text.insert(end - 3, 1, ',');
  }
  return text;
}

std::string compact(double value) {
  return scaled(value, 1000, std::array{"", " k", " M", " G", " T", " P", " E"});
}

}  // namespace cagtp::units
