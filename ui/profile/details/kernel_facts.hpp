#pragma once

#include "engine/profiler/index/run_index.hpp"
#include "ui/common/table_model.hpp"

namespace cagtp::ui {

/// For a kernel or one of its blocks: how the kernel was launched and used the SMs, why it ran, and
/// the counters' means meanwhile. Nothing for any other span.
void addKernelFacts(Table& table, const trace::RunIndex& run, const trace::Span& span);

}  // namespace cagtp::ui
