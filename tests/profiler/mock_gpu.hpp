#pragma once

#include <atomic>
#include <cstdint>
#include <vector>

#include "engine/profiler/record/wire.hpp"
#include "engine/trace/records.hpp"

namespace cagtp::test {

/// Stands in for the hardware under the real marker. Its timer is far from the steady clock.
struct MockGpu {
  static constexpr trace::Time ahead = 1'700'000'000'000'000'000;

  static inline std::uint32_t block_index = 0;
  static inline std::uint32_t grid_id = 1;
  static inline std::uint32_t grid_size = 4;

  static bool first_thread() { return true; }
  static std::uint32_t block() { return block_index; }
  static std::uint32_t blocks() { return grid_size; }
  static std::uint32_t grid() { return grid_id; }
  static std::uint32_t sm() { return 100 + block_index; }
  static std::uint32_t warp() { return 0; }
  static std::uint32_t threads_here() { return 1; }
  static bool any(std::uint32_t /*among*/, bool holds) { return holds; }
  static std::uint64_t time() { return static_cast<std::uint64_t>(trace::now() + ahead); }

  static std::uint32_t claim(std::uint32_t* word) { return std::atomic_ref{*word}.fetch_or(1); }
  static void release(bool writes, std::uint32_t* word, std::uint32_t value) {
    if (writes) {
      std::atomic_ref{* word} = value;
    }
  }
  static void store(bool writes, board::Cell* cell, std::uint64_t high, std::uint64_t low) {
    if (writes) {
      using Whole = std::uint64_t __attribute__((vector_size(16), may_alias));
      *reinterpret_cast<volatile Whole*>(cell) = Whole{high, low};
    }
  }
};

using Marker = BasicMarker<MockGpu>;
using Mark = Marker::Mark;

struct MockBoard {
  [[nodiscard]] Marks with_pointers(Marks marks) {
    marks.cells = shared.cells();
    marks.claims = claims.data();
    return marks;
  }

  trace::detail::SharedBoard shared = trace::detail::SharedBoard::make(0);
  std::vector<std::uint32_t> claims = std::vector<std::uint32_t>(board::lanes);
};

}  // namespace cagtp::test
