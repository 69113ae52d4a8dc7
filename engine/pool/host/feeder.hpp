#pragma once

#include <array>
#include <cstdint>
#include <memory>
#include <span>
#include <vector>

#include "engine/pool/host/dispatcher.hpp"
#include "engine/pool/host/worker_group.hpp"
#include "engine/runtime/recorder.hpp"

namespace cagtp::detail {

/// What a feeder is made from. It all outlives the feeder.
struct FeederSetup {
  const Device& device;
  std::uint8_t processor;
  const TaskSet& tasks;
  const PoolOptions& options;
  Dispatcher& dispatcher;
  EventCount& host_events;
  const std::atomic<std::uint64_t>& next_id;
};

/// The host's side of one processor's workers: it owns their shared memory and their worker group,
/// hands them the dispatcher's tasks and brings back what they say. Called under the scheduler's
/// lock.
class Feeder {
 public:
  Feeder(const Feeder&) = delete;
  Feeder& operator=(const Feeder&) = delete;
  virtual ~Feeder() = default;

  /// Each returns whether anything moved.
  virtual bool collect() = 0;
  /// Round 0 gives each idle worker a task, and round 1 what more they can hold. All feeders get
  /// their round 0 first, so the processors of a pool pull work as they come free.
  virtual bool fill(std::uint32_t round) = 0;

  /// Whether the workers have anything in hand.
  [[nodiscard]] virtual bool busy() const = 0;
  /// Whether workers that are away should come.
  [[nodiscard]] virtual bool wants_workers() const { return busy(); }

  /// Tells the workers about jobs that were cancelled in their hands.
  virtual void pass_on_cancellations() {}
  /// While the worker group is away.
  virtual void record_to(Recorder* recorder) = 0;
  /// Hands the recorder whatever records are held back.
  virtual void flush_records() {}

  WorkerGroup& worker_group() { return *worker_group_; }
  void start_worker_group() {
    recall();
    worker_group_->start(shared_state());
  }

  /// See WorkerGroup::book.
  std::function<void()> book_worker_group(const StreamMarks& after, Signal until) {
    if (!worker_group_->present()) {
      recall();
    }
    return worker_group_->book(shared_state(), after, until);
  }

 protected:
  explicit Feeder(const FeederSetup& setup);

  /// Zeroed memory that lives as long as the feeder.
  template <class T>
  T* make(Place place, std::size_t count = 1) {
    return memory_.emplace_back(allocate(place, count * sizeof(T))).template as<T>();
  }
  /// The same on the device, and not zeroed.
  template <class T>
  T* reserve(std::size_t count) {
    Memory& memory = memory_of(setup_.device.processors()[setup_.processor], Place::device);
    return memory_.emplace_back(memory, count * sizeof(T)).template as<T>();
  }
  [[nodiscard]] Allocation allocate(Place place, std::size_t bytes) const;

  /// Calls `on_report` for each whole report that has arrived.
  bool read_reports();

  /// First in a derived destructor, since the workers use its memory.
  void close_worker_group() { worker_group_.reset(); }

  FeederSetup setup_;
  Share share_;
  SharedState common_{};

 private:
  virtual AnySharedState shared_state() = 0;

  /// While the workers are away: takes back what was handed to one that may not return at once.
  virtual void recall() {}
  /// `data` is the descriptor of a spawn or the FailureText of a failure.
  virtual void on_report(const Message& message, std::span<const std::byte> data) = 0;

  std::vector<Allocation> memory_;
  std::unique_ptr<WorkerGroup> worker_group_;
  std::uint32_t reports_read_ = 0;
  std::array<std::byte, max_task_bytes + inline_bytes> data_{};  // of a report in several messages
  std::size_t gathered_ = 0;
};

std::unique_ptr<Feeder> make_slot_feeder(const FeederSetup& setup);
std::unique_ptr<Feeder> make_queue_feeder(const FeederSetup& setup);

inline FailureText failure_text(std::span<const std::byte> data) {
  FailureText text{};
  std::memcpy(&text, data.data(), sizeof text);
  return text;
}

}  // namespace cagtp::detail
