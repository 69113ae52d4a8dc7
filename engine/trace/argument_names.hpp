#pragma once

/// The arguments that a recording gives its spans, and that the answers read.
namespace cagtp::trace::argument {

// A kernel's launch. The first four are PyTorch's names.
inline constexpr const char* grid = "grid";
inline constexpr const char* block = "block";
inline constexpr const char* registers = "registers per thread";
inline constexpr const char* shared_memory = "shared memory";
inline constexpr const char* resident_blocks = "resident blocks per SM";
inline constexpr const char* occupancy = "occupancy %";
inline constexpr const char* limited_by = "occupancy limited by";

// Why it ran. A kernel has the first two only in a graph, from the time of its capture.
inline constexpr const char* operator_name = "operator";
inline constexpr const char* ranges = "ranges";  // one per line, from the outermost
inline constexpr const char* stack = "stack";    // one frame per line, from the innermost

/// Of a kernel in a graph and of its blocks, which share their correlation with all other nodes.
inline constexpr const char* node = "node";
/// Of a kernel in a recording of blocks: an estimate of what watching added to its time.
inline constexpr const char* watching_cost = "estimated cost of watching, ns";
/// Of a block or a kernel whose end was not measured: `inferred_end` or `estimated_end`.
inline constexpr const char* end = "end";
inline constexpr const char* inferred_end = "inferred";
inline constexpr const char* estimated_end = "estimated";

/// Of a copy: which of its sides is host memory that is not pinned.
inline constexpr const char* pageable = "pageable";
inline constexpr const char* pageable_source = "source";
inline constexpr const char* pageable_destination = "destination";

/// Of a call that allocates or frees.
inline constexpr const char* bytes = "bytes";

}  // namespace cagtp::trace::argument
