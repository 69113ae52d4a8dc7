#include "engine/pool/host/scheduler.hpp"

#include <algorithm>
#include <utility>

#include <fmt/core.h>

#include "engine/base/units.hpp"
#include "engine/pool/residency.hpp"
#include "engine/runtime/gpu.hpp"

namespace cagtp::detail {
namespace {

using namespace std::chrono_literals;

constexpr Duration caretaker_interval = 1ms;
/// Waking the caretaker costs a submission microseconds, so it sleeps only after this many looks.
constexpr int caretaker_lingers = 20;
/// Each look for reports misses the cache, so submissions in quick succession share one.
constexpr trace::Time collect_interval = 20'000;
constexpr trace::Time fault_check_interval = 50'000'000;

std::string text_of(Duration duration) {
  return units::duration(std::chrono::duration<double>{duration}.count());
}

}  // namespace

Scheduler::Scheduler(Device device, TaskSet tasks, PoolOptions options)
    : device_{std::move(device)},
      tasks_{std::move(tasks)},
      options_{with_workers_chosen(std::move(options), device_, tasks_)},
      threaded_{has_scheduler(options_.variant)},
      backoff_for_{device_.has_gpu() ? Backoff::For::gpu : Backoff::For::thread},
      news_{threaded_ ? finished_ : work_} {
  open(options_);
  thread_ = std::thread{threaded_ ? &Scheduler::schedule : &Scheduler::take_care, this};
}

Scheduler::~Scheduler() { stop_thread(); }

/// Leaves the pool as it was if the options are refused.
void Scheduler::open(const PoolOptions& options) {
  auto dispatcher =
      std::make_unique<Dispatcher>(Routes{device_, tasks_, options}, tasks_,
                                   memory_of(device_, Place::host), results_, next_id_);
  std::vector<std::unique_ptr<Feeder>> feeders;
  for (std::size_t p = 0; p < device_.processors().size(); ++p) {
    const FeederSetup setup{
        device_, static_cast<std::uint8_t>(p), tasks_, options_, *dispatcher, work_, next_id_};
    feeders.push_back(options.variant == Variant::device_queue ? make_queue_feeder(setup)
                                                               : make_slot_feeder(setup));
    feeders.back()->record_to(recorder_);
  }
  dispatcher->record_to(recorder_);
  feeders_ = std::move(feeders);
  dispatcher_ = std::move(dispatcher);
  // A first launch with nothing to do also shows whether launches block the host.
  for (const auto& feeder : feeders_) {
    feeder->start_worker_group();
  }
}

bool Scheduler::close() noexcept {
  bool stuck = false;
  try {
    const auto idle = [&] { return results_.pending == 0; };
    if (!wait_until(idle, options_.timeout)) {
      cancel(nullptr);
      stuck = !wait_until(idle, std::min<Duration>(options_.timeout, 1s));
    }
    if (!stuck) {
      if (Recorder* recorder = recorder_) {
        recorder->mark_end();
      }
      rest();
    }
  } catch (const DeviceError&) {
    stuck = false;  // a fault has ended the kernel
  } catch (const std::exception&) {
    stuck = true;
  }
  stop_thread();
  return !stuck;
}

void Scheduler::stop_thread() {
  if (thread_.joinable()) {
    closed_.notify();
    urged_.notify();
    work_.notify();
    submitted_.notify();
    thread_.join();
  }
}

void Scheduler::throw_if_broken() const {
  if (broken_) {
    std::rethrow_exception(fault_);
  }
}

std::unique_lock<std::mutex> Scheduler::lock() {
  std::unique_lock lock{mutex_, std::try_to_lock};
  if (!lock) {
    ++lockers_;
    lock.lock();
    --lockers_;
  }
  return lock;
}

void Scheduler::submit(const std::shared_ptr<Job>& job, std::uint64_t ids) {
  throw_if_broken();
  const std::size_t most = std::max<std::size_t>(options_.max_pending, 1);
  if (!wait_until([&] { return results_.pending < most; }, options_.timeout)) {
    throw Timeout{
        fmt::format("The pool has had {} unfinished submissions for {}, and takes no more.", most,
                    text_of(options_.timeout))};
  }
  job->number = ++submissions_;
  job->first_id = next_id_.fetch_add(ids);
  job->submitted = recorder_ != nullptr ? trace::now() : 0;
  const bool was_idle = results_.pending++ == 0;
  if (threaded_) {
    {
      const std::lock_guard lock{input_mutex_};
      input_.push_back(job);
      has_input_.store(true, std::memory_order_release);
    }
    work_.notify();
    return;
  }
  {
    const auto held = lock();
    dispatcher_->admit(job);
    const trace::Time now = trace::now();
    const bool collects =
        options_.variant == Variant::direct || now - collected_ > collect_interval;
    collected_ = collects ? now : collected_;
    pump(collects);
  }
  if (was_idle) {
    submitted_.notify();
  }
  if (options_.variant == Variant::direct) {
    // There is no queue to leave it in: the caller stays until all that is ready has a slot.
    wait_until([&] { return !has_ready_; }, options_.timeout);
  }
}

void Scheduler::cancel(Job* job) {
  const auto held = lock();
  throw_if_broken();
  admit_input();
  dispatcher_->cancel(job);
  for (const auto& feeder : feeders_) {
    feeder->pass_on_cancellations();
  }
  pump();
  work_.notify();
}

/// A waiting stream can hold up any later launch, and so can a call that waits for that stream. So
/// the launch that ends the job is made first, and stays until the job is over.
bool Scheduler::hold_stream(const StreamOrder& stream, Job& job) {
  const int ordinal = gpu_for_stream(gpus_of(device_));
  require_uncaptured(ordinal, stream);
  auto [signal, pending] = make_signal(ordinal);
  const std::lock_guard in_order{booking_mutex_};
  std::vector<std::function<void()>> launches;
  {
    const auto held = lock();
    pump();
    throw_if_broken();
    if (job.status != Status::pending) {
      return true;
    }
    WaitingRoom& room = dispatcher_->waiting_room();
    if (!room.may_hold_streams() || !std::ranges::all_of(feeders_, [](const auto& feeder) {
          return feeder->worker_group().can_book();
        })) {
      return false;
    }
    room.hold_stream(job, std::move(pending));
    holds_streams_ = true;
    const StreamMarks after = job.marks;
    launches.reserve(feeders_.size());
    for (const auto& feeder : feeders_) {
      launches.push_back(feeder->book_worker_group(after, signal));
    }
  }
  urged_.notify();
  work_.notify();
  for (const auto& launch : launches) {
    launch();
  }
  delay_until(ordinal, stream, signal);
  return true;
}

bool Scheduler::admit_input() {
  if (!has_input_.load(std::memory_order_acquire)) {
    return false;
  }
  {
    const std::lock_guard lock{input_mutex_};
    admitting_.swap(input_);
    has_input_.store(false, std::memory_order_relaxed);
  }
  for (auto& job : admitting_) {
    dispatcher_->admit(std::move(job));
  }
  admitting_.clear();
  return true;
}

bool Scheduler::pump(bool collects) {
  if (broken_) {
    return false;
  }
  bool moved = false;
  try {
    move_work(moved, collects);
  } catch (...) {
    fault_ = std::current_exception();
    broken_ = true;
    dispatcher_->release_streams();
  }
  if (holds_streams_.load(std::memory_order_relaxed) &&
      !dispatcher_->waiting_room().holds_streams()) {
    holds_streams_ = false;
  }
  const bool has_ready = !dispatcher_->ready_queues().empty();
  const bool placed = has_ready_.load(std::memory_order_relaxed) && !has_ready;
  if (placed || has_ready) {
    has_ready_.store(has_ready, std::memory_order_release);
  }
  if (dispatcher_->take_news() || broken_ || (placed && !threaded_)) {
    news_.notify();
  }
  return moved;
}

void Scheduler::move_work(bool& moved, bool collects) {
  moved = admit_input();
  if (dispatcher_->waiting_room().has_streams()) {
    moved = dispatcher_->poll_streams() || moved;
  }
  for (const auto& feeder : feeders_) {
    moved = (collects && feeder->collect()) || moved;
  }
  for (std::uint32_t round = 0; round < 2 && !dispatcher_->ready_queues().empty(); ++round) {
    for (const auto& feeder : feeders_) {
      moved = feeder->fill(round) || moved;
    }
  }
  for (auto& step : dispatcher_->take_host_steps()) {
    steps_.post([this, own = std::move(step)] { run_host_step(own); });
  }

  keep_workers_present();
  if (Recorder* recorder = recorder_) {
    for (const auto& feeder : feeders_) {
      if (!feeder->busy() && dispatcher_->ready_queues().empty()) {
        feeder->flush_records();
      }
    }
    if (moved && dispatcher_->idle()) {
      recorder->mark_idle();
    }
  }
  if (!moved && std::ranges::any_of(feeders_, &Feeder::wants_workers)) {
    look_for_faults();
  }
}

void Scheduler::keep_workers_present() {
  const auto is_present = [](const auto& feeder) { return feeder->worker_group().present(); };
  for (const auto& feeder : feeders_) {
    if (feeder->wants_workers() && !is_present(feeder)) {
      note_residencies();
      if (Recorder* recorder = recorder_;
          recorder != nullptr && std::ranges::none_of(feeders_, is_present)) {
        recorder->refresh_clocks();
      }
      feeder->start_worker_group();
    }
  }
}

void Scheduler::note_residencies() {
  Recorder* recorder = recorder_;
  for (std::size_t p = 0; p < feeders_.size(); ++p) {
    if (const auto life = feeders_[p]->worker_group().take_residency();
        life && recorder != nullptr) {
      recorder->add_residency(device_.processors()[p].ordinal, life->first, life->second);
    }
  }
}

void Scheduler::look_for_faults() {
  const trace::Time now = trace::now();
  // The first quiet moment after a pause says nothing yet, and the check takes microseconds.
  if (now - checked_ > fault_check_interval &&
      now - std::exchange(checked_, now) < 2 * fault_check_interval) {
    for (const auto& feeder : feeders_) {
      feeder->worker_group().check();
    }
  }
}

void Scheduler::pump_or_pause(Backoff& backoff, std::uint32_t seen) {
  std::unique_lock lock{mutex_, std::defer_lock};
  if (lockers_ > 0 || !lock.try_lock()) {
    std::this_thread::yield();
    return;
  }
  const bool moved = pump();
  lock.unlock();
  if (moved) {
    backoff.reset();
  } else {
    backoff.pause(work_, seen);
  }
}

void Scheduler::run_host_step(const HostStep& step) {
  const PlanData& plan = *step.job->plan;
  bool spoiled = step.job->cancelled;
  std::optional<std::string> problem;
  try {
    if (!spoiled) {
      const HostSpan span{recorder_, "host step"};
      const InHostStep inside;
      plan.host_steps[plan.batches[step.batch].offset]();
    }
  } catch (const std::exception& error) {
    problem = error.what();
    spoiled = true;
  }
  const auto held = lock();
  if (problem) {
    dispatcher_->blame(*step.job, {.kind = "host step", .batch = step.batch, .reason = *problem});
  }
  step.resume(spoiled);
  pump();
  work_.notify();
}

void Scheduler::schedule() {
  Backoff backoff{backoff_for_};
  while (true) {
    const std::uint32_t seen = work_.count();
    if (closed_.count() != 0) {
      return;
    }
    if (results_.pending > 0 && !broken_) {
      pump_or_pause(backoff, seen);
    } else if (backoff.waited() < 1ms) {
      backoff.pause(work_, seen);
    } else {
      work_.wait(seen, 1h);
      backoff.reset();
    }
  }
}

void Scheduler::take_care() {
  Backoff backoff{backoff_for_};
  for (int quiet = 0; true;) {
    const std::uint32_t submissions = submitted_.count();
    const std::uint32_t urges = urged_.count();
    if (closed_.count() != 0) {
      return;
    }
    if ((results_.pending == 0 && quiet >= caretaker_lingers) || broken_) {
      submitted_.wait(submissions, 1h);
    }
    if (!holds_streams_ || callers_ > 0 || broken_) {
      urged_.wait(urges, caretaker_interval);
    }
    quiet = submitted_.count() == submissions ? std::min(quiet + 1, caretaker_lingers) : 0;
    backoff.reset();
    // Only if no caller has come for a whole interval, so as not to get in their way.
    for (const std::uint64_t latest = submissions_; true;) {
      const std::uint32_t seen = work_.count();
      if (results_.pending == 0 || callers_ > 0 || submissions_ != latest || broken_ ||
          closed_.count() != 0) {
        break;
      }
      pump_or_pause(backoff, seen);
    }
  }
}

bool Scheduler::await_workers(bool present, Duration timeout) {
  const trace::Time began = trace::now();
  Backoff backoff{backoff_for_};
  for (const auto& feeder : feeders_) {
    WorkerGroup& group = feeder->worker_group();
    while (true) {
      const std::uint32_t seen = work_.count();
      if (!group.present() || (present && group.started())) {
        break;
      }
      if (Duration{trace::now() - began} > timeout) {
        return false;
      }
      if (backoff.waited() > 10ms) {
        group.check();
      }
      backoff.pause(work_, seen);
    }
  }
  return true;
}

bool Scheduler::wake(Duration timeout) {
  const auto held = lock();
  throw_if_broken();
  for (const auto& feeder : feeders_) {
    if (!feeder->worker_group().present()) {
      note_residencies();
      feeder->start_worker_group();
    }
  }
  // Under CUPTI a thread's first CUDA call takes 0.25 ms, which would distort a short run.
  checked_ = trace::now();
  work_.notify();  // the scheduler's thread too, which then spins for a while
  return await_workers(true, timeout);
}

std::unique_lock<std::mutex> Scheduler::lock_at_rest() {
  while (wait_until([&] { return results_.pending == 0; }, options_.timeout)) {
    auto held = lock();
    throw_if_broken();
    if (dispatcher_->idle()) {
      for (const auto& feeder : feeders_) {
        feeder->worker_group().dismiss();
      }
      if (!await_workers(false, options_.timeout)) {
        throw Timeout{fmt::format(
            "The pool's workers did not retire within {}. Is another kernel occupying the GPU?",
            text_of(options_.timeout))};
      }
      note_residencies();
      for (const auto& feeder : feeders_) {
        feeder->worker_group().settle();
      }
      return held;
    }
  }
  throw Timeout{fmt::format("The pool still has work after {}.", text_of(options_.timeout))};
}

void Scheduler::rest() { lock_at_rest(); }

void Scheduler::record_to(Recorder* recorder) {
  if (Recorder* ending = recorder_;
      ending != nullptr && !broken_ &&
      wait_until([&] { return results_.pending == 0; }, options_.timeout)) {
    ending->mark_end();  // sending the workers away is the tracer's own time
  }
  // A broken pool has no workers, and must still let go of its recorder.
  const auto held = broken_ ? lock() : lock_at_rest();
  if (recorder != nullptr) {
    next_id_ = 0;  // so that a task's id in a trace follows from its place in the plans
  }
  recorder_ = recorder;
  checked_ = trace::now();  // as in `wake`
  dispatcher_->record_to(recorder);
  for (const auto& feeder : feeders_) {
    feeder->record_to(recorder);
  }
}

void Scheduler::repartition(std::vector<Partition> partitions) {
  const auto held = lock_at_rest();
  PoolOptions changed = options_;
  changed.partitions = std::move(partitions);
  open(changed);
  options_.partitions = std::move(changed.partitions);
}

}  // namespace cagtp::detail
