#include "engine/experiments/mixed/sweeps.hpp"

#include <algorithm>

#include <fmt/core.h>

#include "engine/experiments/mixed/latency.hpp"
#include "engine/harness/modes.hpp"
#include "engine/harness/sweep.hpp"

namespace cagtp::experiments::mix {

void sweep_size(const Setup& setup, const std::vector<std::string>& modes) {
  const Sweep sweep{"n", {125, 500, 2000, 8000}, {{"rate", "0"}}};
  const auto jobs = static_cast<double>(setup.parameters.integer("jobs"));
  trace::Plot plot{"Time by size", "Rows", "Time per job (µs)", true, true};
  plot.note = "Random matrices, with jobs handed over as fast as each mode accepts them.";
  plot_sweep(setup, sweep, modes, std::move(plot),
             [&](const trace::ModeResult& result) { return result.seconds * 1e6 / jobs; });
}

void sweep_rate(const Setup& setup, const std::vector<std::string>& modes) {
  Sweep sweep{"rate",
              {4000, 16'000, 64'000, 256'000},
              {{"arrival", "one-by-one"}, {"priority", "none"}},
              setup.dataset};
  if (setup.device.has_gpu()) {
    sweep.values = {64'000, 256'000, 1'024'000, 4'096'000};
  }
  auto swept = run_sweep(setup, sweep, modes);
  const auto pool = std::ranges::find_if(
      modes, [](const std::string& mode) { return variant_named(mode).has_value(); });
  for (std::size_t kind = 0; kind < kind_names.size() && pool != modes.end(); ++kind) {
    sweep.changes["priority"] = kind_names.at(kind).key;
    swept.push_back({fmt::format("{}, {} first", *pool, kind_names.at(kind).label),
                     run_sweep(setup, sweep, {*pool}).front().results});
  }

  for (const KindName& kind : kind_names) {
    const std::string metric = fmt::format("{}_p99_us", kind.key);
    trace::Plot plot{fmt::format("Latency of {} by arrival rate", kind.label), "Jobs per second",
                     "99th percentile (µs)", true, true};
    plot.note =
        "Once jobs arrive faster than they end, they queue. A priority or a partition then spares "
        "one kind at the other's cost.";
    for (const auto& [name, results] : swept) {
      if (results.front().metrics.contains(metric)) {
        auto& series = plot.series.emplace_back(trace::Series{.name = name, .x = sweep.values});
        for (const auto& result : results) {
          series.y.push_back(result.metrics.at(metric));
        }
      }
    }
    if (!plot.series.empty()) {
      setup.sink.send(std::move(plot));
    }
  }
}

}  // namespace cagtp::experiments::mix
