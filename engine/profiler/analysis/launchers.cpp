#include <map>
#include <unordered_map>

#include "engine/profiler/analysis/parts.hpp"
#include "engine/profiler/detail/operators.hpp"

namespace cagtp::trace::detail {
namespace {

struct Launched {
  std::uint64_t kernels = 0;
  Time time = 0;

  void add(const Launched& other) {
    kernels += other.kernels;
    time += other.time;
  }
};

using LaunchedByName = std::unordered_map<std::uint32_t, Launched>;

struct HostThread {
  std::vector<std::pair<Time, Launched>> calls;  // by their starts
  std::vector<const Span*> operators;
  std::vector<const Span*> ranges;
};

void outermost_first(std::vector<const Span*>& spans) {
  std::ranges::stable_sort(spans, [](const Span* a, const Span* b) {
    return a->started != b->started ? a->started < b->started : a->ended > b->ended;
  });
}

void credit_innermost(const HostThread& thread, LaunchedByName& sums) {
  std::vector<const Span*> open;
  auto next = thread.operators.begin();
  for (const auto& [time, launched] : thread.calls) {
    for (; next != thread.operators.end() && (*next)->started <= time; ++next) {
      open.push_back(*next);
    }
    while (!open.empty() && open.back()->ended <= time) {
      open.pop_back();
    }
    if (!open.empty()) {
      sums[open.back()->name].add(launched);
    }
  }
}

/// A call counts once for each name, however many ranges of that name lie around it.
void credit_all_around(const HostThread& thread, LaunchedByName& sums) {
  std::vector<Launched> before(1);
  for (const auto& [time, launched] : thread.calls) {
    before.push_back(before.back());
    before.back().add(launched);
  }
  const auto until = [&](Time time) {
    const auto later =
        std::ranges::lower_bound(thread.calls, time, {}, &std::pair<Time, Launched>::first);
    return before[static_cast<std::size_t>(later - thread.calls.begin())];
  };
  std::unordered_map<std::uint32_t, Time> counted_until;
  for (const Span* range : thread.ranges) {
    Time& counted = counted_until.try_emplace(range->name, earliest).first->second;
    const Launched first = until(std::max(range->started, counted));
    counted = std::max({counted, range->started, range->ended});
    if (const Launched last = until(counted); last.kernels > first.kernels) {
      sums[range->name].add({last.kernels - first.kernels, last.time - first.time});
    }
  }
}

std::vector<KernelsOf> longest_first(const RunIndex& run, const LaunchedByName& sums) {
  std::vector<KernelsOf> list;
  list.reserve(sums.size());
  for (const auto& [name, launched] : sums) {
    list.push_back({run.span_names()[name].text, launched.kernels, launched.time});
  }
  std::ranges::sort(list, [](const KernelsOf& a, const KernelsOf& b) {
    return a.time != b.time ? a.time > b.time : a.name < b.name;
  });
  return list;
}

}  // namespace

Launchers launchers(const Question& question) {
  using Category = Span::Category;
  const RunIndex& run = question.run;
  std::unordered_map<std::uint64_t, Launched> by_call;
  Launchers result;
  for (const auto& [key, rows] : run.tracks()) {
    for (std::size_t row = 0; key.category == Category::kernel && row < rows.size(); ++row) {
      for (const Span& kernel : question.within(rows[row])) {
        by_call[launch_key(kernel)].add({1, elapsed(kernel.started, kernel.ended)});
        ++result.without_operator;
      }
    }
  }
  by_call.erase(0);
  if (by_call.empty()) {
    return result;
  }

  std::map<std::pair<std::uint16_t, std::uint32_t>, HostThread> threads;
  for (const auto& [key, rows] : run.tracks()) {
    for (std::size_t row = 0; !on_device(key.category) && row < rows.size(); ++row) {
      HostThread& thread = threads[{key.process, key.lane}];
      for (const Span& span : rows[row].items()) {
        if (key.category == Category::api) {
          // A call of the runtime and the driver's call inside it have one id.
          if (const auto launched = by_call.extract(launch_key(span))) {
            thread.calls.emplace_back(span.started, launched.mapped());
          }
        } else if (is_operator(run.arguments()[span.arguments])) {
          thread.operators.push_back(&span);
        } else if (key.category == Category::range) {
          thread.ranges.push_back(&span);
        }
      }
    }
  }
  LaunchedByName operators;
  LaunchedByName ranges;
  for (auto& [key, thread] : threads) {
    std::ranges::sort(thread.calls, {}, &std::pair<Time, Launched>::first);
    outermost_first(thread.operators);
    outermost_first(thread.ranges);
    credit_innermost(thread, operators);
    credit_all_around(thread, ranges);
  }
  result.operators = longest_first(run, operators);
  result.ranges = longest_first(run, ranges);
  for (const KernelsOf& each : result.operators) {
    result.without_operator -= each.kernels;
  }
  return result;
}

}  // namespace cagtp::trace::detail
