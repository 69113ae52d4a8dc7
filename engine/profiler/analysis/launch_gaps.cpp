#include <unordered_map>

#include "engine/profiler/analysis/parts.hpp"

namespace cagtp::trace {

double LaunchGaps::speedup() const {
  return static_cast<double>(std::max<Time>(span, 1)) /
         static_cast<double>(std::max<Time>(span - launching, 1));
}

double LaunchGaps::speedup_with_host() const {
  return static_cast<double>(std::max<Time>(span, 1)) /
         static_cast<double>(std::max<Time>(busy + waiting, 1));
}

namespace detail {
namespace {

struct Pause {
  Time from = 0;
  Time to = 0;
  const Span* next = nullptr;
  const Span* call = nullptr;  // for `next`
  IdleGap::Cause cause = IdleGap::Cause::launch;
};

/// The shortest span of the calling thread that covers half of the time before the call, or null.
const Span* what_the_host_did(const RunIndex& run, const Pause& pause) {
  const Time to = std::min(pause.call->started, pause.to);
  const Span* best = nullptr;
  for (const auto& [key, rows] : run.tracks()) {
    if (on_device(key.category) || key.process != pause.call->process ||
        key.lane != pause.call->lane) {
      continue;
    }
    for (const Lane<Span>& row : rows) {
      for (const Span& span : row.overlapping(pause.from, to)) {
        const Time shared = elapsed(std::max(span.started, pause.from), std::min(span.ended, to));
        if (shared > elapsed(pause.from, to) / 2 &&
            (best == nullptr || span.ended - span.started < best->ended - best->started)) {
          best = &span;
        }
      }
    }
  }
  return best;
}

std::vector<IdleGap> longest_pauses(const Question& question, std::vector<Pause> pauses) {
  const auto end =
      pauses.begin() + std::min<std::ptrdiff_t>(std::ssize(pauses), LaunchGaps::most_listed);
  std::ranges::partial_sort(pauses, end, {}, [](const Pause& pause) {
    return std::pair{-elapsed(pause.from, pause.to), pause.from};
  });
  std::vector<IdleGap> gaps;
  for (const Pause& pause : std::span{pauses.begin(), end}) {
    const bool late = pause.cause == IdleGap::Cause::host && pause.call != nullptr;
    const Span* named = late ? what_the_host_did(question.run, pause) : pause.next;
    gaps.push_back({question.evidence(pause.from, pause.to).range, pause.cause,
                    named != nullptr ? question.run.name_of(*named) : ""});
  }
  return gaps;
}

}  // namespace

std::optional<LaunchGaps> launch_gaps(const Question& question) {
  using Category = Span::Category;
  if (question.run.begin().pool) {
    return std::nullopt;
  }
  std::vector<const Span*> work;
  std::unordered_map<std::uint64_t, const Span*> called;
  Time from = latest;
  Time to = earliest;
  for (const auto& [key, rows] : question.run.tracks()) {
    for (const Lane<Span>& row : rows) {
      if (key.category == Category::api) {
        for (const Span& call : row.items()) {
          called.emplace(launch_key(call), &call);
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
  std::vector<Pause> idle;
  Time reached = from;
  for (const Span* span : work) {
    const Time started = std::min(span->started, to);
    if (started > reached) {
      const auto found = called.find(launch_key(*span));
      const Span* call = found != called.end() ? found->second : nullptr;
      const Time begun = call != nullptr ? std::clamp(call->started, reached, started) : reached;
      const Time handed = call != nullptr ? std::clamp(call->ended, begun, started) : reached;
      const Time launched =
          elapsed(handed, started) > LaunchGaps::longest_launch ? handed : started;
      const std::array parts{launched - begun, begun - reached, started - launched};
      result.launching += parts[0];
      result.host += parts[1];
      result.waiting += parts[2];
      ++result.gaps;
      if (parts[0] >= result.longest.range.length()) {
        result.longest = question.evidence(begun, launched, *span);
      }
      idle.push_back(
          {reached, started, span, call,
           static_cast<IdleGap::Cause>(std::ranges::max_element(parts) - parts.begin())});
    }
    reached = std::max({reached, started, span->ended});
  }
  result.busy = result.span - result.launching - result.host - result.waiting;
  result.idle = longest_pauses(question, std::move(idle));
  return result;
}

}  // namespace detail
}  // namespace cagtp::trace
