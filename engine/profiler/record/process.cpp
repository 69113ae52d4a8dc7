#include "engine/profiler/record/process.hpp"

#include <algorithm>
#include <chrono>
#include <fstream>
#include <span>
#include <utility>

#include <fmt/core.h>

#include "engine/base/errors.hpp"
#include "engine/base/launcher.hpp"
#include "engine/profiler/detail/lane_names.hpp"
#include "engine/trace/categories.hpp"

namespace cagtp::trace::detail {
namespace {

using Category = Span::Category;

constexpr std::size_t most_launches = 65536;
constexpr std::chrono::microseconds poll_period{500};

/// The launcher may be inside the recording, as torchrun often is, or outside it.
ProcessInfo describe_process(std::uint32_t number, int pid) {
  ProcessInfo info{static_cast<std::uint16_t>(std::min<std::uint32_t>(number, UINT16_MAX)), pid};
  std::getline(std::ifstream{fmt::format("/proc/{}/comm", pid)}, info.name);
  const std::optional<Launch> own = launch_of(pid);
  if (const auto launch = own ? own : launch_of()) {
    info.rank = launch->rank;
    info.host = host_name();
  }
  return info;
}

}  // namespace

RecordedProcess::RecordedProcess(Descriptor socket, int pid, std::uint32_t number, RunWriter& run,
                                 bool partial)
    : socket_(std::move(socket)),
      pid_(pid),
      info_(describe_process(number, pid)),
      run_(run),
      filter_(partial ? std::make_unique<CaptureFilter>() : nullptr) {}

RecordedProcess::Board::Board(SharedBoard shared, std::uint8_t device, MarkLabels& labels)
    : reader(std::move(shared)),
      placer(device, labels),
      poller([this](const std::stop_token& stop) {
        for (; !stop.stop_requested(); std::this_thread::sleep_for(poll_period)) {
          reader.poll();
        }
      }) {}

std::uint8_t RecordedProcess::device_of(std::uint8_t ordinal) {
  const auto known = devices_.find(ordinal);
  return known != devices_.end() ? known->second : ordinal;
}

void RecordedProcess::note_launch(const Span& span, const std::string& kernel) {
  labels_.launches[span.lane] = {kernel, span.correlation};
  launch_order_.push_back(span.lane);
  if (launch_order_.size() > most_launches) {
    labels_.launches.erase(launch_order_.front());
    launch_order_.pop_front();
  }
}

void RecordedProcess::take(Event event, std::vector<Spans>& batches, Round& round) {
  if (const auto* begin = std::get_if<RunBegin>(&event)) {
    for (std::size_t ordinal = 0; ordinal < begin->devices.size(); ++ordinal) {
      devices_[static_cast<std::uint8_t>(ordinal)] = run_.device_number(begin->devices[ordinal]);
    }
  } else if (auto* spans = std::get_if<Spans>(&event)) {
    if (filter_ && spans->spans.size() == 1 && spans->spans[0].lane == capture_lane) {
      filter_->set_window(spans->spans[0].started, spans->spans[0].ended);
      return;
    }
    round.unknown += std::erase_if(spans->spans, [&](const Span& span) {
      return span.category != Category::mark && (span.ended == 0 ? !ending_ : span.started == 0);
    });
    for (Span& span : spans->spans) {
      if (span.category == Category::mark) {
        note_launch(span, spans->names[span.name]);
      } else if (on_stream(span.category) && span.ended != 0) {
        last_ended_[{span.device, span.lane}] = span.correlation;
      }
    }
    batches.push_back(std::move(*spans));
  } else if (auto* lanes = std::get_if<Lanes>(&event)) {
    for (LaneName& lane : lanes->names) {
      if (lane.category == Category::mark) {
        labels_.names[lane.lane] = std::move(lane.name);
      } else if (lane.category == Category::kernel) {
        name_stream(lane, round);
      } else {
        round.lanes.push_back(std::move(lane));
      }
    }
  } else if (auto* counter = std::get_if<Counter>(&event)) {
    counter->device = device_of(static_cast<std::uint8_t>(counter->device));
    counter->process = info_.number;
    round.counters.push_back(std::move(*counter));
  } else if (const auto* gap = std::get_if<Gap>(&event)) {
    round.lost_blocks.push_back(*gap);
  } else if (auto* notice = std::get_if<Notice>(&event)) {
    round.notices.push_back(std::move(*notice));
  } else if (const auto* end = std::get_if<RunEnd>(&event)) {
    round.unknown += end->unknown_spans;
    round.clock_error = std::max(round.clock_error, end->clock_error);
  } else if (std::holds_alternative<Done>(event)) {
    ending_ = true;
  }
}

void RecordedProcess::name_stream(const LaneName& stream, Round& round) {
  const std::uint8_t device = device_of(stream.device);
  for (const Category category : {Category::kernel, Category::copy}) {
    std::string name = lane_name(category, stream.lane, stream.name);
    if (run_.has_several_gpus()) {
      name += fmt::format(" · cuda:{}", device);
    }
    round.lanes.push_back({category, device, stream.lane, std::move(name)});
  }
}

/// Whether later work of its stream has ended. Then it has too, and CUPTI has only lost its times.
bool RecordedProcess::is_overtaken(const Span& span) const {
  const auto last = last_ended_.find({span.device, span.lane});
  return on_stream(span.category) && last != last_ended_.end() &&
         static_cast<std::int32_t>(last->second - span.correlation) > 0;
}

void RecordedProcess::add(Span span, const std::string& name, Round& round) {
  if (span.category == Category::kernel) {
    const auto grid = static_cast<std::uint32_t>(std::exchange(span.bytes, 0));
    for (Board& board : boards_) {
      if (board.reader.ordinal() == span.device) {
        board.placer.fit(span, grid, round);
      }
    }
  }
  if (span.started == 0) {
    ++round.unknown;
    return;
  }
  span.ended = std::max(span.ended == 0 ? round.time : span.ended, span.started);

  if (on_stream(span.category) || span.category == Category::block) {
    span.device = device_of(span.device);
  } else if (span.lane == graph_lane) {
    span.lane += device_of(std::exchange(span.device, 0));
  }
  round.add(span, name);
}

void RecordedProcess::name_if_backward(std::uint32_t thread, Round& round) const {
  std::string name;
  std::getline(std::ifstream{fmt::format("/proc/{}/task/{}/comm", pid_, thread)}, name);
  for (const Category category : {Category::api, Category::range}) {
    if (name.starts_with(backward_thread)) {
      round.lanes.push_back({category, 0, thread, lane_name(category, thread, name)});
    }
  }
}

void RecordedProcess::add(const Spans& batch, Round& round) {
  const std::vector<std::uint32_t> lists = round.arguments.numbers(batch);
  for (Span span : batch.spans) {
    span.arguments = lists[span.arguments];
    if (span.category == Category::api && threads_.insert(span.lane).second) {
      name_if_backward(span.lane, round);
    }
    if (span.ended == 0 && span.category != Category::mark) {
      unfinished_.emplace_back(span, batch.names[span.name], round.arguments[span.arguments]);
    } else if (span.category != Category::mark) {
      add(span, batch.names[span.name], round);
    }
  }
}

/// CUPTI gives most of them no start either, so the kernel that may have hung is named in words.
void RecordedProcess::add_unfinished(Round& round) {
  bool named = false;
  for (auto& [span, name, arguments] : unfinished_) {
    if (is_overtaken(span)) {
      ++round.unknown;
      continue;
    }
    span.arguments = round.arguments.number(arguments);
    add(span, name, round);
    if (span.category == Category::kernel && !std::exchange(named, true)) {
      round.notices.push_back(
          {Notice::Level::warning,
           fmt::format("The first kernel that had not ended with process {} is {}.", pid_, name)});
    }
  }
}

bool RecordedProcess::gather(Round& round, bool last) {
  if (!std::exchange(described_, true)) {
    round.processes.push_back(info_);
  }
  const std::size_t spans = round.spans.size();
  const std::size_t lanes = round.lanes.size();
  const bool open = receive_into(round, last);
  if (filter_) {
    filter_->apply(round, spans, !open);
  }
  const auto claim = [&](auto& item) { item.process = info_.number; };
  std::ranges::for_each(std::span{round.spans}.subspan(spans), claim);
  std::ranges::for_each(std::span{round.lanes}.subspan(lanes), claim);
  return open;
}

bool RecordedProcess::receive_into(Round& round, bool last) {
  std::string bytes;
  std::vector<Descriptor> attached;
  bool open = receive(socket_.get(), bytes, attached) && !last;
  std::vector<Spans> batches;
  try {
    decoder_.feed(bytes);
    while (std::optional<Event> event = decoder_.next()) {
      take(std::move(*event), batches, round);
    }
    for (Descriptor& memory : attached) {
      SharedBoard shared{std::move(memory)};
      const std::uint8_t device = device_of(shared.ordinal());
      boards_.emplace_back(std::move(shared), device, labels_);
    }
  } catch (const Error& error) {
    open = false;
    round.notices.push_back(
        {Notice::Level::warning,
         fmt::format("Process {} is recorded no further. {}", pid_, error.what())});
  }

  for (Board& board : boards_) {
    board.placer.add(board.reader.take(), round);
  }
  round.time = now();
  for (const Spans& batch : batches) {
    add(batch, round);
  }
  if (!open) {
    add_unfinished(round);
  }
  for (Board& board : boards_) {
    open ? board.placer.show_running(round) : board.placer.close(round);
  }
  return open;
}

}  // namespace cagtp::trace::detail
