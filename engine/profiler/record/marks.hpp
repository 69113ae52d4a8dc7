// Named spans inside a CUDA kernel, shown by SM under `cagtp record`. This header needs nothing
// else of CAGTP, and may be copied into a project. SPDX-License-Identifier: MIT
//
//   enum { load, compute };
//
//   __global__ void kernel(cagtp::Marks marks) {
//     cagtp::Marker marker{marks};
//     { cagtp::Mark mark{marker, load}; ... }
//     { cagtp::Mark mark{marker, compute}; ... }
//   }
//
//   kernel<<<blocks, threads>>>(cagtp::marks({"load", "compute"}));
#pragma once

#include <cstdint>
#include <cstdlib>
#include <initializer_list>

#include <dlfcn.h>

#ifdef __CUDACC__
#define CAGTP_MARKS_DEVICE __device__ __forceinline__
#define CAGTP_MARKS_BOTH __host__ __device__
#else
#define CAGTP_MARKS_DEVICE inline
#define CAGTP_MARKS_BOTH
#endif

namespace cagtp {

/// The board is host memory that the GPU writes and the recorder reads, so it outlives a hung
/// kernel and a killed program. A marker claims a lane of it. The lane's slots say which block that
/// is and what it has begun, and its ring takes what has ended. Nothing waits for the reader.
namespace board {

/// Changes with the layout, so that a copy of this header never meets a board that it misreads.
constexpr const char* entry_point = "cagtp_marks_1";
constexpr const char* library_variable = "CAGTP_RECORD_LIBRARY";

/// Written and read in one access, the most that PCIe keeps together. No order holds between cells,
/// so each carries the lap or the index by which the reader places it.
///
///            high                          low
///   begun    time                          index 32, 1 in 16, name 16
///   ended    time 40, lap 19, 0, depth 4   duration 48, name 16
///   owner    block 32, lap 19 at 5, 1 at 4 launch 24, grid 24, SM 16
///
/// In a slot, an owner has its index in place of the lap. Depth 0 is the life of the marker.
struct alignas(16) Cell {
  std::uint64_t high;
  std::uint64_t low;
};

constexpr std::uint32_t depths = 7;  // that have a slot; deeper marks are seen once they end
constexpr std::uint32_t slots = 1 + depths;
constexpr std::uint32_t owner_bit = 16;
constexpr std::uint32_t lap_mask = (1U << 19U) - 1;
constexpr std::uint32_t index_mask = (1U << 31U) - 1;
constexpr std::uint32_t id_mask = (1U << 24U) - 1;

// A small grid is likely to be persistent, and takes the lanes with long rings.
constexpr std::uint32_t long_lanes = 512;
constexpr std::uint32_t short_lanes = 8192;
constexpr std::uint32_t lanes = long_lanes + short_lanes;
constexpr std::uint32_t long_bits = 12;
constexpr std::uint32_t short_bits = 8;

CAGTP_MARKS_BOTH constexpr std::uint32_t ring_bits(std::uint32_t lane) {
  return lane < long_lanes ? long_bits : short_bits;
}

CAGTP_MARKS_BOTH constexpr std::uint32_t ring_start(std::uint32_t lane) {
  return lanes * slots + (lane < long_lanes
                              ? lane << long_bits
                              : (long_lanes << long_bits) + ((lane - long_lanes) << short_bits));
}

constexpr std::uint32_t cells = ring_start(lanes);

/// Laps count from 1, since a new board holds zeros.
CAGTP_MARKS_BOTH constexpr std::uint32_t lap_of(std::uint32_t index, std::uint32_t bits) {
  return ((index >> bits) + 1) & lap_mask;
}

}  // namespace board

/// What a kernel needs in order to mark spans. Pass it by value. An empty one marks nothing.
struct Marks {
  board::Cell* cells = nullptr;
  std::uint32_t* claims = nullptr;  // a lane's next index × 2, plus 1 while it is taken
  std::uint32_t launch = 0;
  std::uint16_t first_name = 0;
  std::uint16_t names = 0;
};

/// For the calling thread's next launch, on its current GPU. A mark's number indexes `names`.
/// Without `cagtp record` the result is empty, and no CUDA call is made.
inline Marks marks(const char* const* names, std::size_t count) {
  using Entry = void (*)(const char* const*, std::size_t, Marks*);
  static const Entry entry = [] {
    const char* path = std::getenv(board::library_variable);
    void* library = path != nullptr ? dlopen(path, RTLD_NOW) : nullptr;
    return library != nullptr ? reinterpret_cast<Entry>(dlsym(library, board::entry_point))
                              : nullptr;
  }();
  Marks result;
  if (entry != nullptr) {
    entry(names, count, &result);
  }
  return result;
}

inline Marks marks(std::initializer_list<const char*> names) {
  return marks(names.begin(), names.size());
}

/// Make one at the top of the kernel. `Place` is the hardware, for which tests stand in.
template <class Place>
class BasicMarker {
 public:
  /// Marks its own lifetime. Marks nest. They neither synchronise nor order memory.
  class Mark {
   public:
    CAGTP_MARKS_DEVICE Mark(BasicMarker& marker, std::uint32_t name) : marker_(marker) {
      if (marker.active_) {
        name_ = marker.first_name_ + (name < marker.names_ ? name : marker.names_);
        began_ = marker.begin(name_);
      }
    }
    Mark(const Mark&) = delete;
    Mark& operator=(const Mark&) = delete;
    CAGTP_MARKS_DEVICE ~Mark() {
      if (marker_.active_) {
        marker_.end(name_, began_);
      }
    }

