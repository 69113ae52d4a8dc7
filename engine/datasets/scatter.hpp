#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <vector>

#include "engine/datasets/samples.hpp"

namespace cagtp::learning {

/// Up to `Scatter::most` samples on their first two principal components, or as they are if they
/// have at most two features. It is made once, and coloured again at each step.
class ScatterPlot {
 public:
  ScatterPlot(const Samples& samples, const Dataset& dataset);

  /// `groups` has a cluster or class for every sample, or is empty.
  [[nodiscard]] trace::Scatter event(std::string caption, std::span<const ClassId> groups,
                                     const ClassNames& names) const;

 private:
  std::vector<std::uint32_t> shown_;
  trace::Scatter plain_;
};

}  // namespace cagtp::learning
