#include <algorithm>
#include <array>
#include <utility>

#include "engine/pool/host/bit_set.hpp"
#include "engine/pool/host/feeder.hpp"
#include "engine/pool/host/slot_stores.hpp"

namespace cagtp::detail {
namespace {

constexpr std::size_t records_a_flush = 4096;
constexpr trace::Time flush_interval = 10'000'000;

/// What `slot.write` would do for an Op::task, without building the Message first: the host's
/// dispatch rate is bound by its stores, and by loads that wait for them. Reads all `inline_bytes`.
void write_task(Slot& slot, const void* payload, std::uint32_t index, std::uint32_t job,
                std::uint32_t kind, std::uint32_t flags, std::uint32_t sequence, bool streams) {
  static_assert(offsetof(Message, index) == 44 && offsetof(Message, job) == 48 &&
                offsetof(Message, kind) == 52 && offsetof(Message, flags) == 55);
  const auto* bytes = static_cast<const std::byte*>(payload);
  const std::uint32_t extras[] = {job, 0, kind, flags << 8U};
#pragma GCC unroll 4
  for (std::size_t i = 0; i < 4; ++i) {
    Part part{.c = index, .tag = (extras[i] << 16U) | (sequence & 0xffffU)};
    std::memcpy(&part, bytes + 12 * i, i < 3 ? 12 : 4);
    streams ? stream_part(slot.parts[i], part) : store_part(slot.parts[i], part);
  }
}

/// Feeds the slot variants. A slot goes idle → ready when the host writes a message, and back when
/// the host has seen the receipt; a worker needs no third state to say that it is running.
class SlotFeeder final : public Feeder {
 public:
  explicit SlotFeeder(const FeederSetup& setup)
      : Feeder{setup},
        depth_{setup.options.variant == Variant::double_slot ? 2U : 1U},
        shared_{
            .common = common_,
            .slots = make<Slot>(Place::host, std::size_t{share_.workers()} * depth_),
            .receipts = make<SealedReceipt>(Place::host, std::size_t{share_.workers()} * depth_),
            .starts = make<SealedStart>(Place::host, std::size_t{share_.workers()} * depth_),
            .served = make<std::uint32_t>(Place::device, share_.workers()),
            .depth = depth_},
        workers_(share_.workers()),
        held_(std::size_t{share_.workers()} * depth_),
        busy_{share_.workers()},
        holding_{BitSet{share_.workers()}, BitSet{share_.workers()}} {
    for (std::uint32_t w = 0; w < share_.workers(); ++w) {
      workers_[w].queue = setup.dispatcher.routes().queue_of(share_.first_worker + w);
      holding_[0].insert(w);
    }
  }

  ~SlotFeeder() override { close_worker_group(); }

  bool collect() override {
    if (in_hand_ == 0) {
      return false;
    }
    const std::size_t before = in_hand_;
    const trace::Time began = recorder_ != nullptr ? trace::now() : 0;
    const bool reported = read_reports();
    // The workers' writes have left these lines out of the cache; ask for all before using any.
    busy_.for_each([&](std::uint32_t w) {
      __builtin_prefetch(&shared_.receipts[std::size_t{w} * depth_]);
      return true;
    });
    busy_.for_each([&](std::uint32_t w) {
      while (collect_from(w)) {
      }
      return true;
    });
    if (recorder_ != nullptr) {
      stamp_collection(began);
    }
    return reported || in_hand_ != before;
  }

