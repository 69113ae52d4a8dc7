#include "engine/profiler/import/clock_alignment.hpp"

#include <algorithm>

#include "engine/profiler/detail/times.hpp"

namespace cagtp::trace::detail {
namespace {

Time median_of(std::vector<Time>& times) {
  const auto middle = times.begin() + (std::ssize(times) - 1) / 2;
  std::ranges::nth_element(times, middle);
  return *middle;
}

Time apart(Time a, Time b) { return elapsed(std::min(a, b), std::max(a, b)); }

}  // namespace

Alignment ClockAligner::align(CollectiveEnds ends) {
  std::vector<Time> differences;
  for (auto& [key, mine] : ends) {
    std::ranges::sort(mine);
    // With unequal counts nothing says which calls belong together.
    if (const auto known = aligned_.find(key);
        known != aligned_.end() && known->second.size() == mine.size()) {
      for (std::size_t call = 0; call < mine.size(); ++call) {
        differences.push_back(known->second[call] - mine[call]);
      }
    }
  }
  Alignment alignment{.collectives = differences.size()};
  if (!differences.empty()) {
    const Time best = median_of(differences);
    for (Time& difference : differences) {
      difference = apart(difference, best);
    }
    alignment.spread = median_of(differences);
    alignment.shift = apart(best, 0) / 3 >= alignment.spread ? best : 0;
  }
  for (auto& [key, mine] : ends) {
    for (Time& end : mine) {
      end = plus(end, alignment.shift);
    }
    aligned_.try_emplace(key, std::move(mine));
  }
  return alignment;
}

}  // namespace cagtp::trace::detail
