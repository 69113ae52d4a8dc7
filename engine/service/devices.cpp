#include "engine/service/devices.hpp"

#include <algorithm>

#include <fmt/core.h>

#include "engine/base/units.hpp"
#include "engine/harness/memory_budget.hpp"
#include "engine/harness/modes.hpp"
#include "engine/pool/residency.hpp"
#include "engine/runtime/gpu.hpp"

namespace cagtp::service {
namespace {

std::vector<trace::Fact> cpu_facts(const Processor& processor) {
  return {{"Workers", units::count(static_cast<std::uint64_t>(processor.sms))},
          {"Memory", units::bytes(host_memory())}};
}

/// The best of three copies on one thread.
trace::Fact measure_cpu_copy() {
  constexpr std::size_t bytes = std::size_t{128} << 20U;
  detail::Memory& memory = detail::memory_of(cpu(), Place::host);
  const auto from = detail::Allocation::zeroed(memory, bytes);
  const auto to = detail::Allocation::zeroed(memory, bytes);
  trace::Time best = INT64_MAX;
  for (int repeat = 0; repeat < 3; ++repeat) {
    const trace::Time started = trace::now();
    to.write(0, from.as(), bytes);
    best = std::min(best, trace::now() - started);
  }
  return {"Copy on one thread (read + written)",
          fmt::format("{:.1f} GB/s", 2.0 * bytes / static_cast<double>(best))};
}

std::string residency_text(const Processor& gpu, const TaskSet& tasks, Variant variant) {
  const Residency fit = residency(gpu, tasks, variant);
  return fmt::format("{}, limited by {} ({} threads, {} registers, {} shared)", fit.workers_per_sm,
                     fit.limited_by, fit.threads, fit.registers,
                     units::bytes(static_cast<std::uint64_t>(fit.shared_bytes)));
}

}  // namespace

std::string gpu_problem(const Registry& registry) {
  const std::vector<Experiment>& all = registry.experiments();
  if (all.size() == 1 && all[0].tasks({all[0].info.parameters, {}}).queue_kernel == nullptr) {
    return "This experiment has no GPU code, which only nvcc makes, from a .cu file.";
  }
  return no_gpu_reason();
}

trace::Catalog catalog(const Registry& registry) {
  trace::Catalog all{.version = CAGTP_VERSION, .no_gpu = gpu_problem(registry)};
  auto devices = gpus();
  devices.push_back(cpu());
  for (const Device& device : devices) {
    const Processor& own = device.processors().front();
    all.devices.push_back({own.id, own.name, own.gpu, static_cast<std::uint32_t>(own.sms),
                           own.gpu ? detail::gpu_facts(own.ordinal) : cpu_facts(own),
                           modes_of(device)});
    if (const Ranks ranks = Ranks::world(); !ranks.alone()) {
      all.devices.back().name += fmt::format(", {} ranks", ranks.size());
    }
  }
  for (const auto& experiment : registry.experiments()) {
    all.experiments.push_back(experiment.info_here());
    if (const auto& simulator = experiment.simulator; simulator && simulator->unavailable.empty()) {
      const Device device = simulator->device();
      all.devices.push_back({device.id(), device.name(), false,
                             static_cast<std::uint32_t>(device.sms()), simulator->facts,
                             modes_of(device), simulator->defaults, simulator->hardware});
    }
  }
  return all;
}

trace::DeviceReport measure_device(const Device& device, const std::vector<const Experiment*>& of) {
  trace::DeviceReport report{.device = device.id()};
  if (device.simulated()) {
    return report;
  }
  for (const Processor& processor : device.processors()) {
    const auto add = [&](const trace::Fact& fact) {
      report.facts.push_back(
          {(device.several() ? processor.id + ": " : "") + fact.name, fact.value});
    };
    if (!processor.gpu) {
      add(measure_cpu_copy());
      continue;
    }
    std::ranges::for_each(detail::measure_gpu_copies(processor.ordinal), add);
    for (const Experiment* experiment : of) {
      const TaskSet tasks = experiment->tasks(Parameters{experiment->info.parameters, {}});
      const std::string& name = experiment->info.name;
      add({fmt::format("Workers per SM, {}, slots", name),
           residency_text(processor, tasks, Variant::queue)});
      add({fmt::format("Workers per SM, {}, device-queue", name),
           residency_text(processor, tasks, Variant::device_queue)});
    }
  }
  return report;
}

}  // namespace cagtp::service
