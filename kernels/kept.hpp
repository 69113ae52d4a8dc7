#pragma once

#include <cstddef>
#include <cstdint>
#include <cstring>
#include <type_traits>

#include "kernels/qualifiers.hpp"

#if defined(__CUDACC__)
#include "kernels/async_copy.cuh"
#endif

namespace cagtp {

/// A range of memory, read from a copy on the chip where there is one. Writes go to both, so the
/// copy can be lost at any time between two tasks.
template <class T>
class Kept {
 public:
  Kept() = default;
  CAGTP_HOST_DEVICE Kept(T* memory, std::remove_const_t<T>* copy, bool found)
      : memory_{memory}, copy_{copy}, found_{found} {}

  /// Whether the copy was still there from an earlier task.
  [[nodiscard]] CAGTP_HOST_DEVICE bool found() const { return found_; }
  [[nodiscard]] CAGTP_HOST_DEVICE const T* data() const {
    return copy_ != nullptr ? copy_ : memory_;
  }
  CAGTP_HOST_DEVICE const T& operator[](std::size_t at) const { return data()[at]; }

  CAGTP_HOST_DEVICE void set(std::size_t at, const T& value) const
    requires(!std::is_const_v<T>)
  {
    memory_[at] = value;
    if (copy_ != nullptr) {
      copy_[at] = value;
    }
  }

 private:
  T* memory_ = nullptr;
  std::remove_const_t<T>* copy_ = nullptr;
  bool found_ = false;
};

namespace detail {

/// Hands out a worker's kept memory to one task. A table at its start says which ranges it holds.
class KeptArea {
  struct Range {
    const void* first;  // null ends the table
    std::uint64_t bytes;
  };
  static constexpr std::uint32_t most_ranges = 8;
  static constexpr std::uint32_t table_bytes = (most_ranges + 1) * sizeof(Range);

 public:
  /// What an executor adds to a type's `kept_bytes`, for the table and for alignment.
  static constexpr int overhead = table_bytes + most_ranges * 32;

  /// Where the area begins, after that much scratch memory.
  static constexpr int place_after(int shared_bytes) { return (shared_bytes + 15) / 16 * 16; }

  KeptArea() = default;
  /// `found` is null unless the area may hold an earlier task's ranges. It is set if one is used.
  CAGTP_HOST_DEVICE KeptArea(std::byte* first, std::uint32_t bytes, std::uint32_t* found)
      : first_{first}, bytes_{bytes}, found_{found}, intact_{found != nullptr} {}

  /// By one thread, between tasks.
  CAGTP_HOST_DEVICE static void forget(std::byte* first) {
    reinterpret_cast<Range*>(first)->first = nullptr;
  }

  [[nodiscard]] CAGTP_HOST_DEVICE bool stays() const { return found_ != nullptr; }

  template <class Block, class T>
  CAGTP_HOST_DEVICE Kept<T> keep(Block& block, T* memory, std::size_t count) {
    static_assert(std::is_trivially_copyable_v<T> && alignof(T) <= 16);
    const std::size_t bytes = count * sizeof(T);
    const auto skew = static_cast<std::uint32_t>(reinterpret_cast<std::uintptr_t>(memory) % 16);
    if (ranges_ == most_ranges || bytes == 0 || used_ + skew + bytes > bytes_) {
      return {memory, nullptr, false};
    }
    std::byte* const copy = first_ + used_ + skew;
    Range* const range = reinterpret_cast<Range*>(first_) + ranges_++;
    used_ += static_cast<std::uint32_t>(skew + bytes + 15) / 16 * 16;
    if (intact_ && (range->first != memory || range->bytes != bytes)) {
      intact_ = false;
      block.sync();  // all have read the table
    }
    if (!intact_) {
      load(block, copy, reinterpret_cast<const std::byte*>(memory),
           static_cast<std::uint32_t>(bytes), skew);
      if (block.thread() == 0) {
        range[0] = {memory, bytes};
        range[1].first = nullptr;
      }
      block.sync();
    } else if (block.thread() == 0) {
      *found_ = 1;
    }
    return {memory, reinterpret_cast<std::remove_const_t<T>*>(copy), intact_};
  }

 private:
  template <class Block>
  CAGTP_HOST_DEVICE static void load([[maybe_unused]] Block& block, std::byte* to,
                                     const std::byte* from, std::uint32_t bytes,
                                     [[maybe_unused]] std::uint32_t skew) {
#if defined(__CUDA_ARCH__)
    const auto thread = static_cast<std::uint32_t>(block.thread());
    const std::uint32_t head = min((16 - skew) % 16, bytes);
    const std::uint32_t tail = bytes - (bytes - head) % 16;
#pragma unroll 1
    for (std::uint32_t at = head + 16 * thread; at < tail; at += 16 * block.threads()) {
      start_copy<uint4>(to + at, from + at);
    }
    close_copies();
    if (const std::uint32_t at = thread < head ? thread : tail + thread - head; at < bytes) {
      to[at] = from[at];
    }
    await_copies<0>();
#else
    std::memcpy(to, from, bytes);
#endif
  }

  std::byte* first_ = nullptr;
  std::uint32_t bytes_ = 0;
  std::uint32_t* found_ = nullptr;
  bool intact_ = false;  // every range so far was in the table
  std::uint32_t used_ = table_bytes;
  std::uint32_t ranges_ = 0;
};

}  // namespace detail
}  // namespace cagtp
