#include "engine/service/bench.hpp"

#include <algorithm>
#include <atomic>
#include <utility>

#include <fmt/core.h>

#include "engine/harness/comparison.hpp"
#include "engine/harness/modes.hpp"
#include "engine/trace/stream.hpp"

namespace cagtp::service {
namespace {

constexpr Repeats bench_repeats{.least = 3, .most = 21, .seconds = 2};

/// Pays for encoding, as a real sink would, and counts the records.
class CountingSink final : public trace::Sink {
 public:
  void send(trace::Event event) override {
    bytes += trace::encode(event).size();
    if (const auto* tasks = std::get_if<trace::Tasks>(&event)) {
      records += tasks->records.size();
    }
  }
  std::atomic<std::uint64_t> records{0};
  std::atomic<std::uint64_t> bytes{0};
};

bool allows(const std::vector<std::string>& list, const std::string& mode) {
  return list.empty() || std::ranges::count(list, mode) > 0;
}

}  // namespace

Bench::Bench(const Registry& registry, std::string device, std::vector<std::string> modes,
             std::map<std::string, std::string> overrides, trace::Sink& sink)
    : registry_{registry},
      device_{std::move(device)},
      modes_{std::move(modes)},
      overrides_{std::move(overrides)},
      sink_{sink} {
  // Only the pool may be changed: with other work, a case would not be that case.
  const Parameters checked{pool_parameters(), overrides_};
}

BenchResult Bench::run(const BenchCase& bench_case) {
  trace::Settings settings{
      .experiment = bench_case.experiment, .device = device_, .parameters = bench_case.parameters};
  settings.parameters.insert(overrides_.begin(), overrides_.end());
  RunConfig config{registry_, settings};
  auto dataset = config.dataset(datasets_);
  if (!trial_ || !trial_->has(config, dataset.get())) {
    trial_.reset();
    trial_ =
        std::make_unique<TrialRunner>(std::move(config), std::move(dataset), sink_, interrupt_);
  }

  std::vector<std::string> modes;
  for (const auto& mode : modes_of(trial_->config().device, trial_->config().experiment)) {
    if (mode.unavailable.empty() && allows(bench_case.modes, mode.name) &&
        allows(modes_, mode.name)) {
      modes.push_back(mode.name);
    }
  }
  if (modes.empty()) {
    return {};
  }
  if (bench_case.peers.front().name == "untraced") {
    return run_traced(modes.front(), bench_case.peers.front());
  }
  if (!std::ranges::all_of(modes, [&](const auto& mode) { return trial_->timed(mode); })) {
    trial_->forget_times();
    trial_->measure(modes, bench_repeats);
  }

  const auto comparison = compare(*trial_, modes);
  BenchResult result{.pool = comparison.pool};
  for (const BenchCase::Peer& peer : bench_case.peers) {
    const bool launches = peer.name == "launches" && comparison.standard != library_mode;
    const std::string& mode = launches ? comparison.standard : peer.name;
    if (!comparison.pool.empty() && std::ranges::count(modes, mode) > 0) {
      result.ratios.push_back(
          {peer, mode, trial_->result(mode).seconds / trial_->result(comparison.pool).seconds});
    }
  }
  for (const auto& mode : comparison.modes) {
    if (!mode.verified) {
      throw Error{fmt::format("{} in mode {}: {}", bench_case.name, mode.mode, mode.problem)};
    }
    result.seconds[mode.mode] = mode.seconds / bench_case.units;
    if (!mode.tuning.empty()) {
      result.tuned[mode.mode] = {mode.tuning, mode.tuning_ratio};
    }
    if (mode.predicted_seconds > 0) {
      result.predicted[mode.mode] = mode.predicted_seconds / bench_case.units;
    }
  }
  return result;
}

BenchResult Bench::run_traced(const std::string& mode, const BenchCase::Peer& peer) {
  std::vector<double> traced;
  for (int repeat = 0; repeat < 7; ++repeat) {
    trial_->measure({mode}, {.least = 1, .most = 1});
    CountingSink sink;
    traced.push_back(trial_->time_traced(mode, sink));
    const auto untraced = trial_->result(mode);
    if (!untraced.verified) {
      throw Error{fmt::format("trace-cost: {}", untraced.problem)};
    }
    if (sink.records != untraced.tasks) {
      throw Error{fmt::format("trace-cost: only {} of {} tasks were recorded.", sink.records.load(),
                              untraced.tasks)};
    }
  }
  const double untraced = trial_->result(mode).seconds;
  return {.seconds = {{mode, median(traced)}, {"untraced", untraced}},
          .pool = mode,
          .ratios = {{peer, "untraced", untraced / median(traced)}}};
}

}  // namespace cagtp::service
