#include "engine/launches/cuda/block_log.hpp"

#include <algorithm>
#include <span>
#include <utility>

#include "engine/pool/protocol/stamper.hpp"
#include "engine/runtime/cuda/api.hpp"
#include "engine/runtime/gpu.hpp"
#include "engine/runtime/plan_data.hpp"

namespace cagtp::detail {
namespace {

constexpr std::chrono::milliseconds copy_interval{10};
constexpr std::uint64_t ring_capacity = std::uint64_t{1} << StampLog::shift;
constexpr std::uint64_t stamps_a_copy = 65'536;

std::uint64_t joined(const std::uint32_t (&halves)[2]) {
  return halves[0] | (std::uint64_t{halves[1]} << 32U);
}

std::uint64_t start_in(std::uint64_t running) { return running & ~std::uint64_t{0xff}; }

std::uint16_t sm_of(std::uint32_t seat) {
  return static_cast<std::uint16_t>(seat / StampLog::warps);
}

}  // namespace

BlockLog::BlockLog(int ordinal, Recorder& recorder)
    : ordinal_{ordinal},
      recorder_{recorder},
      memory_{gpu_memory(ordinal), sizeof(StampLog) + sizeof(SealedBlockStamp) * ring_capacity},
      head_{pinned_memory(ordinal), sizeof(StampLog)},
      stamps_{pinned_memory(ordinal), sizeof(SealedBlockStamp) * stamps_a_copy},
      latest_{.ended = trace::now()} {
  const OnGpu on{ordinal};
  check(cudaMemsetAsync(memory_.as(), 0, memory_.bytes(), tracers_stream(ordinal)), "tracing");
  check(cudaStreamSynchronize(tracers_stream(ordinal)), "tracing");
  thread_ = std::thread{[this] {
    recorder_.ignore_this_thread();
    try {
      while (stop_.wait(0, copy_interval), stop_.count() == 0) {
        drain(false);
      }
    } catch (const std::exception&) {
      error_ = std::current_exception();
    }
  }};
}

BlockLog::~BlockLog() { stop_thread(); }

void BlockLog::stop_thread() {
  if (thread_.joinable()) {
    stop_.notify();
    thread_.join();
  }
}

void BlockLog::finish() {
  stop_thread();
  if (error_) {
    std::rethrow_exception(error_);
  }
  drain(true);
}

void BlockLog::begin_plan(std::shared_ptr<const PlanData> plan) {
  const std::lock_guard lock{mutex_};
  recorder_.add_plan(std::move(plan), next_id_);
}

std::uint32_t BlockLog::add_series(std::uint32_t position) {
  const std::lock_guard lock{mutex_};
  series_.push_back({.position = position});
  return static_cast<std::uint32_t>(series_.size() - 1);
}

std::uint32_t BlockLog::add_launch(std::uint8_t kind, std::uint32_t blocks, trace::Time called) {
  const std::lock_guard lock{mutex_};
  Launch& launch = launches_.emplace_back(Launch{.called = called, .blocks = blocks, .kind = kind});
  if (called != 0) {
    launch.position = std::exchange(next_id_, next_id_ + blocks);
  } else {
    launch.series = static_cast<std::uint32_t>(series_.size() - 1);
    launch.position = std::exchange(series_.back().blocks, series_.back().blocks + blocks);
  }
  return static_cast<std::uint32_t>(launches_.size() - 1);
}

std::uint32_t BlockLog::add_generations(std::uint8_t kind) {
  const std::lock_guard lock{mutex_};
  launches_.push_back({.kind = kind});
  return static_cast<std::uint32_t>(launches_.size() - 1);
}

void BlockLog::note_replay(std::uint32_t series, std::shared_ptr<const PlanData> plan) {
  const std::lock_guard lock{mutex_};
  series_[series].plan = std::move(plan);
  series_[series].replays.push_back(trace::now());
}

void BlockLog::copy(void* to, const void* from, std::size_t bytes) const {
  cudaStream_t stream = tracers_stream(ordinal_);
  check(cudaMemcpyAsync(to, from, bytes, cudaMemcpyDefault, stream), "copying blocks' stamps");
  check(cudaStreamSynchronize(stream), "copying blocks' stamps");
}

/// A ticket without its stamp is either about to get it, or found the ring full. The second is
/// certain once blocks have been lost and the ticket is older than the last drain.
std::vector<BlockStamp> BlockLog::take_stamps(const StampLog::Totals& totals, bool last) {
  const bool any_lost = std::ranges::any_of(totals.lost, [](auto count) { return count > 0; });
  const std::uint64_t settled = last ? totals.tickets : (any_lost ? totals_.tickets : 0);
  const std::uint64_t end = std::min<std::uint64_t>(totals.tickets, read_ + ring_capacity);
  const auto* ring = reinterpret_cast<const SealedBlockStamp*>(on_device() + 1);
  std::vector<BlockStamp> stamps;
  stamps.reserve(end - read_);
  while (read_ < end) {
    const std::uint64_t place = read_ % ring_capacity;
    const std::uint64_t count = std::min({end - read_, ring_capacity - place, stamps_a_copy});
    copy(stamps_.as(), ring + place, count * sizeof *ring);
    const auto lap = static_cast<std::uint32_t>(read_ / ring_capacity + 1);
    for (const auto& cell : std::span{stamps_.as<SealedBlockStamp>(), count}) {
      if (BlockStamp stamp{}; cell.read(stamp, lap)) {
        stamps.push_back(stamp);
      } else if (read_ >= settled) {
        return stamps;
      }
      ++read_;
    }
  }
  read_ = totals.tickets;
  return stamps;
}

/// Only the stamps say how often a graph's loop went round, so a plan's ids are known only now.
void BlockLog::follow(const Series& series) {
  const PlanData& plan = *series.plan;
  const std::uint64_t done = next_id_ - latest_plan_id_;
  if (&plan != latest_plan_ || done % plan.tasks != series.position ||
      done / plan.tasks >= plan.rounds) {
    next_id_ = std::max<std::uint64_t>(next_id_, series.position);
    latest_plan_ = &plan;
    latest_plan_id_ = next_id_ - series.position;
    recorder_.add_plan(series.plan, latest_plan_id_);
  }
}

void BlockLog::identify(const BlockStamp& stamp, trace::TaskRecord& record) {
  Launch& launch = launches_[stamp.launch];
  record.id = launch.position + stamp.block;
  record.kind = launch.kind;
  record.submitted = launch.called;
  if (launch.blocks == 0) {
    record.id = first_spawned_id + spawned_++;
    record.submitted = record.started - stamp.block;
    record.flags |= trace::TaskRecord::spawned;
    return;
  }
  if (launch.called != 0) {
    return;
  }
  Series& series = series_[launch.series];
  const std::uint64_t time_through = launch.seen++ / launch.blocks;
  while (series.first_ids.size() <= time_through) {
    follow(series);
    series.first_ids.push_back(next_id_);
    next_id_ += series.blocks;
  }
  record.id += series.first_ids[time_through];
  if (!series.replays.empty()) {
    record.submitted =
        *(std::upper_bound(series.replays.begin() + 1, series.replays.end(), record.started) - 1);
  }
}

std::size_t BlockLog::free_lane(std::uint16_t sm, trace::Time started) {
  auto& lanes = lanes_[sm];
  const auto free =
      std::ranges::find_if(lanes, [&](const Lane& lane) { return lane.free_from <= started; });
  if (free != lanes.end()) {
    return static_cast<std::size_t>(free - lanes.begin());
  }
  lanes.push_back({workers_++, started});
  return lanes.size() - 1;
}

void BlockLog::place(const BlockStamp& stamp, trace::TaskRecord& record) {
  const auto seen = running_.find(stamp.seat);
  const bool has_lane =
      seen != running_.end() && start_in(seen->second.word) == start_in(joined(stamp.started));
  const std::size_t number = has_lane ? seen->second.lane : free_lane(record.sm, record.started);
  if (has_lane) {
    running_.erase(seen);
  }
  Lane& lane = lanes_[record.sm][number];
  lane.free_from = record.ended;
  record.worker = lane.worker;
}

RunningTasks BlockLog::running_tasks(const StampLog& log, const ClockFit& clock, trace::Time seen) {
  // These ended without a stamp.
  std::erase_if(running_, [&](const auto& entry) {
    const auto& [seat, block] = entry;
    if (log.running[seat] != block.word) {
      lanes_[sm_of(seat)][block.lane].free_from = seen;
    }
    return log.running[seat] != block.word;
  });
  RunningTasks running{.seen = seen};
  for (std::uint16_t seat = 0; seat < StampLog::labels * StampLog::warps; ++seat) {
    const std::uint64_t word = log.running[seat];
    if (word == 0) {
      continue;
    }
    const std::uint16_t sm = sm_of(seat);
    const trace::Time since = clock(start_in(word));
    if (!running_.contains(seat)) {
      running_[seat] = {word, free_lane(sm, clock(word | 0xffU))};
    }
    Lane& lane = lanes_[sm][running_[seat].lane];
    lane.free_from = INT64_MAX;
    running.tasks.push_back({.worker = lane.worker,
                             .sm = sm,
                             .running_kind = static_cast<std::uint8_t>(word),
                             .running_since = since});
  }
  return running;
}

void BlockLog::count_lost(const StampLog::Totals& totals) {
  for (std::uint16_t sm = 0; sm < StampLog::labels; ++sm) {
    if (totals.lost[sm] != totals_.lost[sm] || totals.lost_time[sm] != totals_.lost_time[sm]) {
      const std::size_t lane = lanes_[sm].empty() ? free_lane(sm, 0) : 0;
      recorder_.add_lost(
          {static_cast<trace::Time>(totals.lost_time[sm] - totals_.lost_time[sm]),
           totals.lost[sm] - totals_.lost[sm], lanes_[sm][lane].worker, sm, 0, latest_.kind},
          latest_.ended, trace::now());
    }
  }
}

void BlockLog::drain(bool last) {
  const OnGpu on{ordinal_};
  StampLog& log = *head_.as<StampLog>();
  // In this order, a block that is missing from the first copy has its ticket in the second.
  const trace::Time seen = trace::now();
  copy(log.running, on_device()->running, sizeof log.running);
  copy(&log.totals, &on_device()->totals, sizeof log.totals);
  std::vector<BlockStamp> stamps = take_stamps(log.totals, last);
  if (!last && !stamps.empty()) {
    log.read = read_;
    copy(&on_device()->read, &log.read, sizeof log.read);
  }

  std::ranges::sort(stamps, {}, [](const BlockStamp& stamp) { return joined(stamp.started); });
  const ClockFit clock = recorder_.clock(0);
  std::vector<trace::TaskRecord> records;
  records.reserve(stamps.size());
  const std::uint64_t spawned_before = spawned_;
  for (const BlockStamp& stamp : stamps) {
    const std::uint64_t started = joined(stamp.started);
    trace::TaskRecord& record =
        records.emplace_back(trace::TaskRecord{.started = clock(started),
                                               .ended = clock(started + joined(stamp.duration)),
                                               .sm = sm_of(stamp.seat),
                                               .flags = static_cast<std::uint8_t>(stamp.flags)});
    place(stamp, record);
    if (std::uint64_t& word = log.running[stamp.seat]; start_in(word) <= started) {
      word = 0;
    }
    const std::lock_guard lock{mutex_};
    identify(stamp, record);
  }
  recorder_.add_submitted(static_cast<std::int64_t>(spawned_ - spawned_before));
  latest_ = records.empty() ? latest_ : records.back();
  recorder_.add(std::move(records), running_tasks(log, clock, seen));
  count_lost(log.totals);
  totals_ = log.totals;
}

}  // namespace cagtp::detail
