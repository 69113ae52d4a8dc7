#include <unordered_map>

#include "engine/profiler/analysis/parts.hpp"

namespace cagtp::trace {

double LaunchGaps::speedup() const {
  return static_cast<double>(std::max<Time>(span, 1)) /
         static_cast<double>(std::max<Time>(span - launching, 1));
}

double LaunchGaps::speedup_with_host() const {
  return static_cast<double>(std::max<Time>(span, 1)) /
         static_cast<double>(std::max<Time>(busy, 1));
}

namespace detail {

std::optional<LaunchGaps> launch_gaps(const Question& question) {
  using Category = Span::Category;
  if (question.run.begin().pool) {
    return std::nullopt;
  }
  std::vector<const Span*> work;
  std::unordered_map<std::uint64_t, Time> called;
  Time from = latest;
  Time to = earliest;
  for (const auto& [key, rows] : question.run.tracks()) {
    for (const Lane<Span>& row : rows) {
      if (key.category == Category::api) {
        for (const Span& call : row.items()) {
          called.emplace(launch_key(call), call.started);
        }
      } else if (on_stream(key.category)) {
        for (const Span& span : question.within(row)) {
          work.push_back(&span);
          from = key.category == Category::kernel ? std::min(from, span.started) : from;
          to = key.category == Category::kernel ? std::max(to, span.ended) : to;
        }
      }
    }
  }
  called.erase(0);
  if (const std::optional<Range>& range = question.scope.range) {
    from = std::max(from, plus(question.run.origin(), range->from));
    to = std::min(to, plus(question.run.origin(), range->to));
  }
  if (from >= to) {
    return std::nullopt;
  }

  std::ranges::sort(work, {}, &Span::started);
  LaunchGaps result{.span = elapsed(from, to)};
  Time reached = from;
  for (const Span* span : work) {
    const Time started = std::min(span->started, to);
    if (started > reached) {
      const auto call = called.find(launch_key(*span));
      const Time begun =
          call == called.end() ? reached : std::clamp(call->second, reached, started);
      result.host += begun - reached;
      result.launching += started - begun;
      ++result.gaps;
      if (started - begun >= result.longest.range.length()) {
        result.longest = question.evidence(begun, started, *span);
      }
    }
    reached = std::max({reached, started, span->ended});
  }
  result.busy = result.span - result.launching - result.host;
  return result;
}

}  // namespace detail
}  // namespace cagtp::trace
