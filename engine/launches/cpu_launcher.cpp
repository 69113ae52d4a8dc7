#include <functional>
#include <mutex>
#include <thread>
#include <utility>

#include "engine/launches/launcher.hpp"
#include "engine/runtime/backoff.hpp"

namespace cagtp::detail {
namespace {

class LaunchCore final : public Core {
 public:
  LaunchCore(std::uint32_t index, int lane, void* scratch) : Core{index, lane, 0, scratch} {}

  std::optional<Failure> failure;

 private:
  void on_spawn(const TaskType& /*type*/, const void* /*task*/) override { fail(cannot_spawn); }
  void on_fail(const char* reason, std::int64_t value) override {
    if (!failure) {
      failure = {.index = index(),
                 .reason = reason,
                 .value = value == no_value ? std::nullopt : std::optional{value}};
    }
  }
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
    const auto data = plan.data();
    begin(*data);
    data->clear_flag();
    if (recorder_ != nullptr) {
      recorder_->add_plan(data, first_id_);
    }
    for (std::uint32_t round = 0; round < data->rounds && !cancelled_ && !failure_; ++round) {
      for (std::uint32_t b = 0; b < data->batches.size() && !cancelled_; ++b) {
        if (data->batches[b].type != nullptr) {
          run_batch(*data, b);
        } else if (!run_host_step(*data, b)) {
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
  struct alignas(16) Scratch {
    std::byte bytes[16];
  };
  struct alignas(64) Lane {
    std::vector<Scratch> scratch;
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

  void run_batch(const PlanData& plan, std::uint32_t b) {
    const Batch& batch = plan.batches[b];
    const std::uint8_t kind = tasks_.kind_of(*batch.type);
    const trace::Time submitted = recorder_ != nullptr ? trace::now() : 0;
    const auto run = [&](int lane, std::uint32_t index) {
      run_task(plan, b, kind, lane, index, submitted);
    };
    if (!loop_) {
      std::vector<std::jthread> threads(lanes_.size());
      for (std::uint32_t index = 0; index < batch.count && !cancelled_; ++index) {
        const std::size_t lane = index % lanes_.size();
        threads[lane] = {};  // joins the lane's last thread before the next begins
        threads[lane] = std::jthread{run, static_cast<int>(lane), index};
      }
    } else if (batch.count == 1) {
      run(0, 0);
    } else {
      // Dynamic scheduling, in pieces large enough that the shared counter costs little.
      const auto piece = std::max(1U, batch.count / static_cast<std::uint32_t>(64 * lanes_.size()));
      std::atomic<std::uint32_t> next{0};
      loop_->run([&](int lane) {
        for (std::uint32_t first = 0;
             (first = next.fetch_add(piece)) < batch.count && !cancelled_;) {
          for (auto index = first; index < std::min(first + piece, batch.count); ++index) {
            run(lane, index);
          }
        }
      });
    }
  }

  void run_task(const PlanData& plan, std::uint32_t b, std::uint8_t kind, int lane,
                std::uint32_t index, trace::Time submitted) {
    const Batch& batch = plan.batches[b];
    Lane& own = lanes_[static_cast<std::size_t>(lane)];
    LaunchCore core{index, lane, own.scratch.data()};
    const trace::Time started = recorder_ != nullptr ? trace::now() : 0;
    const auto worker = static_cast<std::uint16_t>(lane);
    if (recorder_ != nullptr) {
      const std::lock_guard lock{own.mutex};
      own.running = {
          .worker = worker, .sm = worker, .running_kind = kind, .running_since = started};
    }
    run_on_cpu(tasks_.kinds[kind],
               &plan.descriptors[batch.offset + std::size_t{batch.stride} * index], core);
    const bool failed = core.failure.has_value();
    if (recorder_ != nullptr) {
      const std::lock_guard lock{own.mutex};
      own.running = {};
      own.records.push_back({.id = first_id_ + batch.position + index,
                             .submitted = submitted,
                             .started = started,
                             .ended = trace::now(),
                             .worker = worker,
                             .sm = worker,
                             .kind = kind,
                             .flags = failed ? trace::TaskRecord::failed : std::uint8_t{0}});
    }
    if (core.failure) {
      core.failure->kind = batch.type->name;
      core.failure->batch = b;
      core.failure->submission = submissions_;
      const std::lock_guard lock{mutex_};
      if (!failure_) {
        failure_ = core.failure;
      }
    }
    if (batch.completion_queue != no_queue) {
      const std::lock_guard lock{mutex_};
      completions_[batch.completion_queue].push_back({submissions_, b, index, failed});
    }
  }

  std::vector<Lane> lanes_;
  std::optional<LoopThreads> loop_;
  std::mutex mutex_;  // guards the failure and the completions while a batch runs
  std::uint64_t first_id_ = 0;
  std::jthread watcher_;  // hands records over while a batch runs
};

}  // namespace

std::unique_ptr<Executor> open_cpu_launches(Standard mode, const Device& device, TaskSet tasks) {
  return std::make_unique<CpuLauncher>(mode, device, std::move(tasks));
}

}  // namespace cagtp::detail
