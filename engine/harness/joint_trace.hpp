#pragma once

#include <memory>
#include <mutex>
#include <optional>
#include <vector>

#include "engine/harness/experiment.hpp"
#include "engine/harness/rank_clock.hpp"
#include "engine/runtime/recorder.hpp"

/// One run that holds the records of all ranks, on the leader's clock. Each rank is a process with
/// its own devices. The leader's records pass at once, and the others' follow at the run's end.
namespace cagtp {

/// The calls of MPI that this rank makes while it lives.
class MpiCalls {
 public:
  MpiCalls();
  MpiCalls(const MpiCalls&) = delete;
  MpiCalls& operator=(const MpiCalls&) = delete;
  ~MpiCalls() { Ranks::observe({}); }

  /// Those so far, on the calling thread's lane.
  trace::Spans take();
  [[nodiscard]] std::uint64_t lost() const { return lost_; }

 private:
  trace::Spans spans_;
  std::uint64_t lost_ = 0;
};

/// The leader's side, which its recorder sends to. With one rank it passes all on as it is.
class JointTrace final : public trace::Sink {
 public:
  /// Starts the followers' recorders, and adds their devices to `begin`.
  JointTrace(const Ranks& ranks, const Executor& executor, RecorderOptions options,
             trace::RunBegin& begin, trace::Sink& sink);

  void send(trace::Event event) override;

  /// After the recorder's `finish`: sends the followers' records, and RunEnd.
  void finish();

 private:
  void pass_on(trace::Event event, std::uint16_t rank, std::uint64_t first_task);
  void note_tasks(const trace::Event& event);

  Ranks ranks_;
  trace::Sink& sink_;
  std::optional<RankClock> clock_;
  std::optional<MpiCalls> calls_;
  trace::Lanes processes_;
  std::vector<std::size_t> first_devices_;  // by rank
  std::optional<trace::Time> began_;
  std::optional<trace::RunEnd> end_;
  std::uint64_t next_task_ = 0;
};

/// A follower's side.
class FollowerTrace final : trace::Sink {
 public:
  FollowerTrace(const Ranks& ranks, Executor& executor, const Device& device,
                RecorderOptions options);
  ~FollowerTrace() override;

  /// Starts the run's time, if it has not started.
  void begin();
  void hand_over();

 private:
  void send(trace::Event event) override;

  Ranks ranks_;
  Executor& executor_;
  std::mutex mutex_;
  std::vector<trace::Event> events_;
  Recorder recorder_;
  RankClock clock_;
  MpiCalls calls_;
  bool begun_ = false;
  bool recording_ = true;
};

}  // namespace cagtp
