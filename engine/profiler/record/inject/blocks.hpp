#pragma once

namespace cagtp::trace::detail {

/// Records kernels, their blocks and API calls through the Compute Sanitizer's API, in place of
/// CUPTI. Call it once, as CUDA starts. Throws Error, with the remedy.
void record_blocks();

}  // namespace cagtp::trace::detail
