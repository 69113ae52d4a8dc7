#include "engine/harness/advice.hpp"

#include <algorithm>
#include <cmath>

#include <fmt/core.h>

#include "engine/base/ranks.hpp"
#include "engine/base/units.hpp"
#include "engine/harness/comparison.hpp"
#include "engine/harness/modes.hpp"
#include "engine/pool/residency.hpp"

namespace cagtp {
namespace {

constexpr trace::Time search_time = 10'000'000'000;
/// A setting whose first time is this many times the best is not timed again.
constexpr double out_of_the_running = 2;
/// A setting must take less than this share of the default pool's time to be advised.
constexpr double worth_a_change = 0.97;

std::string described(const ModeSetting& setting) {
  return setting.workers_per_sm == 0
             ? setting.mode
             : fmt::format("{} with {} worker{} per SM", setting.mode, setting.workers_per_sm,
                           setting.workers_per_sm == 1 ? "" : "s");
}

/// The default pool is the first that is tried.
bool is_default(const Advice& advice, const ModeSetting& setting) {
  const ModeSetting& first = advice.tried.front().setting;
  return setting.mode == first.mode && setting.workers_per_sm == first.workers_per_sm;
}

/// Where more workers have helped, and registers are why no more fit.
std::string register_hint(const RunConfig& config, const TaskSet& tasks, const Advice& advice) {
  const ModeSetting& usual = advice.tried.front().setting;
  if (!config.device.has_gpu() || config.device.several() || advice.best.mode != usual.mode ||
      advice.best.workers_per_sm <= usual.workers_per_sm) {
    return "";
  }
  const Residency fit = residency(config.device.processors().front(), tasks, PoolOptions{}.variant);
  return fit.workers_per_sm == advice.best.workers_per_sm && fit.limited_by == "registers"
             ? fmt::format(
                   "More workers helped, and at {} registers no more than {} fit an SM, so "
                   "try a lower `registers` in the task types. ",
                   fit.registers, fit.workers_per_sm)
             : "";
}

/// A mode of the trial, for as long as this lives.
class Candidate {
 public:
  Candidate(TrialRunner& trial, const ModeSetting& setting)
      : trial_{trial},
        name_{setting.workers_per_sm == 0 ? setting.mode + " again" : described(setting)} {
    RunConfig config = trial.config();
    config.parameters =
        config.parameters.with({{"workers-per-sm", std::to_string(setting.workers_per_sm)}});
    trial.add_mode(name_, config.open(setting.mode));
  }
  Candidate(const Candidate&) = delete;
  Candidate& operator=(const Candidate&) = delete;
  ~Candidate() { trial_.remove_mode(name_); }

  [[nodiscard]] const std::string& name() const { return name_; }

