#include <map>

#include "engine/profiler/analysis/caveats.hpp"
#include "engine/profiler/analysis/parts.hpp"

namespace cagtp::trace {

/// A sample is stored only where its value changes, so the interval is among the shortest
/// distances.
Time shortest_sampled(const RunIndex& run, std::int16_t device) {
  constexpr std::size_t enough = 4096;
  std::vector<Time> distances;
  for (const auto& [key, steps] : run.counters()) {
    if (is_activity(key) && key.device == device) {
      const auto samples = steps.samples();
      for (std::size_t at = 1; at < std::min(samples.size(), enough); ++at) {
        distances.push_back(detail::elapsed(samples[at - 1].time, samples[at].time));
      }
    }
  }
  if (distances.empty()) {
    return 0;
  }
  const auto interval = distances.begin() + std::ssize(distances) / 20;
  std::ranges::nth_element(distances, interval);
  return detail::plus(*interval, *interval);
}

namespace detail {
namespace {

struct Integrals {
  Time time = 0;
  Time too_short = 0;  // the part in launches or tasks that the samples cannot speak for
  std::map<std::size_t, std::pair<double, double>> columns;  // value × time, and time
};

}  // namespace

CounterMeans counter_means(const Question& question) {
  const RunIndex& run = question.run;
  CounterMeans result;
  std::multimap<std::int16_t, std::pair<std::size_t, const Steps*>> by_device;
  for (const auto& [key, steps] : run.counters()) {
    if (is_activity(key) && !steps.samples().empty()) {
      const CounterMeans::Column column{key.name, key.unit};
      const auto place = std::ranges::find(result.columns, column) - result.columns.begin();
      if (place == std::ssize(result.columns)) {
        result.columns.push_back(column);
      }
      by_device.emplace(key.device, std::pair{static_cast<std::size_t>(place), &steps});
    }
  }
  if (by_device.empty()) {
    return result;
  }

  std::map<std::pair<bool, std::uint32_t>, Integrals> sums;  // of kernels by name, then of kinds
  std::map<std::int16_t, Time> shortest;
  for (auto at = by_device.begin(); at != by_device.end(); at = by_device.upper_bound(at->first)) {
    shortest[at->first] = shortest_sampled(run, at->first);
  }
  const auto add = [&](Integrals& into, const auto& item) {
    const Time length = elapsed(item.started, item.ended);
    into.time += length;
    if (length < shortest[item.device]) {
      into.too_short += length;
      return;
    }
    for (auto [at, end] = by_device.equal_range(item.device); at != end && length > 0; ++at) {
      const auto& [column, steps] = at->second;
      if (item.ended > steps->samples().front().time) {
        auto& [integral, time] = into.columns[column];
        integral += steps->means(item.started, item.ended, 1).front() * static_cast<double>(length);
        time += static_cast<double>(length);
      }
    }
  };
  for_each_span(run, Span::Category::kernel, question.scope.range,
                [&](const Span& kernel) { add(sums[{false, kernel.name}], kernel); });
  for (const WorkerLane& lane : run.lanes()) {
    for (const TaskRecord& task : question.stop.stop_requested() ? std::span<const TaskRecord>{}
                                                                 : question.within(lane.tasks)) {
      add(sums[{true, task.kind}], task);
    }
  }
  for (const auto& [key, integrals] : sums) {
    const auto [of_tasks, number] = key;
    CounterMeans::Row row{of_tasks ? std::nullopt : std::optional{Span::Category::kernel},
                          of_tasks ? run.kind_name(number) : run.span_names()[number].text,
                          integrals.time,
                          std::vector<std::optional<double>>(result.columns.size())};
    const bool too_short = integrals.too_short > integrals.time / 2;
    for (const auto& [column, sum] : integrals.columns) {
      row.means[column] = too_short ? std::nullopt : std::optional{sum.first / sum.second};
    }
    if (too_short || !integrals.columns.empty()) {
      result.rows.push_back(std::move(row));
    }
  }
  std::ranges::stable_sort(result.rows, {}, [](const CounterMeans::Row& row) {
    return std::pair{rank_of(row.category), -row.time};
  });
  return result;
}

}  // namespace detail
}  // namespace cagtp::trace
