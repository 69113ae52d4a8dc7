#pragma once

#include <random>

#include "tests/support/rig.hpp"

namespace cagtp::test {

/// Upright fields of classes 1, 10 and 300 under a row without labels. Each class has its own
/// spectrum, and the seed draws the noise.
inline Dataset fields(unsigned seed = 0, std::size_t rows = 12) {
  constexpr std::size_t columns = 18;
  constexpr std::size_t bands = 8;
  constexpr std::uint16_t ids[] = {1, 10, 300};
  data::Scene scene{.name = "fields", .rows = rows, .columns = columns, .bands = bands};
  data::GroundTruth truth{rows, columns, {}, {{10, "=Corn"}}, {{10, 0xffcc00}}};
  std::mt19937 random{seed};
  for (std::size_t p = 0; p < scene.pixels(); ++p) {
    const std::size_t field = p % columns / 6;
    truth.classes.push_back(p < columns ? 0 : ids[field]);
    for (std::size_t band = 0; band < bands; ++band) {
      scene.values.push_back(
          static_cast<float>((band % 3 == field ? 3000 : 1000) + random() % 300));
    }
  }
  return {.scene = scene, .truth = truth};
}

}  // namespace cagtp::test