  bool fill(std::uint32_t round) override {
    WorkerGroup& group = worker_group();
    if (round >= depth_ || group.must_give_way()) {
      return false;
    }
    const std::size_t before = in_hand_;
    const std::size_t streams_from = setup_.device.processors()[setup_.processor].gpu
                                         ? before + slots_before_streaming
                                         : SIZE_MAX;
    const std::uint32_t traced = recorder_ != nullptr ? Message::traced : 0;
    ReadyQueues& ready = setup_.dispatcher.ready_queues();
    const bool all_take_tasks = group.all_take_tasks();
    const trace::Time now = recorder_ != nullptr ? trace::now() : 0;
    holding_[round].for_each([&](std::uint32_t w) {
      if (!all_take_tasks && !group.takes_tasks(w)) {
        return true;
      }
      Worker& worker = workers_[w];
      const std::uint32_t slot = slot_of(w, worker.given);
      if (Assignment& assignment = held_[slot].assignment; ready.take(worker.queue, assignment)) {
        const Work& work = *assignment.work;
        Payload remote;
        if (in_hand_ < streams_from) {
          const std::size_t later = slot + prefetch_distance * depth_;
          prefetch_to_write(shared_.slots[std::min(later, held_.size() - 1)]);
        } else if (in_hand_ == streams_from) {
          fence_streaming();
        }
        write_task(shared_.slots[slot], work.payload(assignment.index, remote), assignment.index,
                   slot, work.kind, traced | work.flags(), slot_sequence(worker.given++, depth_),
                   in_hand_ >= streams_from);
        held_[slot].filled = now;
        ++in_hand_;
        busy_.insert(w);
        holding_[round].erase(w);
        if (round + 1 < depth_) {
          holding_[1].insert(w);
        }
      }
      return !ready.empty();
    });
    if (in_hand_ == before) {
      return false;
    }
    if (in_hand_ > streams_from) {
      fence_streaming();
    }
    group.notify();
    return true;
  }

  [[nodiscard]] bool busy() const override { return in_hand_ > 0; }

  [[nodiscard]] bool wants_workers() const override {
    return busy() || !setup_.dispatcher.ready_queues().empty();
  }

  void record_to(Recorder* recorder) override {
    flush_records();
    told_of_running_ = false;
    recorder_ = recorder;
    std::fill_n(shared_.starts, held_.size(), SealedStart{});
  }

  void flush_records() override {
    if (!records_.empty() || std::exchange(told_of_running_, false)) {
      flush(trace::now());
    }
  }

 private:
  struct Worker {
    std::uint32_t given = 0;
    std::uint32_t collected = 0;
    std::uint32_t queue = 0;
  };
  struct HostTimes {
    trace::Time filled = 0;
    trace::Time collected = 0;
  };

  struct Held {
    Assignment assignment;
    trace::Time filled = 0;
    bool reports_closed = false;
    bool failed = false;
  };

  [[nodiscard]] std::uint32_t slot_of(std::uint32_t worker, std::uint32_t n) const {
    return worker * depth_ + (n & (depth_ - 1));
  }

  void recall() override {
    while (collect()) {
    }
    busy_.for_each([&](std::uint32_t w) {
      if (worker_group().takes_tasks(w)) {
        return true;
      }
      for (Worker& worker = workers_[w]; worker.given != worker.collected; --in_hand_) {
        const std::uint32_t slot = slot_of(w, --worker.given);
        shared_.slots[slot].write({}, slot_sequence(worker.given, depth_) - 1);
        setup_.dispatcher.ready_queues().put_back(worker.queue, held_[slot].assignment);
      }
      busy_.erase(w);
      holding_[1].erase(w);
      holding_[0].insert(w);
      return true;
    });
  }

  bool collect_from(std::uint32_t w) {
    Worker& worker = workers_[w];
    const std::uint32_t slot = slot_of(w, worker.collected);
    Held& held = held_[slot];
    Receipt receipt{};
    if (!shared_.receipts[slot].read(receipt, slot_sequence(worker.collected, depth_)) ||
        ((receipt.duration_high & Receipt::reported) != 0 && !held.reports_closed)) {
      return false;
    }
    held.reports_closed = false;
    const bool failed = std::exchange(held.failed, false);
    if (recorder_ != nullptr) {
      record(w, slot, receipt, failed);
    }
    --in_hand_;
    const bool more = ++worker.collected != worker.given;
    holding_[more ? 1 : 0].insert(w);
    if (!more) {
      busy_.erase(w);
      holding_[1].erase(w);
    }
    setup_.dispatcher.finish(held.assignment, failed);
    return more;
  }

