#include "engine/runtime/recorder.hpp"

#include <algorithm>
#include <set>
#include <utility>

#include <unistd.h>

#include "engine/runtime/cupti_merge.hpp"
#include "engine/runtime/dependencies.hpp"
#include "engine/runtime/errors.hpp"
#include "engine/trace/cupti/counter_sampler.hpp"

namespace cagtp {
namespace {

constexpr std::chrono::milliseconds send_interval{33};
constexpr std::size_t max_piled_records = 8'000'000;
constexpr std::size_t max_piled_spans = 100'000;
constexpr std::size_t max_piled_plans = 2'000;
constexpr std::size_t max_piled_links = 1'000'000;
constexpr std::size_t records_an_event = 65'536;
constexpr double burst_seconds = 0.3;  // of the record rate, which a short run may use at once
constexpr trace::Time cupti_interval = 250'000'000;
constexpr trace::Time clock_lifetime = 1'000'000'000;

void widen(trace::Gap& gap, trace::Time from, trace::Time to, std::uint64_t dropped) {
  gap.from = gap.dropped == 0 ? from : std::min(gap.from, from);
  gap.to = gap.dropped == 0 ? to : std::max(gap.to, to);
  gap.dropped += dropped;
}

}  // namespace

trace::RunDevice describe_processor(const Processor& processor) {
  // A GPU that is split between processors shows all its SMs in each, since any may be used.
  const int sms = processor.gpu ? cuda(processor.ordinal).sms() : processor.sms;
  return {processor.id, processor.name, processor.gpu, static_cast<std::uint32_t>(sms)};
}

Recorder::Recorder(trace::Sink& sink, trace::RunBegin begin, const Device& device,
                   RecorderOptions options)
    : sink_{sink},
      options_{options},
      begin_{std::move(begin)},
      run_{begin_.run},
      running_(device.processors().size()),
      allowance_{static_cast<double>(options.records_per_second) * burst_seconds} {
  if (options.cupti && device.has_gpu()) {
    try {
      cupti_ = std::make_unique<trace::CuptiCapture>(detail::call_cuda, options.own_program);
      merge_ = std::make_unique<detail::CuptiMerge>(device);
    } catch (const Error& error) {
      cupti_problem_ = error.what();
    }
  }
  if (cupti_ && options.counter_interval != 0) {
    start_counters(device);
  }
  for (const auto& processor : device.processors()) {
    clocks_.emplace_back();
    if (processor.gpu) {
      const auto& clock = clocks_.back().emplace(processor.ordinal);
      if (cupti_) {
        merge_->note_sample(processor.ordinal, clock.latest());
      }
    }
  }
  if (cupti_) {
    place(cupti_->so_far(false), INT64_MIN, 0);  // for the clock kernels
    for (const auto& sampler : samplers_) {
      sampler->set_running(true);
    }
  }
}

void Recorder::start_counters(const Device& device) try {
  std::set<int> started;
  for (const auto& processor : device.processors()) {
    if (processor.gpu && started.insert(processor.ordinal).second) {
      samplers_.push_back(
          std::make_unique<trace::CounterSampler>(processor.ordinal, options_.counter_interval));
    }
  }
} catch (const Error& error) {
  sink_.send(trace::Notice{trace::Notice::Level::warning,
                           std::string{"Counters are not recorded. "} + error.what()});
}

/// They wait in the GPU's buffer until the run is over, so that reading them does not slow it.
void Recorder::send_counters() {
  for (const auto& sampler : std::exchange(samplers_, {})) {
    sampler->set_running(false);
    bool lost = false;
    for (bool more = true; more;) {
      trace::CounterSampler::Samples samples = sampler->take();
      for (trace::Counter& counter : samples.counters) {
        counter.run = run_;
        if (merge_->place(counter, clocks(), {begin_.time, ended_.value_or(INT64_MAX)})) {
          sink_.send(std::move(counter));
        }
      }
      more = samples.more;
      lost = lost || samples.overflowed;
    }
    if (lost) {
      sink_.send(
          trace::Notice{trace::Notice::Level::warning,
                        "The counters cover only the start of this run: their buffer was full."});
    }
  }
}

std::vector<detail::ClockFit> Recorder::clocks() const {
  std::vector<detail::ClockFit> fits(clocks_.size());
  for (std::size_t p = 0; p < fits.size(); ++p) {
    fits[p] = clock(p);
  }
  return fits;
}

void Recorder::begin() {
  // The sender writes RunBegin, so that the run does not wait for the sink.
  sender_ = std::thread{&Recorder::send_until_stopped, this};
  begin_.time = sent_until_ = piled_until_ = trace::now();
  begun_.store(true, std::memory_order_release);
}

Recorder::~Recorder() { abandon(); }

void Recorder::abandon() {
  if (sender_.joinable()) {
    stop_.notify();
    sender_.join();
  }
}

void Recorder::finish() {
  if (!begun_) {
    return;
  }
  trace::RunEnd end{.run = run_, .time = ended_.value_or(trace::now())};
  abandon();
  for (auto& clock : clocks_) {
    if (clock) {
      const auto& sample = clock->check();
      if (cupti_) {
        merge_->note_sample(clock->ordinal(), sample);
      }
      end.clock_error = std::max(end.clock_error, clock->error());
      end.clock_drift = clock->fit().drift * 1e9;
    }
  }
  if (sink_error_) {
    std::rethrow_exception(sink_error_);
  }
  send_pile(end.time, true);

  if (const auto cupti = std::move(cupti_)) {
    sink_.send(place(cupti->finish(), end.time, 1));
    send_counters();
    end.clock_error = std::max(end.clock_error, merge_->error());
    end.unknown_spans = merge_->unknown();
  }
  end.tasks = tasks_;
  end.unknown_spans += lost_spans_;
  sink_.send(end);
}

/// Keeps what lies in the run, up to a quarter of the records that the rate allows in `seconds`.
trace::Spans Recorder::place(trace::Activities activities, trace::Time to, double seconds) {
  const std::vector<detail::ClockFit> fits = clocks();
  const double most = static_cast<double>(options_.records_per_second) * seconds / 4;
  const std::lock_guard lock{merge_mutex_};
  trace::Spans spans =
      merge_->place(std::move(activities), fits,
                    {begin_.time, to,
                     options_.records_per_second > 0 ? static_cast<std::size_t>(most) : SIZE_MAX});
  spans.run = run_;
  return spans;
}

void Recorder::add_residency(int ordinal, std::uint64_t began, std::uint64_t ended) {
  if (const std::lock_guard lock{merge_mutex_}; merge_) {
    merge_->note_residency(ordinal, began, ended);
  }
}

void Recorder::ignore_this_thread() {
  if (const std::lock_guard lock{merge_mutex_}; merge_) {
    merge_->ignore_thread(static_cast<std::uint32_t>(gettid()));
  }
}

detail::ClockFit Recorder::clock(std::size_t processor) const {
  const std::lock_guard lock{mutex_};
  const auto& clock = clocks_[processor];
  return clock ? clock->fit() : detail::ClockFit{};
}

void Recorder::refresh_clocks() {
  if (cupti_) {
    return;  // its spans are converted later, so one fit must serve the whole run
  }
  const std::lock_guard lock{mutex_};
  for (auto& clock : clocks_) {
    if (clock && trace::now() - clock->latest().host_time > clock_lifetime) {
      clock->refit();
    }
  }
}

void Recorder::add(std::vector<trace::TaskRecord> records, std::optional<RunningTasks> running) {
  const std::lock_guard lock{mutex_};
  if (running) {
    running_[running->processor] = std::move(*running);
  }
  if (records.empty()) {
    return;
  }
  queued_ -= static_cast<std::int64_t>(records.size());
  if (pile_.records < max_piled_records) {
    pile_.records += records.size();
    pile_.chunks.push_back(std::move(records));
    return;
  }
  detail::Loads totals;
  for (const auto& task : records) {
    totals.add(task);
    widen(pile_.gap, task.started, task.ended, 1);
  }
  for (const auto& load : pile_.lost) {
    totals.add(load);
  }
  pile_.lost = totals.take();
}

void Recorder::add_lost(const trace::WorkerLoad& lost, trace::Time from, trace::Time to) {
  const std::lock_guard lock{mutex_};
  queued_ -= static_cast<std::int64_t>(lost.tasks);
  pile_.lost.push_back(lost);
  widen(pile_.gap, from, to, lost.tasks);
}

void Recorder::add_span(const std::string& name, trace::Span span) {
  static thread_local const auto this_thread = static_cast<std::uint32_t>(gettid());
  const std::lock_guard lock{mutex_};
  auto& names = pile_.spans.names;
  auto& spans = pile_.spans.spans;
  if (spans.size() >= max_piled_spans) {
    ++lost_spans_;
    return;
  }
  span.name = static_cast<std::uint32_t>(std::ranges::find(names, name) - names.begin());
  if (span.name == names.size()) {
    names.push_back(name);
  }
  if (span.category == trace::Span::Category::host) {
    span.lane = this_thread;
  }
  spans.push_back(span);
}

void Recorder::add_submitted(std::int64_t tasks) {
  const std::lock_guard lock{mutex_};
  queued_ = std::max<std::int64_t>(queued_, 0) + tasks;
}

void Recorder::add_plan(std::shared_ptr<const detail::PlanData> plan, std::uint64_t first_id) {
  const std::lock_guard lock{mutex_};
  if ((!plan->dependencies.empty() || plan->rounds > 1) && pile_.plans.size() < max_piled_plans) {
    pile_.plans.emplace_back(std::move(plan), first_id);
  }
}

void Recorder::mark_idle() {
  const std::lock_guard lock{mutex_};
  queued_ = 0;
}

void Recorder::send_until_stopped() {
  while (!begun_.load(std::memory_order_acquire)) {
    std::this_thread::yield();
  }
  const auto announce = [this] {
    announced_.store(true, std::memory_order_release);
    announced_.notify_all();
  };
  try {
    sink_.send(begin_);
    announce();
    trace::Time asked_cupti = begin_.time;
    while (stop_.wait(0, send_interval), stop_.count() == 0) {
      send_pile(trace::now(), false);
      if (cupti_ && trace::now() - asked_cupti > cupti_interval) {
        // A resident kernel holds back every record. Forcing costs running kernels their ends, and
        // only for a resident one do we know that ourselves.
        trace::Spans spans = place(cupti_->so_far(begin_.pool && options_.own_program), INT64_MAX,
                                   1e-9 * cupti_interval);
        if (!spans.spans.empty()) {
          sink_.send(std::move(spans));
        }
        asked_cupti = trace::now();
      }
    }
  } catch (...) {
    sink_error_ = std::current_exception();
    announce();
  }
}

void Recorder::send_pile(trace::Time to, bool last) {
  Pile pile;
  trace::Occupancy occupancy{.run = run_, .from = sent_until_, .to = to};
  std::vector<trace::WorkerLoad> running;
  {
    const std::lock_guard lock{mutex_};
    std::swap(pile, pile_);
    occupancy.queued = static_cast<std::uint64_t>(std::max<std::int64_t>(queued_, 0));
    // The interval ends where knowledge of the running tasks does.
    for (const RunningTasks& some : running_) {
      if (!last && !some.tasks.empty()) {
        occupancy.to = std::min(occupancy.to, some.seen);
        running.insert(running.end(), some.tasks.begin(), some.tasks.end());
      }
    }
  }
  send_plans(pile);
  send_records(pile, std::max<trace::Time>(to - std::exchange(piled_until_, to), 0));
  if (!pile.spans.spans.empty()) {
    pile.spans.run = run_;
    sink_.send(std::move(pile.spans));
  }
  if (last || occupancy.to > occupancy.from) {
    occupancy.to = std::max(occupancy.to, occupancy.from);
    send_occupancy(std::move(occupancy), std::move(running));
  }
}

void Recorder::send_plans(Pile& pile) {
  std::size_t links_left = max_piled_links;
  for (const auto& [plan, first_id] : std::exchange(pile.plans, {})) {
    trace::Dependencies dependencies = detail::dependencies_of(*plan, first_id, links_left);
    dependencies.run = run_;
    links_left -= dependencies.links.size();
    sink_.send(std::move(dependencies));
  }
}

void Recorder::send_records(Pile& pile, trace::Time interval) {
  const auto rate = static_cast<double>(options_.records_per_second);
  allowance_ =
      std::min(rate * burst_seconds, allowance_ + rate * 1e-9 * static_cast<double>(interval));
  // Over the allowance, keep what started first, so that the gap is one interval for all lanes.
  trace::Time cut = INT64_MAX;
  if (rate > 0 && static_cast<double>(pile.records) > std::max(0.0, allowance_)) {
    std::vector<trace::Time> starts;
    starts.reserve(pile.records);
    for (const auto& chunk : pile.chunks) {
      std::ranges::transform(chunk, std::back_inserter(starts), &trace::TaskRecord::started);
    }
    const auto first_left = starts.begin() + static_cast<std::ptrdiff_t>(std::max(0.0, allowance_));
    std::ranges::nth_element(starts, first_left);
    cut = *first_left;
  }

  trace::Tasks kept{.run = run_};
  const auto send_kept = [&] {
    allowance_ -= static_cast<double>(kept.records.size());
    sink_.send(std::exchange(kept, {.run = run_}));
  };
  for (auto& chunk : pile.chunks) {
    for (const auto& task : std::exchange(chunk, {})) {
      loads_.add(task);
      if (task.started < cut) {
        kept.records.push_back(task);
      } else {
        widen(pile.gap, task.started, task.ended, 1);
      }
    }
    if (kept.records.size() >= records_an_event) {
      send_kept();
    }
  }
  if (!kept.records.empty()) {
    send_kept();
  }
  for (const auto& load : pile.lost) {
    loads_.add(load);
  }
  if (pile.gap.dropped > 0) {
    pile.gap.run = run_;
    sink_.send(pile.gap);
  }
}

void Recorder::send_occupancy(trace::Occupancy occupancy, std::vector<trace::WorkerLoad> running) {
  sent_until_ = occupancy.to;
  occupancy.workers = loads_.take(std::move(running), occupancy.to);
  for (const auto& load : occupancy.workers) {
    tasks_ += load.tasks;
  }
  // One empty interval says that the pool went idle; more would only grow the file.
  const bool idle = occupancy.workers.empty() && occupancy.queued == 0;
  if (!std::exchange(was_idle_, idle) || !idle) {
    sink_.send(std::move(occupancy));
  }
}

}  // namespace cagtp
