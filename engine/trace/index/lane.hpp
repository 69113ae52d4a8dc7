#pragma once

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <span>
#include <vector>

#include "engine/trace/records.hpp"

namespace cagtp::trace {

/// A stretch of time, spread evenly over a row of pixels.
struct Window {
  Time from = 0;
  Time to = 1;
  int pixels = 1;
};

/// One item that is at least a pixel wide, or all the narrower ones that start in one pixel.
struct Slice {
  double left = 0;  // in pixels, not clipped to the window
  double right = 0;
  double busy = 0;       // how many pixels the items cover together
  std::size_t item = 0;  // the one in the middle of that busy time, which stands for the rest
  std::size_t count = 0;
};

/// Tasks or spans that do not overlap, so that both their starts and their ends are sorted.
template <class Item>
class Lane {
 public:
  [[nodiscard]] std::span<const Item> items() const { return items_; }
  [[nodiscard]] Time busy() const { return busy_before_.back(); }

  /// Costs constant time for an item that starts last, and otherwise a step for each later one.
  void insert(const Item& item) {
    if (items_.empty() || items_.back().started <= item.started) {
      append(item);
      return;
    }
    std::vector<Item> later;
    take_from(item.started, later);
    append(item);
    for (const Item& moved : later) {
      append(moved);
    }
  }

  /// Moves the items that start at `time` or later to the end of `taken`.
  void take_from(Time time, std::vector<Item>& taken) {
    const std::size_t kept = first_starting_from(time);
    const auto tail = items().subspan(kept);
    taken.insert(taken.end(), tail.begin(), tail.end());
    items_.resize(kept);
    busy_before_.resize(kept + 1);
  }

  void shrink_to_fit() {
    items_.shrink_to_fit();
    busy_before_.shrink_to_fit();
  }

  /// The index of the first item that starts at `time` or later, or the number of items.
  [[nodiscard]] std::size_t first_starting_from(Time time) const {
    return search(0, items_.size(), [time](const Item& item) { return item.started < time; });
  }

  /// The item that covers `time`, or else the nearest one within `reach`, or null.
  [[nodiscard]] const Item* nearest(Time time, Time reach) const {
    const std::size_t next = first_starting_from(time + 1);
    const Time behind = next > 0 ? time - items_[next - 1].ended : reach + 1;
    const Time ahead = next < items_.size() ? items_[next].started - time : reach + 1;
    if (std::min(behind, ahead) > reach) {
      return nullptr;
    }
    return &items_[behind <= ahead ? next - 1 : next];
  }

  /// Calls `draw` from left to right, at most twice a pixel, however many items there are.
  template <class Draw>
  void sample(const Window& window, Draw&& draw) const {
    const double scale = window.pixels / static_cast<double>(window.to - window.from);
    const auto x = [&](Time time) { return static_cast<double>(time - window.from) * scale; };
    const auto wide = [&](const Item& item) { return x(item.ended) - x(item.started) >= 1; };

    std::size_t first =
        search(0, items_.size(), [&](const Item& item) { return item.ended < window.from; });
    while (first < items_.size() && items_[first].started < window.to) {
      const double left = x(items_[first].started);
      std::size_t end = first + 1;
      if (!wide(items_[first])) {
        const double edge = std::floor(left) + 1;
        end = gallop(end, [&](const Item& item) { return x(item.started) < edge; });
        // A wide item reaches past the pixel, so only the last one can be wide.
        if (wide(items_[end - 1])) {
          --end;
        }
      }
      const Time covered = busy_before_[end] - busy_before_[first];
      draw(Slice{.left = left,
                 .right = x(items_[end - 1].ended),
                 .busy = static_cast<double>(covered) * scale,
                 .item = middle(first, end),
                 .count = end - first});
      first = end;
    }
  }

 private:
  void append(const Item& item) {
    items_.push_back(item);
    busy_before_.push_back(busy_before_.back() + std::max<Time>(item.ended - item.started, 0));
  }

  template <class Before>
  [[nodiscard]] std::size_t search(std::size_t low, std::size_t high, Before before) const {
    const Item* base = items_.data();
    return static_cast<std::size_t>(std::partition_point(base + low, base + high, before) - base);
  }

  /// A search that costs the logarithm of the distance gone, not of the lane's length.
  template <class Before>
  [[nodiscard]] std::size_t gallop(std::size_t low, Before before) const {
    std::size_t high = low;
    for (std::size_t stride = 1; high < items_.size() && before(items_[high]); stride *= 2) {
      low = high + 1;
      high += stride;
    }
    return search(low, std::min(high, items_.size()), before);
  }

  [[nodiscard]] std::size_t middle(std::size_t first, std::size_t end) const {
    const Time* sums = busy_before_.data();
    const Time half = sums[first] + (sums[end] - sums[first]) / 2;
    return static_cast<std::size_t>(std::upper_bound(sums + first + 1, sums + end, half) - sums) -
           1;
  }

  std::vector<Item> items_;
  std::vector<Time> busy_before_{0};  // [i] sums the durations of items 0 to i - 1
};

}  // namespace cagtp::trace
