#include "engine/pool/pool_base.hpp"

#include <algorithm>
#include <cerrno>
#include <cstdio>
#include <cstdlib>
#include <utility>

#include <fmt/core.h>
#include <unistd.h>

#include "engine/base/units.hpp"
#include "engine/pool/host/prepare.hpp"
#include "engine/pool/host/scheduler.hpp"
#include "engine/trace/file.hpp"
#include "engine/trace/pool_folder.hpp"

namespace cagtp {
namespace {

using detail::Job;

/// A loop that may run very long reserves only this many task ids; beyond them, ids can repeat.
constexpr std::uint64_t most_ids_a_plan = std::uint64_t{1} << 30U;

struct FileTrace {
  FileTrace(const std::filesystem::path& path, trace::RunBegin begin, const Device& device,
            TraceOptions options)
      : file{path, trace::FileWriter::Mode::growing},
        recorder{file, std::move(begin), device, {.cupti = options.cupti, .own_program = false}} {}

  trace::FileWriter file;
  Recorder recorder;
};

[[noreturn]] void time_out(const char* what, Duration timeout) {
  throw Timeout{fmt::format("{} within {}. The work goes on: wait again, or cancel it.", what,
                            units::duration(std::chrono::duration<double>{timeout}.count()))};
}

[[noreturn]] void throw_blame(detail::Blame& blame) {
  blame.told = true;
  throw TaskFailed{blame.failure};
}

}  // namespace

std::uint64_t Handle::id() const { return job_ ? job_->number : 0; }

Status Handle::status() const {
  return job_ ? job_->status.load(std::memory_order_acquire) : Status::done;
}

struct PoolBase::State {
  State(const Device& device, TaskSet tasks, const PoolOptions& options)
      : scheduler{std::make_unique<detail::Scheduler>(device, std::move(tasks), options)},
        gpus{detail::gpus_of(device)},
        whole_plans{options.variant == Variant::device_queue && !device.several()},
        plan_memory{detail::memory_of(device, Place::device)},
        block_memory{detail::memory_of(device, Place::host)} {}

  State(const State&) = delete;
  State& operator=(const State&) = delete;

  ~State() {
    const bool closed = scheduler->close();
    if (const auto blame = scheduler->results().take_blame()) {
      std::fprintf(stderr, "cagtp: a pool has closed, and no wait was told of this. %s\n",
                   TaskFailed{blame->failure}.what());
    }
    if (!closed) {
      // A worker that is stuck in a task still uses these.
      [[maybe_unused]] const auto* abandoned = scheduler.release();
      if (trace) {
        trace->recorder.abandon();
        [[maybe_unused]] const auto* abandoned_trace = trace.release();
      }
      return;
    }
    try {
      end_trace();
    } catch (const std::exception& error) {
      std::fprintf(stderr, "cagtp: the trace is incomplete. %s\n", error.what());
    }
  }

  void end_trace() {
    if (trace) {
      scheduler->record_to(nullptr);
      const auto ended = std::move(trace);
      ended->recorder.finish();
      ended->file.close();
    }
  }

  [[nodiscard]] std::shared_ptr<Job> new_job(const std::vector<Handle>& after,
                                             const StreamOrder& follows) const {
    auto job = std::make_shared<Job>();
    job->pool = this;
    job->marks = detail::mark_streams(gpus, follows, scheduler->options().follows);
    for (const auto& earlier : after) {
      if (earlier.job()) {
        job->after.push_back(own(earlier));
      }
    }
    return job;
  }

  [[nodiscard]] const std::shared_ptr<Job>& own(const Handle& handle) const {
    if (handle.job()->pool != this && handle.status() == Status::pending) {
      throw InputError{"This handle belongs to another pool. Wait for it there."};
    }
    return handle.job();
  }

  [[nodiscard]] std::shared_ptr<detail::PreparedPlan> prepared(const detail::PlanData& plan) const {
    return plan.cache.get<detail::PreparedPlan>(identity, [&] {
      return prepare_plan(plan, scheduler->tasks(), scheduler->routes(), plan_memory, whole_plans);
    });
  }

