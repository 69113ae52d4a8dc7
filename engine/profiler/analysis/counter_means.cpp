#include <map>

#include "engine/profiler/analysis/parts.hpp"

namespace cagtp::trace::detail {
namespace {

struct Integrals {
  Time time = 0;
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
  const auto add = [&](Integrals& into, const auto& item) {
    const Time length = elapsed(item.started, item.ended);
    into.time += length;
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
    for (const auto& [column, sum] : integrals.columns) {
      row.means[column] = sum.first / sum.second;
    }
    if (!integrals.columns.empty()) {
      result.rows.push_back(std::move(row));
    }
  }
  std::ranges::stable_sort(result.rows, {}, [](const CounterMeans::Row& row) {
    return std::pair{rank_of(row.category), -row.time};
  });
  return result;
}

}  // namespace cagtp::trace::detail
