#pragma once

#include <complex>
#include <cstddef>
#include <filesystem>
#include <vector>

namespace cagtp::data {

inline constexpr std::size_t most_signal_points = std::size_t{1} << 28U;

struct Signals {
  std::vector<std::size_t> shape;           // one signal's length, or rows and that length
  std::vector<std::complex<float>> values;  // row by row
};

/// A .npy array of one or two dimensions, real or complex. Throws InputError, also for a value that
/// is not finite in single precision.
Signals read_signals(const std::filesystem::path& path);

/// As a .npy array of complex64. Throws Error.
void write_signals(const std::filesystem::path& path, const Signals& signals);

}  // namespace cagtp::data
