// What the Compute Sanitizer's API calls at the entry and the exit of each thread. Outside a graph
// neither function waits for memory: each only stores, or adds without reading.

#include <sanitizer_patching.h>

#include "engine/profiler/record/block_row.hpp"

namespace {

using cagtp::trace::detail::BlockRow;
using cagtp::trace::detail::NodeEntry;
namespace bits = cagtp::trace::detail::patch_data;

__device__ __forceinline__ std::uint64_t timer() {
  std::uint64_t time = 0;
  asm volatile("mov.u64 %0, %%globaltimer;" : "=l"(time));
  return time;
}

__device__ __forceinline__ unsigned lane() {
  unsigned number = 0;
  asm("mov.u32 %0, %%laneid;" : "=r"(number));
  return number;
}

__device__ __forceinline__ std::uint64_t grid_id() {
  std::uint64_t grid = 0;
  asm("mov.u64 %0, %%gridid;" : "=l"(grid));
  return grid;
}

/// The usual case in few instructions: a launch outside a graph, with a row for each block.
__device__ __forceinline__ bool has_own_row(void* data, BlockRow*& row) {
  constexpr unsigned shift = bits::grid_shift - 32;
  const auto word = reinterpret_cast<std::uint64_t>(data);
  const auto low = static_cast<std::uint32_t>(word);
  const auto high = static_cast<std::uint32_t>((word >> 32U) ^ (grid_id() << shift));
  if (high - 1 >= (1U << shift) - 1 || (low & (bits::one_row | bits::directory)) != 0) {
    return false;
  }
  row = reinterpret_cast<BlockRow*>(std::uint64_t{high} << 32U | low) +
        (blockIdx.x + gridDim.x * (blockIdx.y + gridDim.y * blockIdx.z));
  return true;
}

/// Null if the block has none. Of blocks that share a row, only the first has it for its entry.
__device__ __forceinline__ BlockRow* row_of(void* data, bool entering) {
  auto word = reinterpret_cast<std::uint64_t>(data);
  const std::uint64_t block =
      blockIdx.x + gridDim.x * (blockIdx.y + std::uint64_t{gridDim.y} * blockIdx.z);
  const std::uint64_t grid = grid_id();
  if ((word & bits::directory) != 0) {
    const auto* entries = reinterpret_cast<const NodeEntry*>(word & bits::address);
    const std::uint32_t place = grid % NodeEntry::in_directory;
    NodeEntry entry = entries[place];
    if (entry.grid != static_cast<std::uint32_t>(grid)) {
      entry = reinterpret_cast<const NodeEntry*>(entries[NodeEntry::in_directory].rows)[place];
    }
    const bool fits = block < entry.blocks || (entry.rows & bits::one_row) != 0;
    word = entry.grid == static_cast<std::uint32_t>(grid) && fits ? entry.rows : 0;
  } else if (((grid << bits::grid_shift) ^ word) >> bits::grid_shift != 0) {
    return nullptr;
  }
  const bool shared = (word & bits::one_row) != 0;
  if (word == 0 || (shared && entering && block != 0)) {
    return nullptr;
  }
  return reinterpret_cast<BlockRow*>(word & bits::address) + (shared ? 0 : block);
}

__device__ __forceinline__ void note_entry(BlockRow* row, bool first, std::uint64_t time) {
  __builtin_assume(__isGlobal(row));
  unsigned slot = 0;
  asm volatile("mov.u32 %0, %%warpid;" : "=r"(slot));
  asm volatile("red.global.or.b64 [%0], %1;" ::"l"(&row->slots), "l"(1ULL << (slot % 64)));
  if (first) {
    unsigned sm = 0;
    asm volatile("mov.u32 %0, %%smid;" : "=r"(sm));
    row->started = time;
    row->sm = sm;
  }
}

}  // namespace

extern "C" __device__ __noinline__ SanitizerPatchResult cagtp_block_enter(void* data,
                                                                          std::uint64_t /*pc*/) {
  // An SM deals warps to its four parts in turn, and each part gives its lowest free slot. So the
  // first four warps and the last four enclose the others.
  constexpr unsigned four_warps = 128;
  if (threadIdx.x >= four_warps && threadIdx.x + four_warps < blockDim.x) {
    return SANITIZER_PATCH_SUCCESS;
  }
  const bool first = (threadIdx.x | threadIdx.y | threadIdx.z) == 0;
  const std::uint64_t time = first ? timer() : 0;
  if (lane() != 0) {
    return SANITIZER_PATCH_SUCCESS;
  }
  if (BlockRow* own = nullptr; has_own_row(data, own)) {
    note_entry(own, first, time);
  } else if (BlockRow* row = row_of(data, true)) {
    note_entry(row, first, time);
  }
  return SANITIZER_PATCH_SUCCESS;
}

extern "C" __device__ __noinline__ SanitizerPatchResult cagtp_block_exit(void* data,
                                                                         std::uint64_t /*pc*/) {
  const unsigned leaving = __activemask();
  if (lane() != __ffs(static_cast<int>(leaving)) - 1U) {
    return SANITIZER_PATCH_SUCCESS;
  }
  if (BlockRow* row = row_of(data, false)) {
    asm volatile("red.global.max.u64 [%0], %1;" ::"l"(&row->ended), "l"(timer()));
    asm volatile("red.global.add.u32 [%0], %1;" ::"l"(&row->exited), "r"(__popc(leaving)));
  }
  return SANITIZER_PATCH_SUCCESS;
}
