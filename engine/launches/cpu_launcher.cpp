#include <cstring>
#include <functional>
#include <mutex>
#include <thread>
#include <utility>

#include "engine/launches/failure_ledger.hpp"
#include "engine/launches/launcher.hpp"
#include "engine/pool/protocol/stamper.hpp"
#include "engine/runtime/backoff.hpp"

namespace cagtp::detail {
namespace {

/// A task to run, and the task of the plan from which it descends.
struct Descendant {
  std::size_t offset;  // of its descriptor, in pieces
  trace::Time spawned;
  std::uint32_t ancestor;  // by its index
  std::uint8_t kind;
};

struct alignas(16) AlignedPiece {
  std::byte bytes[16];
};

/// Spawned tasks, with their descriptors.
struct Brood {
  std::vector<Descendant> tasks;
  std::vector<AlignedPiece> descriptors;

  void add(Descendant task, const void* descriptor, std::size_t bytes) {
    task.offset = descriptors.size();
    descriptors.resize(task.offset + (bytes + 15) / 16);
    std::memcpy(&descriptors[task.offset], descriptor, bytes);
    tasks.push_back(task);
  }

  void take(Brood& other) {
    for (Descendant task : other.tasks) {
      task.offset += descriptors.size();
      tasks.push_back(task);
    }
    descriptors.insert(descriptors.end(), other.descriptors.begin(), other.descriptors.end());
    other.clear();
  }

  void clear() {
    tasks.clear();
    descriptors.clear();
  }
};

class LaunchCore final : public Core {
 public:
  /// `ancestor` passes to its children.
  LaunchCore(std::uint32_t index, int lane, void* scratch, const TaskSet& tasks, Brood& children,
             std::uint32_t ancestor, bool traced)
      : Core{index, lane, 0, scratch},
        tasks_{tasks},
        children_{children},
        ancestor_{ancestor},
        traced_{traced} {}

  std::optional<Failure> failure;

 private:
  void on_spawn(const TaskType& type, const void* task) override {
    children_.add({0, traced_ ? trace::now() : 0, ancestor_, tasks_.kind_of(type)}, task,
                  type.bytes);
  }
  void on_fail(const char* reason, std::int64_t value) override {
    if (!failure) {
      failure = {.index = ancestor_,
                 .reason = reason,
                 .value = value == no_value ? std::nullopt : std::optional{value}};
    }
  }

  const TaskSet& tasks_;
  Brood& children_;
  std::uint32_t ancestor_;
  bool traced_;
};

/// Threads that stay between loops, as OpenMP's do. The caller is lane 0.
class LoopThreads {
 public:
  explicit LoopThreads(int lanes) {
    for (int lane = 1; lane < lanes; ++lane) {
      threads_.emplace_back([this, lane] { serve(lane); });
    }
  }
  LoopThreads(const LoopThreads&) = delete;
  LoopThreads& operator=(const LoopThreads&) = delete;
  ~LoopThreads() {
    body_ = nullptr;
    begun_.notify();
  }

  /// Calls body(lane) on every lane, and returns when all have.
  void run(const std::function<void(int)>& body) {
    body_ = &body;
    const auto all = ended_.count() + static_cast<std::uint32_t>(threads_.size());
    begun_.notify();
    body(0);
    Backoff backoff{Backoff::For::thread};
    for (std::uint32_t seen = 0; (seen = ended_.count()) != all;) {
      backoff.pause(ended_, seen);
    }
  }

 private:
  void serve(int lane) {
    for (std::uint32_t loops = 0;; ++loops) {
      Backoff backoff{Backoff::For::thread};
      while (begun_.count() == loops) {
        backoff.pause(begun_, loops);
      }
      if (body_ == nullptr) {
        return;
      }
      (*body_)(lane);
      ended_.notify();
    }
  }

