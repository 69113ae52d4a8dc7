#pragma once

#include <filesystem>
#include <functional>

#include "engine/trace/events.hpp"

namespace cagtp::trace {

/// Calls its argument with every event of a trace, in stream order.
using EventSource = std::function<void(const std::function<void(const Event&)>&)>;

/// Writes Chrome JSON (.json or .json.gz, by the name's ending) with a process a run and a track a
/// worker. An earlier file of that name is replaced only once the new one is whole.
void export_trace(const EventSource& source, const std::filesystem::path& path);

}  // namespace cagtp::trace
