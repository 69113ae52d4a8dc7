#pragma once

#include <list>
#include <mutex>
#include <set>

#include "engine/profiler/record/inject/blocks/submission.hpp"
#include "engine/profiler/record/inject/blocks/table.hpp"

namespace cagtp::trace::detail {

/// The kernels of one context, from their launch until their spans are sent. The program's threads
/// hand them over and never wait for a GPU here; one thread at a time collects.
class WatchedContext {
 public:
  /// The context must be current, and have no kernel running. Throws Error.
  WatchedContext(CUcontext context, Modules& modules);

  /// Gives the launch its rows, and returns what its patches are to be told. Calls no driver
  /// function. It is also for the nodes of a graph that has not been launched before.
  const void* place(WatchedLaunch& launch, bool captured);
  /// Before a graph is launched into `stream`. Gives its launches their rows, if they are known.
  void prepare_replay(Submission& submission, bool captured, CUstream stream);
  /// What the nodes of every graph are told.
  [[nodiscard]] const void* directory() const;
  /// Once its call has returned. It may launch a stamp into `stream`.
  void submit(Submission submission, CUstream stream);

  /// What was submitted before `time` has ended: in that stream, or in all.
  void note_waited(Time time, std::optional<std::uint32_t> stream);
  void note_destroyed(std::uint32_t stream);
  /// Asks the streams, so no graph may be in capture.
  bool is_idle();

  /// Sends what has ended. The `last` call also sends what is still running.
  void collect(bool last);

 private:
  using Pending = std::list<Submission>;
  struct Candidate {
    Pending::iterator submission;
    Time stamp = 0;
    bool ended = false;  // known before its rows are read
    std::optional<Rows> next;
  };

  /// With `mutex_`. Returns their address, or 0 if there is no room.
  std::uint64_t take_rows(WatchedLaunch& launch, bool captured);
  [[nodiscard]] bool needs_stamp(const Submission& submission) const;
  void write(const Candidate& candidate, std::span<const BlockRow> rows, Time next);
  std::vector<Candidate> next_batch(const std::set<std::uint32_t>& busy, Time before, bool last);
  void collect(std::span<const Candidate> batch, std::set<std::uint32_t>& busy, bool last);
  void collect_all(bool last);

  CUcontext context_;
  int sms_;
  BlockTable table_;
  SubmissionWriter writer_;
  Time clock_set_ = now();
  Time lead_ = 0;  // added to the table's offset, so that no kernel starts before its call
  bool failed_ = false;

  std::mutex mutex_;  // guards the rest, and is never held across a call of CUDA
  RowSpace rows_{BlockTable::rows};
  RowSpace stamps_{BlockTable::stamps};
  RowSpace listed_{BlockTable::listed_nodes};
  BlockAllowance allowance_;
  Pending pending_;
};

}  // namespace cagtp::trace::detail
