#include "engine/profiler/record/inject/blocks/submission.hpp"

#include <algorithm>
#include <array>
#include <ranges>

#include "engine/profiler/record/block_ends.hpp"
#include "engine/profiler/record/wire.hpp"
#include "engine/trace/argument_names.hpp"

namespace cagtp::trace::detail {
namespace {

/// From the end of one kernel's last block to the start of the next kernel in its stream.
constexpr Time between_kernels = 1200;
/// The most from a launch call's return to the start of its kernel on an idle GPU.
constexpr Time launch_latency = 4000;

/// Of the threads that write one row. The count wraps alike on the GPU.
std::uint32_t threads_per_row(const WatchedLaunch& launch) {
  return launch.shape.threads() *
         static_cast<std::uint32_t>(launch.has_blocks ? 1 : launch.shape.blocks());
}

Time first_start(std::span<const BlockRow> rows) {
  std::uint64_t first = 0;
  for (const BlockRow& row : rows) {
    first = row.started != 0 && (first == 0 || row.started < first) ? row.started : first;
  }
  return static_cast<Time>(first);
}

}  // namespace

bool Submission::has_ended(std::span<const BlockRow> rows) const {
  return std::ranges::all_of(launches, [&](const WatchedLaunch& launch) {
    const auto own = rows.first(launch.rows.count);
    rows = rows.subspan(own.size());
    return std::ranges::all_of(own, [&, threads = threads_per_row(launch)](const BlockRow& row) {
      return row.started != 0 && (!launch.exits || (row.ended != 0 && row.exited == threads));
    });
  });
}

Arguments SubmissionWriter::describe_kernel(const WatchedLaunch& launch, Time cost) {
  LaunchShape shape = launch.shape;
  shape.registers = launch.function->registers;
  shape.shared_memory += launch.function->shared_memory;
  const auto [entry, fresh] = shapes_.try_emplace(shape);
  if (fresh) {
    entry->second = describe(shape, sm_limits(shape.device));
  }
  Arguments arguments = entry->second;
  if (launch.origin) {
    launch.origin->describe(launch.function->name, arguments);
  }
  arguments.push_back({argument::watching_cost, cost});
  return arguments;
}

Time SubmissionWriter::add(const WatchedLaunch& launch, std::span<const BlockRow> rows, Bound bound,
                           Span common) {
  using End = TimedBlock::End;
  const std::vector<TimedBlock> blocks =
      time_blocks(rows, threads_per_row(launch), bound.time - between_kernels);
  const bool measured =
      std::ranges::count(blocks, End::measured, &TimedBlock::end) == std::ssize(rows);
  const auto with_end = [&](Arguments arguments, End end) {
    if (launch.node != 0) {
      arguments.push_back({argument::node, std::int64_t{launch.node}});
    }
    if (end != End::measured) {
      arguments.push_back(
          {argument::end, end == End::inferred ? argument::inferred_end : argument::estimated_end});
    }
    return arguments_.number(arguments);
  };

  common.name = names_.number(launch.function->name);
  Span kernel = common;
  kernel.started = first_start(rows);
  kernel.ended = std::ranges::max(blocks, {}, &TimedBlock::ended).ended;
  // What took the bound tells the end only if it had to wait for this kernel.
  const bool waited = bound.ready < std::min(kernel.ended, bound.time - launch_latency);
  const End end = measured ? End::measured : waited ? End::inferred : End::estimated;
  if (end == End::inferred) {
    kernel.ended = std::max(kernel.ended, bound.time - between_kernels);
  }
  kernel.bytes = launch.grid;
  kernel.lane = launch.stream;

  constexpr Time harmless = 5000;
  const Time cost = watching_cost(launch.shape, launch.exits, sms_);
  if (cost > harmless && cost > (kernel.ended - kernel.started) / 8) {
    modules_.give_up_exits(*launch.function->module);
  }
  kernel.arguments = with_end(describe_kernel(launch, cost), end);
  spans_.push_back(kernel);
  if (!launch.has_blocks) {
    return kernel.ended;
  }
  const std::array lists{with_end({}, End::measured), with_end({}, End::inferred),
                         with_end({}, End::estimated)};
  common.category = Span::Category::block;
  for (const TimedBlock& block : blocks) {
    Span& span = spans_.emplace_back(common);
    span.started = block.started;
    span.ended = block.ended;
    span.bytes = block.block;
    span.lane = block.sm;
    span.arguments = lists[static_cast<std::size_t>(block.end)];
  }
  return kernel.ended;
}

void SubmissionWriter::add(const Submission& submission, std::span<const BlockRow> rows,
                           Bound bound, Time offset) {
  const std::size_t first = spans_.size();
  Span whole{
      .started = never, .correlation = submission.correlation, .category = Span::Category::kernel};
  Gap lost{.from = never};
  // From the last, since a kernel has ended when the next one of its stream starts.
  std::map<std::uint32_t, Time> next_starts;
  for (const WatchedLaunch& launch : submission.launches | std::views::reverse) {
    auto own = rows.last(launch.rows.count);
    rows = rows.first(rows.size() - own.size());
    // A graph may have been given another grid since its rows were set aside.
    own = own.first(std::min<std::size_t>(own.size(), launch.shape.blocks()));
    const Time started = first_start(own);
    if (started == 0) {
      ++unknown_;
      continue;
    }
    Time& next = next_starts[launch.stream];
    whole.device = static_cast<std::uint8_t>(launch.shape.device);
    const Time ended = add(launch, own, next > started ? Bound{next} : bound, whole);
    next = started;
    whole.started = std::min(whole.started, started);
    whole.ended = std::max(whole.ended, ended);
    const std::uint64_t kept = launch.has_blocks ? own.size() : 0;
    if (launch.lost_blocks || (launch.has_blocks && kept < launch.shape.blocks())) {
      lost = {0, std::min(lost.from, started), std::max(lost.to, ended),
              lost.dropped + launch.shape.blocks() - kept};
    }
  }
  if (submission.graph != 0 && whole.ended != 0) {
    whole.lane = graph_lane;
    whole.category = Span::Category::range;
    whole.name = names_.number(fmt::format("graph {}", submission.graph));
    spans_.push_back(whole);
  }
  for (Span& span : std::span{spans_}.subspan(first)) {
    span.started += offset;
    span.ended += offset;
  }
  if (lost.dropped != 0) {
    lost_ = {0, std::min(lost_.dropped != 0 ? lost_.from : never, lost.from + offset),
             std::max(lost_.to, lost.to + offset), lost_.dropped + lost.dropped};
  }
}

void SubmissionWriter::flush(Sink& sink) {
  constexpr std::size_t most_shapes = 10'000;
  if (!spans_.empty()) {
    sink.send(Spans{.names = std::exchange(names_, {}).all(),
                    .spans = std::exchange(spans_, {}),
                    .arguments = std::exchange(arguments_, {}).all()});
  }
  if (lost_.dropped != 0) {
    sink.send(std::exchange(lost_, {}));
  }
  if (unknown_ != 0) {
    sink.send(RunEnd{.unknown_spans = std::exchange(unknown_, 0)});
  }
  if (shapes_.size() > most_shapes) {
    shapes_.clear();
  }
}

}  // namespace cagtp::trace::detail
