#include "engine/pool/host/stamp_reader.hpp"

#include <algorithm>
#include <bit>
#include <utility>

#include "engine/pool/protocol/stamper.hpp"

namespace cagtp::detail {
namespace {

constexpr std::chrono::milliseconds drain_interval{1};
constexpr std::size_t records_a_chunk = 16'384;

/// Two to four million records in all, so that a burst survives a reader that is off its core.
std::uint32_t ring_shift(std::uint32_t workers) {
  const auto fits = static_cast<std::uint32_t>(std::bit_width((std::uint32_t{4} << 20U) / workers));
  return std::min(fits - 1, 16U);
}

std::uint64_t whole(const std::uint32_t (&halves)[2]) {
  return halves[0] | (std::uint64_t{halves[1]} << 32U);
}

}  // namespace

StampReader::StampReader(QueueSharedState& shared, const Processor& processor, std::uint8_t number,
                         Recorder& recorder, const std::atomic<std::uint64_t>& next_id)
    : shared_{shared},
      number_{number},
      recorder_{recorder},
      next_id_{next_id},
      progress_(shared.common.workers, Progress{.latest = trace::now()}) {
  const std::size_t workers = shared.common.workers;
  const std::uint32_t shift = ring_shift(shared.common.workers);
  Memory& host = memory_of(processor, Place::host);
  rings_ = Allocation::zeroed(host, (workers << shift) * sizeof(SealedStamp));
  words_ = Allocation::zeroed(host, workers * sizeof(StampWords));
  written_ = Allocation::zeroed(memory_of(processor, Place::device), workers * 4);
  shared.stamps = {rings_.as<SealedStamp>(), shift};
  shared.stamp_words = words_.as<StampWords>();
  shared.stamps_written = written_.as<std::uint32_t>();
  thread_ = std::thread{[this] {
    for (bool last = false; !last;) {
      stop_.wait(0, drain_interval);
      last = stop_.count() != 0;
      drain();
    }
  }};
}

StampReader::~StampReader() {
  stop_.notify();
  thread_.join();
  shared_.stamps = {};
}

trace::TaskRecord StampReader::record_of(const Stamp& stamp, const ClockFit& clock) const {
  const std::uint64_t started = whole(stamp.started);
  std::uint64_t id = whole(stamp.id);
  if ((stamp.flags & short_id) != 0) {
    const std::uint64_t next = next_id_;
    id = next - static_cast<std::uint32_t>(next - id);
  } else if (id >= first_spawned_id) {
    id += std::uint64_t{number_} << 46U;
  }
  return {.id = id,
          .submitted = clock(started - stamp.waited),
          .started = clock(started),
          .ended = clock(started + whole({stamp.duration_low, stamp.duration_high})),
          .kind = stamp.kind,
          .device = number_,
          .flags = static_cast<std::uint8_t>(stamp.flags & ~short_id)};
}

void StampReader::drain() {
  const ClockFit clock = recorder_.clock(number_);
  std::vector<trace::TaskRecord> records;
  RunningTasks running{number_, trace::now()};
  for (std::uint32_t w = 0; w < progress_.size(); ++w) {
    Progress& progress = progress_[w];
    StampWords& words = shared_.stamp_words[w];
    const auto ring = shared_.stamps.nth(w);
    const auto worker = static_cast<std::uint16_t>(w);
    const auto sm = static_cast<std::uint16_t>(load(shared_.common.sm_of[w]));
    const std::uint32_t first = progress.read;
    for (Stamp stamp{}; ring.read(progress.read, stamp); ++progress.read) {
      trace::TaskRecord& record = records.emplace_back(record_of(stamp, clock));
      record.worker = worker;
      record.sm = sm;
      progress.latest = record.ended;
      progress.kind = record.kind;
    }
    if (Start start; words.start.read(start, progress.read + 1) && start.time != 0) {
      running.tasks.push_back({.worker = worker,
                               .sm = sm,
                               .device = number_,
                               .running_kind = static_cast<std::uint8_t>(start.kind),
                               .running_since = clock(start.time)});
    }
    if (progress.read != first) {
      store(words.read, progress.read);
    }
    const std::uint64_t dropped = load(words.dropped);
    const std::uint64_t dropped_time = load(words.dropped_time);
    if (dropped != progress.dropped) {
      recorder_.add_lost(
          {static_cast<trace::Time>(dropped_time -
                                    std::exchange(progress.dropped_time, dropped_time)),
           dropped - std::exchange(progress.dropped, dropped), worker, sm, number_, progress.kind},
          progress.latest, trace::now());
    }
    if (records.size() >= records_a_chunk) {
      recorder_.add(std::exchange(records, {}));
      records.reserve(2 * records_a_chunk);
    }
  }
  recorder_.add(std::move(records), std::move(running));
}

}  // namespace cagtp::detail
