#include "engine/launches/cuda/block_log.hpp"

#include <algorithm>
#include <memory>

#include "engine/runtime/gpu.hpp"

namespace cagtp::detail {

BlockLog::BlockLog(int ordinal, Recorder& recorder)
    : recorder_{&recorder},
      memory_{gpu_memory(ordinal), sizeof(StampLog) + sizeof(BlockStamp) * StampLog::capacity} {
  memory_.memory()->clear(memory_.as(), sizeof(StampLog));
}

std::uint32_t BlockLog::add_series() {
  series_.emplace_back();
  return static_cast<std::uint32_t>(series_.size() - 1);
}

std::uint32_t BlockLog::add_launch(std::uint8_t kind, std::uint32_t blocks, trace::Time called) {
  Series& series = series_.back();
  launches_.push_back(
      {called, 0, static_cast<std::uint32_t>(series_.size() - 1), series.blocks, blocks, kind});
  series.blocks += blocks;
  return static_cast<std::uint32_t>(launches_.size() - 1);
}

BlockLog::Lane& BlockLog::lane_for(std::uint16_t sm, trace::Time started) {
  auto& lanes = lanes_[sm];
  const auto free =
      std::ranges::find_if(lanes, [&](const Lane& lane) { return lane.free_from <= started; });
  return free != lanes.end() ? *free : lanes.emplace_back(Lane{workers_++, started});
}

trace::TaskRecord BlockLog::record_of(const BlockStamp& stamp, const ClockFit& clock) {
  Launch& launch = launches_[stamp.launch];
  Series& series = series_[launch.series];
  const std::uint64_t time_through = launch.seen++ / launch.blocks;
  while (series.first_ids.size() <= time_through) {
    series.first_ids.push_back(next_id_);
    next_id_ += series.blocks;
  }
  trace::TaskRecord record{.id = series.first_ids[time_through] + launch.position + stamp.block,
                           .submitted = launch.called,
                           .started = clock(stamp.started),
                           .ended = clock(stamp.ended),
                           .sm = stamp.sm,
                           .kind = launch.kind,
                           .flags = stamp.failed ? trace::TaskRecord::failed : std::uint8_t{0}};
  if (!series.replays.empty()) {
    const auto later =
        std::upper_bound(series.replays.begin() + 1, series.replays.end(), record.started);
    record.submitted = *(later - 1);
  }
  Lane& lane = lane_for(stamp.sm, record.started);
  lane.free_from = record.ended;
  record.worker = lane.worker;
  return record;
}

void BlockLog::flush() {
  const auto log = std::make_unique<StampLog>();
  memory_.read(0, log.get(), sizeof(StampLog));
  if (log->count == 0) {
    return;
  }
  std::vector<BlockStamp> stamps(std::min<std::size_t>(log->count, StampLog::capacity));
  memory_.read(sizeof(StampLog), stamps.data(), stamps.size() * sizeof(BlockStamp));
  memory_.memory()->clear(memory_.as(), sizeof(StampLog));
  std::ranges::sort(stamps, {}, &BlockStamp::started);

  const ClockFit clock = recorder_->clock(0);
  std::vector<trace::TaskRecord> records;
  records.reserve(stamps.size());
  for (const BlockStamp& stamp : stamps) {
    records.push_back(record_of(stamp, clock));
  }
  const trace::TaskRecord last = records.back();
  recorder_->add(std::move(records));
  flushed_ = trace::now();
  for (std::uint16_t sm = 0; sm < StampLog::labels; ++sm) {
    if (log->lost[sm] > 0) {
      recorder_->add_lost({static_cast<trace::Time>(log->lost_time[sm]), log->lost[sm],
                           lane_for(sm, INT64_MAX).worker, sm, 0, last.kind},
                          last.started, flushed_);
    }
  }
}

void BlockLog::flush_if_due() {
  if (trace::now() - flushed_ > 250'000'000) {
    flush();
  }
}

}  // namespace cagtp::detail
