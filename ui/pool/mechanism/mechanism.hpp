#pragma once

#include <QString>
#include <cstdint>
#include <optional>
#include <vector>

#include "ui/model/cursor.hpp"

namespace cagtp::ui {

/// Where the tasks of a run are at an instant, from their recorded times alone. It follows a few of
/// the workers, and points into the run, so it lasts until that changes. Times count from the
/// run's origin.
class Mechanism {
 public:
  /// How a task gets from the host to a worker.
  enum class Route : std::uint8_t { scheduler, direct, deviceQueue, launches };

  struct Worker {
    const trace::WorkerLane* lane = nullptr;
    std::vector<const trace::TaskRecord*> held;  // by slot; null where that is empty
    const trace::TaskRecord* running = nullptr;
  };

  /// Workers that share a queue.
  struct Group {
    QString kinds;                           // that it ran; only where the pool is partitioned
    std::vector<trace::TaskRecord> waiting;  // the first few to leave the queue
    std::uint64_t waitingCount = 0;
    std::vector<Worker> workers;
  };

  struct State {
    std::vector<Group> groups;
    std::uint64_t ended = 0;
    bool countsAll = true;  // in a long run, more may be waiting than were counted
  };

  /// It follows at most `most` workers, beginning at the unit `first` if the run used that.
  Mechanism(trace::RunPtr run, std::size_t most, std::optional<UnitPick> first);

  [[nodiscard]] const trace::RunIndex& run() const { return *run_; }
  [[nodiscard]] Route route() const { return route_; }
  /// None where no host handles each task.
  [[nodiscard]] std::size_t slotsPerWorker() const;
  [[nodiscard]] bool isPartitioned() const;
  /// "worker 3 on SM 0", or "CPU worker 1".
  [[nodiscard]] QString nameOf(const trace::WorkerLane& lane) const;
  /// How the mode works, and what of the picture the trace does not say.
  [[nodiscard]] QString explanation() const;

  [[nodiscard]] State stateAt(trace::Time time) const;
  /// The time of the followed workers' first event after `time`, or of their last before it.
  [[nodiscard]] std::optional<trace::Time> eventBeside(trace::Time time, bool after) const;
  /// Tells what happened to them at exactly `time`.
  [[nodiscard]] QString caption(trace::Time time, qsizetype mostSentences = 2) const;
  /// The start of a task in the middle of the run, or of its latest one.
  [[nodiscard]] trace::Time typicalTime(bool latest) const;

 private:
  enum class Phase : std::uint8_t { released, filled, started, ended, collected };
  struct Members {
    QString kinds;
    std::vector<const trace::WorkerLane*> lanes;
    std::vector<const trace::WorkerLane*> followed;
  };

  void findGroups();
  [[nodiscard]] std::optional<trace::Time> timeOf(const trace::TaskRecord& task, Phase phase) const;
  [[nodiscard]] trace::Time leavesQueue(const trace::TaskRecord& task) const;
  /// The tasks of a lane that may be in a slot, running or waiting at `time`.
  [[nodiscard]] std::span<const trace::TaskRecord> around(const trace::WorkerLane& lane,
                                                          trace::Time time) const;
  void forEachEvent(trace::Time time, const auto& visit) const;
  [[nodiscard]] QString sentence(const trace::WorkerLane& lane, const trace::TaskRecord& task,
                                 Phase phase) const;

  trace::RunPtr run_;
  Route route_;
  std::vector<Members> groups_;
};

}  // namespace cagtp::ui
