#include "engine/experiments/mixed/latency.hpp"

#include <algorithm>
#include <cmath>

#include <fmt/core.h>

#include "engine/runtime/clock.hpp"

namespace cagtp::experiments::mix {
namespace {

/// By nearest rank.
double percentile(const std::vector<double>& sorted, std::size_t percent) {
  return sorted[(sorted.size() * percent + 99) / 100 - 1];
}

}  // namespace

Latencies::Latencies(const Device& device, const Jobs& jobs)
    : device_{device}, jobs_{jobs}, arrivals_(jobs.count()) {}

std::vector<Latencies::Moment> Latencies::compare_clocks() const {
  std::vector<Moment> moments;
  for (const Processor& processor : device_.processors()) {
    Moment& moment = moments.emplace_back();
    if (processor.gpu) {
      const auto sample = detail::sample_gpu_clock(processor.ordinal);
      moment = {static_cast<std::int64_t>(sample.device_time), sample.host_time};
    }
  }
  return moments;
}

void Latencies::begin() { began_ = compare_clocks(); }

Metrics Latencies::end(const std::string& mode, const std::vector<Stamp>& ended) {
  const std::vector<Moment> now = compare_clocks();
  std::array<std::vector<double>, kind_names.size()> microseconds;
  for (std::size_t job = 0; job < ended.size(); ++job) {
    const auto p = static_cast<std::size_t>(ended[job].processor);
    const auto fit =
        detail::ClockFit::through(began_.at(p).own, began_[p].host, now[p].own, now[p].host);
    const trace::Time latency = std::max<trace::Time>(fit(ended[job].time) - arrivals_[job], 1);
    microseconds.at(job < jobs_.products ? 0 : 1).push_back(static_cast<double>(latency) * 1e-3);
  }

  Metrics metrics;
  for (std::size_t kind = 0; kind < kind_names.size(); ++kind) {
    std::vector<double>& sorted = microseconds.at(kind);
    if (sorted.empty()) {
      continue;
    }
    std::ranges::sort(sorted);
    for (const std::size_t percent : {50, 90, 99}) {
      metrics[fmt::format("{}_p{}_us", kind_names.at(kind).key, percent)] =
          percentile(sorted, percent);
    }
    trace::Series& curve = curves_.at(kind)[mode] = {.name = mode};
    for (std::size_t percent = 1; percent <= 100; ++percent) {
      curve.x.push_back(static_cast<double>(percent));
      curve.y.push_back(percentile(sorted, percent));
    }
  }
  return metrics;
}

void Latencies::send_plots(trace::Sink& sink) const {
  for (std::size_t kind = 0; kind < kind_names.size(); ++kind) {
    trace::Plot plot{.title = fmt::format("Latency of {}", kind_names.at(kind).label),
                     .x_label = "Percentile of jobs",
                     .y_label = "Arrival to end (µs)",
                     .log_y = true,
                     .note = "From one untraced run of each mode."};
    for (const auto& [mode, curve] : curves_.at(kind)) {
      plot.series.push_back(curve);
    }
    if (!plot.series.empty()) {
      sink.send(std::move(plot));
    }
  }
}

}  // namespace cagtp::experiments::mix
