#include <map>
#include <unordered_map>

#include "engine/profiler/analysis/parts.hpp"
#include "engine/profiler/detail/operators.hpp"

namespace cagtp::trace {

double LaunchGaps::speedup(Time of_host) const {
  return static_cast<double>(std::max<Time>(span - overhead, 1)) /
         static_cast<double>(std::max<Time>(span - launching - of_host, 1));
}

namespace detail {
namespace {

struct Pause {
  Time from = 0;
  Time begun = 0;     // the call for `next`
  Time launched = 0;  // after this it waited for something else
  Time to = 0;
  const Span* previous = nullptr;
  const Span* next = nullptr;
  const Span* call = nullptr;

  [[nodiscard]] IdleGap::Cause cause() const {
    const std::array parts{launched - begun, begun - from, to - launched};
    return static_cast<IdleGap::Cause>(std::ranges::max_element(parts) - parts.begin());
  }
};

/// What `cagtp record` adds to a launch, as measured on an H100 and an H200.
Time cost_of_recording(const RunBegin& begin) {
  return begin.mode != "recorded" ? 0 : begin.parameters.contains("blocks") ? 6000 : 1800;
}

class GapFinder {
 public:
  explicit GapFinder(const Question& question) : question_(question), run_(question.run) {
    for (const auto& [key, rows] : run_.tracks()) {
      if (!on_device(key.category)) {
        threads_.emplace(std::pair{key.process, key.lane}, &rows);
      }
    }
    for_each_span(run_, Span::Category::api, {},
                  [&](const Span& call) { called_.emplace(launch_key(call), &call); });
    called_.erase(0);
    for_each_span(run_, Span::Category::range, {}, [&](const Span& range) {
      if (range.arguments != 0 && is_capture(run_.arguments()[range.arguments])) {
        captures_.push_back(range.started);
      }
    });
    std::ranges::sort(captures_);
  }

  /// Between `from` and `to`, when none of `work` ran. The time between two captured parts is
  /// unknown, so it is added to `unknown`.
  std::vector<Pause> pauses(std::vector<const Span*> work, Time from, Time to,
                            Time& unknown) const {
    std::ranges::sort(work, {}, &Span::started);
    std::vector<Pause> found;
    const Span* previous = nullptr;
    Time reached = from;
    for (const Span* span : work) {
      const Time started = std::min(span->started, to);
      const auto capture = std::ranges::upper_bound(captures_, reached);
      if (capture != captures_.end() && *capture <= started) {
        unknown += started - reached;
      } else if (started > reached) {
        const auto known = called_.find(launch_key(*span));
        const Span* call = known != called_.end() ? known->second : nullptr;
        const Time begun = call != nullptr ? std::clamp(call->started, reached, started) : reached;
        const Time handed = call != nullptr ? std::clamp(call->ended, begun, started) : reached;
        const Time launched =
            elapsed(handed, started) > LaunchGaps::longest_launch ? handed : started;
        found.push_back({reached, begun, launched, started, previous, span, call});
      }
      previous = span->ended > reached ? span : previous;
      reached = std::max({reached, started, span->ended});
    }
    return found;
  }

  [[nodiscard]] IdleGap describe(const Pause& pause) const {
    const IdleGap::Cause cause = pause.cause();
    std::string name = run_.name_of(*pause.next);
    if (pause.call != nullptr && cause == IdleGap::Cause::host) {
      // The calling thread may have been waiting for the one that launched the work before.
      const Span* doing = what_the_host_did(pause, *pause.call);
      if (doing == nullptr && pause.previous != nullptr) {
        const auto earlier = called_.find(launch_key(*pause.previous));
        doing = earlier != called_.end() && earlier->second->process == pause.call->process
                    ? what_the_host_did(pause, *earlier->second)
                    : nullptr;
      }
      name = doing != nullptr ? run_.name_of(*doing) : "";
    } else if (const Span* before = pause.call != nullptr && cause == IdleGap::Cause::wait
                                        ? neighbour(run_, *pause.call, false)
                                        : nullptr;
               before != nullptr && run_.name_of(*before).ends_with("StreamWaitEvent")) {
      name = run_.name_of(*before);
    }
    return {question_.evidence(pause.from, pause.to).range,
            cause,
            std::move(name),
            pause.previous != nullptr ? std::optional{*pause.previous} : std::nullopt,
            *pause.next,
            pause.call != nullptr ? std::optional{pause.begun - pause.from} : std::nullopt};
  }

 private:
  /// The shortest span of that call's thread that covers half of the pause's time on the host.
  [[nodiscard]] const Span* what_the_host_did(const Pause& pause, const Span& call) const {
    const Span* best = nullptr;
    for (auto [at, end] = threads_.equal_range({call.process, call.lane}); at != end; ++at) {
      for (const Lane<Span>& row : *at->second) {
        const Span* span = row.nearest(pause.from + (pause.begun - pause.from) / 2, 0);
        if (span != nullptr &&
            elapsed(std::max(span->started, pause.from), std::min(span->ended, pause.begun)) >
                elapsed(pause.from, pause.begun) / 2 &&
            (best == nullptr || span->ended - span->started < best->ended - best->started)) {
          best = span;
        }
      }
    }
    return best;
  }

