#pragma once

#include <cstdint>
#include <filesystem>
#include <functional>
#include <limits>

#include "engine/trace/events.hpp"

namespace cagtp::trace {

/// Calls its argument with every event of a trace, in stream order.
using EventSource = std::function<void(const std::function<void(const Event&)>&)>;

/// Times counted from each run's RunBegin::time, as on the timeline's axis.
struct ExportRange {
  Time from = std::numeric_limits<Time>::min();
  Time to = std::numeric_limits<Time>::max();
};

/// Writes Chrome JSON (.json, .json.gz), Perfetto's protobuf (.pftrace) or a table (.csv), by the
/// name's ending, with a process a run and a track a worker. An earlier file of that name is
/// replaced only once the new one is whole.
void export_trace(const EventSource& source, const std::filesystem::path& path);

/// The same for the tasks and spans that reach into `range`, each of them whole. Returns how many
/// were written.
std::uint64_t export_trace(const EventSource& source, const std::filesystem::path& path,
                           const ExportRange& range);

}  // namespace cagtp::trace
