#pragma once

#include <atomic>
#include <cstdint>
#include <exception>
#include <memory>
#include <mutex>
#include <optional>
#include <string>
#include <thread>
#include <vector>

#include "engine/runtime/clock.hpp"
#include "engine/runtime/device.hpp"
#include "engine/runtime/event_count.hpp"
#include "engine/runtime/loads.hpp"
#include "engine/trace/events.hpp"

namespace cagtp {
namespace trace {
class CounterSampler;
class CuptiCapture;
struct Activities;
}  // namespace trace

namespace detail {
class CuptiMerge;
struct PlanData;
}  // namespace detail

struct RecorderOptions {
  bool cupti = true;
  /// Records beyond this rate are counted and left out. 0 keeps all that the sink can take.
  std::uint64_t records_per_second = 0;
  /// The run is all that the process does with CUDA, and the graphs that it uses go with it.
  /// CUPTI's records can then be taken while a resident kernel runs, and CUPTI is always detached
  /// after.
  bool own_program = true;
  /// Between samples of the GPUs' hardware counters, which need CUPTI. 0 takes none.
  trace::Time counter_interval = 0;
};

/// What one processor's workers were running at one moment.
struct RunningTasks {
  std::uint8_t processor = 0;
  trace::Time seen = 0;
  std::vector<trace::WorkerLoad> tasks;  // each with its lane, `running_kind` and `running_since`
};

/// Turns one run's task records into events. Executors call it from any thread and never wait for
/// the sink: a thread of its own sends 30 times per second, and what piles up is counted as a gap.
class Recorder {
 public:
  /// Fits the clocks. No resident kernel may be on the device's GPUs now, nor at `finish`.
  Recorder(trace::Sink& sink, trace::RunBegin begin, const Device& device,
           RecorderOptions options = {});
  ~Recorder();

  /// Sends RunBegin: the run's time starts now.
  void begin();
  /// Returns once RunBegin is in the sink. Readers drop a run's events that come before it.
  void await_begin() const { announced_.wait(false, std::memory_order_acquire); }
  /// The run's time ends at the first such call, and not at `finish`.
  void mark_end() { ended_ = ended_.value_or(trace::now()); }

  /// Sends what is left, CUPTI's spans and RunEnd. Throws what the sink threw, if it did.
  void finish();

  /// Stops sending, without RunEnd, for a run that will never end.
  void abandon();

  /// Why a run on a GPU has no CUPTI rows; empty if it has them or did not ask.
  [[nodiscard]] const std::string& cupti_problem() const { return cupti_problem_; }
  [[nodiscard]] bool has_cupti() const { return cupti_ != nullptr; }

  /// From a processor's own timer to the trace's time.
  [[nodiscard]] detail::ClockFit clock(std::size_t processor) const;
  /// Fits the clocks again if they are a second old. No resident kernel may be running.
  void refresh_clocks();

  /// `running` replaces what was last said of that processor. It holds the tasks that had started
  /// and are not among the records so far.
  void add(std::vector<trace::TaskRecord> records, std::optional<RunningTasks> running = {});

  /// A resident kernel has left. The times are on its GPU's timer.
  void add_residency(int ordinal, std::uint64_t began, std::uint64_t ended);

  /// Leaves the calling thread's CUDA calls out of the trace.
  void ignore_this_thread();
  /// Counts tasks whose records were lost on the device between two times.
  void add_lost(const trace::WorkerLoad& lost, trace::Time from, trace::Time to);
  /// A host span goes to the calling thread's lane.
  void add_span(const std::string& name, trace::Span span);
  /// Counts tasks that were handed over, for the queue depth.
  void add_submitted(std::int64_t tasks);
  /// Says what the tasks of a plan wait for. Their ids begin at `first_id`.
  void add_plan(std::shared_ptr<const detail::PlanData> plan, std::uint64_t first_id);
  /// Says that all that was handed over has ended.
  void mark_idle();

 private:
  /// What has gathered since the last send.
  struct Pile {
    std::vector<std::vector<trace::TaskRecord>> chunks;
    std::size_t records = 0;
    std::vector<trace::WorkerLoad> lost;
    trace::Gap gap;
    trace::Spans spans;
    std::vector<std::pair<std::shared_ptr<const detail::PlanData>, std::uint64_t>> plans;
  };

  void send_until_stopped();
  void send_pile(trace::Time to, bool last);
  void send_plans(Pile& pile);
  void send_records(Pile& pile, trace::Time interval);
  void send_occupancy(trace::Occupancy occupancy, std::vector<trace::WorkerLoad> running);
  void start_counters(const Device& device);
  void send_counters();
  [[nodiscard]] std::vector<detail::ClockFit> clocks() const;
  trace::Spans place(trace::Activities activities, trace::Time to, double seconds);

  trace::Sink& sink_;
  RecorderOptions options_;
  trace::RunBegin begin_;
  std::uint32_t run_;
  std::optional<trace::Time> ended_;
  std::vector<std::optional<detail::GpuClock>> clocks_;  // by processor
  std::unique_ptr<trace::CuptiCapture> cupti_;
  std::string cupti_problem_;
  std::vector<std::unique_ptr<trace::CounterSampler>> samplers_;

  mutable std::mutex mutex_;  // guards the clocks and the members down to `queued_`
  Pile pile_;
  std::vector<RunningTasks> running_;  // by processor
  std::uint64_t lost_spans_ = 0;
  std::int64_t queued_ = 0;

  std::mutex merge_mutex_;
  std::unique_ptr<detail::CuptiMerge> merge_;

  // The sender's own.
  detail::Loads loads_;
  trace::Time piled_until_ = 0;
  trace::Time sent_until_ = 0;
  std::uint64_t tasks_ = 0;
  double allowance_ = 0;
  bool was_idle_ = false;
  std::exception_ptr sink_error_;

  std::atomic<bool> begun_{false};
  std::atomic<bool> announced_{false};  // also if the sink refused
  detail::EventCount stop_;
  std::thread sender_;
};

/// A processor as RunBegin names it, without workers.
trace::RunDevice describe_processor(const Processor& processor);

/// Shows its own lifetime as a host span, if there is a recorder.
class HostSpan {
 public:
  HostSpan(Recorder* recorder, const char* name)
      : recorder_{recorder}, name_{name}, started_{recorder != nullptr ? trace::now() : 0} {}
  HostSpan(const HostSpan&) = delete;
  HostSpan& operator=(const HostSpan&) = delete;
  ~HostSpan() {
    if (recorder_ != nullptr) {
      recorder_->add_span(name_, {.started = started_, .ended = trace::now()});
    }
  }

 private:
  Recorder* recorder_;
  const char* name_;
  trace::Time started_;
};

}  // namespace cagtp
