#include "engine/pool/host/dispatcher.hpp"

#include "engine/runtime/recorder.hpp"

namespace cagtp::detail {
namespace {

/// Passes the outcome of a job that is over to one that waits for it.
void inherit(Job& job, const Job& earlier) {
  if (earlier.status == Status::failed && !job.blame) {
    job.blame = earlier.blame;
  } else if (earlier.status == Status::cancelled) {
    job.cancelled = true;
  }
}

}  // namespace

Dispatcher::Dispatcher(Routes routes, const TaskSet& tasks, Memory& blocks, Results& results,
                       std::atomic<std::uint64_t>& next_id)
    : routes_{std::move(routes)},
      ready_queues_{routes_.queues()},
      tasks_{tasks},
      blocks_{blocks},
      results_{results},
      next_id_{next_id} {}

void Dispatcher::admit(std::shared_ptr<Job> job) {
  waiting_room_.enter(job);
  std::erase_if(job->after, [&](const auto& earlier) {
    inherit(*job, *earlier);
    return earlier->status != Status::pending;
  });
  const bool follows = job->after.size() == 1 && hand_over_early(job, *job->after.front());
  for (std::size_t at = 0; at < job->after.size() && !follows; ++at) {
    job->after[at]->dependants.push_back(job);
    inherit_marks(*job, *job->after[at]);
    ++job->waits;
  }
  job->after.clear();
  job->place = jobs_.size();
  Job& admitted = *jobs_.emplace_back(std::move(job));
  if (recorder_ != nullptr) {
    const auto& plan = admitted.plan;
    recorder_->add_submitted(plan ? std::int64_t{plan->tasks} * (plan->flag ? 1 : plan->rounds)
                                  : 1);
    if (plan) {
      recorder_->add_plan(plan, admitted.first_id);
    }
  }
  if (admitted.waits == 0 && !follows) {
    start(admitted);
    settle();
  }
}

/// A completion queue hears nothing of a task that is skipped here, but would of one skipped there.
bool Dispatcher::hand_over_early(const std::shared_ptr<Job>& job, Job& earlier) {
  if (!follow_ || job->waits > 0 || job->blame || job->cancelled || earlier.follower ||
      !earlier.dependants.empty() || job->task.completion_queue != no_queue ||
      !follow_(first_assignment(*job), earlier)) {
    return false;
  }
  job->task_state.remaining = 1;
  earlier.follower = job;
  return true;
}

Assignment Dispatcher::first_assignment(Job& job) const {
  return {.job = &job,
          .work = job.plan ? nullptr : &job.task,
          .id = job.first_id,
          .released = job.submitted != 0 ? job.submitted : now()};
}

bool Dispatcher::poll_streams() {
  auto freed = waiting_room_.poll_streams();
  for (auto& job : freed) {
    end_wait(std::move(job));
  }
  settle();
  return !freed.empty();
}

void Dispatcher::release_streams() {
  for (const auto& job : jobs_) {
    job->held_streams.clear();
  }
  waiting_room_.forget_streams();
}

void Dispatcher::end_wait(std::shared_ptr<Job> job) {
  if (job->status == Status::pending && --job->waits == 0) {
    job->submitted = 0;
    freed_jobs_.push_back(std::move(job));
  }
}

void Dispatcher::start(Job& job) {
  job.marks.clear();
  if (job.blame || job.cancelled) {
    end(job, true);
    return;
  }
  const Assignment first = first_assignment(job);
  if (!job.plan) {
    job.task_state.remaining = 1;
    enqueue(first, 1, first.id, job.task.affinity);
  } else if (job.image.memory.bytes() > 0) {
    job.task_state.remaining = 1;
    ready_queues_.add(static_cast<std::uint32_t>(job.number % routes_.queues()), Priority::normal,
                      {first, 1, 1});
  } else {
    job.plan->clear_flag();
    job.nodes.resize(job.prepared->graph.nodes().size());
    ended_nodes_.emplace_back(&job, 0);
  }
}

void Dispatcher::enqueue(const Assignment& first, std::uint32_t count, std::uint64_t turn,
                         Affinity affinity) {
  routes_.split(
      first.work->kind, affinity, turn, count,
      [&](std::uint32_t queue, std::uint32_t offset, std::uint32_t share, std::uint32_t stride) {
        Assignment next = first;
        next.index += offset;
        next.id += offset;
        ready_queues_.add(queue, first.work->priority, {next, share, stride});
      });
}

void Dispatcher::release(Job& job, std::uint32_t number, trace::Time time) {
  const Graph::Node& node = job.prepared->graph.nodes()[number];
  NodeState& state = job.nodes[number];
  state.spoiled = state.spoiled || job.cancelled;
  if (state.spoiled || node.batch == Graph::gate) {
    ended_nodes_.emplace_back(&job, number);
    return;
  }
  if (node.count == 0) {
    state.remaining = 1;
    call_host({&job, node.batch, [this, &job, number](bool spoiled) {
                 drop({.job = &job, .node = number}, 1, spoiled);
                 settle();
               }});
    return;
  }
  const Work& work = job.prepared->works[node.batch];
  const std::uint64_t id = job.first_id + node.position;
  state.remaining = node.count;
  enqueue({&job, &work, id, time, number, node.first_index}, node.count,
          routes_.policy() == Policy::affinity ? node.position : id, work.affinity);
}

void Dispatcher::follow_edges(Job& job, std::uint32_t node) {
  const bool spoiled = job.state_of(node).spoiled;
  if (job.nodes.empty()) {
    end(job, spoiled);
    return;
  }
  const Graph& graph = job.prepared->graph;
  if (node == graph.last()) {
    if (spoiled || --job.rounds_left == 0 || job.plan->flag_is_set()) {
      end(job, spoiled);
      return;
    }
    job.first_id += job.plan->tasks;
    if (recorder_ != nullptr && job.plan->flag != nullptr) {
      recorder_->add_submitted(job.plan->tasks);
    }
  }
  const trace::Time time = now();
  for (const std::uint32_t next : graph.successors(node)) {
    NodeState& state = job.nodes[next];
    state.spoiled = state.spoiled || spoiled;
    if (++state.arrived == graph.nodes()[next].waits) {
      state.arrived = 0;
      release(job, next, time);
    }
  }
}

void Dispatcher::end(Job& job, bool spoiled) {
  const std::shared_ptr<Job> keep = std::move(jobs_[job.place]);
  jobs_[job.place] = std::move(jobs_.back());
  jobs_.pop_back();
  if (job.place < jobs_.size()) {
    jobs_[job.place]->place = job.place;
  }
  if (job.image.memory.bytes() > 0 && !spoiled) {
    const std::lock_guard lock{job.prepared->mutex};
    job.prepared->spare_images.push_back(std::move(job.image));
  }
  job.image = {};
  const auto streams = job.held_streams;  // they go on once the status is final
  for (auto& freed : waiting_room_.leave(job)) {
    end_wait(std::move(freed));
  }
  // A handle may live long, and the plan's owner may want to change it without a copy.
  job.prepared.reset();
  job.plan.reset();
  job.nodes = {};
  job.task.block = {};
  const Status status = job.blame ? Status::failed : (spoiled ? Status::cancelled : Status::done);
  job.status.store(status, std::memory_order_release);
  if (const auto follower = std::move(job.follower);
      follower && follower->status == Status::pending) {
    inherit(*follower, job);
  }
  for (auto& dependant : std::exchange(job.dependants, {})) {
    if (dependant->status == Status::pending) {
      inherit(*dependant, job);
      end_wait(std::move(dependant));
    }
  }
  --results_.pending;
  news_ = true;
}

void Dispatcher::settle() {
  while (!ended_nodes_.empty() || !freed_jobs_.empty()) {
    while (!ended_nodes_.empty()) {
      const auto [job, node] = ended_nodes_.back();
      ended_nodes_.pop_back();
      follow_edges(*job, node);
    }
    for (const auto& job : std::exchange(freed_jobs_, {})) {
      start(*job);
    }
  }
}

void Dispatcher::drop(const Assignment& first, std::uint32_t count, bool spoiled) {
  if (first.work != nullptr && first.work->spawned) {
    delete static_cast<const LoneWork*>(first.work);
  }
  NodeState& state = first.job->state_of(first.node);
  state.spoiled = state.spoiled || spoiled;
  state.remaining -= count;
  if (state.remaining == 0) {
    ended_nodes_.emplace_back(first.job, first.node);
  }
}

void Dispatcher::finish_fully(const Assignment& assignment, bool spoiled) {
  // A task that was passed over did not end, so only those with a blame count among the spoiled.
  if (assignment.work != nullptr && (!spoiled || assignment.job->blame)) {
    complete(*assignment.job, *assignment.work, assignment.index, spoiled);
  }
  drop(assignment, 1, spoiled);
  settle();
}

void Dispatcher::complete(const Job& job, const Work& work, std::uint32_t index, bool failed) {
  if (work.completion_queue != no_queue) {
    results_.add_completion(work.completion_queue, {job.number, work.batch, index, failed});
    news_ = true;
  }
}

void Dispatcher::spawn(const Assignment& parent, std::uint8_t kind, const void* task,
                       std::uint32_t bytes, std::uint32_t worker) {
  NodeState& state = parent.job->state_of(parent.node);
  if (parent.job->cancelled) {
    state.spoiled = true;
    return;
  }
  auto work = std::make_unique<LoneWork>();
  work->keep(task, bytes, blocks_);
  work->kind = kind;
  work->batch = parent.work->batch;
  work->priority = parent.work->priority;
  work->spawned = true;
  ++state.remaining;
  if (recorder_ != nullptr) {
    recorder_->add_submitted(1);
  }
  const std::uint64_t id = next_id_++;
  const bool stays = routes_.policy() == Policy::affinity;
  enqueue({parent.job, work.release(), id, now(), parent.node, 0}, 1, id,
          stays ? on_worker(static_cast<int>(worker)) : Affinity{});
}

void Dispatcher::blame(Job& job, Failure failure) {
  if (!job.blame) {
    failure.submission = job.number;
    job.blame = std::make_shared<Blame>();
    job.blame->failure = std::move(failure);
    results_.add_blame(job.blame);
  }
}

void Dispatcher::blame(Job& job, std::uint8_t kind, std::uint32_t batch, std::uint32_t index,
                       const FailureText& text) {
  blame(job, {.kind = tasks_.kinds[kind].type->name,
              .batch = batch,
              .index = index,
              .reason = text.reason,
              .value = text.value == no_value ? std::nullopt : std::optional{text.value}});
}

void Dispatcher::cancel(Job* job) {
  std::vector<std::shared_ptr<Job>> chosen;
  if (job == nullptr) {
    chosen = jobs_;
  } else if (job->status == Status::pending) {
    chosen.push_back(jobs_[job->place]);
  }
  for (const auto& each : chosen) {
    each->cancelled = true;
  }
  for (const auto& each : chosen) {
    if (each->waits > 0) {
      end(*each, true);
    }
  }
  waiting_room_.forget_cancelled();
  for (const auto& entry : ready_queues_.remove_cancelled()) {
    drop(entry.first, entry.count - entry.taken, true);
  }
  settle();
}

}  // namespace cagtp::detail
