#include "engine/profiler/import/job_run.hpp"

#include <algorithm>
#include <array>
#include <iterator>
#include <tuple>

#include "engine/base/text.hpp"
#include "engine/profiler/collectives.hpp"
#include "engine/profiler/detail/lane_names.hpp"
#include "engine/profiler/detail/times.hpp"
#include "engine/profiler/flows.hpp"
#include "engine/trace/detail/reading.hpp"

namespace cagtp::trace::detail {
namespace {

/// The 3 of "rank3.json", "rank-3.json" or "a_rank_3.sqlite", or else -1.
std::int32_t rank_in_name(const std::filesystem::path& path) {
  const std::string name = lowercase(path.filename().native());
  const std::size_t word = name.rfind("rank");
  std::string_view rest = word == std::string::npos ? "" : std::string_view{name}.substr(word + 4);
  rest.remove_prefix(rest.starts_with('-') || rest.starts_with('_') ? 1 : 0);
  return parse<std::int32_t>(rest.substr(0, rest.find_first_not_of("0123456789"))).value_or(-1);
}

/// Describes every process and device that the run uses, by its number.
void describe_all(ImportedRun& run, const std::filesystem::path& path) {
  std::size_t devices = run.begin.devices.size();
  std::vector<ProcessInfo> processes(1);
  const auto use = [&](std::uint16_t process, int device = -1) {
    processes.resize(std::max<std::size_t>(processes.size(), process + 1));
    devices = std::max<std::size_t>(devices, device + 1);
  };
  for (const Span& span : run.spans) {
    use(span.process, on_device(span.category) ? span.device : -1);
  }
  for (const TaskRecord& task : run.tasks) {
    use(0, task.device);
  }
  for (const auto& [key, samples] : run.counters) {
    use(key.process);
  }
  for (const ProcessInfo& process : run.lanes.processes) {
    use(process.number);
    processes[process.number] = process;
  }
  const bool has_ranks = std::ranges::max(processes, {}, &ProcessInfo::rank).rank >= 0;
  const bool one_user = std::ranges::adjacent_find(run.begin.devices, std::ranges::not_equal_to{},
                                                   &RunDevice::process) == run.begin.devices.end();
  for (ProcessInfo& process : processes) {
    process.rank = !has_ranks && one_user ? rank_in_name(path) : process.rank;
    if (process.rank < 0 && process.name.empty()) {
      process.name = path.filename();
    }
  }
  run.lanes.processes = std::move(processes);
  run.begin.devices.resize(devices);
}

/// Every file numbers its flows from 1.
Arguments with_flows_of_file(Arguments arguments, std::size_t file) {
  for (const bool leaving : {true, false}) {
    std::string list;
    for (const std::string_view label : flows_of(arguments, leaving)) {
      list.append(list.empty() ? 0 : 1, flow_separator).append(label);
      list.append(1, '/').append(std::to_string(file));
    }
    if (!list.empty()) {
      std::ranges::find(arguments, leaving ? flow_out_argument : flow_in_argument, &Argument::name)
          ->value = list;
    }
  }
  return arguments;
}

/// A recording lists all GPUs of its machine, and a job has no room for those of every rank.
void drop_unused_devices(ImportedRun& run) {
  const auto each_use = [&](const auto& visit) {
    for (Span& span : run.spans) {
      on_device(span.category) ? visit(span.device) : void();
    }
    for (TaskRecord& task : run.tasks) {
      visit(task.device);
    }
    for (LaneName& lane : run.lanes.names) {
      on_device(lane.category) ? visit(lane.device) : void();
    }
  };
  if (std::ranges::any_of(run.counters, [](const auto& each) { return each.first.device >= 0; })) {
    return;
  }
  std::array<std::optional<std::uint8_t>, UINT8_MAX + 1> places;
  each_use([&](std::uint8_t device) { places.at(device) = 0; });
  std::vector<RunDevice> used;
  for (std::size_t device = 0; device < std::min(places.size(), run.begin.devices.size());
       ++device) {
    if (places.at(device)) {
      places.at(device) = used.size();
      used.push_back(run.begin.devices[device]);
    }
  }
  each_use([&](std::uint8_t& device) { device = places.at(device).value_or(0); });
  run.begin.devices = std::move(used);
}

/// For a run that was cut short.
Time last_time_of(const ImportedRun& run) {
  Time last = run.begin.time;
  for (const Span& span : run.spans) {
    last = std::max(last, span.ended);
  }
  for (const TaskRecord& task : run.tasks) {
    last = std::max(last, task.ended);
  }
  return last;
}

}  // namespace

void JobRun::gather(Member& member, const Spans& spans) {
  std::vector<std::uint32_t> names;
  std::vector<std::uint32_t> lists{0};
  names.reserve(spans.names.size());
  for (const std::string& name : spans.names) {
    names.push_back(whole_.names.number(name));
  }
  for (const Arguments& arguments : spans.arguments) {
    const bool flows = !text_argument(arguments, flow_out_argument).empty() ||
                       !text_argument(arguments, flow_in_argument).empty();
    lists.push_back(flows ? whole_.arguments.number(with_flows_of_file(arguments, members_.size()))
                          : whole_.arguments.number(arguments));
  }
  const Arguments none;
  for (Span span : spans.spans) {
    const std::string& name = spans.names.at(span.name);
    if (is_communication(span.category, name)) {
      const Arguments& arguments =
          span.arguments == 0 ? none : spans.arguments.at(span.arguments - 1);
      member.ends[collective_key(name, arguments)].push_back(span.ended);
    }
    span.name = names[span.name];
    span.arguments = lists.at(span.arguments);
    member.run.spans.push_back(span);
  }
}

Opened JobRun::read(const std::filesystem::path& path, const OnProgress& progress) {
  Member member{.file = {.name = path}};
  ImportedRun& run = member.run;
  int runs = 0;
  const auto append_to = [](auto& all, const auto& more) {
    all.insert(all.end(), more.begin(), more.end());
  };
  const auto take = [&]<class Kind>(const Kind& event) {
    if constexpr (std::is_same_v<Kind, RunBegin>) {
      run.begin = event;
      ++runs;
    } else if constexpr (std::is_same_v<Kind, Spans>) {
      gather(member, event);
    } else if constexpr (std::is_same_v<Kind, Tasks>) {
      append_to(run.tasks, event.records);
    } else if constexpr (std::is_same_v<Kind, Lanes>) {
      append_to(run.lanes.names, event.names);
      append_to(run.lanes.processes, event.processes);
    } else if constexpr (std::is_same_v<Kind, Counter>) {
      auto& samples = run.counters[counter_key(event)];
      for (std::size_t at = 0; at < std::min(event.times.size(), event.values.size()); ++at) {
        samples.emplace_back(event.times[at], event.values[at]);
      }
    } else if constexpr (std::is_same_v<Kind, Gap>) {
      run.gaps.push_back(event);
    } else if constexpr (std::is_same_v<Kind, Dependencies>) {
      run.plans.push_back(event);
    } else if constexpr (std::is_same_v<Kind, RunEnd>) {
      run.end = event;
    } else if constexpr (std::is_same_v<Kind, Notice>) {
      if (event.level != Notice::Level::info) {
        notices_.push_back(event);
      }
    }
  };
  Opened opened = open_trace(path, [&](const Event& event) { std::visit(take, event); }, progress);
  if (opened.cancelled) {
    return opened;
  }
  if (runs != 1 || run.begin.cycles) {
    throw unreadable(path,
                     "Each file of a job holds one run that is not simulated, and this one does "
                     "not. Open it by itself.");
  }
  describe_all(run, path);
  if (run.begin.mode == "recorded") {
    drop_unused_devices(run);
  }
  const ProcessInfo& first = std::ranges::max(run.lanes.processes, {}, &ProcessInfo::rank);
  member.file.rank = first.rank;
  member.file.host = first.host;
  member.epoch = opened.imported ? std::max<Time>(opened.imported->epoch, 0) : 0;
  members_.push_back(std::move(member));
  return opened;
}

void JobRun::align_clocks() {
  const bool dated = std::ranges::all_of(members_, [](const Member& m) { return m.epoch != 0; });
  const Time epoch = members_.front().epoch;
  ClockAligner aligner;
  std::map<std::pair<std::string, std::int32_t>, Time> shifts;
  for (Member& member : members_) {
    JobFile& file = member.file;
    file.stated_offset = dated ? member.epoch - epoch : 0;
    // A rank's later file holds later steps, whose collectives only look the same.
    const auto [earlier, first] = shifts.try_emplace({file.host, file.rank});
    if (first || file.rank < 0) {
      for (auto& [key, ends] : member.ends) {
        std::ranges::for_each(ends, [&](Time& end) { end = plus(end, file.stated_offset); });
      }
      const Alignment alignment = aligner.align(std::move(member.ends));
      earlier->second = alignment.shift;
      file.spread = alignment.spread;
      file.collectives = alignment.collectives;
    }
    file.shift = earlier->second;
  }
}

void JobRun::append(Member& member) {
  ImportedRun run = std::move(member.run);
  RunBegin& begin = whole_.begin;
  const std::size_t first_process = whole_.lanes.processes.size();
  const std::size_t first_device = begin.devices.size();
  if (first_process + run.lanes.processes.size() > UINT16_MAX + 1 ||
      first_device + run.begin.devices.size() > UINT8_MAX + 1) {
    throw unreadable(member.file.name,
                     "With it the job has more than 256 devices or 65,536 processes. Open fewer "
                     "files at a time.");
  }
  const Time shift = plus(member.file.stated_offset, member.file.shift);
  const auto move = [&](auto&... times) { ((times = plus(times, shift)), ...); };
  const auto renumber = [&](auto& item) {
    item.process += first_process;
    item.device += on_device(item.category) ? first_device : 0;
  };

  for (RunDevice device : run.begin.devices) {
    const auto process = std::min<std::size_t>(device.process, run.lanes.processes.size() - 1);
    const std::int32_t rank = run.lanes.processes[process].rank;
    device.id += " of " + (rank >= 0 ? "rank " + std::to_string(rank)
                                     : std::filesystem::path{member.file.name}.filename().string());
    device.process = static_cast<std::uint16_t>(first_process + process);
    begin.devices.push_back(std::move(device));
  }
  for (ProcessInfo& process : run.lanes.processes) {
    process.number = static_cast<std::uint16_t>(whole_.lanes.processes.size());
    whole_.lanes.processes.push_back(process);
  }
  for (const LaneName& lane : run.lanes.names) {
    renumber(whole_.lanes.names.emplace_back(lane));
  }
  for (const Span& original : run.spans) {
    Span& span = whole_.spans.emplace_back(original);
    renumber(span);
    if (span.started != 0 || span.ended != 0) {
      move(span.started, span.ended);
    }
  }

  const std::uint64_t first_task = next_task_;
  std::map<std::uint8_t, std::uint8_t> kinds;
  for (const TaskRecord& original : run.tasks) {
    TaskRecord& task = whole_.tasks.emplace_back(original);
    const auto [kind, fresh] = kinds.try_emplace(task.kind);
    if (fresh) {
      const std::string name = kind_name(run.begin, task.kind);
      const auto place = std::ranges::find(begin.kinds, name) - begin.kinds.begin();
      if (place == std::ssize(begin.kinds)) {
        begin.kinds.push_back(name);
      }
      kind->second = static_cast<std::uint8_t>(std::min<std::ptrdiff_t>(place, UINT8_MAX));
    }
    task.kind = kind->second;
    task.device += first_device;
    task.id += first_task;
    next_task_ = std::max(next_task_, task.id + 1);
    move(task.submitted, task.started, task.ended);
  }
  for (const Dependencies& plan : run.plans) {
    whole_.plans.emplace_back(plan).first += first_task;
  }
  for (Gap gap : run.gaps) {
    move(gap.from, gap.to);
    whole_.gaps.push_back(gap);
  }
  for (auto& [original, samples] : run.counters) {
    CounterKey key = original;
    key.process += first_process;
    key.device = static_cast<std::int16_t>(key.device + (key.device >= 0 ? first_device : 0));
    std::ranges::for_each(samples, [&](auto& sample) { move(sample.first); });
    whole_.counters[key] = std::move(samples);
  }

  const RunEnd end =
      run.end ? *run.end : RunEnd{.time = last_time_of(run), .tasks = run.tasks.size()};
  const RunEnd so_far = whole_.end.value_or(RunEnd{.time = earliest});
  begin.time = std::min(begin.time, plus(run.begin.time, shift));
  begin.pool = begin.pool || run.begin.pool;
  whole_.end = RunEnd{.time = std::max(so_far.time, plus(end.time, shift)),
                      .tasks = so_far.tasks + end.tasks,
                      .clock_error = std::max(so_far.clock_error, end.clock_error),
                      .unknown_spans = so_far.unknown_spans + end.unknown_spans};
}

ImportedRun JobRun::finish(std::string name, std::vector<JobFile>& files) && {
  // Hosts come in the order of their lowest ranks.
  std::map<std::string, std::int32_t> lowest;
  std::size_t spans = 0;
  for (const Member& member : members_) {
    std::int32_t& rank = lowest.try_emplace(member.file.host, member.file.rank).first->second;
    rank = std::min(rank, member.file.rank);
    spans += member.run.spans.size();
  }
  std::ranges::stable_sort(members_, {}, [&](const Member& member) {
    return std::tie(lowest[member.file.host], member.file.host, member.file.rank);
  });
  align_clocks();
  whole_.begin = {
      .run = 1, .time = latest, .experiment = std::move(name), .mode = members_[0].run.begin.mode};
  whole_.spans.reserve(spans);
  for (Member& member : members_) {
    append(member);
    files.push_back(member.file);
  }
  return std::move(whole_);
}

}  // namespace cagtp::trace::detail