   private:
    BasicMarker& marker_;
    std::uint32_t name_ = 0;
    std::uint64_t began_ = 0;
  };

  /// Every thread may make a marker and its marks. Only those for which `writes` holds record them:
  /// the block's first, or for instance the first of each warp that has a role of its own.
  CAGTP_MARKS_DEVICE explicit BasicMarker(const Marks& marks, bool writes = Place::first_thread())
      : first_name_(marks.first_name), names_(marks.names) {
    if (marks.cells != nullptr) {
      const std::uint32_t together = Place::threads_here();
      if (writes) {
        claim(marks);
      }
      active_ = Place::any(together, writes_);
      depth_ = 1;
    }
  }
  BasicMarker(const BasicMarker&) = delete;
  BasicMarker& operator=(const BasicMarker&) = delete;
  CAGTP_MARKS_DEVICE ~BasicMarker() {
    if (active_) {
      end(0, born_);
      Place::release(writes_, claim_, index_ << 1U);
    }
  }

 private:
  CAGTP_MARKS_DEVICE void claim(const Marks& marks) {
    born_ = Place::time();
    const std::uint32_t block = Place::block();
    const std::uint32_t grid = Place::grid();
    const std::uint32_t sm = Place::sm();
    // Both guesses are free unless kernels overlap. They are never trusted.
    const std::uint32_t spot = sm * 64 + Place::warp();
    for (std::uint32_t tries = Place::blocks() <= board::long_lanes ? 0 : 2; tries < 64; ++tries) {
      const std::uint32_t lane =
          tries < 2 ? (block + grid * 149 + tries * 257) % board::long_lanes
                    : board::long_lanes + (spot + (tries - 2) * 1031) % board::short_lanes;
      const std::uint32_t before = Place::claim(marks.claims + lane);
      if ((before & 1U) == 0) {
        writes_ = true;
        claim_ = marks.claims + lane;
        slots_ = marks.cells + std::size_t{lane} * board::slots;
        ring_ = marks.cells + board::ring_start(lane);
        bits_ = board::ring_bits(lane);
        index_ = before >> 1U;
        const std::uint64_t who = std::uint64_t{marks.launch} << 40U |
                                  std::uint64_t{grid & board::id_mask} << 16U | (sm & 0xFFFFU);
        Place::store(writes_, slots_, std::uint64_t{block} << 32U | index_, who);
        push(std::uint64_t{block} << 32U | board::owner_bit, who);
        note_begun(0, born_);
        return;
      }
    }
  }

  CAGTP_MARKS_DEVICE void push(std::uint64_t high, std::uint64_t low) {
    Place::store(writes_, ring_ + (index_ & ((1U << bits_) - 1)),
                 high | board::lap_of(index_, bits_) << 5U, low);
    ++index_;
  }

  CAGTP_MARKS_DEVICE void note_begun(std::uint32_t name, std::uint64_t time) {
    Place::store(writes_ && depth_ < board::depths, slots_ + 1 + depth_, time,
                 std::uint64_t{index_} << 32U | 1U << 16U | name);
    ++depth_;
  }

  CAGTP_MARKS_DEVICE std::uint64_t begin(std::uint32_t name) {
    const std::uint64_t time = Place::time();
    note_begun(name, time);
    return time;
  }

  CAGTP_MARKS_DEVICE void end(std::uint32_t name, std::uint64_t began) {
    const std::uint64_t time = Place::time();
    --depth_;
    push(time << 24U | (depth_ < board::depths ? depth_ : board::depths),
         (time - began) << 16U | name);
  }

