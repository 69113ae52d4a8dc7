#include "engine/experiments/comparison.hpp"

#include <algorithm>

#include <fmt/core.h>

#include "engine/experiments/fpga/device.hpp"
#include "engine/launches/launches.hpp"
#include "engine/trace/units.hpp"

namespace cagtp::experiments {
namespace {

using trace::ModeResult;

const ModeResult* pick(const trace::Comparison& comparison, bool pool, const std::string& name) {
  const ModeResult* best = nullptr;
  for (const ModeResult& result : comparison.modes) {
    if (result.pool == pool && result.verified && (name.empty() || name == result.mode) &&
        (best == nullptr || result.seconds < best->seconds)) {
      best = &result;
    }
  }
  return best;
}

std::string times(double ratio) {
  return fmt::format("{:.{}f}×", ratio, ratio >= 100 ? 0 : (ratio >= 10 ? 1 : 2));
}

std::string reason_for(const ModeResult& pool, const ModeResult& standard, bool gpu) {
  if (pool.fastest <= standard.slowest && standard.fastest <= pool.slowest) {
    return "Their repeats overlap, so the difference may be noise.";
  }
  const char* launch = gpu ? "a launch" : "a new thread";
  if (pool.seconds < standard.seconds) {
    if (standard.mode == "streams") {
      return fmt::format("Each of the {} tasks costs streams {}, and the pool a memory write.",
                         units::count(standard.tasks), launch);
    }
    return fmt::format(
        "Each batch costs {} {} and a wait for its slowest task; the pool's workers are already "
        "running.",
        standard.mode, gpu ? launch : "a fork");
  }
  const char* scheduler = gpu ? "the GPU's own block scheduler" : "a parallel loop";
  if (pool.mode == "device-queue") {
    return fmt::format("On even batches {} hands out work more cheaply than a shared queue does.",
                       scheduler);
  }
  return fmt::format("{} passes each task through a host thread; {} leaves a batch to {}.",
                     pool.mode, standard.mode, scheduler);
}

}  // namespace

void write_headline(trace::Comparison& comparison, bool gpu, const std::string& pool,
                    const std::string& standard) {
  const auto wrong = std::ranges::find_if(comparison.modes, [](const ModeResult& result) {
    return result.unavailable.empty() && !result.verified;
  });
  if (wrong != comparison.modes.end()) {
    comparison.headline = fmt::format("{} gave a wrong result.", wrong->mode);
    comparison.reason = wrong->problem;
    return;
  }
  const ModeResult* ours = pick(comparison, true, pool);
  const ModeResult* theirs = pick(comparison, false, standard);
  if (ours == nullptr || theirs == nullptr) {
    if (const ModeResult* only = ours != nullptr ? ours : theirs) {
      comparison.headline = fmt::format("{} took {}.", only->mode, units::duration(only->seconds));
      comparison.reason = fmt::format("No {} was run to compare it with.",
                                      ours != nullptr ? "standard mode" : "pool variant");
    }
    return;
  }
  comparison.pool = ours->mode;
  comparison.standard = theirs->mode;
  comparison.speedup = theirs->seconds / ours->seconds;
  const bool all_ran = std::ranges::all_of(standards, [&](Standard mode) {
    return std::ranges::count(comparison.modes, name_of(mode), &ModeResult::mode) > 0;
  });
  const char* which =
      all_ran && theirs == pick(comparison, false, {}) ? ", the fastest standard mode" : "";
  comparison.headline = comparison.speedup >= 1
                            ? fmt::format("{} is {} as fast as {}{}.", ours->mode,
                                          times(comparison.speedup), theirs->mode, which)
                            : fmt::format("{} loses: it takes {} as long as {}{}.", ours->mode,
                                          times(1 / comparison.speedup), theirs->mode, which);
  comparison.reason = reason_for(*ours, *theirs, gpu);
}

trace::Comparison compare(const Trial& trial, const std::vector<std::string>& modes,
                          const std::string& pool, const std::string& standard) {
  const Choice& choice = trial.choice();
  trace::Comparison comparison{.experiment = choice.experiment->info.name,
                               .device = choice.device.id()};
  for (const auto& mode : modes) {
    if (auto result = trial.result(mode); result.repeats > 0 || !result.unavailable.empty()) {
      comparison.modes.push_back(std::move(result));
    }
  }
  write_headline(comparison, choice.device.has_gpu(), pool, standard);
  if (fpga::is_simulator(choice.device) &&
      std::ranges::all_of(comparison.modes,
                          [](const auto& mode) { return mode.verified || mode.repeats == 0; })) {
    comparison.headline = "The RTL agrees with the integer reference, bit for bit.";
    comparison.reason = "The time is that of the CPU and the simulator, not of any hardware.";
  }
  return comparison;
}

}  // namespace cagtp::experiments
