#pragma once

#include <atomic>
#include <cstdint>
#include <functional>
#include <memory>
#include <utility>
#include <vector>

#include "engine/pool/host/job.hpp"
#include "engine/pool/host/ready_queues.hpp"
#include "engine/pool/host/results.hpp"
#include "engine/pool/host/routes.hpp"
#include "engine/pool/host/waiting_room.hpp"

namespace cagtp {
class Recorder;
}

namespace cagtp::detail {

/// A plan's host step whose turn has come. `resume(spoiled)` lets the plan go on.
struct HostStep {
  Job* job;
  std::uint32_t batch;
  std::function<void(bool)> resume;
};

/// Keeps track of jobs: what waits for what, what is ready, what has failed. It knows no device
/// and no thread; all calls are made under the scheduler's lock.
class Dispatcher {
 public:
  Dispatcher(Routes routes, const TaskSet& tasks, Memory& blocks, Results& results,
             std::atomic<std::uint64_t>& next_id);

  [[nodiscard]] const Routes& routes() const { return routes_; }
  [[nodiscard]] ReadyQueues& ready_queues() { return ready_queues_; }
  [[nodiscard]] WaitingRoom& waiting_room() { return waiting_room_; }
  [[nodiscard]] bool idle() const { return jobs_.empty(); }
  void record_to(Recorder* recorder) { recorder_ = recorder; }

  /// Hands a job to the workers, who start it as `earlier` ends. False if they cannot.
  using Follow = std::function<bool(const Assignment& assignment, const Job& earlier)>;
  void follow_on_device(Follow follow) { follow_ = std::move(follow); }

  void admit(std::shared_ptr<Job> job);

  /// Starts the jobs whose streams have got far enough. Returns whether any has.
  bool poll_streams();

  /// After a fault, when no job will end: lets every stream go on.
  void release_streams();

  /// Drops what waits of this job, or with null of all jobs.
  void cancel(Job* job);

  /// The workers are done with an assignment. `spoiled`: a task failed or was passed over.
  void finish(const Assignment& assignment, bool spoiled) {
    const Work* work = assignment.work;
    if (work != nullptr && !spoiled && !work->spawned && work->completion_queue == no_queue) {
      if (NodeState& node = assignment.job->state_of(assignment.node); node.remaining > 1) {
        --node.remaining;
        return;
      }
    }
    finish_fully(assignment, spoiled);
  }

  void spawn(const Assignment& parent, std::uint8_t kind, const void* task, std::uint32_t bytes,
             std::uint32_t worker);
  void blame(Job& job, Failure failure);
  void blame(Job& job, std::uint8_t kind, std::uint32_t batch, std::uint32_t index,
             const FailureText& text);
  void complete(const Job& job, const Work& work, std::uint32_t index, bool failed);
  void call_host(HostStep step) { host_steps_.push_back(std::move(step)); }

  std::vector<HostStep> take_host_steps() { return std::exchange(host_steps_, {}); }
  /// Whether a job or a completion has arrived in the results since the last call.
  bool take_news() { return std::exchange(news_, false); }

 private:
  void finish_fully(const Assignment& assignment, bool spoiled);
  void drop(const Assignment& first, std::uint32_t count, bool spoiled);
  bool hand_over_early(const std::shared_ptr<Job>& job, Job& earlier);
  [[nodiscard]] Assignment first_assignment(Job& job) const;
  void start(Job& job);
  void enqueue(const Assignment& first, std::uint32_t count, std::uint64_t turn, Affinity affinity);
  void release(Job& job, std::uint32_t number, trace::Time time);
  void follow_edges(Job& job, std::uint32_t node);
  void end(Job& job, bool spoiled);
  void end_wait(std::shared_ptr<Job> job);
  void settle();
  [[nodiscard]] trace::Time now() const { return recorder_ != nullptr ? trace::now() : 0; }

  Routes routes_;
  ReadyQueues ready_queues_;
  WaitingRoom waiting_room_;
  const TaskSet& tasks_;
  Memory& blocks_;
  Results& results_;
  std::atomic<std::uint64_t>& next_id_;
  Follow follow_;
  Recorder* recorder_ = nullptr;
  std::vector<std::shared_ptr<Job>> jobs_;  // admitted and not yet over
  std::vector<HostStep> host_steps_;
  bool news_ = false;

  // Work lists, so that a long chain needs no deep recursion. `settle` empties them.
  std::vector<std::pair<Job*, std::uint32_t>> ended_nodes_;
  std::vector<std::shared_ptr<Job>> freed_jobs_;
};

}  // namespace cagtp::detail
