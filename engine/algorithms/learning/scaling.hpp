#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "engine/datasets/samples.hpp"
#include "engine/harness/parameters.hpp"

namespace cagtp::learning {

enum class Scale : std::uint8_t {
  none,
  standard,  // mean 0 and variance 1
  range,     // from 0 to 1
};

/// A feature becomes (value − origin) / unit, or 0 if its unit is 0. Both are empty for `none`.
struct Scaling {
  std::vector<double> origins;
  std::vector<double> units;

  void apply(Samples& samples) const;
  bool operator==(const Scaling&) const = default;
};

Scaling fit_scaling(const Samples& samples, Scale scale, Rows rows = {});

/// Says that features differ so widely in range that a few decide every distance; else empty.
std::string range_remark(const Samples& samples, const Dataset& dataset, Rows rows = {});

/// What the `scale` parameter asks for. `auto` is `standard` for a scene and `none` for a table.
Scale scale_of(const Parameters& parameters, const Dataset& dataset);

}  // namespace cagtp::learning
