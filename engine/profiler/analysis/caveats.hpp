#pragma once

#include <algorithm>
#include <cstdint>

#include "engine/profiler/analysis/answers.hpp"

/// Where a figure says less than it seems to.
namespace cagtp::trace {

/// The shortest kernel or task that the samples of a device's counters can speak for.
Time shortest_sampled(const RunIndex& run, std::int16_t device);

inline bool is_too_short(const CounterMeans::Row& row) {
  return std::ranges::none_of(row.means, [](const auto& mean) { return mean.has_value(); });
}

inline constexpr const char* too_short_note =
    "A kernel or task shorter than two samples has no counter means, since the samples mostly "
    "measure the time around it. cagtp record takes a shorter --counter-interval.";

/// With --blocks, the span of a kernel shorter than this is largely the cost of watching it.
inline constexpr Time shortest_watched = 10'000;

inline bool blocks_were_watched(const Answers& answers) {
  return std::ranges::any_of(answers.blocks, &KernelBlocks::measured);
}

inline constexpr const char* watched_note =
    "With --blocks, a short kernel's span is a few µs too long, or more where its end is "
    "estimated. A plain recording has the true kernel times.";

}  // namespace cagtp::trace