  const std::function<void(int)>* body_ = nullptr;
  EventCount begun_;
  EventCount ended_;
  std::vector<std::jthread> threads_;
};

/// Runs a plan batch by batch inside `start`.
class CpuLauncher final : public Launcher {
 public:
  CpuLauncher(Standard mode, const Device& device, TaskSet tasks)
      : Launcher{mode, device, std::move(tasks)}, lanes_(static_cast<std::size_t>(device.sms())) {
    tasks_.require_cpu_bodies();
    for (Lane& lane : lanes_) {
      lane.scratch.resize(static_cast<std::size_t>(tasks_.shared_bytes()) / 16 + 1);
    }
    if (mode == Standard::grid) {
      loop_.emplace(device.sms());
    }
  }

  void prepare(const Plan& /*plan*/) override {}

  void start(const Plan& plan) override {
    const auto data = plan.share();
    begin(*data);
    data->clear_flag();
    failures_.reset();
    if (recorder_ != nullptr) {
      recorder_->add_plan(data, first_id_);
    }
    for (std::uint32_t round = 0; round < data->rounds && !cancelled_ && !failures_; ++round) {
      for (std::uint32_t b = 0; b < data->batches.size() && !cancelled_; ++b) {
        if (data->batches[b].type != nullptr) {
          run_batch(*data, b);
        } else if (!(failures_ && failures_->marks().waits_for_failure(b)) &&
                   !run_host_step(*data, b)) {
          first_id_ += data->tasks;
          return;
        }
      }
      first_id_ += data->tasks;
      if (data->flag_is_set()) {
        break;
      }
    }
  }

  void finish() override { conclude(); }
  std::optional<Completion> next_completion(int queue) override { return take_completion(queue); }
  void rest() override {}
  void record_to(Recorder* recorder) override {
    watcher_ = {};
    if (recorder_ != nullptr) {
      hand_over();
    }
    recorder_ = recorder;
    first_id_ = 0;
    spawned_id_ = first_spawned_id;
    if (recorder != nullptr) {
      watcher_ = std::jthread{[this](const std::stop_token& stop) {
        EventCount stopped;
        const std::stop_callback wake{stop, [&] { stopped.notify(); }};
        while (stopped.wait(0, std::chrono::milliseconds{10}), !stop.stop_requested()) {
          hand_over();
        }
      }};
    }
  }

 private:
  struct alignas(64) Lane {
    std::vector<AlignedPiece> scratch;
    Brood children;
    std::mutex mutex;  // guards the rest
    std::vector<trace::TaskRecord> records;
    trace::WorkerLoad running;
  };

  void hand_over() {
    std::vector<trace::TaskRecord> records;
    RunningTasks running{.seen = trace::now()};
    for (Lane& lane : lanes_) {
      const std::lock_guard lock{lane.mutex};
      records.insert(records.end(), lane.records.begin(), lane.records.end());
      lane.records.clear();
      if (lane.running.running_since != 0) {
        running.tasks.push_back(lane.running);
      }
    }
    recorder_->add(std::move(records), std::move(running));
  }

  /// Calls run(lane, i) for each i below `count`.
  void run_all(std::uint32_t count, const auto& run) {
    if (!loop_) {
      std::vector<std::jthread> threads(lanes_.size());
      for (std::uint32_t index = 0; index < count && !cancelled_; ++index) {
        const std::size_t lane = index % lanes_.size();
        threads[lane] = {};  // joins the lane's last thread before the next begins
        threads[lane] = std::jthread{run, static_cast<int>(lane), index};
      }
    } else if (count == 1) {
      run(0, 0);
    } else {
      // Dynamic scheduling, in pieces large enough that the shared counter costs little.
      const auto piece = std::max(1U, count / static_cast<std::uint32_t>(64 * lanes_.size()));
      std::atomic<std::uint32_t> next{0};
      loop_->run([&](int lane) {
        for (std::uint32_t first = 0; (first = next.fetch_add(piece)) < count && !cancelled_;) {
          for (auto index = first; index < std::min(first + piece, count); ++index) {
            run(lane, index);
          }
        }
      });
    }
  }

