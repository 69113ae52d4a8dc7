#pragma once

#include <array>
#include <cstdint>
#include <limits>
#include <mutex>
#include <optional>
#include <vector>

#include "engine/profiler/record/wire.hpp"
#include "engine/trace/records.hpp"

namespace cagtp::trace::detail {

struct MarkOwner {
  std::uint32_t block = 0;
  std::uint32_t grid = 0;
  std::uint32_t launch = 0;
  std::uint16_t sm = 0;
};

/// On the GPU's timer. Name 0 is the life of a marker.
struct RawMark {
  Time started = 0;
  Time ended = 0;
  MarkOwner owner;
  std::uint16_t name = 0;
};

struct RunningBlock {
  std::vector<RawMark> open;  // the marker's life, and then its marks from the outermost
  RawMark last;               // to end; all zeros if none has
};

struct BoardNews {
  std::vector<RawMark> ended;
  std::vector<RunningBlock> running;
  std::uint64_t lost = 0;
  /// Added to the GPU's timer, gives the steady clock, late by the shortest time that a mark took
  /// to be seen.
  Time offset = 0;
};

/// Empties a board's rings. Any thread may call it.
class BoardReader {
 public:
  /// Marks beyond this rate are counted as lost, once a first burst is used up.
  static constexpr double most_a_second = 1e6;
  static constexpr double burst = 4e6;

  explicit BoardReader(SharedBoard shared) : shared_(std::move(shared)) {}

  [[nodiscard]] std::uint8_t ordinal() const { return shared_.ordinal(); }

  /// Call it often enough that no ring goes round in between.
  void poll();

  /// Polls, and hands over what was gathered since the last call.
  BoardNews take();

 private:
  struct Lane {
    std::uint32_t next = 0;
    std::optional<MarkOwner> owner;  // of the marks at `next`; unknown after a loss
    /// The index after the latest mark that ended at this depth or further out.
    std::array<std::uint32_t, board::depths> closed_until{};
    RawMark last;
    Time newest_birth = 0;
  };

  void drain(std::uint32_t number);
  void note_ended(Lane& lane, board::Cell cell);
  void note_seen(Time stamp);
  [[nodiscard]] std::optional<RunningBlock> running(std::uint32_t number) const;

  SharedBoard shared_;
  std::mutex mutex_;
  std::vector<Lane> lanes_ = std::vector<Lane>(board::lanes);
  BoardNews news_;
  std::optional<Time> offset_;
  Time polled_ = now();
  double allowance_ = burst;
};

}  // namespace cagtp::trace::detail
