#pragma once

#include <cstddef>
#include <span>
#include <vector>

#include "engine/trace/records.hpp"

namespace cagtp::trace {

/// A quantity over time. Each sample holds until the next, and before the first it is 0.
class Steps {
 public:
  struct Sample {
    Time time = 0;
    double value = 0;
    double integral = 0;  // from the first sample to this one
  };

  /// Samples may come in any order. Those that are not finite are left out.
  void add(std::span<const Time> times, std::span<const double> values);
  /// Keeps the sample that holds at `time`, and the later ones.
  void forget_before(Time time);

  [[nodiscard]] std::span<const Sample> samples() const { return samples_; }
  /// The range of the values and 0.
  [[nodiscard]] double lowest() const { return lowest_; }
  [[nodiscard]] double highest() const { return highest_; }

  [[nodiscard]] double at(Time time) const;
  /// The mean in each of `parts` equal parts of [from, to), at a search a part.
  [[nodiscard]] std::vector<double> means(Time from, Time to, std::size_t parts) const;

 private:
  /// The last sample at or before `time`, or null.
  [[nodiscard]] const Sample* holding(Time time) const;

  std::vector<Sample> samples_;
  double lowest_ = 0;
  double highest_ = 0;
};

}  // namespace cagtp::trace
