#pragma once

#include <string_view>

#include "engine/base/units.hpp"
#include "engine/profiler/detail/argument_json.hpp"
#include "engine/profiler/detail/task_flags.hpp"
#include "engine/profiler/detail/times.hpp"
#include "engine/profiler/export/format.hpp"
#include "engine/trace/categories.hpp"
#include "engine/trace/detail/json.hpp"

/// What the viewers show beside a slice, whichever format brings it.
namespace cagtp::trace::detail {

inline std::string gap_name(const Gap& gap) {
  return units::count(gap.dropped) + " tasks not recorded";
}

/// JSON members from which the import knows the track's lane.
inline std::string lane_members(const Track& track) {
  std::string members = fmt::format(R"("device":{},"lane":{})", track.device, track.lane);
  if (track.process != 0) {
    members += fmt::format(R"(,"process":{})", track.process);
  }
  if (track.category && !track.label.empty()) {
    members += fmt::format(R"(,"category":"{}","label":{})", info_of(*track.category).name,
                           json_string(track.label));
  }
  return members;
}

void each_argument(const Process& process, const TaskRecord& task, const auto& visit) {
  visit("id", task.id);
  visit("slot", std::uint64_t{task.slot});
  visit("wait_ns", elapsed(task.submitted, task.started));
  if (task.filled() != 0) {
    visit("in_slot_ns", elapsed(task.filled(), task.started));
  }
  if (task.collected() != 0) {
    visit("collect_ns", elapsed(task.ended, task.collected()));
  }
  if (process.on_gpu(task.device)) {
    visit("sm", std::uint64_t{task.sm});
  }
  for (const TaskFlag& flag : task_flags) {
    if ((task.flags & flag.bit) != 0) {
      visit(flag.name, true);
    }
  }
}

void each_argument(const Process& /*process*/, const Span& span, const auto& visit) {
  visit("correlation", std::uint64_t{span.correlation});
  if (const std::string_view amount = info_of(span.category).amount; !amount.empty()) {
    visit(amount, span.bytes);
  }
}

void each_argument(const Process& /*process*/, const Gap& gap, const auto& visit) {
  visit("dropped", gap.dropped);
  visit("duration_ns", elapsed(gap.from, gap.to));
}

}  // namespace cagtp::trace::detail
