#pragma once

#include <functional>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "engine/profiler/detail/names.hpp"
#include "engine/profiler/import/packed_arguments.hpp"
#include "engine/profiler/keys.hpp"
#include "engine/trace/events.hpp"

namespace cagtp::trace::detail {

/// A run as it is gathered from events in any order.
struct ImportedRun {
  RunBegin begin;
  std::optional<RunEnd> end;
  Lanes lanes;
  std::vector<TaskRecord> tasks;
  Names names;
  PackedArguments arguments;
  std::vector<Span> spans;
  std::map<CounterKey, std::vector<std::pair<Time, double>>> counters;
  std::vector<Gap> gaps;
  std::vector<Dependencies> plans;

  [[nodiscard]] std::size_t slices() const { return tasks.size() + spans.size(); }

  /// As a stream of events, in order of time. `sent` is told the number of slices in each.
  void hand_over(const std::function<void(Event)>& consume,
                 const std::function<void(std::size_t)>& sent) &&;
};

}  // namespace cagtp::trace::detail