  /// Then what it spawns, generation by generation.
  void run_batch(const PlanData& plan, std::uint32_t b) {
    const Batch& batch = plan.batches[b];
    const std::uint8_t kind = tasks_.kind_of(*batch.type);
    const trace::Time submitted = recorder_ != nullptr ? trace::now() : 0;
    run_all(batch.count, [&](int lane, std::uint32_t index) {
      if (!failures_ || !failures_->marks().skips(b, index)) {
        run_task(lane, b, {0, submitted, index, kind}, first_id_ + batch.position + index,
                 &plan.descriptors[batch.offset + std::size_t{batch.stride} * index]);
      }
    });
    while (gather_generation() && !cancelled_) {
      const auto count = static_cast<std::uint32_t>(generation_.tasks.size());
      if (recorder_ != nullptr) {
        recorder_->add_submitted(count);
      }
      run_all(count, [&](int lane, std::uint32_t at) {
        const Descendant& task = generation_.tasks[at];
        run_task(lane, b, task, spawned_id_ + at, &generation_.descriptors[task.offset]);
      });
      spawned_id_ += count;
    }
    for (const std::uint32_t index : std::exchange(failed_indices_, {})) {
      (failures_ ? *failures_ : failures_.emplace(plan)).marks().mark(b, index);
    }
    for (std::uint32_t index = 0;
         batch.completion_queue != no_queue && index < batch.count && !cancelled_; ++index) {
      completions_[batch.completion_queue].push_back(
          {submissions_, b, index, failures_ && failures_->marks().is_marked(b, index)});
    }
  }

  bool gather_generation() {
    generation_.clear();
    for (Lane& lane : lanes_) {
      generation_.take(lane.children);
    }
    return !generation_.tasks.empty();
  }

  void run_task(int lane, std::uint32_t b, const Descendant& task, std::uint64_t id,
                const void* descriptor) {
    const bool spawned = id >= first_spawned_id;
    const bool traced = recorder_ != nullptr;
    Lane& own = lanes_[static_cast<std::size_t>(lane)];
    LaunchCore core{spawned ? 0 : task.ancestor,
                    lane,
                    own.scratch.data(),
                    tasks_,
                    own.children,
                    task.ancestor,
                    traced};
    const trace::Time started = traced ? trace::now() : 0;
    const auto worker = static_cast<std::uint16_t>(lane);
    if (traced) {
      const std::lock_guard lock{own.mutex};
      own.running = {
          .worker = worker, .sm = worker, .running_kind = task.kind, .running_since = started};
    }
    CpuBody::run(tasks_.kinds[task.kind], descriptor, core);
    if (traced) {
      const std::lock_guard lock{own.mutex};
      own.running = {};
      own.records.push_back(
          {.id = id,
           .submitted = task.spawned,
           .started = started,
           .ended = trace::now(),
           .worker = worker,
           .sm = worker,
           .kind = task.kind,
           .flags = static_cast<std::uint8_t>((core.failure ? trace::TaskRecord::failed : 0) |
                                              (spawned ? trace::TaskRecord::spawned : 0))});
    }
    if (core.failure) {
      core.failure->kind = tasks_.kinds[task.kind].type->name;
      core.failure->batch = b;
      core.failure->submission = submissions_;
      const std::lock_guard lock{mutex_};
      failed_indices_.push_back(task.ancestor);
      if (!failure_) {
        failure_ = core.failure;
      }
    }
  }

  std::vector<Lane> lanes_;
  std::optional<LoopThreads> loop_;
  Brood generation_;
  std::optional<FailureLedger> failures_;  // of the plan that runs, from its first failed batch on
  std::mutex mutex_;                       // guards the failure and these while a batch runs
  std::vector<std::uint32_t> failed_indices_;
  std::uint64_t first_id_ = 0;
  std::uint64_t spawned_id_ = first_spawned_id;
  std::jthread watcher_;  // hands records over while a batch runs
};

}  // namespace

std::unique_ptr<Launcher> open_cpu_launches(Standard mode, const Device& device, TaskSet tasks) {
  return std::make_unique<CpuLauncher>(mode, device, std::move(tasks));
}

}  // namespace cagtp::detail
