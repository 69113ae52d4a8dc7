#pragma once

#include <cstddef>
#include <deque>
#include <map>
#include <memory>
#include <vector>

#include "engine/pool/host/job.hpp"

namespace cagtp::detail {

/// What keeps an admitted job from starting, apart from the jobs that it comes after: CUDA's
/// streams, an earlier run with the same flag, and streams that wait for the pool.
///
/// Each reason counts once in Job::waits. A call that returns jobs has ended one reason of each.
class WaitingRoom {
 public:
  using Jobs = std::vector<std::shared_ptr<Job>>;

  /// Call it before the job has inherited any marks.
  void enter(const std::shared_ptr<Job>& job);

  /// For a job that is over, whether or not it has started. It lets its streams go on.
  Jobs leave(Job& job);

  [[nodiscard]] bool has_streams() const { return !streams_.empty(); }
  Jobs poll_streams();

  /// Drops the waits of jobs that are over.
  void forget_cancelled();
  void forget_streams() { streams_.clear(); }

  /// A stream that waits can hold up any later copy, so it may not wait while a job needs one. Such
  /// jobs that come later are kept back until no stream waits.
  [[nodiscard]] bool may_hold_streams() const { return copying_ == 0; }
  [[nodiscard]] bool holds_streams() const { return holding_ > 0; }
  void hold_stream(Job& job, std::shared_ptr<void> until_released);

 private:
  struct ForStream {
    std::shared_ptr<Job> job;
    StreamWait wait;
  };

  std::map<StreamMark::Line, std::deque<ForStream>> streams_;
  std::map<const int*, std::deque<std::shared_ptr<Job>>> flags_;  // the first has the turn
  Jobs kept_back_;
  std::size_t copying_ = 0;  // jobs
  std::size_t holding_ = 0;
};

/// A job that waits for another waits for that one's marks too. Of each line it keeps the latest.
void inherit_marks(Job& job, const Job& earlier);

}  // namespace cagtp::detail
