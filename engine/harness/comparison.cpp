#include "engine/harness/comparison.hpp"

#include <algorithm>
#include <cmath>

#include <fmt/core.h>

#include "engine/base/units.hpp"
#include "engine/harness/modes.hpp"
#include "engine/launches/launches.hpp"

namespace cagtp {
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

/// A single run has no spread to judge by, so a difference below this share counts as noise.
constexpr double noise_of_one_run = 0.1;

/// The library has its own arithmetic. A standard mode that runs the tasks shows how much that
/// explains.
std::string against_library(const trace::Comparison& comparison, const std::string& library) {
  const ModeResult* best = nullptr;
  for (const ModeResult& result : comparison.modes) {
    if (!result.pool && result.verified && result.mode != library_mode &&
        (best == nullptr || result.seconds < best->seconds)) {
      best = &result;
    }
  }
  return fmt::format(
      "The library ({}) does not run the pool's tasks, so this compares their code too, not "
      "dispatch alone{}.",
      library,
      best == nullptr ? ""
                      : fmt::format("; the same tasks take {} in {}",
                                    units::duration(best->seconds), best->mode));
}

const char* what_standard_does(const std::string& mode, bool gpu, bool wins) {
  if (mode == "streams") {
    return gpu ? "launches a kernel for each" : "starts a thread for each";
  }
  if (wins) {
    return gpu ? "leaves each batch to the GPU's block scheduler"
               : "runs each batch as a parallel loop";
  }
  return "starts each batch anew and waits for its slowest task";
}

const char* what_pool_does(const std::string& mode, bool wins) {
  if (wins) {
    return "keeps its workers running";
  }
  if (mode == "device-queue") {
    return "has resident workers fetch and release them";
  }
  return mode == "partitioned" ? "passes each through the host to a group of the workers"
                               : "passes each through the host";
}

std::string reason_for(const trace::Comparison& comparison, const ModeResult& pool,
                       const ModeResult& standard, const Conditions& conditions) {
  const bool wins = pool.seconds < standard.seconds;
  const double gap = std::abs(pool.seconds - standard.seconds);
  if (pool.fastest <= standard.slowest && standard.fastest <= pool.slowest) {
    return "Their repeats overlap, so the difference may be noise.";
  }
  if (std::min(pool.repeats, standard.repeats) == 1 && gap < noise_of_one_run * pool.seconds) {
    return "From a single run, so small a difference may be noise.";
  }
  if (!wins && conditions.pool_sms > 0 && conditions.pool_sms < conditions.sms) {
    return fmt::format("The pool is held to {} of the {} {}, and {} is not.", conditions.pool_sms,
                       conditions.sms, conditions.gpu ? "SMs" : "workers", standard.mode);
  }
  if (standard.mode == library_mode) {
    return against_library(comparison, conditions.library);
  }
  if (pool.tasks != standard.tasks) {
    return fmt::format(
        "They divide the work differently, into {} tasks and {}, so this is not dispatch alone.",
        units::count(pool.tasks), units::count(standard.tasks));
  }
  const std::string each =
      pool.tasks > 1
          ? fmt::format(" ({} per task)", units::duration(gap / static_cast<double>(pool.tasks)))
          : "";
  return fmt::format("On the same tasks, the pool {} {}{}: {} {}, while {} {}.",
                     wins ? "saves" : "loses", units::duration(gap), each, pool.mode,
                     what_pool_does(pool.mode, wins), standard.mode,
                     what_standard_does(standard.mode, conditions.gpu, !wins));
}

}  // namespace

void write_headline(trace::Comparison& comparison, const Conditions& conditions,
                    const std::string& pool, const std::string& standard) {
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
  comparison.reason = reason_for(comparison, *ours, *theirs, conditions);
}

trace::Comparison compare(const Trial& trial, const std::vector<std::string>& modes,
                          const std::string& pool, const std::string& standard) {
  const RunConfig& config = trial.config();
  trace::Comparison comparison{.experiment = config.experiment->info.name,
                               .device = config.device.id()};
  for (const auto& mode : modes) {
    if (auto result = trial.result(mode); result.repeats > 0 || !result.unavailable.empty()) {
      comparison.modes.push_back(std::move(result));
    }
  }
  for (const ModeResult& result : comparison.modes) {
    for (const auto& [name, value] : result.metrics) {
      if (auto declared = config.experiment->info.metric(name);
          declared && std::ranges::count(comparison.metrics, name, &MetricInfo::name) == 0) {
        comparison.metrics.push_back(std::move(*declared));
      }
    }
  }
  const bool gpu = config.device.has_gpu();
  write_headline(comparison,
                 {.gpu = gpu,
                  .library = gpu ? config.experiment->info.library : "Eigen",
                  .sms = config.device.sms(),
                  .pool_sms = static_cast<int>(config.parameters.integer("sms"))},
                 pool, standard);
  if (const auto& simulator = config.experiment->simulator;
      simulator && config.device.simulated() &&
      std::ranges::all_of(comparison.modes,
                          [](const auto& mode) { return mode.verified || mode.repeats == 0; })) {
    comparison.headline = simulator->verdict;
    comparison.reason = "The time is that of the CPU and the simulator, not of any hardware.";
  }
  return comparison;
}

}  // namespace cagtp
