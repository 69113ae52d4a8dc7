#include "engine/profiler/import/foreign_run.hpp"

#include <algorithm>
#include <set>
#include <tuple>
#include <utility>

#include "engine/base/text.hpp"
#include "engine/profiler/detail/lane_names.hpp"
#include "engine/profiler/detail/times.hpp"
#include "engine/profiler/import/occupancy_limits.hpp"

namespace cagtp::trace::detail {

std::uint32_t ForeignRun::group_number(std::string_view id) {
  const std::uint32_t number = group_ids_.number(id);
  if (number == groups_.size()) {
    groups_.push_back({.id = std::string(id)});
  }
  return number;
}

std::uint32_t ForeignRun::track_number(std::string_view group, std::string_view id) {
  const std::uint32_t number = track_ids_.number(key_.assign(group).append(1, '\0').append(id));
  if (number == tracks_.size()) {
    tracks_.push_back({.group = group_number(group), .id = std::string(id)});
  }
  return number;
}

/// Merged traces give each rank a group of its own, in which the ordinals begin again.
std::uint8_t ForeignRun::gpu_number(std::uint32_t group, std::string_view ordinal,
                                    std::string_view kind) {
  const auto known = std::ranges::find_if(gpus_, [&](const Gpu& gpu) {
    return gpu.group == group && (ordinal.empty() || gpu.ordinal == ordinal);
  });
  const auto index = known - gpus_.begin();
  if (index > UINT8_MAX) {
    ++oddities_[Oddity::too_many_devices];
    return UINT8_MAX;
  }
  if (known == gpus_.end()) {
    gpus_.push_back(
        {group, ordinal.empty() ? groups_[group].id : std::string(ordinal), std::string(kind)});
  }
  return static_cast<std::uint8_t>(index);
}

void ForeignRun::add(const Span& span) {
  // This is how CUPTI says that it does not know when something happened.
  if (span.started == 0 && span.ended == 0 &&
      (on_stream(span.category) || span.category == Span::Category::api)) {
    ++oddities_[Oddity::unknown_time];
  } else {
    run_.spans.push_back(span);
  }
}

void ForeignRun::add(std::string_view stack, const Edge& edge) {
  const std::uint32_t number = stack_ids_.number(stack);
  stacks_.resize(stack_ids_.size());
  stacks_[number].push_back(edge);
}

void ForeignRun::add(std::string_view flow, FlowPoint point) {
  point.flow = flow_ids_.number(flow);
  flow_points_.push_back(point);
}

void ForeignRun::add_sample(std::string_view group, const std::string& counter, Time time,
                            double value) {
  samples_[{group_number(group), counter}].emplace_back(time, value);
}

std::pair<Time, Time> ForeignRun::extent() const {
  Time first = latest;
  Time last = earliest;
  const auto cover = [&](Time from, Time to) {
    first = std::min(first, from);
    last = std::max(last, to);
  };
  for (const Span& span : run_.spans) {
    if (span.started != 0 || span.ended != 0) {
      cover(span.started, span.ended);
    }
  }
  for (const std::vector<Edge>& edges : stacks_) {
    for (const Edge& edge : edges) {
      cover(edge.span.started, edge.span.started);
    }
  }
  for (const auto& [counter, samples] : samples_) {
    for (const auto& [time, value] : samples) {
      cover(time, time);
    }
  }
  return first > last ? std::pair<Time, Time>{} : std::pair{first, last};
}

void ForeignRun::describe_devices(const std::vector<std::uint16_t>& processes) {
  for (const Gpu& gpu : gpus_) {
    RunDevice& device = run_.begin.devices.emplace_back(gpu_properties[gpu.ordinal]);
    device.id = gpu.kind + ":" + gpu.ordinal;
    if (std::ranges::count(gpus_, gpu.ordinal, &Gpu::ordinal) > 1) {
      device.id += " of process " + groups_[gpu.group].id;
    }
    device.gpu = true;
    device.process = processes[gpu.group];
  }
}

void ForeignRun::place_counters(const std::vector<std::uint16_t>& processes) {
  for (auto& [source, samples] : samples_) {
    const auto& [group, name] = source;
    CounterKey key{.name = name, .process = processes[group]};
    const auto gpu = std::ranges::find(gpus_, group, &Gpu::group);
    if (gpu != gpus_.end() && !groups_[group].is_process) {
      key.device = static_cast<std::int16_t>(gpu - gpus_.begin());
    }
    while (run_.counters.contains(key)) {
      key.name += " · " + groups_[group].id;
    }
    run_.counters[key] = std::move(samples);
  }
}

/// A lane keeps its thread's or stream's number unless that is text, or another lane has it.
void ForeignRun::number_lanes() {
  std::set<std::tuple<std::uint32_t, Span::Category, std::uint8_t, std::uint16_t>> used;
  for (const Span& span : run_.spans) {
    used.emplace(span.lane, span.category, span.device, span.process);
  }
  using Place = std::pair<std::uint16_t, int>;  // a process, and a device or -1
  const auto place_of = [](Span::Category category, int device, std::uint16_t process) {
    return Place{process, on_stream(category) ? device : -1};
  };
  std::map<std::pair<std::uint32_t, Place>, std::uint32_t> lanes;  // by track and place
  std::set<std::pair<Place, std::uint32_t>> taken;
  std::uint32_t spare = UINT32_MAX;
  for (const auto& [index, category, device, process] : used) {
    const Track& track = tracks_[index];
    const Place place = place_of(category, device, process);
    const auto number = parse<std::uint32_t>(track.id);
    const auto [entry, fresh] = lanes.try_emplace({index, place}, number.value_or(spare));
    while (fresh && !taken.emplace(place, entry->second).second) {
      entry->second = --spare;
    }
    if (on_stream(category) && number == entry->second) {
      continue;
    }
    const std::string label = !track.name.empty() ? track.name : number ? "" : track.id;
    std::string name = lane_name(category, number.value_or(0), label);
    if (on_stream(category) && gpus_.size() > 1) {
      name.insert(0, run_.begin.devices[device].id + " · ");
    }
    run_.lanes.names.push_back({category, device, entry->second, std::move(name), process});
  }
  for (Span& span : run_.spans) {
    span.lane = lanes[{span.lane, place_of(span.category, span.device, span.process)}];
  }
}

void ForeignRun::add_occupancy_limits() {
  std::map<std::pair<BlockNeeds, std::int64_t>, std::uint32_t> lists;
  for (Span& span : run_.spans) {
    if (span.category != Span::Category::kernel) {
      continue;
    }
    if (const auto known = capabilities.find(gpus_[span.device].ordinal);
        known != capabilities.end()) {
      const BlockNeeds needs = needs_of(run_.arguments[span.arguments]);
      const auto [list, fresh] = lists.try_emplace({needs, known->second});
      if (fresh) {
        list->second =
            run_.arguments.number(occupancy_arguments(needs, tabulated_limits(known->second)));
      }
      span.arguments = run_.arguments.joined(span.arguments, list->second);
    }
  }
}

ImportedRun ForeignRun::finish(std::string name) && {
  const auto [first, last] = extent();
  run_.begin = {.run = 1, .time = first, .experiment = std::move(name), .mode = "imported"};
  run_.end = RunEnd{.time = last, .unknown_spans = oddities_[Oddity::unknown_time]};
  for (std::vector<Edge>& edges : stacks_) {
    pair_edges(std::move(edges), last, run_, oddities_);
  }
  oddities_[Oddity::not_shown] += bind_flows(std::move(flow_points_), run_);
  add_occupancy_limits();
  categorise_by_names();
  number_processes();
  number_lanes();
  return std::move(run_);
}

}  // namespace cagtp::trace::detail
