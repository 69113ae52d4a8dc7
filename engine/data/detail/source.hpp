#pragma once

#include <algorithm>
#include <cmath>
#include <filesystem>
#include <functional>
#include <numeric>
#include <span>

#include "engine/data/scene.hpp"

namespace cagtp::data::detail {

/// Short rows are read many at a time, since each read has a cost of its own.
inline std::size_t rows_a_read(std::size_t values_a_row) {
  return std::max<std::size_t>(65536 / std::max<std::size_t>(values_a_row, 1), 1);
}

/// 0, 1, 2 and so on.
inline std::vector<std::size_t> first_numbers(std::size_t count) {
  std::vector<std::size_t> numbers(count);
  std::iota(numbers.begin(), numbers.end(), 0);
  return numbers;
}

template <class Value>
double finite_sum(const Value* values, std::size_t count) {
  return std::transform_reduce(values, values + count, 0.0, std::plus{},
                               [](double value) { return std::isfinite(value) ? value : 0; });
}

/// What every reader of a scene on disk can do.
class Source : public SceneSource {
 public:
  void read_rows(std::size_t first, std::size_t count, float* values) const final {
    read(first, count, values);
  }

  /// As `read_rows`. Returns the sum of the finite values, at their stored precision.
  virtual double read(std::size_t first, std::size_t count, float* values) const = 0;

  /// Fills `values` as [column][chosen band].
  virtual void read_bands(std::size_t row, std::span<const std::size_t> bands,
                          float* values) const = 0;
};

/// Throws InputError unless both are empty: for a file that has one array, or fixes its sides.
void refuse_choice(const std::filesystem::path& path, const std::string& variable,
                   const std::string& axes);

/// Leaves the values on disk, and `sum` at 0.
Scene open_npy(const std::filesystem::path& path, const std::string& axes);

/// Any file but MATLAB's. The names and colours of a raster's classes go to `legend`.
Scene open_on_disk(const std::filesystem::path& path, const std::string& variable,
                   GroundTruth* legend, const std::string& axes = {});

}  // namespace cagtp::data::detail
