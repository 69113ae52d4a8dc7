#include "engine/launches/cuda/gpu_launcher.hpp"

#include <algorithm>
#include <utility>

#include <fmt/core.h>

#include "engine/runtime/gpu.hpp"

namespace cagtp::detail {
namespace {

/// Spins until `done`, as CUDA's own waits do, but with a deadline.
template <class Done>
void spin_until(Done done) {
  const trace::Time began = trace::now();
  while (!done()) {
    if (Duration{trace::now() - began} > default_timeout) {
      throw Timeout{"The launches did not end within five minutes. Is a task stuck?"};
    }
  }
}

/// Code for an older GPU, which the driver has compiled for this one, does not wait by itself.
bool can_start_early(const void* kernel) {
  cudaFuncAttributes attributes{};
  check(cudaFuncGetAttributes(&attributes, kernel), "reading a kernel's needs");
  return attributes.ptxVersion >= 90;
}

/// One launch per batch, in the order of the plan.
class GridLauncher final : public GpuLauncher {
 public:
  GridLauncher(const Device& device, TaskSet tasks)
      : GpuLauncher{Standard::grid, device, std::move(tasks), 1} {}

  void prepare(const Plan& plan) override { prepared(plan.data()); }

  void start(const Plan& plan) override {
    const OnGpu on{ordinal_};
    const auto data = plan.share();
    const auto uploaded = prepared(*data);
    hold(data, uploaded);
    for (std::uint32_t round = 0; goes_on(*data, round); ++round) {
      for (std::uint32_t b = 0; b < data->batches.size() && !cancelled_; ++b) {
        const Batch& batch = data->batches[b];
        if (batch.type == nullptr && !take_host_step(b)) {
          return;
        }
        if (batch.count > 0) {
          Call{*this, *data, *uploaded, b, 0, batch.count}.launch(streams_[0].get());
          if ((*uploaded)[b].settles) {
            launch_generations();
          }
          notify_after(streams_[0].get(), *data, b, 0, batch.count);
        }
      }
    }
  }

