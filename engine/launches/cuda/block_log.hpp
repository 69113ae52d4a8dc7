#pragma once

#include <cstdint>
#include <map>
#include <vector>

#include "engine/launches/cuda/arguments.hpp"
#include "engine/runtime/memory.hpp"
#include "engine/runtime/recorder.hpp"

namespace cagtp::detail {

/// Collects the stamps of launched blocks and makes task records of them.
///
/// A *series* is a list of launches that goes to the GPU once, or again and again as a graph does.
class BlockLog {
 public:
  BlockLog(int ordinal, Recorder& recorder);

  [[nodiscard]] StampLog* on_device() const { return memory_.as<StampLog>(); }

  /// Begins a series, to which the following launches belong.
  std::uint32_t add_series();
  /// Returns the launch's number. `called` is 0 for a graph's launch.
  std::uint32_t add_launch(std::uint8_t kind, std::uint32_t blocks, trace::Time called);
  void note_replay(std::uint32_t series) { series_[series].replays.push_back(trace::now()); }

  /// Hands over what has been stamped. No launch may be running.
  void flush();
  /// The same, if that was last done a while ago. Each flush is a pause in the timeline.
  void flush_if_due();

 private:
  struct Launch {
    trace::Time called;
    std::uint64_t seen;  // stamps so far, over all replays
    std::uint32_t series;
    std::uint32_t position;  // blocks in the series' earlier launches
    std::uint32_t blocks;
    std::uint8_t kind;
  };
  struct Series {
    std::uint32_t blocks = 0;
    std::vector<std::uint64_t> first_ids;  // of each time through
    std::vector<trace::Time> replays;
  };
  struct Lane {
    std::uint16_t worker;
    trace::Time free_from;
  };

  trace::TaskRecord record_of(const BlockStamp& stamp, const ClockFit& clock);
  Lane& lane_for(std::uint16_t sm, trace::Time started);

  Recorder* recorder_;
  Allocation memory_;
  std::vector<Launch> launches_;
  std::vector<Series> series_;
  std::map<std::uint16_t, std::vector<Lane>> lanes_;  // by SM: one more whenever blocks overlap
  std::uint16_t workers_ = 0;
  std::uint64_t next_id_ = 0;
  trace::Time flushed_ = trace::now();
};

}  // namespace cagtp::detail
