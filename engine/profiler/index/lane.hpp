#pragma once

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <optional>
#include <span>
#include <type_traits>
#include <vector>

#include "engine/profiler/index/store.hpp"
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
  [[nodiscard]] std::span<const Item> items() const { return items_.all(); }
  [[nodiscard]] Time busy() const { return busy_; }

  /// Costs constant time for an item that starts last, and otherwise a step for each later one.
  void insert(const Item& item) {
    if (items_.size() == 0 || items_.back().started <= item.started) {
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
    busy_ = busy_before(kept);
    items_.truncate(kept);
    sums_.truncate((kept + stride - 1) / stride);
  }

  /// Lets go of the items that end before `time`, and returns their number.
  std::size_t forget_before(Time time) {
    const std::size_t count = first_ending_from(time);
    Lane rest;
    for (const Item& item : items().subspan(count)) {
      rest.append(item);
    }
    *this = std::move(rest);
    return count;
  }

  void shrink_to_fit() {
    items_.shrink_to_fit();
    sums_.shrink_to_fit();
  }

  /// The index of the first item that starts at `time` or later, or the number of items.
  [[nodiscard]] std::size_t first_starting_from(Time time) const {
    return search(0, items_.size(), [time](const Item& item) { return item.started < time; });
  }

  [[nodiscard]] std::size_t first_ending_from(Time time) const {
    return search(0, items_.size(), [time](const Item& item) { return item.ended < time; });
  }

  /// The items that end at `from` or later and start before `to`.
  [[nodiscard]] std::span<const Item> overlapping(Time from, Time to) const {
    const std::size_t first = first_ending_from(from);
    return items().subspan(first, std::max(first, first_starting_from(to)) - first);
  }

  /// How much of [from, to) the items cover.
  [[nodiscard]] Time busy_within(Time from, Time to) const {
    const std::size_t first = first_ending_from(from);
    const std::size_t end = first_starting_from(to);
    return end <= first ? 0
                        : busy_before(end) - busy_before(first) -
                              std::max<Time>(from - items_[first].started, 0) -
                              std::max<Time>(items_[end - 1].ended - to, 0);
  }

  [[nodiscard]] std::optional<std::size_t> find(const Item& item) const {
    for (std::size_t index = first_starting_from(item.started);
         index < items_.size() && items_[index].started == item.started; ++index) {
      if (items_[index] == item) {
        return index;
      }
    }
    return std::nullopt;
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

  /// Calls `draw` from left to right, at most twice per pixel, however many items there are.
  template <class Draw>
  void sample(const Window& window, Draw&& draw) const {
    sample(window, first_ending_from(window.from), items_.size(), draw);
  }

  /// The same for the items [first, last).
  template <class Draw>
  void sample(const Window& window, std::size_t first, std::size_t last, Draw&& draw) const {
    const double scale = window.pixels / static_cast<double>(window.to - window.from);
    const auto x = [&](Time time) { return static_cast<double>(time - window.from) * scale; };
    const auto wide = [&](const Item& item) { return x(item.ended) - x(item.started) >= 1; };

    while (first < last && items_[first].started < window.to) {
      const double left = x(items_[first].started);
      std::size_t end = first + 1;
      if (!wide(items_[first])) {
        const double edge = std::floor(left) + 1;
        end = std::min(last, gallop(end, [&](const Item& item) { return x(item.started) < edge; }));
        // A wide item reaches past the pixel, so only the last one can be wide.
        if (wide(items_[end - 1])) {
          --end;
        }
      }
      const Time before = busy_before(first);
      const Time covered = busy_before(end) - before;
      draw(Slice{.left = left,
                 .right = x(items_[end - 1].ended),
                 .busy = static_cast<double>(covered) * scale,
                 .item = middle(first, end, before, before + covered / 2),
                 .count = end - first});
      first = end;
    }
  }

 private:
  /// Tasks are too many to have a sum each, and are mostly drawn from a Summary.
  static constexpr std::size_t stride = std::is_same_v<Item, TaskRecord> ? 32 : 1;

  static Time length(const Item& item) { return std::max<Time>(item.ended - item.started, 0); }

  void append(const Item& item) {
    if (items_.size() % stride == 0) {
      sums_.push_back(busy_);
    }
    items_.push_back(item);
    busy_ += length(item);
  }

  [[nodiscard]] Time busy_before(std::size_t index) const {
    if (index == items_.size()) {
      return busy_;
    }
    Time sum = sums_[index / stride];
    for (std::size_t earlier = index / stride * stride; earlier < index; ++earlier) {
      sum += length(items_[earlier]);
    }
    return sum;
  }

  template <class Before>
  [[nodiscard]] std::size_t search(std::size_t low, std::size_t high, Before before) const {
    const Item* base = items().data();
    return static_cast<std::size_t>(std::partition_point(base + low, base + high, before) - base);
  }

  /// A search that costs the logarithm of the distance gone, not of the lane's length.
  template <class Before>
  [[nodiscard]] std::size_t gallop(std::size_t low, Before before) const {
    std::size_t high = low;
    for (std::size_t leap = 1; high < items_.size() && before(items_[high]); leap *= 2) {
      low = high + 1;
      high += leap;
    }
    return search(low, std::min(high, items_.size()), before);
  }

  /// The item of [first, end) in which the busy time, `before` at the first, passes `half`.
  [[nodiscard]] std::size_t middle(std::size_t first, std::size_t end, Time before,
                                   Time half) const {
    const auto sums = sums_.all().subspan(first / stride + 1, (end - 1) / stride - first / stride);
    if (const auto passed = std::ranges::upper_bound(sums, half); passed != sums.begin()) {
      first = (first / stride + static_cast<std::size_t>(passed - sums.begin())) * stride;
      before = sums_[first / stride];
    }
    for (; first + 1 < end && before + length(items_[first]) <= half; ++first) {
      before += length(items_[first]);
    }
    return first;
  }

  Store<Item> items_;
  Store<Time> sums_;  // [i] sums the durations of the items before the (i × stride)th
  Time busy_ = 0;
};

}  // namespace cagtp::trace
