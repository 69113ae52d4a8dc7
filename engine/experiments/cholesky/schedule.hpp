#pragma once

#include <cstdint>
#include <vector>

#include "engine/runtime/plan.hpp"

namespace cagtp::experiments {

/// The tasks of some panels of a factorisation.
struct Schedule {
  Plan plan;
  /// By task: the block of 2 × 2 tiles that it writes in, as row × blocks + column.
  std::vector<std::uint32_t> block_of;
};

/// Panels [first, end) of a matrix whose earlier panels have been run. `size` is a whole number of
/// tiles, and `group`, the panels that a trailing update takes at once, is even.
///
/// A tile takes the panels to its left in three ways. Those of groups at least two before its own
/// come in trailing updates, which have a whole group's time to end. The rest but the newest come
/// in one gemm or syrk, which has one panel's time. The newest comes in its own potrf or trsm. The
/// critical path is thus potrf and one trsm in each panel.
template <class T>
Schedule schedule_panels(T* matrix, int size, int group, int workers, int first, int end);

}  // namespace cagtp::experiments