 private:
  TrialRunner& trial_;
  std::string name_;
};

Advice::Tried try_setting(TrialRunner& trial, ModeSetting setting, double best) try {
  const Candidate candidate{trial, setting};
  trial.measure({candidate.name()}, {.most = 1});
  if (trial.result(candidate.name()).seconds < out_of_the_running * best) {
    trial.measure({candidate.name()}, {.least = 1, .most = 4, .seconds = 0.3});
  }
  const trace::ModeResult result = trial.result(candidate.name());
  setting.seconds = result.seconds;
  return {setting, result.verified ? "" : "wrong result"};
} catch (const InputError& refusal) {
  return {setting, refusal.what()};
}

trace::Table table_of(const Advice& advice, std::size_t untried) {
  trace::Table table{.title = "Pool settings tried",
                     .columns = {"variant", "workers per SM", "median", "note"}};
  std::vector<Advice::Tried> fastest_first = advice.tried;
  std::ranges::stable_sort(fastest_first, {}, [](const Advice::Tried& tried) {
    return std::pair{!tried.problem.empty(), tried.setting.seconds};
  });
  for (const auto& [setting, problem] : fastest_first) {
    table.rows.push_back({setting.mode,
                          setting.workers_per_sm > 0 ? std::to_string(setting.workers_per_sm) : "–",
                          setting.seconds > 0 ? units::duration(setting.seconds) : "–", problem});
  }
  table.note = "The best was then timed again, in turn with the fastest launches.";
  if (untried > 0) {
    table.note += fmt::format(" Time ran out with {} more untried.", untried);
  }
  return table;
}

/// The search favours a lucky time, so the winner is timed afresh.
void run_off(TrialRunner& trial, Advice& advice, const trace::ModeResult* launches) {
  const Candidate candidate{trial, advice.best};
  std::vector names{candidate.name()};
  std::optional<Candidate> opponent;
  if (launches != nullptr) {
    names.insert(names.begin(), opponent.emplace(trial, ModeSetting{launches->mode}).name());
  }
  trial.measure(names, {.least = 3, .most = 9, .seconds = 2});
  trace::Comparison duel;
  for (const std::string& name : names) {
    duel.modes.push_back(trial.result(name));
  }
  duel.modes.front().mode = launches != nullptr ? launches->mode : "";
  trace::ModeResult& pool = duel.modes.back();
  pool.mode = described(advice.best);
  advice.best.seconds = pool.seconds;
  write_headline(duel, {}, {}, {});
  advice.speedup = duel.speedup;
  advice.text =
      fmt::format("Timed again, the best pool tried takes {}{} {}", units::duration(pool.seconds),
                  launches != nullptr ? fmt::format(" and {} {}. So", launches->mode,
                                                    units::duration(duel.modes.front().seconds))
                                      : ":",
                  duel.headline);
  if (launches != nullptr && (duel.tie || duel.speedup < 1)) {
    advice.best = {.mode = launches->mode, .seconds = duel.modes.front().seconds};
  }
  advice.options = "--mode " + advice.best.mode;
  if (advice.best.workers_per_sm > 0) {
    advice.options += fmt::format(" --set workers-per-sm={}", advice.best.workers_per_sm);
  }
  advice.text += fmt::format(" Use: {}", advice.options);
}

}  // namespace

bool wants_advice(const RunConfig& config, bool by_default) {
  const std::string& asked = config.parameters.text("advice");
  return !config.device.simulated() && Ranks::world().alone() &&
         (asked == "on" || (asked == "auto" && by_default && config.experiment->advises));
}

std::optional<Advice> advise(TrialRunner& trial, const std::vector<std::string>& modes,
                             trace::Sink& sink) {
  std::optional<trace::ModeResult> launches;
  for (const std::string& mode : modes) {
    const trace::ModeResult result = trial.result(mode);
    if (!result.verified) {
      return std::nullopt;
    }
    if (!result.pool && mode != library_mode && (!launches || result.seconds < launches->seconds)) {
      launches = result;
    }
  }
  const RunConfig& config = trial.config();
  const TaskSet tasks = config.experiment->tasks(config.parameters);
  const auto settings = pool_settings(config.device, tasks);
  Advice advice{.best = {.seconds = HUGE_VAL}};
  std::string wrong;
  const trace::Time began = trace::now();
  while (advice.tried.size() < settings.size() && trace::now() - began < search_time) {
    const auto& [setting, problem] = advice.tried.emplace_back(
        try_setting(trial, settings[advice.tried.size()], advice.best.seconds));
    const double margin = is_default(advice, advice.best) ? worth_a_change : 1;
    if (problem.empty() && setting.seconds < margin * advice.best.seconds) {
      advice.best = setting;
    } else if (!problem.empty() && setting.seconds > 0) {
      wrong = described(setting);
    }
  }
  sink.send(table_of(advice, settings.size() - advice.tried.size()));
  if (advice.best.mode.empty()) {
    return std::nullopt;
  }
  const std::string hint = register_hint(config, tasks, advice);
  run_off(trial, advice, launches ? &*launches : nullptr);
  advice.text.insert(0, hint);
  if (!wrong.empty()) {
    advice.text =
        fmt::format("{} gave a wrong result, so the tasks may have a race. {}", wrong, advice.text);
  }
  return advice;
}

}  // namespace cagtp