  [[nodiscard]] Duration or_default(std::optional<Duration> timeout) const {
    return timeout.value_or(scheduler->options().timeout);
  }

  std::unique_ptr<detail::Scheduler> scheduler;
  detail::GpuSet gpus;
  bool whole_plans;  // go to the device; otherwise the host follows their dependencies
  detail::Memory& plan_memory;
  detail::Memory& block_memory;
  std::shared_ptr<void> identity = std::make_shared<char>();
  std::unique_ptr<FileTrace> trace;
};

PoolBase::PoolBase(const Device& device, TaskSet tasks, const PoolOptions& options)
    : state_{std::make_unique<State>(device, std::move(tasks), options)} {
  if (const char* folder = std::getenv(trace::pool_folder_variable)) {
    static std::atomic<int> count{0};
    try {
      trace_to(fmt::format("{}/{}-{}.cagtp", folder, getpid(), ++count), {.cupti = false});
    } catch (const InputError&) {  // NOLINT(bugprone-empty-catch): the recording has ended
    }
  }
}

PoolBase::PoolBase(PoolBase&&) noexcept = default;
PoolBase& PoolBase::operator=(PoolBase&&) noexcept = default;
PoolBase::~PoolBase() = default;

const Device& PoolBase::device() const { return state_->scheduler->device(); }

int PoolBase::workers() const { return static_cast<int>(state_->scheduler->routes().workers()); }

Handle PoolBase::submit_task(const TaskType& type, const void* task, const SubmitOptions& options) {
  detail::Scheduler& scheduler = *state_->scheduler;
  auto job = state_->new_job(options.after, options.follows);
  if (options.affinity.to != Affinity::To::none) {
    scheduler.routes().require(options.affinity);
  }
  job->task.kind = scheduler.tasks().kind_of(type);
  job->task.completion_queue = options.completion_queue;
  job->task.affinity = options.affinity;
  job->task.priority = options.priority;
  job->task.keep(task, type.bytes, state_->block_memory);
  scheduler.submit(job, 1);
  return Handle{std::move(job)};
}

Handle PoolBase::submit(const Plan& plan, const PlanOptions& options) {
  const detail::PlanData& data = plan.data();
  // Of many small plans, none is in the cache. This miss then overlaps the one for the batch.
  __builtin_prefetch(data.descriptors.data());
  if (data.is_one_task() && state_->scheduler->routes().policy() != Policy::affinity) {
    const detail::Batch& only = data.batches.front();
    return submit_task(
        *only.type, data.descriptors.data(),
        {options.after, only.priority, only.affinity, only.completion_queue, options.follows});
  }
  auto job = state_->new_job(options.after, options.follows);
  job->plan = plan.share();
  job->prepared = state_->prepared(data);
  job->rounds_left = data.rounds;
  job->copies = !data.host_steps.empty() ||
                (data.flag != nullptr && !state_->whole_plans && !data.flag_memory->host_reaches());
  if (state_->whole_plans) {
    job->image = take_image(data, *job->prepared, state_->scheduler->routes(), state_->plan_memory);
  }
  state_->scheduler->submit(job,
                            std::min(std::uint64_t{data.tasks} * data.rounds, most_ids_a_plan));
  return Handle{std::move(job)};
}

void PoolBase::prepare(const Plan& plan) {
  const detail::PlanData& data = plan.data();
  const auto prepared = state_->prepared(data);
  if (state_->whole_plans) {
    auto image = take_image(data, *prepared, state_->scheduler->routes(), state_->plan_memory);
    const std::lock_guard lock{prepared->mutex};
    prepared->spare_images.push_back(std::move(image));
  }
}

void PoolBase::wait(const Handle& handle, std::optional<Duration> timeout) {
  if (!handle.job()) {
    return;
  }
  const Job& job = *state_->own(handle);
  const Duration limit = state_->or_default(timeout);
  if (!state_->scheduler->wait_until([&] { return handle.status() != Status::pending; }, limit)) {
    time_out("The task or plan did not end", limit);
  }
  if (job.status == Status::failed) {
    throw_blame(*job.blame);
  }
  if (job.status == Status::cancelled) {
    throw Cancelled{};
  }
}

void PoolBase::stream_wait(CUstream_st* stream, const Handle& handle, detail::DefaultStream own) {
  const auto over = [&] { return handle.status() != Status::pending; };
  if (over() || state_->scheduler->hold_stream({stream, own}, *state_->own(handle))) {
    return;
  }
  if (const Duration limit = state_->or_default({}); !state_->scheduler->wait_until(over, limit)) {
    time_out("The task or plan did not end", limit);
  }
}

void PoolBase::wait_all(std::optional<Duration> timeout) {
  detail::Results& results = state_->scheduler->results();
  const Duration limit = state_->or_default(timeout);
  if (!state_->scheduler->wait_until([&] { return results.pending == 0; }, limit)) {
    time_out("The pool did not run out of work", limit);
  }
  if (const auto blame = results.take_blame()) {
    throw_blame(*blame);
  }
}

std::optional<Completion> PoolBase::next_completion(int queue, std::optional<Duration> timeout) {
  detail::Results& results = state_->scheduler->results();
  const Duration limit = state_->or_default(timeout);
  std::optional<Completion> completion;
  const auto found_or_none_left = [&] {
    const bool idle = results.pending == 0;
    completion = results.take_completion(queue);
    return completion || idle;
  };
  if (!state_->scheduler->wait_until(found_or_none_left, limit)) {
    time_out("No task reached the completion queue", limit);
  }
  return completion;
}

void PoolBase::cancel(const Handle& handle) {
  if (handle.status() == Status::pending) {
    state_->scheduler->cancel(state_->own(handle).get());
  }
}

void PoolBase::cancel_all() { state_->scheduler->cancel(nullptr); }

void PoolBase::repartition(std::vector<Partition> partitions) {
  state_->scheduler->repartition(std::move(partitions));
}

void PoolBase::trace_to(const std::filesystem::path& file, TraceOptions options) {
  end_trace();
  rest();
  trace::RunBegin begin = describe();
  begin.run = begin.pass = 1;
  begin.experiment = program_invocation_short_name;
  state_->trace = std::make_unique<FileTrace>(file, std::move(begin), device(), options);
  record_to(&state_->trace->recorder);
  // The tracer has sent the workers away, so their return is no part of the run.
  state_->scheduler->wake(std::chrono::milliseconds{20});
  state_->trace->recorder.begin();
}

void PoolBase::end_trace() { state_->end_trace(); }

void PoolBase::wake() {
  if (const Duration limit = state_->or_default({}); !state_->scheduler->wake(limit)) {
    throw Timeout{fmt::format(
        "The pool's workers did not all start within {}. Is another kernel occupying the GPU?",
        units::duration(std::chrono::duration<double>{limit}.count()))};
  }
}

void PoolBase::rest() { state_->scheduler->rest(); }

void PoolBase::record_to(Recorder* recorder) { state_->scheduler->record_to(recorder); }

trace::RunBegin PoolBase::describe() const {
  const detail::Scheduler& scheduler = *state_->scheduler;
  const Variant variant = scheduler.options().variant;
  trace::RunBegin begin{
      .mode = std::string{name_of(variant)}, .pool = true, .kinds = scheduler.tasks().names()};
  const auto& processors = device().processors();
  for (std::size_t p = 0; p < processors.size(); ++p) {
    begin.devices.push_back(describe_processor(processors[p]));
    begin.devices.back().workers_per_sm = scheduler.routes().shares()[p].workers_per_sm;
    begin.devices.back().slots_per_worker = variant == Variant::double_slot ? 2 : 1;
  }
  return begin;
}

}  // namespace cagtp
