// Chrome JSON files a GPU's work under a `pid` of its own, so its process is found from the calls.

#include <algorithm>
#include <numeric>
#include <span>
#include <tuple>

#include "engine/base/text.hpp"
#include "engine/profiler/detail/times.hpp"
#include "engine/profiler/import/foreign_run.hpp"
#include "engine/trace/categories.hpp"

namespace cagtp::trace::detail {
namespace {

/// Of a group's kernels, and of the calls that share one's correlation id.
constexpr std::size_t most_votes = 1024;

struct Launch {
  std::uint32_t correlation = 0;
  std::uint32_t group = 0;
  Time started = 0;
};

/// The calls that have a correlation id, in its order.
std::vector<Launch> launches_of(const std::vector<Span>& spans,
                                const std::vector<ForeignRun::Track>& tracks) {
  std::vector<Launch> launches;
  for (const Span& span : spans) {
    if (span.category == Span::Category::api && span.correlation != 0) {
      launches.push_back({span.correlation, tracks[span.lane].group, span.started});
    }
  }
  std::ranges::sort(launches, {}, [](const Launch& launch) {
    return std::pair{launch.correlation, launch.group};
  });
  return launches;
}

std::span<const Launch> launches_for(const Span& work, const std::vector<Launch>& launches) {
  return std::ranges::equal_range(launches, work.correlation, {}, &Launch::correlation);
}

/// The launcher is the process whose calls precede most of the work, and then by least.
struct Votes {
  std::size_t cast = 0;
  std::map<std::uint32_t, std::pair<std::int64_t, Time>> by_group;  // minus the count; the delay

  void cast_for(const Span& work, std::span<const Launch> calls) {
    if (calls.empty() || ++cast > most_votes) {
      return;
    }
    for (const Launch& call : calls.first(std::min(calls.size(), most_votes))) {
      auto& [against, delay] = by_group[call.group];
      against -= call.started <= work.started ? 1 : 0;
      delay = plus(delay, elapsed(call.started, work.started));
    }
  }

  [[nodiscard]] std::uint32_t winner(std::uint32_t otherwise) const {
    const auto best =
        std::ranges::min_element(by_group, {}, [](const auto& entry) { return entry.second; });
    return best != by_group.end() ? best->first : otherwise;
  }
};

}  // namespace

std::vector<std::uint32_t> ForeignRun::find_owners() {
  std::vector<std::size_t> host_spans(groups_.size());
  std::vector<bool> has_work(groups_.size());
  for (const Span& span : run_.spans) {
    const std::uint32_t group = tracks_[span.lane].group;
    groups_[group].is_process |= span.category == Span::Category::api;
    has_work[group] = has_work[group] || on_stream(span.category);
    ++host_spans[group];
  }
  std::vector<std::uint32_t> owners(groups_.size());
  std::iota(owners.begin(), owners.end(), 0U);
  if (owners.empty()) {
    return owners;
  }
  const std::uint32_t main = std::ranges::max(owners, {}, [&](std::uint32_t group) {
    return std::tuple{groups_[group].is_process, host_spans[group] > 0 && !has_work[group],
                      host_spans[group]};
  });

  const std::vector<Launch> launches = launches_of(run_.spans, tracks_);
  std::map<std::uint32_t, Votes> votes;
  for (const Span& span : run_.spans) {
    if (const std::uint32_t group = tracks_[span.lane].group;
        on_stream(span.category) && !groups_[group].is_process) {
      votes[group].cast_for(span, launches_for(span, launches));
    }
  }
  const bool one_caller = std::ranges::count(groups_, true, &Group::is_process) == 1;
  for (std::uint32_t group = 0; group < groups_.size(); ++group) {
    // PyTorch puts its own spans under such ids as "Spans" and -1.
    const bool heading = one_caller && parse<std::int64_t>(groups_[group].id).value_or(0) <= 0;
    if (!groups_[group].is_process && (has_work[group] || heading)) {
      owners[group] = votes[group].winner(main);
    }
  }
  return owners;
}

void ForeignRun::number_processes() {
  const std::vector<std::uint32_t> owners = find_owners();
  std::vector<std::uint32_t> used;
  std::vector<bool> seen(groups_.size());
  const auto use = [&](std::uint32_t group) {
    if (!seen[owners[group]]) {
      seen[owners[group]] = true;
      used.push_back(owners[group]);
    }
  };
  for (const Span& span : run_.spans) {
    use(tracks_[span.lane].group);
  }
  for (const auto& [source, samples] : samples_) {
    use(source.first);
  }
  const auto pid_of = [&](std::uint32_t group) { return parse<std::int64_t>(groups_[group].id); };
  std::ranges::stable_sort(used, {}, pid_of);

  std::vector<std::uint16_t> processes(groups_.size());
  for (std::size_t number = 0; number < used.size(); ++number) {
    const Group& group = groups_[used[number]];
    processes[used[number]] = static_cast<std::uint16_t>(std::min<std::size_t>(number, UINT16_MAX));
    if (number > UINT16_MAX) {
      ++oddities_[Oddity::too_many_processes];
      continue;
    }
    const auto pid = pid_of(used[number]);
    run_.lanes.processes.push_back({processes[used[number]], pid.value_or(0),
                                    group.name.empty() && !pid ? group.id : group.name, host,
                                    rank});
  }
  for (std::size_t group = 0; group < groups_.size(); ++group) {
    processes[group] = processes[owners[group]];
  }

  const std::vector<Launch> launches = launches_of(run_.spans, tracks_);
  for (Span& span : run_.spans) {
    std::uint32_t group = tracks_[span.lane].group;
    if (on_stream(span.category) && !groups_[group].is_process) {
      // Processes may share a GPU. An id that only one of them has settles whose work this is.
      const std::span<const Launch> calls = launches_for(span, launches);
      if (!calls.empty() && calls.front().group == calls.back().group) {
        group = calls.front().group;
      } else if (!calls.empty()) {
        ++oddities_[Oddity::inferred_process];
      }
    }
    span.process = processes[group];
  }
  describe_devices(processes);
  place_counters(processes);
}

}  // namespace cagtp::trace::detail
