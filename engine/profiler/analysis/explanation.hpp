#pragma once

#include <span>
#include <string>
#include <vector>

#include "engine/profiler/analysis/block_spread.hpp"

namespace cagtp::trace {

/// Why a kernel ran. What the trace does not tell is empty.
struct KernelOrigin {
  std::string operator_name;  // the outermost one of PyTorch's own, which is what the script called
  std::string range;          // the innermost
  std::string line;           // "model.py:41"
};

/// Of a kernel, or of an API call.
KernelOrigin origin_of(const RunIndex& run, const Span& kernel);
/// The same of many kernels, with one search for all their calls.
std::vector<KernelOrigin> origins_of(const RunIndex& run, std::span<const Span> kernels);
/// The line alone, which needs no search for the kernel's call.
std::string line_of(const RunIndex& run, const Span& kernel);

/// "120 blocks on 132 SMs; 12 SMs idle for all 26.0 µs." Empty unless its blocks were recorded.
std::string spread_text(const BlockSpread& spread);

/// "Launched by aten::conv2d, in model.py:41." Empty if nothing is known.
std::string origin_text(const KernelOrigin& origin);

}  // namespace cagtp::trace
