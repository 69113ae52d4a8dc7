#include "engine/profiler/export/part.hpp"

#include <algorithm>
#include <iterator>

#include "engine/base/errors.hpp"
#include "engine/profiler/detail/operators.hpp"
#include "engine/profiler/detail/times.hpp"
#include "engine/profiler/keys.hpp"
#include "engine/trace/categories.hpp"
#include "engine/trace/detail/pieces.hpp"

namespace cagtp::trace {

void PartFilter::Run::add_window(Time from, Time to) {
  auto next = windows.upper_bound(from);
  if (next != windows.begin() && std::prev(next)->second >= from) {
    --next;
  }
  for (; next != windows.end() && next->first <= to; next = windows.erase(next)) {
    from = std::min(from, next->first);
    to = std::max(to, next->second);
  }
  windows.emplace(from, to);
  last = std::max(last, to);
}

void PartFilter::Run::note_kernels(const Spans& spans) {
  for (const Span& span : spans.spans) {
    if (span.category == Span::Category::kernel && keeps(span)) {
      auto& [from, to] =
          kernels.try_emplace(launch_key(span), span.started, span.ended).first->second;
      from = std::min(from, span.started);
      to = std::max(to, span.ended);
    }
  }
}

bool PartFilter::Run::touches(Time from, Time to) const {
  const auto later = windows.upper_bound(to);
  return later != windows.begin() && std::prev(later)->second >= from;
}

bool PartFilter::Run::keeps(const Span& span) const {
  const std::uint64_t call = launch_key(span);
  if (const auto kernel =
          span.category == Span::Category::block ? kernels.find(call) : kernels.end();
      kernel != kernels.end() && span.started >= kernel->second.first &&
      span.ended <= kernel->second.second) {
    return true;
  }
  return kept_calls.contains(call) ||
         (!other_calls.contains(call) && touches(span.started, span.ended));
}

PartFilter::PartFilter(const EventSource& source, const std::string& range_name) {
  std::map<std::uint32_t, std::vector<std::pair<Time, std::uint64_t>>> calls;
  std::map<std::uint32_t, std::vector<std::pair<Time, std::uint64_t>>> work;  // with their ends
  source([&](const Event& event) {
    const auto* spans = std::get_if<Spans>(&event);
    if (spans == nullptr) {
      return;
    }
    for (const Span& span : spans->spans) {
      if (span.correlation != 0 &&
          (span.category == Span::Category::api || on_stream(span.category))) {
        on_stream(span.category) ? work[spans->run].emplace_back(span.ended, launch_key(span))
                                 : calls[spans->run].emplace_back(span.started, launch_key(span));
      } else if (!on_device(span.category) && spans->names[span.name] == range_name) {
        runs_[spans->run].add_window(span.started, span.ended);
      }
    }
  });
  if (runs_.empty()) {
    throw InputError("The trace has no range named " + range_name +
                     ". `cagtp stats` lists its ranges; a name must match whole.");
  }
  for (auto& [number, run] : runs_) {
    for (const auto& [time, call] : calls[number]) {
      (run.touches(time, time) ? run.kept_calls : run.other_calls).insert(call);
    }
    for (const auto& [ended, call] : work[number]) {
      run.last = run.kept_calls.contains(call) ? std::max(run.last, ended) : run.last;
    }
  }
}

/// A sample holds until the next, so the last one before the part stays too.
Counter PartFilter::cut(const Counter& counter, const Run& run) {
  Counter rest = counter_key(counter).event();
  rest.run = counter.run;
  const std::size_t count =
      run.windows.empty() ? 0 : std::min(counter.times.size(), counter.values.size());
  for (std::size_t at = 0; at < count; ++at) {
    if (counter.times[at] <= run.last &&
        (at + 1 == count || counter.times[at + 1] > run.windows.begin()->first)) {
      rest.times.push_back(counter.times[at]);
      rest.values.push_back(counter.values[at]);
    }
  }
  return rest;
}

void PartFilter::apply(const Event& event, const std::function<void(const Event&)>& consume) {
  const auto pass = [&]<class T>(const T& held) {
    if constexpr (std::is_same_v<T, RunBegin>) {
      consume(event);
      Run& run = runs_[held.run];
      if (range_) {
        run.add_window(detail::plus(held.time, range_->from), detail::plus(held.time, range_->to));
      } else if (run.windows.size() > 1) {
        // So that the time between the ranges is not taken for idle.
        Spans parts{held.run, {"captured"}, {}, {detail::capture_arguments()}};
        for (const auto& [from, to] : run.windows) {
          parts.spans.push_back({.started = from,
                                 .ended = to,
                                 .lane = detail::capture_lane,
                                 .category = Span::Category::range,
                                 .arguments = 1});
        }
        consume(Lanes{held.run, {{Span::Category::range, 0, detail::capture_lane, "Capture"}}});
        consume(parts);
      }
    } else if constexpr (std::is_same_v<T, Spans>) {
      runs_[held.run].note_kernels(held);
      std::vector<Span> kept;
      std::ranges::copy_if(held.spans, std::back_inserter(kept),
                           [&run = runs_[held.run]](const Span& span) { return run.keeps(span); });
      if (!kept.empty()) {
        consume(detail::excerpt(held, kept));
      }
    } else if constexpr (std::is_same_v<T, Tasks>) {
      Run& run = runs_[held.run];
      Tasks kept{held.run};
      std::ranges::copy_if(
          held.records, std::back_inserter(kept.records),
          [&](const TaskRecord& task) { return run.touches(task.started, task.ended); });
      run.tasks += kept.records.size();
      if (!kept.records.empty()) {
        consume(kept);
      }
    } else if constexpr (std::is_same_v<T, Occupancy> || std::is_same_v<T, Gap>) {
      if (runs_[held.run].touches(held.from, held.to)) {
        consume(event);
      }
    } else if constexpr (std::is_same_v<T, Counter>) {
      if (const Counter rest = cut(held, runs_[held.run]); !rest.times.empty()) {
        consume(rest);
      }
    } else if constexpr (std::is_same_v<T, RunEnd>) {
      const Run& run = runs_[held.run];
      RunEnd end = held;
      end.time = run.windows.empty() ? end.time : std::min(end.time, run.last);
      end.tasks = run.tasks;
      consume(end);
    } else {
      consume(event);
    }
  };
  std::visit(pass, event);
}

}  // namespace cagtp::trace
