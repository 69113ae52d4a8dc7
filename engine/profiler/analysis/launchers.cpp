#include <map>
#include <set>
#include <unordered_map>

#include "engine/profiler/analysis/parts.hpp"
#include "engine/profiler/detail/operators.hpp"
#include "engine/trace/argument_names.hpp"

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

using LaunchedByName = std::unordered_map<std::string_view, Launched>;

struct Call {
  Time time = 0;
  Launched all;
  Launched unclaimed;  // by an operator that captured them into a graph
};

struct HostThread {
  std::vector<Call> calls;  // by their starts
  bool runs_backward = false;
  std::vector<const Span*> operators;
  std::vector<const Span*> ranges;
};

void outermost_first(std::vector<const Span*>& spans) {
  std::ranges::stable_sort(spans, [](const Span* a, const Span* b) {
    return a->started != b->started ? a->started < b->started : a->ended > b->ended;
  });
}

void credit_innermost(const RunIndex& run, const HostThread& thread, LaunchedByName& sums) {
  std::vector<const Span*> open;
  auto next = thread.operators.begin();
  for (const auto& [time, all, launched] : thread.calls) {
    for (; next != thread.operators.end() && (*next)->started <= time; ++next) {
      open.push_back(*next);
    }
    while (!open.empty() && open.back()->ended <= time) {
      open.pop_back();
    }
    if (!open.empty() && launched.kernels != 0) {
      sums[run.name_of(*open.back())].add(launched);
    }
  }
}

/// A call counts once for each name, however many ranges of that name lie around it.
void credit_all_around(const RunIndex& run, const HostThread& thread, LaunchedByName& sums) {
  std::vector<Launched> before(1);
  for (const auto& [time, launched, unclaimed] : thread.calls) {
    before.push_back(before.back());
    before.back().add(launched);
  }
  const auto until = [&](Time time) {
    const auto later = std::ranges::lower_bound(thread.calls, time, {}, &Call::time);
    return before[static_cast<std::size_t>(later - thread.calls.begin())];
  };
  std::unordered_map<std::uint32_t, Time> counted_until;
  for (const Span* range : thread.ranges) {
    Time& counted = counted_until.try_emplace(range->name, earliest).first->second;
    const Launched first = until(std::max(range->started, counted));
    counted = std::max({counted, range->started, range->ended});
    if (const Launched last = until(counted); last.kernels > first.kernels) {
      sums[run.name_of(*range)].add({last.kernels - first.kernels, last.time - first.time});
    }
  }
}

std::vector<KernelsOf> longest_first(const LaunchedByName& sums) {
  std::vector<KernelsOf> list;
  list.reserve(sums.size());
  for (const auto& [name, launched] : sums) {
    list.push_back({std::string{name}, launched.kernels, launched.time});
  }
  std::ranges::sort(list, [](const KernelsOf& a, const KernelsOf& b) {
    return a.time != b.time ? a.time > b.time : a.name < b.name;
  });
  return list;
}

/// A kernel of a graph names what lay around it at its capture. Returns whether an operator did.
bool credit_captured(const Arguments& arguments, const Launched& kernel, LaunchedByName& operators,
                     LaunchedByName& ranges) {
  std::set<std::string_view> names;
  for (std::string_view rest = text_argument(arguments, argument::ranges); !rest.empty();) {
    const std::string_view name = rest.substr(0, rest.find('\n'));
    rest.remove_prefix(std::min(rest.size(), name.size() + 1));
    if (names.insert(name).second) {
      ranges[name].add(kernel);
    }
  }
  const std::string_view name = text_argument(arguments, argument::operator_name);
  if (!name.empty()) {
    operators[name].add(kernel);
  }
  return !name.empty();
}

using HostThreads = std::map<std::pair<std::uint16_t, std::uint32_t>, HostThread>;

/// PyTorch runs backward passes on threads of its own, while the thread that asked for them waits.
/// So their calls also lie in the ranges of the thread of their process that calls most.
void lend_backward_calls(HostThreads& threads) {
  for (auto& [key, backward] : threads) {
    HostThread* main = nullptr;
    for (auto at = threads.lower_bound({key.first, 0});
         backward.runs_backward && at != threads.end() && at->first.first == key.first; ++at) {
      if (!at->second.runs_backward &&
          (main == nullptr || at->second.calls.size() > main->calls.size())) {
        main = &at->second;
      }
    }
    for (std::size_t at = 0; main != nullptr && at < backward.calls.size(); ++at) {
      main->calls.push_back({backward.calls[at].time, backward.calls[at].all, {}});
    }
  }
}

}  // namespace

Launchers launchers(const Question& question) {
  using Category = Span::Category;
  const RunIndex& run = question.run;
  std::unordered_map<std::uint64_t, Call> by_call;
  LaunchedByName operators;
  LaunchedByName ranges;
  Launchers result;
  for_each_span(run, Category::kernel, question.scope.range, [&](const Span& kernel) {
    const Launched one{1, elapsed(kernel.started, kernel.ended)};
    Call& call = by_call[launch_key(kernel)];
    call.all.add(one);
    if (!credit_captured(run.arguments()[kernel.arguments], one, operators, ranges)) {
      call.unclaimed.add(one);
    }
    ++result.without_operator;
    result.time_without_operator += one.time;
  });
  by_call.erase(0);
  if (by_call.empty()) {
    return result;
  }

  HostThreads threads;
  for (const auto& [key, rows] : run.tracks()) {
    for (std::size_t row = 0; !on_device(key.category) && row < rows.size(); ++row) {
      HostThread& thread = threads[{key.process, key.lane}];
      thread.runs_backward |= run.begin().mode == "recorded" &&
                              run.lane_name(key).find(backward_thread) != std::string::npos;
      for (const Span& span : rows[row].items()) {
        if (key.category == Category::api) {
          // A call of the runtime and the driver's call inside it have one id.
          if (const auto launched = by_call.extract(launch_key(span))) {
            thread.calls.push_back(
                {span.started, launched.mapped().all, launched.mapped().unclaimed});
          }
        } else if (is_operator(run.arguments()[span.arguments])) {
          thread.operators.push_back(&span);
        } else if (key.category == Category::range) {
          thread.ranges.push_back(&span);
        }
      }
    }
  }
  lend_backward_calls(threads);
  for (auto& [key, thread] : threads) {
    std::ranges::sort(thread.calls, {}, &Call::time);
    outermost_first(thread.operators);
    outermost_first(thread.ranges);
    credit_innermost(run, thread, operators);
    credit_all_around(run, thread, ranges);
  }
  result.operators = longest_first(operators);
  result.ranges = longest_first(ranges);
  for (const KernelsOf& each : result.operators) {
    result.without_operator -= each.kernels;
    result.time_without_operator -= each.time;
  }
  return result;
}

}  // namespace cagtp::trace::detail
