#pragma once

#include "engine/profiler/analysis/answers.hpp"
#include "engine/profiler/analysis/waits.hpp"
#include "engine/profiler/detail/times.hpp"
#include "engine/profiler/index/block_cells.hpp"

/// The steps of `analyse`.
namespace cagtp::trace::detail {

/// A scope, in the run's own times.
struct Question {
  const RunIndex& run;
  Scope scope;
  Time from = 0;  // what workers' time is measured over
  Time to = 0;
  std::stop_token stop;

  /// What reaches into the range. With no range, that includes what precedes the run's origin.
  template <class Item>
  [[nodiscard]] std::span<const Item> within(const Lane<Item>& lane) const {
    return trace::within(run, lane, scope.range);
  }

  [[nodiscard]] bool includes(const WorkerLane& lane) const {
    return !scope.unit || *scope.unit == std::pair{lane.device, lane.sm};
  }

  [[nodiscard]] Evidence evidence(Time start, Time end, const Item& item = {}) const {
    return {{start - run.origin(), end - run.origin()}, item};
  }
  [[nodiscard]] Evidence evidence(const auto& item) const {
    return evidence(item.started, item.ended, item);
  }
};

/// Of those that reach into the range, or of all.
void for_each_span(const RunIndex& run, Span::Category category, std::optional<Range> range,
                   const auto& visit) {
  for (const auto& [key, rows] : tracks_of(run, category)) {
    for (const Lane<Span>& row : rows) {
      std::ranges::for_each(within(run, row, range), visit);
    }
  }
}

/// Each finding weighs about the share of the run that it explains.
using WeighedFinding = std::pair<double, Finding>;
inline constexpr double least_share = 0.05;

inline double share(Time part, Time whole) {
  return whole > 0 ? static_cast<double>(part) / static_cast<double>(whole) : 0;
}

/// A call in which the host waited for the GPU.
struct Synchronisation {
  const Span* call = nullptr;
  const Span* kernel = nullptr;  // the last to start before it returned, if any
  Time idle = 0;                 // from its return until the GPU had work again
};

/// The order of categories in a list.
int rank_of(std::optional<Span::Category> category);

std::vector<Distribution> distributions(const Question& question);
CriticalPath critical_path(const Question& question, const Waits& waits);
WorkersTime workers_time(const Question& question, const Waits& waits, const CriticalPath& path);
std::optional<LaunchGaps> launch_gaps(const Question& question);
/// Those that return between the first kernel's start and the last one's end, in that order.
std::vector<Synchronisation> synchronisations(const Question& question);
/// By process.
std::map<std::uint16_t, Rank> ranks_of(const RunIndex& run);
std::vector<GpuTime> gpu_times(const Question& question);
Launchers launchers(const Question& question);
Collectives collectives(const Question& question);
std::vector<KernelBlocks> kernel_blocks(const Question& question);
CounterMeans counter_means(const Question& question);
std::optional<Repetition> repetition(const RunIndex& run);
Finding repetition_finding(const Repetition& steps);
std::vector<WeighedFinding> gpu_findings(const Question& question, const Answers& answers);
std::vector<Finding> findings(const Question& question, const Answers& answers);

Time kernel_time(const std::vector<Distribution>& distributions);
/// By PyTorch's ranges.
std::uint64_t stated_steps(const std::vector<Distribution>& distributions);
/// Drops the host's spans that few of the steps have, and the ranges that mark the steps.
StepWork without_surroundings(StepWork work);

}  // namespace cagtp::trace::detail
