#pragma once

#include <cstdint>

#include "engine/pool/protocol/queue_shared_state.hpp"

namespace cagtp::detail {

struct StamperState {
  std::uint32_t written;
  std::uint32_t limit;  // the ring is known to have room up to here
  std::uint64_t dropped;
  std::uint64_t dropped_time;
};

/// Writes one worker's task records into its ring in host memory. It never waits for the host: a
/// record that finds no room is counted, with its duration, so that totals stay exact.
class Stamper {
 public:
  CAGTP_HOST_DEVICE Stamper(const QueueSharedState& shared, std::uint32_t worker,
                            StamperState& state)
      : shared_{shared}, worker_{worker}, state_{state} {}

  [[nodiscard]] CAGTP_HOST_DEVICE bool active() const { return shared_.stamps.cells != nullptr; }

  CAGTP_HOST_DEVICE void open() {
    if (active()) {
      const StampWords& words = shared_.stamp_words[worker_];
      state_ = {shared_.stamps_written[worker_], load(words.read) + shared_.stamps.capacity(),
                load(words.dropped), load(words.dropped_time)};
    }
  }

  CAGTP_HOST_DEVICE void close() {
    if (active()) {
      shared_.stamps_written[worker_] = state_.written;
    }
  }

  /// As a task starts, so that the host can say what is running now.
  CAGTP_HOST_DEVICE void announce(std::uint64_t started, std::uint8_t kind) {
    shared_.stamp_words[worker_].start.write({started, kind}, state_.written + 1);
  }

  CAGTP_HOST_DEVICE void write(std::uint64_t id, std::uint32_t released, std::uint64_t started,
                               std::uint64_t ended, std::uint8_t kind, std::uint8_t flags) {
    const std::uint64_t duration = ended - started;
    const std::uint32_t ticket = state_.written;
    if (ticket == state_.limit) {
      StampWords& words = shared_.stamp_words[worker_];
      // Asking the host costs a PCIe round trip, so a full ring asks only now and then.
      if (state_.dropped % 64 == 0) {
        state_.limit = load(words.read) + shared_.stamps.capacity();
      }
      if (ticket == state_.limit) {
        announce(0, 0);
        store(words.dropped_time, state_.dropped_time += duration);
        store(words.dropped, ++state_.dropped);
        return;
      }
    }
    shared_.stamps.nth(worker_).write(ticket, Stamp{{low(started), high(started)},
                                                    {low(id), high(id)},
                                                    low(duration),
                                                    low(started) - released,
                                                    static_cast<std::uint16_t>(high(duration)),
                                                    kind,
                                                    flags});
    state_.written = ticket + 1;
  }

 private:
  CAGTP_HOST_DEVICE static std::uint32_t low(std::uint64_t value) {
    return static_cast<std::uint32_t>(value);
  }
  CAGTP_HOST_DEVICE static std::uint32_t high(std::uint64_t value) { return low(value >> 32U); }

  const QueueSharedState& shared_;
  std::uint32_t worker_;
  StamperState& state_;
};

/// Stamp::flags, beside TaskRecord's: the id's upper half did not fit its message.
inline constexpr std::uint8_t short_id = 0x80;

/// Ids of tasks spawned on the device begin here, and stay exact as JSON numbers.
inline constexpr std::uint64_t first_spawned_id = std::uint64_t{1} << 52U;

}  // namespace cagtp::detail
