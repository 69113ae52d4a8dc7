#include "engine/profiler/import/importer.hpp"

#include <algorithm>
#include <iterator>
#include <set>
#include <span>

#include <fmt/core.h>

#include "engine/base/text.hpp"
#include "engine/profiler/decimal_time.hpp"
#include "engine/profiler/detail/argument_json.hpp"
#include "engine/profiler/detail/task_flags.hpp"
#include "engine/profiler/detail/times.hpp"
#include "engine/trace/categories.hpp"
#include "engine/trace/detail/json.hpp"

namespace cagtp::trace::detail {
namespace {

constexpr int microseconds = 3;

/// Our exports carry what Chrome JSON has no place for as it is stored in a stream.
template <class Stored>
std::optional<Stored> stored_in(std::string_view json) {
  if (json.empty()) {
    return std::nullopt;
  }
  try {
    Event event = Stored{};
    from_json(json, event);
    return std::get<Stored>(std::move(event));
  } catch (const BadJson&) {
    return std::nullopt;
  }
}

Span::Category own_category(std::string_view name) {
  const auto index = std::ranges::find(categories, name, &CategoryInfo::name) - categories.begin();
  return index == std::ssize(categories) ? Span::Category::host
                                         : static_cast<Span::Category>(index);
}

}  // namespace

void Importer::add(Splitter::Part part, std::string_view object) {
  const bool parsed = event_.parse(object);
  const std::string_view phase = parsed ? event_.members.text("ph") : "";
  if (part == Splitter::Part::header ||
      (part == Splitter::Part::loose && parsed && phase.empty())) {
    if (parsed) {
      foreign_.add_header(event_.members);
    }
    return;
  }
  // Many programs write {} first or last, so that every event can have its comma.
  if (parsed && event_.members.all.empty() && event_.args.all.empty()) {
    return;
  }
  ++events_;
  if (phase.size() == 1) {
    oddities_[Oddity::bad_value] += event_.mended ? 1 : 0;
    add_event();
  } else {
    count(Oddity::unreadable);
  }
}

void Importer::add_event() {
  const Members& members = event_.members;
  const char phase = members.text("ph").front();
  ++phases_.at(static_cast<unsigned char>(phase));
  if (members.find("pid").quoted || members.find("tid").quoted) {
    count(Oddity::string_ids);
  }
  const auto known = own_by_process_.find(members.text("pid"));
  OwnRun* const own = known == own_by_process_.end() ? nullptr : known->second;
  // Our flows, and PyTorch's to kernels, repeat what arguments and correlations say.
  const bool flow = phase == 's' || phase == 't' || phase == 'f';
  if (flow && (own != nullptr || members.text("cat") == "ac2g")) {
    return;
  }
  if (phase == 'M') {
    add_metadata(own);
    return;
  }
  const std::optional<Time> time = decimal_time(members.text("ts"), microseconds);
  if (!time) {
    count(Oddity::without_time);
  } else if (phase == 'X') {
    add_slice(own, *time);
  } else if (phase == 'B' || phase == 'E') {
    foreign_.add_edge(event_, *time, phase == 'B');
  } else if (phase == 'b' || phase == 'e' || phase == 'S' || phase == 'F') {
    foreign_.add_asynchronous_edge(event_, *time, phase == 'b' || phase == 'S');
  } else if (flow) {
    foreign_.add_flow(event_, *time, phase);
  } else if (phase == 'i' || phase == 'I') {
    add_instant(own, *time);
  } else if (phase == 'C') {
    add_samples(own, *time);
  } else {
    count(Oddity::not_shown);
  }
}

void Importer::add_metadata(OwnRun* own) {
  const Members& args = event_.args;
  if (auto begin = stored_in<RunBegin>(args.text("cagtp_begin"))) {
    own_by_process_[std::string(event_.members.text("pid"))] = &own_runs_.emplace_back();
    own_runs_.back().begin = std::move(*begin);
  } else if (own == nullptr) {
    foreign_.add_metadata(event_);
  } else if (const auto end = stored_in<RunEnd>(args.text("cagtp_end"))) {
    own->end = end;
  } else if (const auto lanes = stored_in<Lanes>(args.text("cagtp_processes"))) {
    std::ranges::copy(lanes->processes, std::back_inserter(own->lanes.processes));
  } else if (const auto counter = stored_in<Counter>(args.text("cagtp_counter"))) {
    own->counters_by_title[std::string(args.text("title"))] = counter_key(*counter);
  } else if (!args.text("lane").empty()) {
    const OwnTrack track{argument<std::uint8_t>("device"), argument<std::uint32_t>("lane"),
                         argument<std::uint16_t>("process")};
    own->tracks[std::string(event_.members.text("tid"))] = track;
    if (const std::string_view label = args.text("label"); !label.empty()) {
      own->lanes.names.push_back({own_category(args.text("category")), track.device, track.lane,
                                  std::string(label), track.process});
    }
  }
}

void Importer::add_slice(OwnRun* own, Time started) {
  Time duration = decimal_time(event_.members.text("dur"), microseconds).value_or(-1);
  if (duration < 0) {
    count(Oddity::without_duration);
    duration = 0;
  }
  if (own != nullptr) {
    if (const auto track = own->tracks.find(event_.members.text("tid"));
        track != own->tracks.end()) {
      add_own_slice(*own, track->second, started, plus(started, duration));
      return;
    }
  }
  foreign_.add_slice(event_, started, duration);
}

void Importer::add_own_slice(OwnRun& run, const OwnTrack& track, Time started, Time ended) {
  const std::string_view name = event_.members.text("name");
  if (const std::string_view word = event_.members.text("cat"); word != "task") {
    const Span::Category category = own_category(word);
    const std::string_view amount = info_of(category).amount;
    run.spans.push_back({.started = started,
                         .ended = ended,
                         .bytes = amount.empty() ? 0 : argument<std::uint64_t>(amount),
                         .name = run.names.number(name),
                         .correlation = argument<std::uint32_t>("correlation"),
                         .lane = track.lane,
                         .category = category,
                         .device = track.device,
                         .process = track.process,
                         .arguments = run.arguments.number(own_arguments(category))});
    return;
  }
  std::vector<std::string>& kinds = run.begin.kinds;
  const auto searched = std::span{kinds}.first(std::min<std::size_t>(kinds.size(), UINT8_MAX));
  const auto kind = std::ranges::find(searched, name) - searched.begin();
  if (kind == std::ssize(kinds)) {
    kinds.emplace_back(name);
  }
  int flags = 0;
  for (const TaskFlag& flag : task_flags) {
    flags |= event_.args.text(flag.name) == "true" ? flag.bit : 0;
  }
  const auto worker = static_cast<std::uint16_t>(track.lane);
  const auto in_slot = parse<Time>(event_.args.text("in_slot_ns"));
  const auto collection = parse<Time>(event_.args.text("collect_ns"));
  run.tasks.push_back(
      {.id = argument<std::uint64_t>("id"),
       .submitted = plus(started, -std::max<Time>(argument<Time>("wait_ns"), 0)),
       .started = started,
       .ended = ended,
       .filling = {in_slot ? plus(started, -std::max<Time>(*in_slot, 0)) : 0, started},
       .collection = {collection ? plus(ended, *collection) : 0, ended},
       .worker = worker,
       .sm = argument("sm", worker),
       .kind = static_cast<std::uint8_t>(kind),
       .device = track.device,
       .slot = argument<std::uint8_t>("slot"),
       .flags = static_cast<std::uint8_t>(flags)});
}

Arguments Importer::own_arguments(Span::Category category) const {
  Arguments arguments;
  for (const Members::Member& member : event_.args.all) {
    if (const auto name = argument_name(category, member.key)) {
      arguments.push_back(
          {std::string(*name),
           member.quoted ? Argument::Value{std::string(member.text)}
                         : unquoted_value(member.number.empty() ? member.text : member.number)});
    }
  }
  return arguments;
}

void Importer::add_samples(OwnRun* own, Time time) {
  const Members& members = event_.members;
  std::string title{members.text("name")};
  if (const std::string_view id = members.text("id"); !id.empty()) {
    title += fmt::format(" [{}]", id);
  }
  for (const Members::Member& series : event_.args.all) {
    const auto value = parse<double>(series.text);
    const std::string name =
        series.key == "value" ? title : fmt::format("{} {}", title, series.key);
    if (value && own == nullptr) {
      foreign_.run().add_sample(members.text("pid"), name, time, *value);
    } else if (value) {
      const auto described = own->counters_by_title.find(name);
      own->counters[described != own->counters_by_title.end() ? described->second
                                                              : CounterKey{name}]
          .emplace_back(time, *value);
    }
  }
}

void Importer::add_instant(OwnRun* own, Time time) {
  if (own != nullptr && event_.members.text("cat") == "gap") {
    own->gaps.push_back({.from = time,
                         .to = plus(time, argument<Time>("duration_ns")),
                         .dropped = argument<std::uint64_t>("dropped")});
  } else if (const auto bytes = parse<double>(event_.args.text("Total Allocated"))) {
    // PyTorch's allocator reports itself in instants, and gives the host the id -1.
    const int device = argument("Device Id", -1);
    foreign_.run().add_sample(
        event_.members.text("pid"),
        "Bytes allocated on " + (device < 0 ? "cpu" : fmt::format("cuda:{}", device)), time,
        *bytes);
  } else {
    count(Oddity::not_shown);
  }
}

std::string Importer::why_useless() {
  const std::uint64_t unreadable = oddities_[Oddity::unreadable];
  const std::uint64_t timeless = oddities_[Oddity::without_time];
  if (unreadable + timeless == 0 || unreadable + timeless + phases_['M'] < events_) {
    return {};
  }
  return timeless == 0 ? "None of its events is valid JSON with a \"ph\". Save the trace in "
                         "Chrome's trace format, as UTF-8."
                       : "None of its events has a usable \"ts\". Times must be in microseconds, "
                         "with a decimal point, and below 4.6e15.";
}

ImportReport Importer::finish(const std::function<void(Event)>& consume,
                              const std::function<void(double)>& progress) {
  ImportedRun other = std::move(foreign_.run()).finish(file_name_);
  std::vector<ImportedRun*> runs;
  runs.reserve(own_runs_.size() + 1);
  for (OwnRun& run : own_runs_) {
    runs.push_back(&run);
  }
  if (runs.empty() || other.slices() != 0 || !other.counters.empty()) {
    runs.push_back(&other);
  }

  std::size_t total = 0;
  std::set<std::uint32_t> ids;
  for (ImportedRun* run : runs) {
    total += run->slices();
    if (!ids.insert(run->begin.run).second) {
      run->begin.run = *ids.insert(*ids.rbegin() + 1).first;
    }
  }
  std::size_t done = 0;
  for (ImportedRun* run : runs) {
    std::move(*run).hand_over(consume, [&](std::size_t slices) {
      done += slices;
      progress(static_cast<double>(done) / static_cast<double>(total));
    });
  }
  consume(oddities_.notice(total, file_name_));

  ImportReport report{
      .events = events_, .oddities = oddities_.by_name(), .epoch = foreign_.epoch()};
  for (std::size_t phase = 0; phase < phases_.size(); ++phase) {
    if (phases_[phase] != 0) {
      report.phases[std::string(1, static_cast<char>(phase))] = phases_[phase];
    }
  }
  return report;
}

}  // namespace cagtp::trace::detail