  // A whole warp takes the same branches, and only its stores are conditional. Otherwise the
  // compiler may give the recording thread its own copy of the marked code, which doubles the
  // warp's time.
  bool active_ = false;
  bool writes_ = false;
  board::Cell* slots_ = nullptr;
  board::Cell* ring_ = nullptr;
  std::uint32_t* claim_ = nullptr;
  std::uint64_t born_ = 0;
  std::uint32_t index_ = 0;
  std::uint32_t bits_ = 0;
  std::uint32_t depth_ = 0;
  std::uint32_t first_name_;
  std::uint32_t names_;
};

#ifdef __CUDACC__

namespace board {

struct Gpu {
  CAGTP_MARKS_DEVICE static bool first_thread() {
    return (threadIdx.x | threadIdx.y | threadIdx.z) == 0;
  }
  CAGTP_MARKS_DEVICE static std::uint32_t block() {
    return blockIdx.x + gridDim.x * (blockIdx.y + gridDim.y * blockIdx.z);
  }
  CAGTP_MARKS_DEVICE static std::uint32_t blocks() { return gridDim.x * gridDim.y * gridDim.z; }

  CAGTP_MARKS_DEVICE static std::uint64_t time() {
    std::uint64_t value = 0;
    asm volatile("mov.u64 %0, %%globaltimer;" : "=l"(value)::"memory");
    return value;
  }
  /// The number by which CUPTI knows this launch.
  CAGTP_MARKS_DEVICE static std::uint32_t grid() {
    std::uint64_t value = 0;
    asm("mov.u64 %0, %%gridid;" : "=l"(value));
    return static_cast<std::uint32_t>(value);
  }
  CAGTP_MARKS_DEVICE static std::uint32_t sm() {
    std::uint32_t value = 0;
    asm volatile("mov.u32 %0, %%smid;" : "=r"(value));
    return value;
  }
  CAGTP_MARKS_DEVICE static std::uint32_t warp() {
    std::uint32_t value = 0;
    asm volatile("mov.u32 %0, %%warpid;" : "=r"(value));
    return value;
  }

  CAGTP_MARKS_DEVICE static std::uint32_t threads_here() { return __activemask(); }
  CAGTP_MARKS_DEVICE static bool any(std::uint32_t among, bool holds) {
    return __any_sync(among, holds) != 0;
  }

  // A lane passes from marker to marker by release and acquire, so that the earlier one's stores
  // cannot land on the later one's. The marks in between need no fence.
  CAGTP_MARKS_DEVICE static std::uint32_t claim(std::uint32_t* word) {
#if __CUDA_ARCH__ >= 700
    std::uint32_t before = 0;
    asm volatile("atom.acquire.gpu.or.b32 %0, [%1], 1;" : "=r"(before) : "l"(word) : "memory");
#else
    const std::uint32_t before = atomicOr(word, 1U);
    __threadfence();
#endif
    return before;
  }
  CAGTP_MARKS_DEVICE static void release(bool writes, std::uint32_t* word, std::uint32_t value) {
    asm volatile(
        "{ .reg .pred p; setp.ne.u32 p, %0, 0;"
#if __CUDA_ARCH__ >= 700
        "  @p st.release.gpu.u32 [%1], %2; }"
#else
        "  @p membar.gl; @p st.volatile.u32 [%1], %2; }"
#endif
        :
        : "r"(writes ? 1 : 0), "l"(word), "r"(value)
        : "memory");
  }

  /// PTX keeps only .b128 whole, which needs CUDA 12.4 and compute capability 7.0. Before those, a
  /// vector is the nearest that there is.
  CAGTP_MARKS_DEVICE static void store(bool writes, Cell* cell, std::uint64_t high,
                                       std::uint64_t low) {
    asm volatile(
        "{ .reg .pred p; .reg .u64 at; setp.ne.u32 p, %0, 0; cvta.to.global.u64 at, %1;"
#if __CUDA_ARCH__ >= 700 && __CUDACC_VER_MAJOR__ * 100 + __CUDACC_VER_MINOR__ >= 1204
        "  .reg .b128 all; mov.b128 all, {%2, %3}; @p st.relaxed.sys.global.b128 [at], all; }"
#else
        "  @p st.volatile.global.v2.u64 [at], {%2, %3}; }"
#endif
        :
        : "r"(writes ? 1 : 0), "l"(cell), "l"(high), "l"(low));
  }
};

}  // namespace board

using Marker = BasicMarker<board::Gpu>;
using Mark = Marker::Mark;

#endif

}  // namespace cagtp

#undef CAGTP_MARKS_DEVICE
#undef CAGTP_MARKS_BOTH
