#pragma once

#include <cstdint>

namespace cagtp::trace::detail {

/// What one block writes about itself, on its GPU's timer. It is all zeros beforehand.
struct alignas(32) BlockRow {
  std::uint64_t started = 0;
  std::uint64_t ended = 0;  // of its last thread so far
  std::uint64_t slots = 0;  // a bit for each warp slot that it holds; of many, the outermost
  std::uint32_t sm = 0;
  std::uint32_t exited = 0;  // threads
};

/// A launch's patches are given one word: an address, and these bits around it.
namespace patch_data {
/// All blocks share the row at the address.
inline constexpr std::uint64_t one_row = 1;
/// The address is that of a directory. The nodes of a graph that run one function share their word,
/// so each looks its rows up there.
inline constexpr std::uint64_t directory = 2;
/// The bits from here hold the lowest of the launch's %gridid. Any other launch writes nothing.
inline constexpr unsigned grid_shift = 50;
inline constexpr std::uint64_t address = (std::uint64_t{1} << grid_shift) - 4;
}  // namespace patch_data

/// A directory is in the GPU's memory. After its entries comes one whose `rows` is the address of
/// another in the host's memory, for the nodes that it lacks.
struct alignas(16) NodeEntry {
  static constexpr std::uint32_t in_directory = 1U << 16U;  // by %gridid

  std::uint64_t rows = 0;  // with `one_row`; 0 if the node is to write nothing
  std::uint32_t grid = 0;
  std::uint32_t blocks = 0;  // for which there are rows
};

}  // namespace cagtp::trace::detail
