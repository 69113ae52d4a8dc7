#include "engine/launches/launcher.hpp"

#include <utility>

namespace cagtp {

std::string_view name_of(Standard mode) {
  constexpr std::array<std::string_view, standards.size()> names{"streams", "grid", "graph"};
  return names.at(static_cast<std::size_t>(mode));
}

std::string unavailable(Standard mode, const Device& device) {
  if (device.several()) {
    return "Standard launches run on one device; only a pool spans several.";
  }
  if (mode == Standard::graph && !device.has_gpu()) {
    return "CUDA graphs need a GPU.";
  }
  return {};
}

std::unique_ptr<Executor> open_launches(Standard mode, const Device& device, TaskSet tasks,
                                        const StreamOrder& follows) {
  if (const auto reason = unavailable(mode, device); !reason.empty()) {
    throw InputError{reason};
  }
  auto* open = detail::open_cpu_launches;
#if defined(CAGTP_HAS_CUDA)
  open = device.has_gpu() ? detail::open_gpu_launches : open;
#endif
  auto launcher = open(mode, device, std::move(tasks));
  launcher->follow(follows);
  return launcher;
}

namespace detail {

trace::RunBegin Launcher::describe() const {
  return {.mode = std::string{name_of(mode_)},
          .devices = {describe_processor(device_.processors().front())},
          .kinds = tasks_.names()};
}

void Launcher::begin(const PlanData& plan) {
  if (follows_.kind != StreamOrder::Kind::none) {
    await_streams(gpus_of(device_), follows_);
  }
  running_ = true;
  ++submissions_;
  if (recorder_ != nullptr) {
    recorder_->add_submitted(std::int64_t{plan.tasks} * (plan.flag != nullptr ? 1 : plan.rounds));
  }
}

void Launcher::conclude() {
  running_ = false;
  const bool cancelled = cancelled_.exchange(false);
  if (auto failure = std::exchange(failure_, std::nullopt)) {
    throw TaskFailed{std::move(*failure)};
  }
  if (cancelled) {
    throw Cancelled{};
  }
}

bool Launcher::run_host_step(const PlanData& plan, std::uint32_t batch) {
  try {
    const HostSpan span{recorder_, "host step"};
    plan.host_steps[plan.batches[batch].offset]();
    return true;
  } catch (const std::exception& error) {
    if (!failure_) {
      failure_ = {"host step", batch, 0, submissions_, error.what()};
    }
    return false;
  }
}

std::optional<Completion> Launcher::take_completion(int queue) {
  auto& waiting = completions_[queue];
  if (waiting.empty()) {
    return std::nullopt;
  }
  const Completion first = waiting.front();
  waiting.pop_front();
  return first;
}

}  // namespace detail
}  // namespace cagtp
