#include "engine/harness/comparison.hpp"

#include <algorithm>
#include <cmath>

#include <fmt/format.h>

#include "engine/base/units.hpp"
#include "engine/harness/modes.hpp"
#include "engine/launches/launches.hpp"

namespace cagtp {
namespace {

using trace::ModeResult;

/// The fastest mode with a right result of those that `counts`.
template <class Counts>
const ModeResult* fastest(const trace::Comparison& comparison, Counts counts) {
  const ModeResult* best = nullptr;
  for (const ModeResult& result : comparison.modes) {
    if (result.verified && counts(result) && (best == nullptr || result.seconds < best->seconds)) {
      best = &result;
    }
  }
  return best;
}

bool is_launches(const ModeResult& result) { return !result.pool && result.mode != library_mode; }

std::string times(double ratio) {
  return fmt::format("{:.{}f}×", ratio, ratio >= 100 ? 0 : (ratio >= 10 ? 1 : 2));
}

/// A single run has no spread to judge by, so a difference below this share counts as noise.
constexpr double noise_of_one_run = 0.1;

/// Noise only adds time, so a mode's spread is taken from its fastest repeat to its median. One
/// slow repeat then makes no tie.
bool ties(const ModeResult& a, const ModeResult& b) {
  const double gap = std::abs(a.seconds - b.seconds);
  if (std::min(a.repeats, b.repeats) == 1) {
    return gap < noise_of_one_run * std::min(a.seconds, b.seconds);
  }
  return a.fastest <= b.slowest && b.fastest <= a.slowest &&
         gap <= (a.seconds - a.fastest) + (b.seconds - b.fastest);
}

/// Follows the pool's name.
std::string verdict(const ModeResult& pool, const ModeResult& other, const std::string& name) {
  if (ties(pool, other)) {
    return "ties with " + name;
  }
  return pool.seconds < other.seconds
             ? fmt::format("is {} as fast as {}", times(other.seconds / pool.seconds), name)
             : fmt::format("takes {} as long as {}", times(pool.seconds / other.seconds), name);
}

/// A traced run that takes longer than this many timed ones may show only the tracer's own cost.
constexpr double most_slowing = 2;

std::string reason_for(const ModeResult& pool, const ModeResult& standard,
                       const Conditions& conditions) {
  const bool wins = pool.seconds < standard.seconds;
  const double gap = std::abs(pool.seconds - standard.seconds);
  if (ties(pool, standard)) {
    return fmt::format("They differ by {}, which {}.", units::duration(gap),
                       std::min(pool.repeats, standard.repeats) == 1
                           ? "a single run cannot tell from noise"
                           : "is within the spread of their repeats");
  }
  if (standard.mode == library_mode) {
    return "The library does not run the pool's tasks, so this compares their code too. No "
           "launches of the same tasks were run.";
  }
  if (!wins && !standard.pool && conditions.pool_sms > 0 && conditions.pool_sms < conditions.sms) {
    return fmt::format("The pool is held to {} of the {} {}, and {} is not.", conditions.pool_sms,
                       conditions.sms, conditions.gpu ? "SMs" : "workers", standard.mode);
  }
  if (pool.tasks != standard.tasks) {
    return fmt::format(
        "They divide the work differently, into {} tasks and {}, so this is not dispatch alone.",
        units::count(pool.tasks), units::count(standard.tasks));
  }
  std::string reason =
      fmt::format("On the same tasks, {} {} {}{}", standard.pool ? pool.mode : "the pool",
                  wins ? "saves" : "loses", units::duration(gap),
                  standard.pool ? " against " + standard.mode : "");
  reason += pool.tasks > 1 ? fmt::format(" ({} per task).",
                                         units::duration(gap / static_cast<double>(pool.tasks)))
                           : ".";
  const auto& shapes = conditions.shapes;
  if (!wins && shapes.contains(pool.mode)) {
    if (const std::string overflow = explain_overflow(pool.mode, shapes.at(pool.mode));
        !overflow.empty()) {
      return reason + ' ' + overflow;
    }
  }
  if (shapes.contains(pool.mode) && shapes.contains(standard.mode)) {
    const std::string& faster = (wins ? pool : standard).mode;
    const std::string& slower = (wins ? standard : pool).mode;
    for (const ModeResult* mode : {&pool, &standard}) {
      if (const double traced = shapes.at(mode->mode).seconds();
          traced > most_slowing * mode->seconds && traced - mode->seconds > gap / 2) {
        return reason + fmt::format(" Tracing slows {} too much to show why.", mode->mode);
      }
    }
    reason += ' ' + (standard.pool ? explain_variants : explain_difference)(
                        faster, shapes.at(faster), slower, shapes.at(slower));
  }
  return reason;
}

/// With no reference, a mode is only as right as the others.
void say_what_was_checked(trace::Comparison& comparison, Checking checking) {
  const auto ran = std::ranges::count_if(comparison.modes, &ModeResult::repeats);
  if (checking == Checking::reference || ran == 0) {
    return;
  }
  if (std::ranges::count_if(comparison.modes, &ModeResult::verified) < ran) {
    comparison.headline = "The modes' outputs differ, so at least one is wrong.";
  } else if (checking == Checking::nothing) {
    comparison.headline += " Nothing was checked: there is no check, and no Buffer to compare.";
  } else if (ran == 1) {
    comparison.headline += " There is no check, and no other mode was run to compare its outputs.";
  } else {
    comparison.headline +=
        " There is no check, so the modes' outputs were compared with each other: they agree.";
  }
}

}  // namespace

void write_headline(trace::Comparison& comparison, const Conditions& conditions,
                    const std::string& pool, const std::string& beside) {
  std::vector<std::string> wrong;
  for (const ModeResult& result : comparison.modes) {
    if (result.unavailable.empty() && !result.verified) {
      comparison.reason = wrong.empty() ? result.problem : comparison.reason;
      wrong.push_back(result.mode);
    }
  }
  if (!wrong.empty()) {
    const std::span others = std::span{wrong}.first(wrong.size() - 1);
    comparison.headline = others.empty() ? wrong.back() + " gave a wrong result."
                                         : fmt::format("{} and {} gave wrong results.",
                                                       fmt::join(others, ", "), wrong.back());
    return;
  }
  const ModeResult* ours = fastest(comparison, [&](const ModeResult& result) {
    return result.pool && (pool.empty() || result.mode == pool);
  });
  const ModeResult* other = fastest(comparison, [&](const ModeResult& result) {
    return &result != ours && result.mode == (beside.empty() ? library_mode : beside);
  });
  const ModeResult* launches = fastest(comparison, is_launches);
  const ModeResult* theirs = launches != nullptr ? launches : other;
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
  comparison.tie = ties(*ours, *theirs);

  const auto name_of_mode = [&](const ModeResult& result) {
    return result.mode == library_mode ? fmt::format("the library ({})", conditions.library)
                                       : result.mode;
  };
  const bool all_ran = std::ranges::all_of(standards, [&](Standard mode) {
    return std::ranges::count(comparison.modes, name_of(mode), &ModeResult::mode) > 0;
  });
  comparison.headline =
      fmt::format("{} {}{}{}.", ours->mode,
                  comparison.tie || comparison.speedup >= 1 || theirs->pool ? "" : "loses: it ",
                  verdict(*ours, *theirs, name_of_mode(*theirs)),
                  all_ran && theirs == launches ? ", the fastest launches of the same tasks" : "");
  if (other != nullptr && other != theirs) {
    comparison.beside = other->mode;
    comparison.headline +=
        fmt::format(" It {}{}.", verdict(*ours, *other, name_of_mode(*other)),
                    other->mode == library_mode ? ", which has its own kernels" : "");
  }
  comparison.reason =
      reason_for(*ours, other != nullptr && other->pool ? *other : *theirs, conditions);
}

trace::Comparison compare(const TrialRunner& trial, const std::vector<std::string>& modes,
                          const std::string& pool, const std::string& beside) {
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
                  .library = gpu ? config.experiment->info.library : config.experiment->cpu_library,
                  .sms = config.device.sms(),
                  .pool_sms = static_cast<int>(config.parameters.integer("sms")),
                  .shapes = trial.shapes()},
                 pool, beside);
  say_what_was_checked(comparison, trial.checking());
  if (const auto& simulator = config.experiment->simulator;
      simulator && config.device.simulated() &&
      std::ranges::all_of(comparison.modes,
                          [](const auto& mode) { return mode.verified || mode.repeats == 0; })) {
    comparison.headline = simulator->verdict;
    comparison.reason = "The time is that of the CPU and the simulator, not of any hardware.";
  }
  return comparison;
}

trace::Comparison compare_and_explain(TrialRunner& trial, const std::vector<std::string>& modes,
                                      const std::string& pool, const std::string& beside) {
  const trace::Comparison timed = compare(trial, modes, pool, beside);
  if (timed.speedup > 0 && variant_named(timed.beside)) {
    trial.take_shapes({timed.pool, timed.beside});
  } else if (timed.speedup > 0 && !timed.tie && timed.standard != library_mode) {
    trial.take_shapes({timed.pool, timed.standard});
  }
  return compare(trial, modes, pool, beside);
}

}  // namespace cagtp
