#pragma once

#include <cstdint>
#include <exception>
#include <map>
#include <memory>
#include <mutex>
#include <thread>
#include <vector>

#include "engine/launches/cuda/arguments.hpp"
#include "engine/runtime/memory.hpp"
#include "engine/runtime/recorder.hpp"

namespace cagtp::detail {

/// Collects the stamps of launched blocks and makes task records of them. A thread of its own
/// copies them while launches run: a block that wrote to the host would make its kernel end later.
///
/// A *series* is the launches of one graph, which may go to the GPU again and again.
class BlockLog {
 public:
  BlockLog(int ordinal, Recorder& recorder);
  ~BlockLog();

  [[nodiscard]] StampLog* on_device() const { return memory_.as<StampLog>(); }

  /// The launches that follow, outside any graph, are this plan's.
  void begin_plan(std::shared_ptr<const PlanData> plan);

  /// Begins a series, to which the graph's following launches belong. `position` is that of its
  /// first task in a round of its plan.
  std::uint32_t add_series(std::uint32_t position);

  /// Returns the launch's number. `called` is 0 for a graph's launch.
  std::uint32_t add_launch(std::uint8_t kind, std::uint32_t blocks, trace::Time called);

  /// The same for a launch of spawned tasks, in any graph.
  std::uint32_t add_generations(std::uint8_t kind);

  void note_replay(std::uint32_t series, std::shared_ptr<const PlanData> plan);

  /// Hands over the rest. No launch may be running.
  void finish();

 private:
  struct Launch {
    trace::Time called = 0;
    std::uint64_t position = 0;  // of its first block: its id, or its place in the series
    std::uint64_t seen = 0;      // blocks, over all replays
    std::uint32_t series = 0;
    std::uint32_t blocks = 0;  // 0 for spawned tasks
    std::uint8_t kind = 0;
  };

  struct Series {
    std::uint32_t position = 0;
    std::shared_ptr<const PlanData> plan;
    std::uint32_t blocks = 0;
    std::vector<std::uint64_t> first_ids;  // of each time through
    std::vector<trace::Time> replays;
  };

  /// An SM gets one more whenever its blocks overlap.
  struct Lane {
    std::uint16_t worker;
    trace::Time free_from;
  };

  /// A block that was seen running. It keeps its lane until its stamp comes.
  struct Running {
    std::uint64_t word;
    std::size_t lane;
  };

  void stop_thread();
  void copy(void* to, const void* from, std::size_t bytes) const;
  std::vector<BlockStamp> take_stamps(const StampLog::Totals& totals, bool last);
  void drain(bool last);
  void identify(const BlockStamp& stamp, trace::TaskRecord& record);
  void follow(const Series& series);
  void place(const BlockStamp& stamp, trace::TaskRecord& record);
  RunningTasks running_tasks(const StampLog& log, const ClockFit& clock, trace::Time seen);
  std::size_t free_lane(std::uint16_t sm, trace::Time started);
  void count_lost(const StampLog::Totals& totals);

  int ordinal_;
  Recorder& recorder_;
  Allocation memory_;
  Allocation head_;    // pinned copies of the log
  Allocation stamps_;  // and of a piece of the ring

  std::mutex mutex_;  // guards these three
  std::vector<Launch> launches_;
  std::vector<Series> series_;
  std::uint64_t next_id_ = 0;

  // The thread's own.
  std::map<std::uint16_t, std::vector<Lane>> lanes_;  // by SM
  std::map<std::uint16_t, Running> running_;          // by seat
  StampLog::Totals totals_{};                         // at the last drain
  std::uint64_t spawned_ = 0;
  const PlanData* latest_plan_ = nullptr;  // that a series ran, from this id on
  std::uint64_t latest_plan_id_ = 0;
  std::uint64_t read_ = 0;
  std::uint16_t workers_ = 0;
  trace::TaskRecord latest_;
  std::exception_ptr error_;

  EventCount stop_;
  std::thread thread_;
};

}  // namespace cagtp::detail
