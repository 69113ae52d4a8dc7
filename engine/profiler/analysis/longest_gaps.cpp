#include "engine/profiler/analysis/longest_gaps.hpp"

#include <algorithm>
#include <map>
#include <unordered_map>

#include "engine/profiler/detail/times.hpp"

namespace cagtp::trace {
namespace {

void find_calls(const RunIndex& run, std::vector<DeviceGap>& gaps) {
  std::unordered_multimap<std::uint64_t, DeviceGap*> wanted;
  for (DeviceGap& gap : gaps) {
    wanted.emplace(launch_key(gap.next), &gap);
  }
  wanted.erase(0);
  for (const auto& [key, rows] : run.tracks()) {
    for (std::size_t row = 0; key.category == Span::Category::api && row < rows.size(); ++row) {
      for (const Span& call : rows[row].items()) {
        for (auto [at, end] = wanted.equal_range(launch_key(call)); at != end; ++at) {
          DeviceGap& gap = *at->second;
          gap.before_call = std::min(detail::elapsed(gap.previous.ended, call.started),
                                     gap.before_call.value_or(gap.range.length()));
        }
      }
    }
  }
}

}  // namespace

LongestGaps longest_gaps(const RunIndex& run, std::optional<Range> range, std::size_t most) {
  std::map<std::uint8_t, std::vector<const Span*>> devices;
  for (const auto& [key, rows] : run.tracks()) {
    for (std::size_t row = 0; on_stream(key.category) && row < rows.size(); ++row) {
      std::vector<const Span*>& work = devices[key.device];
      for (const Span& span : rows[row].items()) {
        work.push_back(&span);
      }
    }
  }

  LongestGaps result;
  const auto keep_longest = [&] {
    std::ranges::stable_sort(result.longest, std::greater{},
                             [](const DeviceGap& gap) { return gap.range.length(); });
    result.longest.resize(std::min(most, result.longest.size()));
  };
  for (auto& [device, work] : devices) {
    std::ranges::sort(work, {}, &Span::started);
    const Span* previous = nullptr;
    for (const Span* span : work) {
      if (previous != nullptr && span->started > previous->ended) {
        const Range gap{previous->ended - run.origin(), span->started - run.origin()};
        if (!range || (gap.to > range->from && gap.from < range->to)) {
          ++result.count;
          result.total = detail::plus(result.total, gap.length());
          result.longest.push_back({gap, *previous, *span});
        }
        if (result.longest.size() > 2 * most) {
          keep_longest();
        }
      }
      previous = previous == nullptr || span->ended > previous->ended ? span : previous;
    }
  }
  keep_longest();
  find_calls(run, result.longest);
  return result;
}

}  // namespace cagtp::trace
