#pragma once

#include <cstddef>
#include <functional>
#include <span>
#include <string>
#include <vector>

#include "engine/algorithms/learning/scaling.hpp"

/// Scaling in FP64, before the samples are rounded to FP32. Rounding first would lose the
/// differences in a feature that lies far from zero, as a time or a map coordinate does.
namespace cagtp::learning {

/// A view of samples at their full precision. What it is made from must outlive it.
struct Unrounded {
  std::string name;
  std::size_t count = 0;
  std::size_t features = 0;
  std::function<void(std::size_t sample, std::span<double> values)> read;
  Ranks ranks = {};  // `fit_scaling` is of the samples of all of them
};

/// Its features are those columns.
Unrounded unrounded(const data::Table& table, std::vector<std::size_t> columns);
Unrounded unrounded(const Samples& samples);

/// A table's samples without their values, and without its unused columns.
Samples outline_of(const data::Table& table);

Scaling fit_scaling(const Unrounded& samples, Scale scale, Rows rows = {});

/// Counts each feature that lies far from zero from its median, which changes no distance. Empty
/// if there is none.
Scaling fit_shift(const Unrounded& samples, Rows rows = {});

/// Those samples, scaled and then rounded, `stride` apart. Throws InputError for a value that is
/// too large for distances in FP32.
std::vector<float> scaled_values(const Unrounded& samples, const Scaling& scaling,
                                 std::size_t stride, Rows rows = {});

}  // namespace cagtp::learning
