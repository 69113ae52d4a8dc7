#pragma once

#include <algorithm>
#include <cstdint>
#include <limits>
#include <vector>

#include "engine/data/matrix.hpp"
#include "engine/runtime/buffer.hpp"
#include "kernels/random.hpp"

namespace cagtp::dense {

/// The entry at `place` of the input that `seed` names, uniform from −1 to 1.
constexpr double noise(std::uint64_t seed, std::uint64_t place) {
  return static_cast<double>(
             static_cast<std::int64_t>(kernels::split_mix(0, (seed << 44U) + place))) *
         0x1p-63;
}

/// A vector to multiply results by. No entry is near 0, so no column of a result goes unseen.
std::vector<double> probe_vector(std::size_t size);

/// Spreads a row over `values`, which hold zeros.
template <class T>
void spread_row(const data::Matrix& matrix, std::size_t row, T* values) {
  for (std::size_t e = matrix.row_starts[row]; e < matrix.row_starts[row + 1]; ++e) {
    values[matrix.column_of[e]] = static_cast<T>(matrix.values[e]);
  }
}

/// Columns move to and from a device this many values at a time, so the host holds no second copy.
inline constexpr std::size_t values_at_once = std::size_t{1} << 20U;

/// Calls fill(column, values), the values being zeros, for each column of a buffer.
template <class T, class Fill>
void write_columns(Buffer<T>& buffer, std::size_t stride, Fill fill) {
  std::vector<T> values;
  const std::size_t columns = buffer.size() / stride;
  for (std::size_t first = 0; first < columns; first += values.size() / stride) {
    values.assign(std::min(values_at_once / stride + 1, columns - first) * stride, 0);
    for (std::size_t j = 0; j * stride < values.size(); ++j) {
      fill(first + j, &values[j * stride]);
    }
    buffer.write(values, first * stride);
  }
}

/// Calls visit(column, values) for each column of a buffer.
template <class T, class Visit>
void read_columns(const Buffer<T>& buffer, std::size_t stride, Visit visit) {
  std::vector<T> values;
  const std::size_t columns = buffer.size() / stride;
  for (std::size_t first = 0; first < columns; first += values.size() / stride) {
    values.resize(std::min(values_at_once / stride + 1, columns - first) * stride);
    buffer.read(values, first * stride);
    for (std::size_t j = 0; j * stride < values.size(); ++j) {
      visit(first + j, &values[j * stride]);
    }
  }
}

/// Fills a result with NaN, so that a check sees any entry that a run leaves out.
template <class T>
void poison(Buffer<T>& buffer) {
  const std::vector<T> values(std::min(values_at_once, buffer.size()),
                              std::numeric_limits<T>::quiet_NaN());
  for (std::size_t first = 0; first < buffer.size(); first += values.size()) {
    buffer.write({values.data(), std::min(values.size(), buffer.size() - first)}, first);
  }
}

}  // namespace cagtp::dense
