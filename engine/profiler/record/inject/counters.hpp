#pragma once

namespace cagtp::trace::detail {

/// Samples that GPU from now on, whenever the gate is open. Later calls for it do nothing.
void sample_counters(int device);

/// Starts or pauses the sampling, after the gate has opened or closed.
void counters_follow_gate();

}  // namespace cagtp::trace::detail
