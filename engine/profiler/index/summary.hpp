#pragma once

#include <algorithm>
#include <bit>
#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

#include "engine/profiler/index/store.hpp"
#include "engine/trace/records.hpp"

namespace cagtp::trace {

/// A length of time on a logarithmic scale, four grades to an octave.
inline std::uint8_t grade_of(Time length) {
  const auto bits = std::bit_cast<std::uint32_t>(static_cast<float>(std::max<Time>(length, 1)));
  return static_cast<std::uint8_t>((bits >> 21U) - 127 * 4);
}

/// What a lane did in one stretch of time. One task, picked in proportion to the time that it ran
/// there, stands for all; a failed one always does.
struct Bin {
  static constexpr int full = 127;

  std::uint8_t busy : 7 = 0;  // out of `full`, and 0 only if no task ran
  std::uint8_t failed : 1 = 0;
  std::uint8_t kind = 0;
  std::uint8_t duration = 0;  // grades
  std::uint8_t wait = 0;
};

/// A lane's tasks in bins of 2^shift ns, for every shift at which they are denser than the bins.
/// Drawing from it reads memory in order and costs the same however many tasks are in view.
/// Density is judged block by block, so a burst gets fine bins and a lull none: at most three bins
/// a task in all.
class Summary {
 public:
  static constexpr std::size_t block = 256;

  /// Takes in the whole blocks that `tasks` has gained. Earlier tasks must not have changed.
  void extend(std::span<const TaskRecord> tasks);
  /// Takes in the rest, and lets go of what only growth needs.
  void finish(std::span<const TaskRecord> tasks);

  /// How many tasks it has taken in.
  [[nodiscard]] std::size_t size() const { return size_; }

  /// Covers tasks [first, end) from left to right. `on_bins(number, bins)` gets bins of which the
  /// first begins at time `number << shift`; they may reach beyond those tasks.
  /// `on_tasks(first, end)` gets the tasks that have no bins of this width.
  template <class OnBins, class OnTasks>
  void visit(int shift, std::size_t first, std::size_t end, OnBins&& on_bins,
             OnTasks&& on_tasks) const {
    const auto level = std::ranges::find(levels_, shift, &Level::shift);
    if (level != levels_.end()) {
      auto run = std::ranges::upper_bound(level->runs, first, {}, &Run::end_task);
      for (; run != level->runs.end() && run->first_task < end; ++run) {
        if (first < run->first_task) {
          on_tasks(first, run->first_task);
        }
        on_bins(run->number, level->bins.all().subspan(run->offset, run->count));
        first = run->end_task;
      }
    }
    if (first < end) {
      on_tasks(first, end);
    }
  }

 private:
  /// A bin before its busy time is rounded.
  struct Sum {
    float busy = 0;
    Bin bin;
  };

  /// Consecutive bins, which hold exactly the tasks [first_task, end_task).
  struct Run {
    std::size_t first_task = 0;
    std::size_t end_task = 0;
    Time number = 0;
    std::size_t offset = 0;
    std::size_t count = 0;
  };

  struct Level {
    int shift = 0;
    Store<Bin> bins;
    std::vector<Run> runs;
    Sum last;  // the next block may add to it
  };

  void add_block(std::span<const TaskRecord> tasks);
  void append(Level& level, Time number, std::span<const Sum> sums, std::size_t tasks);
  void merge(Sum& sum, const Sum& other);

  std::vector<Level> levels_;  // the coarsest first, each half as wide as the one before
  std::size_t size_ = 0;
  std::uint32_t random_ = 0;
};

}  // namespace cagtp::trace
