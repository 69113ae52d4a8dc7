#include "engine/profiler/index/summary.hpp"

#include <array>

#include "engine/profiler/detail/times.hpp"

namespace cagtp::trace {
namespace {

constexpr int coarsest_shift = 36;  // a minute a bin
constexpr std::size_t most_bins = Summary::block * 3 / 2;
constexpr Time longest_padding = 8;
/// Fewer tasks than this, or a lane of fewer bins, are drawn as quickly without bins.
constexpr std::size_t fewest_tasks = 16;
constexpr std::size_t fewest_bins = 4;

}  // namespace

void Summary::extend(std::span<const TaskRecord> tasks) {
  for (; size_ + block <= tasks.size(); size_ += block) {
    add_block(tasks.subspan(size_, block));
  }
}

void Summary::finish(std::span<const TaskRecord> tasks) {
  extend(tasks);
  if (size_ > 0 && tasks.size() - size_ >= fewest_tasks) {
    add_block(tasks.subspan(size_));
  }
  size_ = tasks.size();
  std::erase_if(levels_, [](const Level& level) { return level.bins.size() < fewest_bins; });
  levels_.shrink_to_fit();
  for (Level& level : levels_) {
    level.bins.shrink_to_fit();
    level.runs.shrink_to_fit();
  }
}

void Summary::add_block(std::span<const TaskRecord> tasks) {
  const Time from = tasks.front().started;
  Time to = tasks.back().started;
  for (const TaskRecord& task : tasks) {
    to = std::max(to, task.ended);
  }
  const auto wanted = static_cast<Time>(tasks.size() * most_bins / block);
  int shift = static_cast<int>(
      std::bit_width(static_cast<std::uint64_t>(detail::elapsed(from, to) / wanted)));
  if (shift > coarsest_shift) {
    return;
  }
  if (random_ == 0) {
    random_ = static_cast<std::uint32_t>(from) * 2654435761U + tasks.front().worker;
  }

  std::array<Sum, most_bins + 2> sums{};
  Time number = from >> shift;
  auto count = static_cast<std::size_t>((to >> shift) - number + 1);
  const Time width = Time{1} << shift;
  for (const TaskRecord& task : tasks) {
    const Time duration = detail::elapsed(task.started, task.ended);
    const Bin bin{.failed = static_cast<std::uint8_t>((task.flags & TaskRecord::failed) != 0),
                  .kind = task.kind,
                  .duration = grade_of(duration),
                  .wait = grade_of(detail::elapsed(task.submitted, task.started))};
    auto index = static_cast<std::size_t>((task.started >> shift) - number);
    Time room = width - (task.started & (width - 1));
    for (Time left = std::max<Time>(duration, 1); left > 0; left -= std::exchange(room, width)) {
      merge(sums[index++], {static_cast<float>(std::min(left, room)), bin});
    }
  }

  for (; shift <= coarsest_shift; ++shift) {
    const auto depth = static_cast<std::size_t>(coarsest_shift - shift);
    while (levels_.size() <= depth) {
      levels_.push_back({.shift = coarsest_shift - static_cast<int>(levels_.size())});
    }
    append(levels_[depth], number, std::span{sums}.first(count), tasks.size());

    const auto odd = static_cast<std::size_t>(number & 1);
    std::size_t kept = odd;
    for (std::size_t index = odd; index < count; index += 2) {
      Sum sum = sums[index];
      if (index + 1 < count) {
        merge(sum, sums[index + 1]);
      }
      sums[kept++] = sum;
    }
    count = kept;
    number >>= 1;
  }
}

void Summary::append(Level& level, Time number, std::span<const Sum> sums, std::size_t tasks) {
  const float scale = Bin::full / static_cast<float>(Time{1} << level.shift);
  const auto rounded = [scale](Sum sum) {
    const int share = static_cast<int>(std::min(sum.busy * scale + 0.99F, float{Bin::full}));
    sum.bin.busy = static_cast<std::uint8_t>(std::max(share, sum.busy > 0 ? 1 : 0) & Bin::full);
    return sum.bin;
  };

  const bool follows = !level.runs.empty() && level.runs.back().end_task == size_;
  const Time skipped =
      follows ? number - level.runs.back().number - static_cast<Time>(level.runs.back().count) : 0;
  if (!follows || skipped < -1 || skipped > longest_padding) {
    level.runs.push_back({.first_task = size_, .number = number, .offset = level.bins.size()});
  } else if (skipped == -1) {
    merge(level.last, sums.front());
    level.bins.back() = rounded(level.last);
    sums = sums.subspan(1);
  } else {
    for (Time empty = 0; empty < skipped; ++empty) {
      level.bins.push_back({});
    }
  }
  for (const Sum& sum : sums) {
    level.bins.push_back(rounded(sum));
  }
  if (!sums.empty()) {
    level.last = sums.back();
  }
  Run& run = level.runs.back();
  run.end_task = size_ + tasks;
  run.count = level.bins.size() - run.offset;
}

inline void Summary::merge(Sum& sum, const Sum& other) {
  random_ = random_ * 1664525U + 1013904223U;
  sum.busy += other.busy;
  const bool drawn = static_cast<float>(random_ >> 9U) * 0x1p-23F * sum.busy < other.busy;
  // Chosen by a mask, since a branch on a random draw is mispredicted half the time.
  const int gain = other.bin.failed - sum.bin.failed;
  const std::uint32_t mask = 0U - static_cast<std::uint32_t>(gain + static_cast<int>(drawn) > 0);
  sum.bin = std::bit_cast<Bin>((std::bit_cast<std::uint32_t>(other.bin) & mask) |
                               (std::bit_cast<std::uint32_t>(sum.bin) & ~mask));
}

}  // namespace cagtp::trace
