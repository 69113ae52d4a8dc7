#pragma once

#include <vector>

#include "engine/profiler/import/imported_run.hpp"
#include "engine/profiler/import/oddities.hpp"

namespace cagtp::trace::detail {

/// The begin or the end of a span.
struct Edge {
  Span span;  // `started` is the edge's time
  bool begins = false;
  bool named = false;
};

/// Adds the spans that edges of one stack make to `run`. They pair in the order of the file if
/// that makes sense, and otherwise in the order of time.
void pair_edges(std::vector<Edge> edges, Time end_of_trace, ImportedRun& run, Oddities& oddities);

}  // namespace cagtp::trace::detail
