#include "engine/profiler/export/derived.hpp"

#include <algorithm>
#include <map>
#include <numeric>
#include <unordered_map>
#include <utility>

#include "engine/profiler/flows.hpp"
#include "engine/profiler/keys.hpp"
#include "engine/trace/categories.hpp"

namespace cagtp::trace::detail {
namespace {

constexpr std::size_t most_arrows_a_link = 8;
/// For each task and link. A file can describe far more arrows than it has bytes.
constexpr std::size_t most_steps_each = 64;

class TasksById {
 public:
  using Some = std::span<const std::size_t>;

  explicit TasksById(std::span<const TaskRecord> tasks) : tasks_(tasks), order_(tasks.size()) {
    std::iota(order_.begin(), order_.end(), 0);
    std::ranges::sort(order_, {}, [&](std::size_t at) { return tasks_[at].id; });
  }

  /// Those that were recorded of the `count` from id `first`.
  Some from(std::uint64_t first, std::uint64_t count) {
    ++steps;
    const auto begin =
        std::ranges::partition_point(order_, [&](auto at) { return tasks_[at].id < first; });
    return {begin, std::partition_point(begin, order_.end(),
                                        [&](auto at) { return tasks_[at].id - first < count; })};
  }

  /// Many links name the same batch, so it is searched once.
  Some last_of(Some some) {
    if (some.empty()) {
      return some;
    }
    Some& last = lasts_[{some.data(), some.size()}];
    if (last.empty()) {
      steps += some.size();
      last = {std::ranges::max_element(some, {}, [&](auto at) { return tasks_[at].ended; }), 1};
    }
    return last;
  }

  std::size_t steps = 0;

 private:
  std::span<const TaskRecord> tasks_;
  std::vector<std::size_t> order_;
  std::map<std::pair<const std::size_t*, std::size_t>, Some> lasts_;
};

/// How many of the intervals hold each moment of the range.
Counter overlap(const Process& process, std::string name, std::vector<Time> starts,
                std::vector<Time> ends) {
  std::ranges::sort(starts);
  std::ranges::sort(ends);
  Counter counter{.name = std::move(name)};
  auto start = starts.begin();
  for (auto end = ends.begin(); end != ends.end();) {
    const Time next = start != starts.end() ? std::min(*start, *end) : *end;
    const Time time = std::max(next, process.range.from);
    if (time > process.range.to) {
      break;
    }
    const auto later = [&](Time other) { return other > time; };
    start = std::find_if(start, starts.end(), later);
    end = std::find_if(end, ends.end(), later);
    const auto level = static_cast<double>((start - starts.begin()) - (end - ends.begin()));
    if (counter.values.empty() || counter.values.back() != level) {
      counter.times.push_back(time);
      counter.values.push_back(level);
    }
  }
  return counter;
}

}  // namespace

std::vector<Flow> task_flows(std::span<const TaskRecord> tasks,
                             std::span<const Dependencies> plans) {
  std::vector<Flow> flows;
  if (plans.empty()) {
    return flows;
  }
  TasksById by_id{tasks};
  std::size_t most_steps = most_steps_each * tasks.size();
  for (const Dependencies& plan : plans) {
    most_steps += most_steps_each * (plan.links.size() + 1);
  }
  std::vector<bool> linked(tasks.size());
  for (const Dependencies& plan : plans) {
    const std::uint64_t period = plan.period == 0 ? UINT64_MAX / UINT32_MAX : plan.period;
    // Only the rounds that have records are visited: a plan may allow billions.
    for (auto rest = by_id.from(plan.first, period * plan.rounds);
         !rest.empty() && by_id.steps <= most_steps;) {
      const std::uint64_t round = (tasks[rest.front()].id - plan.first) / period;
      const std::uint64_t first = plan.first + round * period;
      for (const Link& link : plan.links) {
        if (by_id.steps > most_steps) {
          return flows;
        }
        const auto after = by_id.from(first + link.after, link.after_count);
        const auto sources = after.size() > most_arrows_a_link ? by_id.last_of(after) : after;
        for (const std::size_t to : by_id.from(first + link.first, link.count)) {
          linked[to] = true;
          by_id.steps += sources.size() + 1;
          for (const std::size_t from : sources) {
            flows.push_back({from, to});
          }
        }
      }
      const auto members = by_id.from(first, period);
      const auto before = by_id.last_of(by_id.from(first - period, round == 0 ? 0 : period));
      for (const std::size_t to : members) {
        if (!before.empty() && !linked[to]) {
          flows.push_back({before.front(), to});
        }
      }
      by_id.steps += members.size();
      rest = rest.subspan(std::min(members.size(), rest.size()));
    }
  }
  return flows;
}

std::vector<Flow> span_flows(std::span<const Span> spans,
                             std::span<const Arguments* const> arguments) {
  std::unordered_map<std::string_view, std::size_t> sources;
  std::unordered_map<std::uint64_t, std::size_t> calls;
  for (std::size_t at = 0; at < spans.size(); ++at) {
    if (spans[at].category == Span::Category::api && spans[at].correlation != 0) {
      calls.try_emplace(launch_key(spans[at]), at);
    }
    for (const std::string_view label : flows_of(*arguments[at], true)) {
      sources.try_emplace(label, at);
    }
  }
  std::vector<Flow> flows;
  for (std::size_t at = 0; at < spans.size(); ++at) {
    const Span& span = spans[at];
    if (on_stream(span.category)) {
      if (const auto call = calls.find(launch_key(span)); call != calls.end()) {
        flows.push_back({call->second, at});
      }
    }
    for (const std::string_view label : flows_of(*arguments[at], false)) {
      if (const auto source = sources.find(label); source != sources.end()) {
        flows.push_back({source->second, at, label.substr(0, label.rfind('#'))});
      }
    }
  }
  return flows;
}

Counter queue_depth(const Process& process, std::span<const TaskRecord> tasks,
                    std::span<const TaskRecord> waiting) {
  std::vector<Time> starts;
  std::vector<Time> ends;
  for (const auto list : {tasks, waiting}) {
    for (const TaskRecord& task : list) {
      starts.push_back(task.submitted == 0 ? task.started : std::min(task.submitted, task.started));
      ends.push_back(std::max(task.started, task.ended));
    }
  }
  return overlap(process, "Queue depth", std::move(starts), std::move(ends));
}

Counter busy_units(const Process& process, std::span<const TaskRecord> tasks,
                   std::span<const Span> spans) {
  std::map<std::pair<std::uint8_t, std::uint32_t>, std::vector<std::pair<Time, Time>>> units;
  bool gpu = false;
  for (const TaskRecord& task : tasks) {
    gpu = gpu || process.on_gpu(task.device);
    units[{task.device, process.on_gpu(task.device) ? task.sm : task.worker}].emplace_back(
        task.started, std::max(task.started, task.ended));
  }
  for (const Span& span : spans) {
    if (on_sm(span.category)) {
      gpu = true;
      units[{span.device, span.lane}].emplace_back(span.started, span.ended);
    }
  }
  std::vector<Time> starts;
  std::vector<Time> ends;
  for (auto& [unit, intervals] : units) {
    std::ranges::sort(intervals);
    const std::size_t earlier = ends.size();
    for (const auto& [started, ended] : intervals) {
      if (ends.size() > earlier && started <= ends.back()) {
        ends.back() = std::max(ends.back(), ended);
      } else {
        starts.push_back(started);
        ends.push_back(ended);
      }
    }
  }
  return overlap(process, gpu ? "Busy SMs" : "Busy workers", std::move(starts), std::move(ends));
}

}  // namespace cagtp::trace::detail
