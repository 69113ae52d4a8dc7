#pragma once

#include <cstddef>
#include <span>
#include <vector>

#include "engine/profiler/export/format.hpp"
#include "engine/trace/events.hpp"

/// Arrows and curves that a viewer cannot work out from the slices.
namespace cagtp::trace::detail {

/// Between two positions in a list of tasks or of spans.
struct Flow {
  std::size_t from = 0;
  std::size_t to = 0;
  std::string_view name = {};  // of one that the trace states
};

/// To each task from what it waited for; of a batch of more than 8, only from the last to end.
/// Arrows beyond about 64 for each task and link are left out.
std::vector<Flow> task_flows(std::span<const TaskRecord> tasks,
                             std::span<const Dependencies> plans);

/// To each kernel and copy from its API call, and those that the spans' `arguments` state.
std::vector<Flow> span_flows(std::span<const Span> spans,
                             std::span<const Arguments* const> arguments);

/// Tasks submitted and not yet ended, within the process's range.
Counter queue_depth(const Process& process, std::span<const TaskRecord> tasks,
                    std::span<const TaskRecord> waiting);

/// SMs, or workers, that run a task or lie in a mark, within the process's range.
Counter busy_units(const Process& process, std::span<const TaskRecord> tasks,
                   std::span<const Span> spans);

}  // namespace cagtp::trace::detail
