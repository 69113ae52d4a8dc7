#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "engine/algorithms/networks/architecture.hpp"
#include "engine/data/scene.hpp"
#include "engine/experiments/classify/preprocessing.hpp"

namespace cagtp::experiments::classification {

/// Some pixels of a scene, with all bands as they are stored.
struct Patch {
  std::vector<std::uint32_t> pixels;  // ascending
  std::vector<float> spectra;

  /// Of a pixel that it holds.
  [[nodiscard]] std::uint32_t place_of(std::uint32_t pixel) const;
};

/// Reads only the rows that hold them, a few at a time.
Patch read_patch(const data::Scene& scene, std::vector<std::uint32_t> pixels);

/// Pixels to classify, whole rows or scattered ones. Averaged windows have one spectrum each, in
/// order, so `windows.spectra` is then [pixel][feature].
struct Strip {
  std::vector<std::uint32_t> pixels;
  networks::Windows windows;
};

/// The windows around `centres` in the kept bands, calibrated but neither scaled nor projected. The
/// patch holds all their neighbours. A centre that lacks a value is left out, and a neighbour that
/// lacks one is replaced by its centre. The scene is mirrored at its edges.
Strip cut_windows(const data::Scene& scene, Patch patch, std::span<const std::uint32_t> centres,
                  const Preprocessing& preprocessing);

/// These read the pixels, which ascend, with their neighbours, and preprocess them.
Strip read_pixels(const data::Scene& scene, std::span<const std::uint32_t> centres,
                  const Preprocessing& preprocessing);
Strip read_strip(const data::Scene& scene, std::size_t first_row, std::size_t rows,
                 const Preprocessing& preprocessing);

}  // namespace cagtp::experiments::classification
