#pragma once

#include <atomic>
#include <exception>
#include <memory>
#include <mutex>
#include <thread>
#include <vector>

#include "engine/pool/host/feeder.hpp"
#include "engine/pool/host/step_runner.hpp"
#include "engine/runtime/backoff.hpp"

namespace cagtp::detail {

/// Decides which host thread moves a pool's work along, and when.
///
/// All movement is `pump`: admit, collect, fill. In the queue, double-slot and partitioned
/// variants, callers only push to an input queue and the scheduler's thread pumps. In direct and
/// device-queue, callers pump inside their own calls, and the thread is a caretaker that looks
/// every millisecond, so that work goes on while nobody calls.
class Scheduler {
 public:
  Scheduler(Device device, TaskSet tasks, PoolOptions options);
  /// Call `close` first.
  ~Scheduler();

  /// Waits for the work, cancels it if that times out, and sends the workers away. False if they
  /// are stuck in a task; then this must not be destroyed, since they still use its memory.
  bool close() noexcept;

  [[nodiscard]] const Device& device() const { return device_; }
  [[nodiscard]] const TaskSet& tasks() const { return tasks_; }
  [[nodiscard]] const PoolOptions& options() const { return options_; }
  [[nodiscard]] const Routes& routes() const { return dispatcher_->routes(); }
  [[nodiscard]] Results& results() { return results_; }

  /// Numbers the job and takes it. Throws Timeout if the pool stays full.
  void submit(const std::shared_ptr<Job>& job, std::uint64_t ids);
  void cancel(Job* job);

  /// Makes the stream wait for the job. False, with nothing done, where that could deadlock.
  bool hold_stream(const StreamOrder& stream, Job& job);

  /// Whether `done` came true in time. Throws if the device has failed.
  template <class Done>
  bool wait_until(Done done, Duration timeout) {
    if (done()) {
      return true;
    }
    const Caller caller{*this};
    Backoff backoff{backoff_for_};
    const trace::Time began = trace::now();
    while (true) {
      const std::uint32_t seen = news_.count();
      if (done()) {
        return true;
      }
      throw_if_broken();
      if (Duration{trace::now() - began} > timeout) {
        return false;
      }
      if (threaded_) {
        backoff.pause(news_, seen);
      } else {
        pump_or_pause(backoff, seen);
      }
    }
  }

  /// Starts the workers if they are away, and waits until they look for work. False if that takes
  /// longer than `timeout`.
  bool wake(Duration timeout);
  /// Waits for all work, and sends the workers away.
  void rest();
  void record_to(Recorder* recorder);
  void repartition(std::vector<Partition> partitions);

 private:
  /// Counts a thread that pumps inside its own call.
  struct Caller {
    explicit Caller(Scheduler& owner) : count{owner.callers_} { ++count; }
    Caller(const Caller&) = delete;
    Caller& operator=(const Caller&) = delete;
    ~Caller() { --count; }
    std::atomic<int>& count;
  };

  void open(const PoolOptions& options);
  std::unique_lock<std::mutex> lock();
  std::unique_lock<std::mutex> lock_at_rest();
  bool await_workers(bool present, Duration timeout);
  void note_residencies();
  void keep_workers_present();
  void look_for_faults();
  bool admit_input();
  bool pump(bool collects = true);
  void move_work(bool& moved, bool collects);
  void pump_or_pause(Backoff& backoff, std::uint32_t seen);
  void run_host_step(const HostStep& step);
  void schedule();
  void take_care();
  void stop_thread();
  void throw_if_broken() const;

  const Device device_;
  const TaskSet tasks_;
  PoolOptions options_;
  const bool threaded_;
  const Backoff::For backoff_for_;
  Results results_;
  std::atomic<std::uint64_t> next_id_{0};
  std::atomic<std::uint64_t> submissions_{0};

  EventCount work_;       // for whoever pumps: input, or a word from a CPU worker
  EventCount finished_;   // for those who wait while the thread pumps
  EventCount& news_;      // whichever of the two a waiting caller listens to
  EventCount submitted_;  // for a caretaker with nothing to take care of
  EventCount urged_;      // for a caretaker between two looks
  EventCount closed_;
  std::atomic<int> callers_{0};
  std::atomic<bool> broken_{false};
  std::exception_ptr fault_;  // set once, before `broken_`

  std::mutex input_mutex_;
  std::vector<std::shared_ptr<Job>> input_;
  std::atomic<bool> has_input_{false};

  std::atomic<int> lockers_{0};  // threads that wait for the lock, to whom pumping gives way
  std::atomic<bool> has_ready_{false};
  std::atomic<bool> holds_streams_{false};  // so no caller may come to move the work along
  std::mutex booking_mutex_;
  std::atomic<Recorder*> recorder_{nullptr};
  std::mutex mutex_;  // guards the members down to `checked_`
  std::unique_ptr<Dispatcher> dispatcher_;
  std::vector<std::unique_ptr<Feeder>> feeders_;
  std::vector<std::shared_ptr<Job>> admitting_;
  trace::Time collected_ = 0;  // by a submission
  trace::Time checked_ = 0;

  StepRunner steps_;
  std::thread thread_;
};

}  // namespace cagtp::detail
