#include "engine/profiler/record/run_writer.hpp"

#include <algorithm>
#include <utility>

#include <fmt/core.h>

#include "engine/base/units.hpp"
#include "engine/profiler/record/wire.hpp"

namespace cagtp::trace::detail {
namespace {

constexpr std::size_t most_waiting_spans = 1'000'000;
constexpr Time table_period = 500'000'000;

}  // namespace

std::size_t RunWriter::add_gpu(const RunDevice& gpu) {
  const auto number = static_cast<std::size_t>(std::ranges::find(uuids_, gpu.id) - uuids_.begin());
  if (number == uuids_.size()) {
    uuids_.push_back(gpu.id);
    begin_.devices.emplace_back(gpu).id = fmt::format("cuda:{}", number);
  }
  return number;
}

/// A list that lacks the program's first GPU is not of the machine that the program sees.
void RunWriter::add_machine(const RunDevice* among) {
  const std::vector<RunDevice> gpus = machine_.valid() ? machine_.get() : std::vector<RunDevice>{};
  if (among == nullptr || std::ranges::count(gpus, among->id, &RunDevice::id) != 0) {
    for (const RunDevice& gpu : gpus) {
      add_gpu(gpu);
    }
  }
}

std::uint8_t RunWriter::device_number(const RunDevice& gpu) {
  add_machine(&gpu);
  const std::size_t number = add_gpu(gpu);
  // Only CUDA counts SMs. Until a process speaks for a GPU, it has those of its like.
  for (RunDevice& other : begin_.devices) {
    if (other.sms == 0 && other.name == begin_.devices[number].name) {
      other.sms = gpu.sms;
    }
  }
  begin_.devices[number].sms = gpu.sms;
  return static_cast<std::uint8_t>(number);
}

void RunWriter::begin() {
  if (!std::exchange(begun_, true)) {
    sink_.send(begin_);
    for (Event& event : std::exchange(waiting_, {})) {
      sink_.send(std::move(event));
    }
  }
}

void RunWriter::send(Event event) {
  if (begun_) {
    sink_.send(std::move(event));
  } else {
    if (waiting_.empty()) {
      draft_(begin_);
    }
    draft_(event);
    waiting_.push_back(std::move(event));
  }
}

void RunWriter::name_lanes(Round& round) {
  for (const Span& span : round.spans) {
    if (span.lane < running_lane ||
        !named_.emplace(span.category, span.device, span.lane, span.process).second) {
      continue;
    }
    if (span.lane == capture_lane) {
      round.lanes.push_back({span.category, span.device, span.lane, "Capture", span.process});
      continue;
    }
    const bool range = span.category == Span::Category::range;
    const char* name = span.lane == migration_lane ? "Copies · unified memory"
                       : !range                    ? "Kernels · known by their marks"
                       : span.lane < graph_lane    ? "Running kernels"
                                                   : "Graphs";
    const unsigned device = range ? span.lane & 0xFFU : span.device;
    round.lanes.push_back({span.category, span.device, span.lane,
                           has_several_gpus() ? fmt::format("cuda:{} · {}", device, name) : name,
                           span.process});
  }
}

void RunWriter::write_doing(const Round& round) {
  if (!round.left_doing.empty()) {
    left_doing_.insert(left_doing_.end(), round.left_doing.begin(), round.left_doing.end());
    send(Notice{Notice::Level::warning, doing_table(round.left_doing, true).note});
  }
  if (!round.doing.empty()) {
    if (round.time - last_table_ >= table_period) {
      last_table_ = round.time;
      send(doing_table(round.doing, false));
    }
  } else if (std::exchange(last_table_, 0) != 0 || !round.left_doing.empty()) {
    send(doing_table(left_doing_, true));
  }
}

void RunWriter::write(Round round) {
  waiting_spans_ += round.spans.size();
  if (!uuids_.empty() || waiting_spans_ > most_waiting_spans) {
    add_machine(nullptr);
    begin();
  }
  name_lanes(round);
  if (!round.lanes.empty() || !round.processes.empty()) {
    send(Lanes{begin_.run, std::move(round.lanes), std::move(round.processes)});
  }
  if (!round.spans.empty()) {
    // In order, they compress better and are cheaper to index.
    std::ranges::stable_sort(round.spans, {}, &Span::started);
    end_.time = std::max(end_.time, std::ranges::max(round.spans, {}, &Span::ended).ended);
    send(Spans{begin_.run, round.names.all(), std::move(round.spans), round.arguments.all()});
  }
  for (Counter& counter : round.counters) {
    counter.run = begin_.run;
    send(std::move(counter));
  }
  for (const Gap& gap : round.lost_blocks) {
    lost_blocks_ += gap.dropped;
    send(Gap{begin_.run, gap.from, gap.to, gap.dropped});
  }
  captured_ = captured_ || round.captured;
  if (round.lost_marks != 0) {
    lost_marks_ += round.lost_marks;
    send(Gap{begin_.run, last_round_, round.time, round.lost_marks});
  }
  for (Notice& notice : round.notices) {
    sink_.send(std::move(notice));
  }
  write_doing(round);
  end_.unknown_spans += round.unknown;
  end_.clock_error = std::max(end_.clock_error, round.clock_error);
  last_round_ = round.time;
}

void RunWriter::send_of_pool(Event event) {
  add_machine(nullptr);
  begin();
  sink_.send(std::move(event));
}

void RunWriter::finish(Time time) {
  begin();
  if (lost_blocks_ != 0) {
    send(
        Notice{Notice::Level::warning,
               fmt::format("{} blocks came faster than they could be kept; their kernels are shown "
                           "without them. Choose a part with --capture, or kernels with --kernels.",
                           units::count(lost_blocks_))});
  }
  if (lost_marks_ != 0) {
    send(
        Notice{Notice::Level::warning,
               fmt::format("About {} marks came faster than they could be kept. Mark longer spans, "
                           "or fewer blocks.",
                           units::count(lost_marks_))});
  }
  end_.time = std::max(end_.time, time);
  send(end_);
}

}  // namespace cagtp::trace::detail
