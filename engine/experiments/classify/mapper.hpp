#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "engine/experiments/classify/classifier.hpp"
#include "engine/harness/experiment.hpp"

namespace cagtp::experiments::classification {

/// One of the pixels that are checked, with its confidence unrounded.
struct Spot {
  std::uint32_t pixel;
  float confidence;
};

/// A class id and a confidence for each pixel; both are 0 where the scene lacks a value.
struct Map {
  std::vector<ClassId> classes;
  std::vector<std::uint8_t> confidence;
  std::uint64_t tasks = 0;
  std::vector<Spot> spots = {};
  std::uint64_t not_asked = 0;           // pixels outside the region that was to be mapped
  std::vector<ClassId> unfiltered = {};  // the model's own classes, if a filter has changed them
};

/// Takes a scene through a classifier strip by strip. A host thread reads and preprocesses the next
/// strip while the device works on this one, and no more than those two are held.
class Mapper {
 public:
  static constexpr std::size_t default_strip_bytes = std::size_t{64} << 20U;

  /// Rows that make one strip are preprocessed now, and once.
  Mapper(const Setup& setup, const Preprocessing& preprocessing,
         std::size_t strip_bytes = default_strip_bytes);

  /// The model has this mapper's preprocessing.
  Map map(Executor& executor, const Model& model) const;
  /// Only this rank's rows. It is collective.
  Map map_rows(Executor& executor, const Model& model) const;

  /// Reads a few pixels again, each by itself, and has the classifier verify the map there.
  [[nodiscard]] std::string verify(const Map& map, const Model& model) const;

 private:
  Setup setup_;
  Preprocessing preprocessing_;
  Ranks::Part rows_;
  std::size_t strip_rows_;
  std::optional<Strip> whole_;
};

}  // namespace cagtp::experiments::classification
