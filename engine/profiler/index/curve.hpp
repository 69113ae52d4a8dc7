#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <vector>

#include "engine/trace/records.hpp"

namespace cagtp::trace {

/// How many intervals are open over time, in constant memory and constant time an interval.
/// It starts at time 0, and its bins double in width whenever an interval ends beyond the last.
class Curve {
 public:
  Curve() = default;
  /// With an even number of bins, already wide enough to reach `until`.
  Curve(std::size_t bins, Time until) : bin_count_(bins) {
    while (bin_of(std::max<Time>(until, 0)) >= bins) {
      ++shift_;
    }
  }

  void add(Time from, Time to) {
    from = std::max<Time>(from, 0);
    if (to <= from) {
      return;
    }
    if (bins_.empty()) {
      bins_.resize(bin_count_);
    }
    while (bin_of(to) >= bin_count_) {
      widen();
    }
    add_edge(from, 1);
    add_edge(to, -1);
  }

  /// The mean number of open intervals in each of `parts` equal parts of [0, until).
  [[nodiscard]] std::vector<double> means(Time until, std::size_t parts) const {
    std::vector<double> result(parts);
    const double step = static_cast<double>(until) / static_cast<double>(parts);
    double open = 0;
    std::size_t part = 0;
    for (std::size_t bin = 0; bin < bins_.size() && step > 0; ++bin) {
      const double mean = open + bins_[bin].area / width();
      open += bins_[bin].edges;
      const double from = static_cast<double>(bin) * width();
      const double to = from + width();
      for (; part < parts; ++part) {
        const double begin = static_cast<double>(part) * step;
        result[part] += mean * (std::min(to, begin + step) - std::max(from, begin)) / step;
        if (begin + step > to) {
          break;
        }
      }
    }
    return result;
  }

  /// The same for each of its own bins, which are `width` long.
  [[nodiscard]] std::vector<double> bin_means() const {
    std::vector<double> result;
    result.reserve(bins_.size());
    double open = 0;
    for (const Bin& bin : bins_) {
      result.push_back(open + bin.area / width());
      open += bin.edges;
    }
    return result;
  }

  [[nodiscard]] double width() const { return static_cast<double>(Time{1} << shift_); }

 private:
  struct Bin {
    double area = 0;   // what the edges in this bin add to its integral
    double edges = 0;  // starts less ends
  };

  [[nodiscard]] std::size_t bin_of(Time time) const {
    return static_cast<std::size_t>(time >> shift_);
  }

  void add_edge(Time time, double sign) {
    Bin& bin = bins_[bin_of(time)];
    bin.area += sign * (width() - static_cast<double>(time & ((Time{1} << shift_) - 1)));
    bin.edges += sign;
  }

  void widen() {
    for (std::size_t bin = 0; bin < bin_count_ / 2; ++bin) {
      const Bin left = bins_[2 * bin];
      const Bin right = bins_[2 * bin + 1];
      bins_[bin] = {left.area + left.edges * width() + right.area, left.edges + right.edges};
    }
    std::fill(bins_.begin() + std::ssize(bins_) / 2, bins_.end(), Bin{});
    ++shift_;
  }

  std::size_t bin_count_ = 2048;
  std::vector<Bin> bins_;
  int shift_ = 0;
};

}  // namespace cagtp::trace
