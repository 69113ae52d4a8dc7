#include "engine/profiler/record/board_reader.hpp"

#include <algorithm>
#include <atomic>
#include <utility>

namespace cagtp::trace::detail {
namespace {

using board::Cell;

/// The two clocks drift by a few parts in a million, so an old bound on the offset is loosened.
constexpr Time drift_divisor = 50'000;

/// In one access, as the GPU writes it. x86 with AVX keeps an aligned SSE move whole, and Armv8.4
/// an aligned pair. CUDA runs on no other host.
Cell load(Cell& cell) {
#if defined(__x86_64__)
  using Register = std::uint64_t __attribute__((vector_size(16)));
  Register all;
  asm volatile("movdqa %1, %0" : "=x"(all) : "m"(cell) : "memory");
  return {all[0], all[1]};
#elif defined(__aarch64__)
  Cell copy{};
  asm volatile("ldp %0, %1, %2\n dmb oshld"
               : "=r"(copy.high), "=r"(copy.low)
               : "Q"(cell)
               : "memory");
  return copy;
#else
  return {std::atomic_ref{cell.high}.load(), std::atomic_ref{cell.low}.load()};
#endif
}

/// Indexes have 31 bits, and go round.
std::int32_t distance(std::uint32_t from, std::uint32_t to) {
  return static_cast<std::int32_t>((to - from) << 1U) / 2;
}

MarkOwner owner_in(Cell cell) {
  return {.block = static_cast<std::uint32_t>(cell.high >> 32U),
          .grid = static_cast<std::uint32_t>(cell.low >> 16U) & board::id_mask,
          .launch = static_cast<std::uint32_t>(cell.low >> 40U),
          .sm = static_cast<std::uint16_t>(cell.low)};
}

std::uint32_t owners_index(Cell slot) { return static_cast<std::uint32_t>(slot.high); }
std::uint32_t begun_index(Cell slot) { return static_cast<std::uint32_t>(slot.low >> 32U); }

}  // namespace

void BoardReader::poll() {
  const std::scoped_lock lock(mutex_);
  const Time time = now();
  const Time passed = time - std::exchange(polled_, time);
  allowance_ = std::min(burst, allowance_ + static_cast<double>(passed) * 1e-9 * most_a_second);
  if (offset_) {
    *offset_ += passed / drift_divisor;
  }
  for (std::uint32_t number = 0; number < board::lanes; ++number) {
    const auto birth =
        static_cast<Time>(load(shared_.cells()[std::size_t{number} * board::slots + 1]).high);
    if (birth == 0) {
      continue;
    }
    if (std::exchange(lanes_[number].newest_birth, birth) != birth) {
      note_seen(birth);
    }
    drain(number);
  }
}

void BoardReader::note_seen(Time stamp) {
  const Time bound = now() - stamp;
  offset_ = std::min(offset_.value_or(bound), bound);
}

void BoardReader::drain(std::uint32_t number) {
  Lane& lane = lanes_[number];
  const std::uint32_t bits = board::ring_bits(number);
  const std::uint32_t size = 1U << bits;
  Cell* const ring = shared_.cells() + board::ring_start(number);
  const Time ended_before = lane.last.ended;

  for (std::uint32_t taken = 0; taken < 2 * size; ++taken) {
    const Cell cell = load(ring[lane.next & (size - 1)]);
    const std::uint32_t laps_ahead =
        (static_cast<std::uint32_t>(cell.high >> 5U) - board::lap_of(lane.next, bits)) &
        board::lap_mask;
    if (laps_ahead == board::lap_mask) {
      break;
    }
    if (laps_ahead != 0) {
      news_.lost += std::uint64_t{laps_ahead} << bits;
      lane.next += laps_ahead << bits;
      const Cell slot = load(shared_.cells()[std::size_t{number} * board::slots]);
      lane.owner = distance(owners_index(slot), lane.next) > 0 ? std::optional{owner_in(slot)}
                                                               : std::nullopt;
    }
    ++lane.next;
    if ((cell.high & board::owner_bit) != 0) {
      lane.owner = owner_in(cell);
      lane.closed_until.fill(lane.next);
      lane.last = {};
    } else {
      note_ended(lane, cell);
    }
  }
  if (lane.last.ended > ended_before) {
    note_seen(lane.last.ended);
  }
}

void BoardReader::note_ended(Lane& lane, Cell cell) {
  for (std::uint64_t depth = cell.high & 15U; depth < board::depths; ++depth) {
    lane.closed_until.at(depth) = lane.next;
  }
  // A cell has the low 40 bits of its time, which lies within minutes of the present.
  const Time present = polled_ - offset_.value_or(0);
  const Time ended = present + (static_cast<Time>((cell.high >> 24U << 24U) -
                                                  (static_cast<std::uint64_t>(present) << 24U)) >>
                                24U);
  lane.last = {.started = ended - static_cast<Time>(cell.low >> 16U),
               .ended = ended,
               .owner = lane.owner.value_or(MarkOwner{}),
               .name = static_cast<std::uint16_t>(cell.low)};
  if (lane.owner && allowance_ >= 1) {
    --allowance_;
    news_.ended.push_back(lane.last);
  } else if (lane.last.name != 0) {
    ++news_.lost;
  }
}

/// An end does not clear its slot, which saves a store. The ring says which slots are stale.
std::optional<RunningBlock> BoardReader::running(std::uint32_t number) const {
  const Lane& lane = lanes_[number];
  Cell* const slots = shared_.cells() + std::size_t{number} * board::slots;
  const Cell owner = load(slots[0]);
  RunningBlock block;
  std::uint32_t outer = owners_index(owner) + 1;
  for (std::uint32_t depth = 0; depth < board::depths; ++depth) {
    const Cell slot = load(slots[1 + depth]);
    const std::int32_t after_outer = distance(outer, begun_index(slot));
    if (slot.low == 0 || after_outer < 0 || (depth == 0 && after_outer != 0) ||
        distance(begun_index(slot), lane.closed_until.at(depth)) > 0) {
      break;
    }
    outer = begun_index(slot);
    block.open.push_back({.started = static_cast<Time>(slot.high),
                          .owner = owner_in(owner),
                          .name = static_cast<std::uint16_t>(slot.low)});
  }
  if (block.open.empty()) {
    return std::nullopt;
  }
  if (lane.last.started >= block.open.front().started) {
    block.last = lane.last;
  }
  return block;
}

BoardNews BoardReader::take() {
  poll();
  const std::scoped_lock lock(mutex_);
  for (std::uint32_t number = 0; number < board::lanes; ++number) {
    if (lanes_[number].newest_birth != 0) {
      if (auto block = running(number)) {
        news_.running.push_back(std::move(*block));
      }
    }
  }
  news_.offset = offset_.value_or(0);
  return std::exchange(news_, {});
}

}  // namespace cagtp::trace::detail
