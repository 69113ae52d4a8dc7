#pragma once

#include <cstddef>
#include <cstdint>

#include "engine/pool/protocol/atomics.hpp"

namespace cagtp::detail {

/// Twelve bytes of a value, two more in the tag's upper half, and a sequence number in its lower.
struct alignas(16) Part {
  std::uint32_t a, b, c, tag;
};

#if defined(__CUDACC__)
__device__ inline Part load_part(const Part& from) {
  Part part;
  asm volatile("ld.relaxed.sys.global.v4.u32 {%0, %1, %2, %3}, [%4];"
               : "=r"(part.a), "=r"(part.b), "=r"(part.c), "=r"(part.tag)
               : "l"(&from)
               : "memory");
  return part;
}

__device__ inline void store_part(Part& to, const Part& part) {
  asm volatile("st.relaxed.sys.global.v4.u32 [%0], {%1, %2, %3, %4};" ::"l"(&to), "r"(part.a),
               "r"(part.b), "r"(part.c), "r"(part.tag)
               : "memory");
}
#endif

/// A value that crosses PCIe without a flag of its own or a fence.
///
/// PCIe keeps only 16 bytes together, so each part repeats the sequence number. The value is whole
/// once all parts agree. Memory starts zeroed, so the first sequence number is 1.
template <class T, int Parts>
struct alignas(16 * Parts) Sealed {
  static constexpr int word_count = (14 * Parts + 3) / 4;
  // nvcc moves a memcpy byte by byte, so values are cast to whole words instead.
  struct Words {
    std::uint32_t at[word_count];
  };

  Part parts[Parts];

  CAGTP_HOST_DEVICE void write(const T& value, std::uint32_t sequence) {
    const auto cast = __builtin_bit_cast(Words, value);
    const std::uint32_t* words = cast.at;
    for (int i = 0; i < Parts; ++i) {
      const std::uint32_t extra = words[3 * Parts + i / 2] >> (i % 2 * 16U);
      const std::uint32_t* own = &words[std::ptrdiff_t{3} * i];
      const Part part{own[0], own[1], own[2], (extra << 16U) | (sequence & 0xffffU)};
#if defined(__CUDA_ARCH__)
      store_part(parts[i], part);
#else
      parts[i].a = part.a;
      parts[i].b = part.b;
      parts[i].c = part.c;
      store(parts[i].tag, part.tag);
#endif
    }
  }

  /// False, with `value` untouched, until the value of that sequence number is whole.
  CAGTP_HOST_DEVICE bool read(T& value, std::uint32_t sequence) const {
    Part seen[Parts];
#if defined(__CUDA_ARCH__)
    bool whole = true;
    for (int i = 0; i < Parts; ++i) {
      seen[i] = load_part(parts[i]);
    }
    for (const Part& part : seen) {
      whole &= ((part.tag ^ sequence) & 0xffffU) == 0;
    }
    if (!whole) {
      return false;
    }
#else
    for (int i = Parts - 1; i >= 0; --i) {
      const std::uint32_t tag = load(parts[i].tag);
      if (((tag ^ sequence) & 0xffffU) != 0) {
        return false;
      }
      seen[i] = {parts[i].a, parts[i].b, parts[i].c, tag};
    }
#endif
    Words cast{};
    std::uint32_t* words = cast.at;
    for (int i = 0; i < Parts; ++i) {
      std::uint32_t* own = &words[std::ptrdiff_t{3} * i];
      own[0] = seen[i].a;
      own[1] = seen[i].b;
      own[2] = seen[i].c;
      words[3 * Parts + i / 2] |= (seen[i].tag >> 16U) << (i % 2 * 16U);
    }
    value = __builtin_bit_cast(T, cast);
    return true;
  }
};

/// Cells that are used in turn. Ticket t has cell t mod capacity, and its lap as sequence number.
template <class Cell>
struct Ring {
  Cell* cells;
  std::uint32_t shift;  // the capacity is 2 to this power

  [[nodiscard]] CAGTP_HOST_DEVICE std::uint32_t capacity() const { return 1U << shift; }
  [[nodiscard]] CAGTP_HOST_DEVICE std::uint32_t place(std::uint32_t ticket) const {
    return ticket & (capacity() - 1);
  }
  template <class T>
  CAGTP_HOST_DEVICE void write(std::uint32_t ticket, const T& value) const {
    cells[place(ticket)].write(value, (ticket >> shift) + 1);
  }
  template <class T>
  CAGTP_HOST_DEVICE bool read(std::uint32_t ticket, T& value) const {
    return cells[place(ticket)].read(value, (ticket >> shift) + 1);
  }
  /// The nth of several rings that lie one after another.
  [[nodiscard]] CAGTP_HOST_DEVICE Ring nth(std::uint32_t n) const {
    return {cells + (std::size_t{n} << shift), shift};
  }
};

}  // namespace cagtp::detail
