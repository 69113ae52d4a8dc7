#include "engine/launches/executors.hpp"

#include <algorithm>
#include <cmath>
#include <ranges>
#include <utility>

#include <fmt/format.h>

#include "engine/launches/launcher.hpp"
#include "engine/pool/pool_executor.hpp"
#include "engine/pool/residency.hpp"

namespace cagtp {
namespace {

/// A pool also holds SMs while it idles, so it must win by this much.
constexpr double pool_margin = 0.97;
/// A setting that is this much slower than the best is not timed again.
constexpr double hopeless = 2;
constexpr std::size_t timed_runs = 5;

/// The median, after a run that warms up.
double time_plan(Executor& executor, const Plan& plan, const std::function<void()>& reset,
                 double best) {
  std::vector<double> seconds;
  executor.prepare(plan);
  for (std::size_t run = 0; run <= timed_runs; ++run) {
    if (reset) {
      reset();
    }
    executor.wake();
    const trace::Time began = trace::now();
    executor.run(plan);
    const double taken = static_cast<double>(trace::now() - began) * 1e-9;
    executor.rest();
    if (run > 0) {
      seconds.push_back(taken);
    }
    if (run == 2 && std::ranges::min(seconds) > hopeless * best) {
      break;
    }
  }
  std::ranges::sort(seconds);
  return seconds[(seconds.size() - 1) / 2];
}

/// Leaves the executor in its fastest tuning.
double time_tunings(Executor& executor, const Plan& plan, const std::function<void()>& reset,
                    double best) {
  std::pair<double, std::size_t> fastest{time_plan(executor, plan, reset, best), 0};
  for (std::size_t tuning = 1; tuning < executor.tunings().size(); ++tuning) {
    executor.tune(tuning);
    fastest = std::min(fastest, {time_plan(executor, plan, reset, best), tuning});
  }
  executor.tune(fastest.second);
  return fastest.first;
}

}  // namespace

std::vector<std::string> mode_names(const Device& device) {
  std::vector<std::string> names;
  names.reserve(variants.size() + standards.size());
  for (const Variant variant : variants) {
    names.emplace_back(name_of(variant));
  }
  for (const Standard mode : standards) {
    if (unavailable(mode, device).empty()) {
      names.emplace_back(name_of(mode));
    }
  }
  return names;
}

std::vector<ModeSetting> pool_settings(const Device& device, const TaskSet& tasks) {
  std::vector<ModeSetting> settings;
  for (const Variant variant : variants | std::views::reverse) {
    if (variant == Variant::partitioned &&
        std::ranges::min(device.processors(), {}, &Processor::sms).sms < std::ssize(tasks.kinds)) {
      continue;
    }
    int most = 0;
    for (const Processor& processor : device.processors()) {
      if (processor.gpu) {
        const int fit = residency(processor, tasks, variant).workers_per_sm;
        most = most == 0 ? fit : std::min(most, fit);
      }
    }
    const std::string mode{name_of(variant)};
    const int usual =
        most == 0 ? 0 : with_workers_chosen({.variant = variant}, device, tasks).workers_per_sm;
    settings.push_back({mode, usual});
    for (int power = 1; power < 2 * most; power *= 2) {
      if (const int workers = std::min(power, most); workers != usual) {
        settings.push_back({mode, workers});
      }
    }
  }
  return settings;
}

std::unique_ptr<Executor> open_executor(const std::string& mode, const Device& device,
                                        TaskSet tasks, PoolOptions options) {
  for (const Variant variant : variants) {
    if (name_of(variant) == mode) {
      options.variant = variant;
      return std::make_unique<PoolExecutor>(device, std::move(tasks), options);
    }
  }
  for (const Standard standard : standards) {
    if (name_of(standard) == mode) {
      return open_launches(standard, device, std::move(tasks), options.follows);
    }
  }
  throw InputError{fmt::format("There is no mode '{}'. Choose among: {}.", mode,
                               fmt::join(mode_names(device), ", "))};
}

FastestExecutor fastest_executor(const Device& device, const TaskSet& tasks, const Plan& plan,
                                 const std::function<void()>& reset, const PoolOptions& options) {
  std::vector<ModeSetting> settings;
  for (const Standard mode : standards | std::views::reverse) {
    if (unavailable(mode, device).empty()) {
      settings.push_back({std::string{name_of(mode)}});
    }
  }
  const std::size_t standard_count = settings.size();
  std::ranges::copy(pool_settings(device, tasks), std::back_inserter(settings));

  FastestExecutor fastest;
  std::size_t chosen = 0;
  for (std::size_t at = 0; at < settings.size(); ++at) {
    PoolOptions own = options;
    own.workers_per_sm = std::max(settings[at].workers_per_sm, 1);
    auto executor = open_executor(settings[at].mode, device, tasks, own);
    const double best = at == 0 ? HUGE_VAL : settings[chosen].seconds;
    settings[at].seconds = time_tunings(*executor, plan, reset, best);
    const bool replaces_launches = at >= standard_count && chosen < standard_count;
    if (settings[at].seconds < best * (replaces_launches ? pool_margin : 1)) {
      chosen = at;
      fastest.executor = std::move(executor);
    }
  }
  if (reset) {
    reset();
  }
  std::swap(settings.front(), settings[chosen]);
  std::ranges::sort(settings.begin() + 1, settings.end(), {}, &ModeSetting::seconds);
  fastest.timed = std::move(settings);
  return fastest;
}

}  // namespace cagtp