  /// Its start and end stay on the device's timer until the flush.
  void record(std::uint32_t w, std::uint32_t slot, const Receipt& receipt, bool failed) {
    const Assignment& assignment = held_[slot].assignment;
    host_times_.push_back({held_[slot].filled});
    records_.push_back({.id = assignment.id,
                        .submitted = assignment.released,
                        .started = static_cast<trace::Time>(receipt.started),
                        .ended = static_cast<trace::Time>(receipt.started + receipt.duration()),
                        .worker = static_cast<std::uint16_t>(w),
                        .sm = static_cast<std::uint16_t>(load(common_.sm_of[w])),
                        .kind = assignment.work->kind,
                        .device = setup_.processor,
                        .slot = static_cast<std::uint8_t>(slot & (depth_ - 1)),
                        .flags = static_cast<std::uint8_t>(
                            (failed ? trace::TaskRecord::failed : 0) |
                            (assignment.work->spawned ? trace::TaskRecord::spawned : 0))});
  }

  /// One reading of the clock serves all that a scan has collected.
  void stamp_collection(trace::Time scan_began) {
    if (stamped_ < records_.size()) {
      for (const trace::Time now = trace::now(); stamped_ < records_.size(); ++stamped_) {
        host_times_[stamped_].collected = now;
      }
    }
    if (records_.size() >= records_a_flush || scan_began - flushed_ > flush_interval) {
      flush(scan_began);
    }
  }

  /// No task that had ended by `seen` may be left to collect.
  void flush(trace::Time seen) {
    const ClockFit clock = recorder_->clock(setup_.processor);
    for (std::size_t i = 0; i < records_.size(); ++i) {
      trace::TaskRecord& record = records_[i];
      record.started = clock(static_cast<std::uint64_t>(record.started));
      record.ended = clock(static_cast<std::uint64_t>(record.ended));
      record.filling = {host_times_[i].filled, record.started};
      record.collection = {host_times_[i].collected, record.ended};
    }
    RunningTasks running{setup_.processor, seen};
    busy_.for_each([&](std::uint32_t w) {
      const std::uint32_t slot = slot_of(w, workers_[w].collected);
      if (Start start;
          shared_.starts[slot].read(start, slot_sequence(workers_[w].collected, depth_)) &&
          start.time != 0) {
        running.tasks.push_back({.worker = static_cast<std::uint16_t>(w),
                                 .sm = static_cast<std::uint16_t>(load(common_.sm_of[w])),
                                 .device = setup_.processor,
                                 .running_kind = held_[slot].assignment.work->kind,
                                 .running_since = clock(start.time)});
      }
      return true;
    });
    told_of_running_ = !running.tasks.empty();
    recorder_->add({records_.begin(), records_.end()}, std::move(running));
    records_.clear();
    host_times_.clear();
    stamped_ = 0;
    flushed_ = seen;
  }

  AnySharedState shared_state() override { return shared_; }

  void on_report(const Message& message, std::span<const std::byte> data) override {
    Held& held = held_[message.job];
    const Assignment& assignment = held.assignment;
    if (message.op == Op::spawn) {
      setup_.dispatcher.spawn(assignment, message.kind, data.data(),
                              static_cast<std::uint32_t>(data.size()),
                              share_.first_worker + message.job / depth_);
    } else if (message.op == Op::failure) {
      held.failed = true;
      setup_.dispatcher.blame(*assignment.job, message.kind, assignment.work->batch,
                              assignment.index, failure_text(data));
    } else {
      held.reports_closed = true;
    }
  }

  std::uint32_t depth_;
  SlotSharedState shared_;
  std::vector<Worker> workers_;
  std::vector<Held> held_;  // by slot
  BitSet busy_;
  std::array<BitSet, 2> holding_;  // workers with no task, and with one task and a free slot
  std::size_t in_hand_ = 0;

  Recorder* recorder_ = nullptr;
  std::vector<trace::TaskRecord> records_;
  std::vector<HostTimes> host_times_;  // by record
  std::size_t stamped_ = 0;
  trace::Time flushed_ = 0;
  bool told_of_running_ = false;
};

}  // namespace

std::unique_ptr<Feeder> make_slot_feeder(const FeederSetup& setup) {
  return std::make_unique<SlotFeeder>(setup);
}

}  // namespace cagtp::detail
