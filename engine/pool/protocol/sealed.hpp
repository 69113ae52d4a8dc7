#pragma once

#include <cstddef>
#include <cstdint>

#include "engine/pool/protocol/atomics.hpp"

namespace cagtp::detail {

/// Twelve bytes of a value, two more in the tag's upper half, and a sequence number in its lower.
struct alignas(16) Part {
  std::uint32_t a, b, c, tag;
};

// A part moves in one access. PTX keeps only .b128 whole, and not a vector; x86 with AVX keeps an
// aligned SSE move whole. Elsewhere, and where ThreadSanitizer must follow, the tag goes last.
#if defined(__x86_64__) && !defined(__SANITIZE_THREAD__)
#define CAGTP_WHOLE_PARTS
using PartRegister = std::uint32_t __attribute__((vector_size(16)));
#endif

/// False, and `part` holds nothing of use, unless its tag has that sequence number.
CAGTP_HOST_DEVICE inline bool load_part(const Part& from, std::uint32_t sequence, Part& part) {
#if defined(__CUDA_ARCH__)
  asm volatile(
      "{ .reg .b128 all; .reg .b64 low, high; ld.relaxed.sys.global.b128 all, [%4];"
      "  mov.b128 {low, high}, all; mov.b64 {%0, %1}, low; mov.b64 {%2, %3}, high; }"
      : "=r"(part.a), "=r"(part.b), "=r"(part.c), "=r"(part.tag)
      : "l"(&from)
      : "memory");
#elif defined(CAGTP_WHOLE_PARTS)
  PartRegister all;
  asm volatile("movdqa %1, %0" : "=x"(all) : "m"(from) : "memory");
  __builtin_memcpy(&part, &all, sizeof part);
#else
  part.tag = load(from.tag);
  if (((part.tag ^ sequence) & 0xffffU) == 0) {
    part = {load(from.a), load(from.b), load(from.c), part.tag};
  }
#endif
  return ((part.tag ^ sequence) & 0xffffU) == 0;
}

CAGTP_HOST_DEVICE inline void store_part(Part& to, const Part& part) {
#if defined(__CUDA_ARCH__)
  asm volatile(
      "{ .reg .b128 all; .reg .b64 low, high; mov.b64 low, {%1, %2}; mov.b64 high, {%3, %4};"
      "  mov.b128 all, {low, high}; st.relaxed.sys.global.b128 [%0], all; }" ::"l"(&to),
      "r"(part.a), "r"(part.b), "r"(part.c), "r"(part.tag)
      : "memory");
#elif defined(CAGTP_WHOLE_PARTS)
  const PartRegister all{part.a, part.b, part.c, part.tag};
  asm volatile("movdqa %1, %0" : "=m"(to) : "x"(all) : "memory");
#else
  store(to.a, part.a);
  store(to.b, part.b);
  store(to.c, part.c);
  store(to.tag, part.tag);
#endif
}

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
      store_part(parts[i], {own[0], own[1], own[2], (extra << 16U) | (sequence & 0xffffU)});
    }
  }

  /// False, with `value` untouched, until the value of that sequence number is whole.
  CAGTP_HOST_DEVICE bool read(T& value, std::uint32_t sequence) const {
    T seen;
    if (!peek(seen, sequence)) {
      return false;
    }
    value = seen;
    return true;
  }

  /// The same, but `value` then holds nothing of use. It has no branch, so the loads of several
  /// cells can be under way together.
  CAGTP_HOST_DEVICE bool peek(T& value, std::uint32_t sequence) const {
    Part seen[Parts] = {};
    bool whole = true;
    for (int i = 0; i < Parts; ++i) {
      whole &= load_part(parts[i], sequence, seen[i]);
    }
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
    return whole;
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
  [[nodiscard]] CAGTP_HOST_DEVICE std::uint32_t sequence(std::uint32_t ticket) const {
    return (ticket >> shift) + 1;
  }
  template <class T>
  CAGTP_HOST_DEVICE void write(std::uint32_t ticket, const T& value) const {
    cells[place(ticket)].write(value, sequence(ticket));
  }
  template <class T>
  CAGTP_HOST_DEVICE bool read(std::uint32_t ticket, T& value) const {
    return cells[place(ticket)].read(value, sequence(ticket));
  }
  /// The nth of several rings that lie one after another.
  [[nodiscard]] CAGTP_HOST_DEVICE Ring nth(std::uint32_t n) const {
    return {cells + (std::size_t{n} << shift), shift};
  }
};

}  // namespace cagtp::detail