 private:
  std::shared_ptr<LaunchPlan> prepared(const PlanData& plan) {
    return plan.cache.get<LaunchPlan>(identity_,
                                      [&] { return std::make_shared<LaunchPlan>(upload(plan)); });
  }
};

}  // namespace

GpuLauncher::GpuLauncher(Standard mode, const Device& device, TaskSet tasks, int streams)
    : Launcher{mode, device, std::move(tasks)},
      ordinal_{device.processors().front().ordinal},
      generations_{ordinal_, tasks_},
      replies_{Allocation::zeroed(pinned_memory(ordinal_), sizeof(LaunchReplies))},
      failure_claim_{Allocation::zeroed(gpu_memory(ordinal_), sizeof(std::uint32_t))},
      programmatic_{mode != Standard::streams} {
  const OnGpu on{ordinal_};
  for (const Kind& kind : tasks_.kinds) {
    const auto [lean, roomy] = kind.launch_kernels;
    const int most_shared = most_shared_.emplace_back(
        std::min(load_kernel(lean, ordinal_), load_kernel(roomy, ordinal_)));
    if (kind.shared_bytes > most_shared) {
      throw InputError{fmt::format("Task type '{}' needs {} bytes of shared memory, but {} has {}.",
                                   kind.type->name, kind.shared_bytes, device.id(), most_shared)};
    }
    programmatic_ = programmatic_ && can_start_early(lean);
    has_roomy_ = has_roomy_ || roomy != lean;
  }
  for (int s = 0; s < streams; ++s) {
    streams_.push_back(make_stream(ordinal_));
  }
}

GpuLauncher::~GpuLauncher() {
  for (const Stream& stream : streams_) {
    cudaStreamSynchronize(stream.get());
  }
}

std::vector<Executor::Tuning> GpuLauncher::tunings() const {
  constexpr std::array triggers{"plain launches", "programmatic launch, triggered on exit",
                                "programmatic launch, triggered after waiting",
                                "programmatic launch, triggered on entry"};
  std::vector<Tuning> all;
  for (std::size_t trigger = 0; trigger < (programmatic_ ? triggers.size() : 1); ++trigger) {
    all.push_back({triggers.at(trigger), trigger > 0});
    if (has_roomy_) {
      all.push_back({all.back().name + ", with a pool's registers", trigger > 0});
    }
  }
  return all;
}

void GpuLauncher::tune(std::size_t tuning) {
  tuning_ = tuning;
  trigger_ = static_cast<Trigger>(has_roomy_ ? tuning / 2 : tuning);
  roomy_ = has_roomy_ && tuning % 2 == 1;
}

LaunchArguments GpuLauncher::common_arguments() const {
  LaunchArguments arguments{.replies = replies_.as<LaunchReplies>(),
                            .failure_claim = failure_claim_.as<std::uint32_t>(),
                            .log = log_ ? log_->on_device() : nullptr,
                            .trigger = trigger_};
  generations_.equip(arguments);
  return arguments;
}

Runnable GpuLauncher::make_generations_graph() {
  const OwnedGraph graph = make_graph();
  generations_.add_loop(graph.get(), {}, common_arguments(), roomy_, log_.get());
  return instantiate(graph.get(), streams_[0].get());
}

void GpuLauncher::launch_generations() {
  Runnable& graph = log_ ? traced_generations_ : generations_graphs_.at(tuning_);
  if (!graph) {
    graph = make_generations_graph();
  }
  check(cudaGraphLaunch(graph.get(), streams_[0].get()), "launching spawned tasks");
}

GpuLauncher::Call::Call(GpuLauncher& owner, const PlanData& plan, const LaunchPlan& uploaded,
                        std::uint32_t b, std::uint32_t first, std::uint32_t count) {
  const Batch& batch = plan.batches[b];
  const Kind& kind = owner.tasks_.kinds[uploaded[b].kind];
  const std::size_t offset = batch.offset + std::size_t{batch.stride} * first;
  const bool in_graph = owner.mode_ == Standard::graph;
  arguments_ = owner.common_arguments();
  arguments_.descriptors =
      batch.stride != 0 && count > 1 ? uploaded.descriptors() + offset : nullptr;
  arguments_.stride = batch.stride;
  arguments_.first_index = first;
  arguments_.batch = b;
  arguments_.submission = in_graph ? 0 : owner.submissions_;
  arguments_.marks = uploaded.marks();
  arguments_.kind = uploaded[b].kind;
  arguments_.guarded = uploaded[b].guarded;
  arguments_.signals = in_graph ? plan.is_one_task() && !uploaded.spawns() : owner.awaits_signal_;
  if (owner.log_) {
    arguments_.launch =
        owner.log_->add_launch(uploaded[b].kind, count, in_graph ? 0 : trace::now());
  }
  pointers_ = {const_cast<std::byte*>(&plan.descriptors[offset]), &arguments_};
  parameters_.func =
      const_cast<void*>(owner.roomy_ ? kind.launch_kernels.roomy : kind.launch_kernels.lean);
  parameters_.gridDim = dim3(count);
  parameters_.blockDim = dim3(static_cast<unsigned>(kind.threads));
  int shared_bytes = kind.shared_bytes;
  if (const int kept_at = KeptArea::place_after(shared_bytes); batch.keeps && kind.kept_bytes > 0) {
    shared_bytes = std::min(kept_at + kind.kept_bytes + KeptArea::overhead,
                            owner.most_shared_[uploaded[b].kind]);
    arguments_.kept_at = static_cast<std::uint32_t>(kept_at);
    arguments_.kept_bytes = static_cast<std::uint32_t>(std::max(shared_bytes - kept_at, 0));
  }
  parameters_.sharedMemBytes = static_cast<unsigned>(shared_bytes);
  parameters_.kernelParams = pointers_.data();
}

void GpuLauncher::Call::launch(cudaStream_t stream) {
  cudaLaunchAttribute early{cudaLaunchAttributeProgrammaticStreamSerialization};
  early.val.programmaticStreamSerializationAllowed = 1;
  const cudaLaunchConfig_t config{parameters_.gridDim,
                                  parameters_.blockDim,
                                  parameters_.sharedMemBytes,
                                  stream,
                                  &early,
                                  arguments_.trigger == Trigger::never ? 0U : 1U};
  check(cudaLaunchKernelExC(&config, parameters_.func, pointers_.data()), "launching a task");
}

void GpuLauncher::hold(std::shared_ptr<const PlanData> plan, std::shared_ptr<LaunchPlan> prepared) {
  if (held_.empty()) {
    store(replies_.as<LaunchReplies>()->cancelled, 0);
  }
  begin(*plan);
  awaits_signal_ = held_.empty() && plan->is_one_task() && !prepared->spawns();
  if (awaits_signal_) {
    store(replies_.as<LaunchReplies>()->done, 0);
  }
  if (plan->flag != nullptr && streams_.size() > 1) {
    wait_for_streams();
    plan->clear_flag();
  } else if (plan->flag != nullptr) {
    check(cudaMemsetAsync(plan->flag, 0, sizeof *plan->flag, streams_[0].get()), "clearing a flag");
  }
  if (log_ && mode_ != Standard::graph) {
    log_->begin_plan(plan);
  }
  held_.emplace_back(std::move(plan), std::move(prepared));
}

void GpuLauncher::notify_after(cudaStream_t stream, const PlanData& plan, std::uint32_t batch,
                               std::uint32_t first, std::uint32_t count) {
  if (const int queue = plan.batches[batch].completion_queue; queue != no_queue) {
    notices_.push_back(
        {make_event(), queue, {submissions_, batch, first}, count, held_.back().second.get()});
    check(cudaEventRecord(notices_.back().event.get(), stream), "marking a launch's end");
  }
}

void GpuLauncher::deliver(const Notice& notice) {
  note_failure();
  std::optional<FailureLedger> failures = failure_ ? notice.plan->failures() : std::nullopt;
  for (std::uint32_t i = 0; i < notice.count; ++i) {
    Completion completion = notice.first;
    completion.index += i;
    completion.failed = failures && failures->marks().is_marked(completion.batch, completion.index);
    completions_[notice.queue].push_back(completion);
  }
}

std::optional<Completion> GpuLauncher::next_completion(int queue) {
  const OnGpu on{ordinal_};
  while (completions_[queue].empty() && !notices_.empty()) {
    spin_until([&] {
      return has_ended(cudaEventQuery(notices_.front().event.get()), "running launched tasks");
    });
    deliver(notices_.front());
    notices_.pop_front();
  }
  return take_completion(queue);
}

void GpuLauncher::wait_for_streams() {
  const OnGpu on{ordinal_};
  for (const Stream& stream : streams_) {
    spin_until([&] { return has_ended(cudaStreamQuery(stream.get()), "running launched tasks"); });
  }
}

void GpuLauncher::note_failure() {
  const auto& replies = *replies_.as<LaunchReplies>();
  if (!failure_ && __atomic_load_n(&replies.failed, __ATOMIC_ACQUIRE) != 0) {
    failure_ = {tasks_.kinds[replies.kind].type->name,
                replies.batch,
                replies.index,
                replies.submission != 0 ? replies.submission : submissions_,
                replies.reason,
                replies.value == no_value ? std::nullopt : std::optional{replies.value}};
  }
}

std::optional<FailureLedger> GpuLauncher::drain() {
  wait_for_streams();
  note_failure();
  return failure_ ? held_.back().second->failures() : std::nullopt;
}

bool GpuLauncher::take_host_step(std::uint32_t batch) {
  std::optional<FailureLedger> failures = drain();
  if (cancelled_) {
    return false;
  }
  return (failures && failures->marks().waits_for_failure(batch)) ||
         run_host_step(*held_.back().first, batch);
}

bool GpuLauncher::goes_on(const PlanData& plan, std::uint32_t rounds) {
  if (rounds == plan.rounds || cancelled_) {
    return false;
  }
  return rounds == 0 || plan.flag == nullptr || (!drain() && !cancelled_ && !plan.flag_is_set());
}

void GpuLauncher::on_cancel() { store(replies_.as<LaunchReplies>()->cancelled, 1); }

void GpuLauncher::finish() {
  auto& replies = *replies_.as<LaunchReplies>();
  if (std::exchange(awaits_signal_, false) && !cancelled_) {
    // A faulted kernel never signals, so after a while the streams decide.
    const trace::Time began = trace::now();
    while (load(replies.done) == 0) {
      if (trace::now() - began > 1'000'000) {
        wait_for_streams();
        break;
      }
    }
  } else {
    wait_for_streams();
  }
  note_failure();
  for (; !notices_.empty(); notices_.pop_front()) {
    deliver(notices_.front());
  }
  if (std::exchange(replies.failed, 0) != 0) {
    failure_claim_.memory()->clear(failure_claim_.as(), failure_claim_.bytes());
    for (const auto& [plan, prepared] : held_) {
      prepared->forget_failures();
    }
  }
  held_.clear();
  if (cancelled_) {
    generations_.clear();
  }
  conclude();
}

void GpuLauncher::record_to(Recorder* recorder) {
  recorder_ = recorder;
  traced_generations_ = {};
  if (const auto ended = std::move(log_)) {
    ended->finish();
  }
  if (recorder != nullptr) {
    log_ = std::make_unique<BlockLog>(ordinal_, *recorder);
    if (mode_ != Standard::graph && common_arguments().queue_count > 0) {
      const OnGpu on{ordinal_};
      traced_generations_ = make_generations_graph();
    }
  }
}

std::unique_ptr<Launcher> open_gpu_launches(Standard mode, const Device& device, TaskSet tasks) {
  if (mode == Standard::grid) {
    return std::make_unique<GridLauncher>(device, std::move(tasks));
  }
  return (mode == Standard::streams ? open_streams : open_graph)(device, std::move(tasks));
}

}  // namespace cagtp::detail