  const Question& question_;
  const RunIndex& run_;
  std::multimap<std::pair<std::uint16_t, std::uint32_t>, const Track*> threads_;
  std::unordered_map<std::uint64_t, const Span*> called_;
  std::vector<Time> captures_;  // their starts
};

void add_parts(const Question& question, const GapFinder& finder, const std::vector<Pause>& pauses,
               LaunchGaps& result) {
  std::map<std::pair<std::string, std::uint32_t>, Stall> stalls;
  const Time cost = cost_of_recording(question.run.begin());
  for (const Pause& pause : pauses) {
    const Time launching = pause.launched - pause.begun;
    const Time host = pause.begun - pause.from;
    result.launching += launching;
    result.overhead += std::min(launching, cost);
    result.host += host;
    result.waiting += pause.to - pause.launched;
    if (launching >= result.longest.range.length()) {
      result.longest = question.evidence(pause.begun, pause.launched, *pause.next);
    }
    if (host >= LaunchGaps::shortest_stall && pause.cause() == IdleGap::Cause::host) {
      IdleGap gap = finder.describe(pause);
      Stall& stall = stalls[{gap.name, pause.next->name}];
      ++stall.count;
      stall.time += host;
      stall.longest =
          gap.range.length() > stall.longest.range.length() ? std::move(gap) : stall.longest;
    }
  }
  result.gaps = pauses.size();
  result.busy = result.span - result.launching - result.host - result.waiting;
  for (auto& [key, stall] : stalls) {
    result.stalls.push_back(std::move(stall));
  }
  std::ranges::stable_sort(result.stalls, std::greater{}, &Stall::time);
}

void list_longest(const GapFinder& finder, std::vector<Pause> pauses, LaunchGaps& result) {
  for (const Pause& pause : pauses) {
    result.idle_time += pause.to - pause.from;
  }
  result.idle_count = pauses.size();
  const auto end =
      pauses.begin() + std::min<std::ptrdiff_t>(std::ssize(pauses), LaunchGaps::most_listed);
  std::ranges::partial_sort(pauses, end, {}, [](const Pause& pause) {
    return std::pair{-elapsed(pause.from, pause.to), pause.from};
  });
  for (const Pause& pause : std::span{pauses.begin(), end}) {
    result.idle.push_back(finder.describe(pause));
  }
}

/// From the first kernel's start to the last one's end, within the scope.
Range extent_of(const Question& question, const std::vector<const Span*>& work) {
  Range extent{latest, earliest};
  for (const Span* span : work) {
    if (span->category == Span::Category::kernel) {
      extent = {std::min(extent.from, span->started), std::max(extent.to, span->ended)};
    }
  }
  if (const std::optional<Range>& range = question.scope.range) {
    extent = {std::max(extent.from, plus(question.run.origin(), range->from)),
              std::min(extent.to, plus(question.run.origin(), range->to))};
  }
  return extent;
}

std::vector<const Span*> work_of(const Question& question) {
  std::vector<const Span*> work;
  for (const auto category : {Span::Category::kernel, Span::Category::copy}) {
    for_each_span(question.run, category, question.scope.range,
                  [&](const Span& span) { work.push_back(&span); });
  }
  return work;
}

}  // namespace

std::vector<Synchronisation> synchronisations(const Question& question) {
  std::vector<const Span*> work = work_of(question);
  const Range extent = extent_of(question, work);
  std::vector<Synchronisation> found;
  for (const auto& [key, rows] : tracks_of(question.run, Span::Category::api)) {
    // The rows below the first hold the driver's calls inside the runtime's.
    for (const Span& call : rows.empty() ? std::span<const Span>{} : question.within(rows[0])) {
      if (call.ended > extent.from && call.ended <= extent.to &&
          question.run.name_of(call).find("Synchronize") != std::string::npos) {
        found.push_back({&call});
      }
    }
  }
  if (found.empty()) {
    return found;
  }
  const auto returned = [](const Synchronisation& each) { return each.call->ended; };
  std::ranges::sort(found, {}, returned);

  Time unknown = 0;
  for (const Pause& pause : GapFinder{question}.pauses(work, extent.from, extent.to, unknown)) {
    // Of several that return in one pause, the last has the idle time.
    const auto later = std::ranges::upper_bound(found, pause.to, {}, returned);
    if (later != found.begin() && returned(*(later - 1)) >= pause.from) {
      (later - 1)->idle = pause.to - returned(*(later - 1));
    }
  }
  std::erase_if(work, [](const Span* span) { return span->category != Span::Category::kernel; });
  std::ranges::sort(work, {}, &Span::started);
  for (Synchronisation& each : found) {
    const auto later = std::ranges::lower_bound(work, returned(each), {}, &Span::started);
    each.kernel = later != work.begin() ? *(later - 1) : nullptr;
  }
  return found;
}

std::optional<LaunchGaps> launch_gaps(const Question& question) {
  if (question.run.begin().pool) {
    return std::nullopt;
  }
  std::vector<const Span*> work = work_of(question);
  std::map<std::uint8_t, std::vector<const Span*>> devices;
  for (const Span* span : work) {
    devices[span->device].push_back(span);
  }
  const auto [from, to] = extent_of(question, work);
  if (from >= to) {
    return std::nullopt;
  }

  const GapFinder finder{question};
  Time unknown = 0;
  std::vector<Pause> pauses = finder.pauses(std::move(work), from, to, unknown);
  LaunchGaps result{.span = elapsed(from, to) - unknown};
  add_parts(question, finder, pauses, result);
  if (devices.size() > 1) {
    pauses.clear();
    for (auto& [device, own] : devices) {
      const Range extent = extent_of(question, own);
      std::ranges::copy(finder.pauses(std::move(own), extent.from, extent.to, unknown),
                        std::back_inserter(pauses));
    }
  }
  list_longest(finder, std::move(pauses), result);
  return result;
}

}  // namespace detail
}  // namespace cagtp::trace
