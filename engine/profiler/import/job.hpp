#pragma once

#include <filesystem>
#include <functional>
#include <vector>

#include "engine/profiler/import/open.hpp"

namespace cagtp::trace {

/// The files themselves, and for a folder those in it that have a trace's ending; each once.
/// Throws InputError if a folder has none.
std::vector<std::filesystem::path> trace_files(const std::vector<std::filesystem::path>& paths);

/// One file opens as `open_trace` opens it. Several become one run, with their processes in the
/// order of host and rank and on one clock; all are read before the first event is handed over.
/// A folder's file that cannot be read is left out with a warning. Throws InputError.
Opened open_traces(const std::vector<std::filesystem::path>& paths,
                   const std::function<void(Event)>& consume, const OnProgress& progress = {});

}  // namespace cagtp::trace
