#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "engine/profiler/record/block_row.hpp"
#include "engine/profiler/record/inject/blocks/sanitizer.hpp"
#include "engine/profiler/record/row_space.hpp"

namespace cagtp::trace::detail {

/// One context's memory for rows and stamps, and its GPU's timer. The context must be current.
/// Nothing is ever freed, since a kernel may write until the context ends. All throw Error.
class BlockTable {
 public:
  static constexpr std::uint32_t rows = 1U << 22U;
  static constexpr std::uint32_t stamps = 1U << 16U;
  static constexpr std::uint32_t listed_nodes = 1U << 19U;

  /// No kernel may be running.
  BlockTable();

  /// Whether the calling thread is loading our own kernels, which are not to be patched.
  static bool& is_loading();

  [[nodiscard]] std::uintptr_t address(Rows some) const {
    return table_ + some.first * sizeof(BlockRow);
  }

  /// What the nodes of every graph are told.
  [[nodiscard]] std::uint64_t directory() const { return directory_ | patch_data::directory; }
  /// Entries that `launch_listing` can put into the directory.
  [[nodiscard]] std::span<NodeEntry> listing(Rows some) const {
    return {listed_ + some.first, some.count};
  }
  void launch_listing(Rows some, CUstream stream);
  /// Empties the directory, so that nodes read their `late_entry`. That is slower, but can be
  /// written while their graph is being launched.
  void launch_emptying(CUstream stream) const;
  [[nodiscard]] NodeEntry& late_entry(std::uint32_t grid) const {
    return late_[grid % NodeEntry::in_directory];
  }

  /// Has the GPU write its timer once the stream's earlier work has ended.
  void launch_stamp(std::uint32_t stamp, CUstream stream);
  /// 0 until it has.
  [[nodiscard]] Time stamp(std::uint32_t stamp) const;

  /// The rows of all pieces, in their order.
  std::vector<BlockRow> read(std::span<const Rows> pieces);
  void clear(std::span<const Rows> pieces);

  /// Compares the GPU's timer with the steady clock. It launches, so the GPU should be idle.
  void set_clock();
  /// Added to the GPU's timer at that time, gives the steady clock.
  [[nodiscard]] Time offset_at(Time timer) const;
  /// The most by which `set_clock` has had to correct it.
  [[nodiscard]] Time clock_error() const { return clock_error_; }

 private:
  struct Reading {
    Time timer = 0;
    Time offset = 0;
  };

  CUdeviceptr table_ = 0;
  CUdeviceptr directory_ = 0;
  BlockRow* staging_ = nullptr;  // this and the next four are pinned
  BlockRow* zeros_ = nullptr;
  std::uint64_t* stamps_ = nullptr;  // with one more for the clock
  NodeEntry* listed_ = nullptr;
  NodeEntry* late_ = nullptr;
  CUstream stream_ = nullptr;
  CUfunction stamper_ = nullptr;
  CUfunction lister_ = nullptr;
  Reading first_;
  Reading latest_;
  Time clock_error_ = 0;
};

}  // namespace cagtp::trace::detail
