#pragma once

#include <array>
#include <cstddef>

#include "engine/data/scene.hpp"
#include "engine/trace/events.hpp"
#include "engine/trace/protocol/requests.hpp"

namespace cagtp {

/// Three bands of a scene, each stretched between two percentiles of the whole.
class FalseColour {
 public:
  /// Reads every `step`th row and column. Throws InputError for a band that the scene lacks.
  FalseColour(const data::Scene& scene, const trace::Composite& composite, std::size_t step);

  [[nodiscard]] const trace::Image& whole() const { return whole_; }

  /// A part of the same scene, in the same colours.
  [[nodiscard]] trace::Image part(const data::Scene& scene, const trace::Region& region,
                                  std::size_t step) const;

 private:
  [[nodiscard]] trace::Image picture(const std::vector<float>& values, const data::Scene& scene,
                                     const trace::Region& region, std::size_t step) const;

  std::array<std::size_t, 3> bands_;
  std::array<std::pair<double, double>, 3> limits_;
  trace::Image whole_;
};

}  // namespace cagtp
