#include "engine/profiler/import/foreign_run.hpp"

#include <algorithm>
#include <array>
#include <set>
#include <tuple>
#include <utility>

#include <fmt/core.h>

#include "engine/base/text.hpp"
#include "engine/profiler/detail/lane_names.hpp"
#include "engine/profiler/detail/times.hpp"

namespace cagtp::trace::detail {
namespace {

using Category = Span::Category;

/// PyTorch's categories, old and new, and those of our own exports.
Category category_of(std::string_view name) {
  static constexpr std::array<std::pair<std::string_view, Category>, 14> known{{
      {"kernel", Category::kernel},
      {"cuda_runtime", Category::api},
      {"cuda_driver", Category::api},
      {"runtime", Category::api},
      {"api", Category::api},
      {"gpu_memcpy", Category::copy},
      {"gpu_memset", Category::copy},
      {"memcpy", Category::copy},
      {"memset", Category::copy},
      {"copy", Category::copy},
      {"user_annotation", Category::range},
      {"gpu_user_annotation", Category::range},
      {"nvtx", Category::range},
      {"range", Category::range},
  }};
  const std::string word = lowercase(name);
  const auto found = std::ranges::find(known, word, [](const auto& entry) { return entry.first; });
  return found != known.end() ? found->second : Category::host;
}

}  // namespace

std::uint32_t ForeignRun::track_of(const Members& event) {
  const std::string_view process = event.text("pid");
  const std::string_view thread = event.text("tid");
  key_.assign(process).append(1, '\0').append(thread);
  const std::uint32_t index = track_keys_.number(key_);
  if (index == tracks_.size()) {
    tracks_.push_back({.process = std::string(process), .thread = std::string(thread)});
  }
  return index;
}

/// Merged traces give each rank a process of its own, in which the ordinals begin again.
std::uint8_t ForeignRun::device_of(const ObjectParser& event) {
  const std::string_view process = event.members.text("pid");
  const std::string_view stated = event.args.text("device");
  const auto known = std::ranges::find_if(gpus_, [&](const Gpu& gpu) {
    return gpu.process == process && (stated.empty() || gpu.ordinal == stated);
  });
  const auto index = known - gpus_.begin();
  if (index > UINT8_MAX) {
    ++oddities_[Oddity::too_many_devices];
    return UINT8_MAX;
  }
  if (known == gpus_.end()) {
    gpus_.push_back({std::string(process), std::string(stated.empty() ? process : stated)});
  }
  return static_cast<std::uint8_t>(index);
}

Span ForeignRun::span_of(const ObjectParser& event, Time started) {
  const std::string_view name = event.members.text("name");
  Span span{.started = started,
            .ended = started,
            .name = run_.names.number(name.empty() ? "unnamed" : name),
            .lane = track_of(event.members),
            .category = category_of(event.members.text("cat"))};
  if (span.category != Category::host) {
    span.correlation = static_cast<std::uint32_t>(
        parse<std::uint64_t>(event.args.text("correlation")).value_or(0));
  }
  if (on_stream(span.category)) {
    span.device = device_of(event);
    span.bytes = parse<std::uint64_t>(event.args.text("bytes")).value_or(0);
  }
  return span;
}

void ForeignRun::note_order(Track& track, Time time) {
  oddities_[Oddity::out_of_order] += time < std::exchange(track.last_start, time) ? 1 : 0;
}

void ForeignRun::add_slice(const ObjectParser& event, Time started, Time duration) {
  Span span = span_of(event, started);
  span.ended = plus(started, duration);
  // This is how CUPTI says that it does not know when something happened.
  if (started == 0 && duration == 0 &&
      (on_stream(span.category) || span.category == Category::api)) {
    ++oddities_[Oddity::unknown_time];
    return;
  }
  note_order(tracks_[span.lane], started);
  run_.spans.push_back(span);
}

void ForeignRun::add_edge(const ObjectParser& event, Time time, bool begins) {
  const Span span =
      begins ? span_of(event, time) : Span{.started = time, .lane = track_of(event.members)};
  note_order(tracks_[span.lane], time);
  tracks_[span.lane].edges.push_back({span, begins});
}

void ForeignRun::add_metadata(const ObjectParser& event) {
  const std::string_view what = event.members.text("name");
  std::string_view name = event.args.text("name");
  name = name.substr(0, name.find_last_not_of(' ') + 1);
  if (what == "thread_name") {
    const std::uint32_t track = track_of(event.members);
    tracks_[track].name = name;
  } else if (what == "process_name") {
    process_names_[std::string(event.members.text("pid"))] = name;
  }
}

void ForeignRun::add_device(const Members& properties) {
  properties_[std::string(properties.text("id"))] = {
      .name = std::string(properties.text("name")),
      .sms = parse<std::uint16_t>(properties.text("numSms")).value_or(0)};
}

void ForeignRun::pair_edges(Time end_of_trace) {
  for (Track& track : tracks_) {
    std::ranges::stable_sort(track.edges, {}, [](const Edge& edge) { return edge.span.started; });
    std::vector<std::size_t> open;
    for (const auto& [span, begins] : std::exchange(track.edges, {})) {
      if (begins) {
        open.push_back(run_.spans.size());
        run_.spans.emplace_back(span).ended = end_of_trace;
      } else if (open.empty()) {
        ++oddities_[Oddity::end_without_begin];
      } else {
        run_.spans[open.back()].ended = span.started;
        open.pop_back();
      }
    }
    oddities_[Oddity::begin_without_end] += open.size();
  }
}

/// A lane keeps its thread's or stream's number unless that is text, or another process has it.
void ForeignRun::number_lanes() {
  std::set<std::tuple<std::uint32_t, Category, std::uint8_t>> used;
  std::vector<std::size_t> host_spans(tracks_.size());
  for (const Span& span : run_.spans) {
    used.emplace(span.lane, span.category, span.device);
    host_spans[span.lane] += on_stream(span.category) ? 0 : 1;
  }
  const auto busiest = std::ranges::max_element(host_spans) - host_spans.begin();

  std::map<std::pair<std::uint32_t, int>, std::uint32_t> lanes;  // by track and place
  std::set<std::pair<int, std::uint32_t>> taken;
  const auto place_of = [](Category category, int device) {
    return on_stream(category) ? device : -1;
  };
  std::uint32_t spare = UINT32_MAX;
  for (const auto& [index, category, device] : used) {
    const Track& track = tracks_[index];
    const int place = place_of(category, device);
    const auto number = parse<std::uint32_t>(track.thread);
    const auto [entry, fresh] = lanes.try_emplace({index, place}, number.value_or(spare));
    while (fresh && !taken.emplace(place, entry->second).second) {
      entry->second = --spare;
    }
    if (on_stream(category) && number == entry->second) {
      continue;
    }
    const std::string label = !track.name.empty() ? track.name : number ? "" : track.thread;
    std::string name = lane_name(category, number.value_or(0), label);
    if (on_stream(category)) {
      name.insert(0, gpus_.size() > 1 ? run_.begin.devices[device].id + " · " : "");
    } else if (track.process != tracks_[static_cast<std::size_t>(busiest)].process) {
      const std::string& process = process_names_[track.process];
      name += fmt::format(" · process {}{}{}", track.process, process.empty() ? "" : ", ", process);
    }
    run_.lanes.names.push_back({category, device, entry->second, std::move(name)});
  }
  for (Span& span : run_.spans) {
    span.lane = lanes[{span.lane, place_of(span.category, span.device)}];
  }
}

ImportedRun ForeignRun::finish(std::string name) && {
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
  for (const Track& track : tracks_) {
    for (const Edge& edge : track.edges) {
      cover(edge.span.started, edge.span.started);
    }
  }
  for (const auto& [counter, samples] : run_.counters) {
    for (const auto& [time, value] : samples) {
      cover(time, time);
    }
  }
  if (first > last) {
    first = last = 0;
  }

  run_.begin = {.run = 1, .time = first, .experiment = std::move(name), .mode = "imported"};
  for (const Gpu& gpu : gpus_) {
    RunDevice& device = run_.begin.devices.emplace_back(properties_[gpu.ordinal]);
    device.id = "cuda:" + gpu.ordinal;
    if (std::ranges::count(gpus_, gpu.ordinal, &Gpu::ordinal) > 1) {
      device.id += " of process " + gpu.process;
    }
    device.gpu = true;
  }
  run_.end = RunEnd{.time = last, .unknown_spans = oddities_[Oddity::unknown_time]};
  pair_edges(last);
  number_lanes();
  return std::move(run_);
}

}  // namespace cagtp::trace::detail
