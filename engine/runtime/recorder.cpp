#include "engine/runtime/recorder.hpp"

#include <algorithm>
#include <unordered_map>
#include <utility>

#include <unistd.h>

#include "engine/runtime/cupti_merge.hpp"
#include "engine/runtime/dependencies.hpp"
#include "engine/runtime/errors.hpp"

namespace cagtp {
namespace {

constexpr std::chrono::milliseconds send_interval{33};
constexpr std::size_t max_piled_records = 8'000'000;
constexpr std::size_t max_piled_spans = 100'000;
constexpr std::size_t max_piled_plans = 2'000;
constexpr std::size_t max_piled_links = 1'000'000;
constexpr std::size_t records_an_event = 65'536;
constexpr double burst_seconds = 0.3;  // of the record rate, which a short run may use at once
constexpr trace::Time clock_lifetime = 1'000'000'000;

void widen(trace::Gap& gap, trace::Time from, trace::Time to, std::uint64_t dropped) {
  gap.from = gap.dropped == 0 ? from : std::min(gap.from, from);
  gap.to = gap.dropped == 0 ? to : std::max(gap.to, to);
  gap.dropped += dropped;
}

trace::WorkerLoad load_of(const trace::TaskRecord& task) {
  return {task.ended - task.started, 1, task.worker, task.sm, task.device, task.kind};
}

/// Sums loads by worker.
class Totals {
 public:
  void add(const trace::WorkerLoad& load) {
    auto& [total, by_kind] = workers_[(std::uint32_t{load.device} << 16U) | load.worker];
    by_kind.resize(std::max<std::size_t>(by_kind.size(), load.kind + 1U));
    by_kind[load.kind] += load.busy + 1;
    total = {total.busy + load.busy, total.tasks + load.tasks, load.worker, load.sm, load.device};
  }

  [[nodiscard]] std::vector<trace::WorkerLoad> list() const {
    std::vector<trace::WorkerLoad> loads;
    for (const auto& [key, worker] : workers_) {
      const auto& [total, by_kind] = worker;
      loads.push_back(total);
      loads.back().kind =
          static_cast<std::uint8_t>(std::ranges::max_element(by_kind) - by_kind.begin());
    }
    std::ranges::sort(loads, {},
                      [](const auto& load) { return std::pair{load.device, load.worker}; });
    return loads;
  }

 private:
  std::unordered_map<std::uint32_t, std::pair<trace::WorkerLoad, std::vector<trace::Time>>>
      workers_;
};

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
      allowance_{static_cast<double>(options.records_per_second) * burst_seconds} {
  if (options.cupti && device.has_gpu()) {
    try {
      cupti_ = std::make_unique<detail::CuptiMerge>(device);
    } catch (const Error& error) {
      cupti_problem_ = error.what();
    }
  }
  for (const auto& processor : device.processors()) {
    clocks_.emplace_back();
    if (processor.gpu) {
      const auto& clock = clocks_.back().emplace(processor.ordinal);
      if (cupti_) {
        cupti_->note_sample(processor.ordinal, clock.latest());
      }
    }
  }
}

void Recorder::begin() {
  // The sender writes RunBegin, so that the run does not wait for the sink.
  sender_ = std::thread{&Recorder::send_until_stopped, this};
  begin_.time = sent_until_ = trace::now();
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
  std::vector<detail::ClockFit> fits(clocks_.size());
  for (std::size_t p = 0; p < clocks_.size(); ++p) {
    if (auto& clock = clocks_[p]) {
      const auto& sample = clock->check();
      if (cupti_) {
        cupti_->note_sample(clock->ordinal(), sample);
      }
      fits[p] = clock->fit();
      end.clock_error = std::max(end.clock_error, clock->error());
      end.clock_drift = clock->fit().drift * 1e9;
    }
  }
  abandon();
  if (sink_error_) {
    std::rethrow_exception(sink_error_);
  }
  send_pile(end.time);
  if (cupti_) {
    const auto limit = options_.records_per_second > 0 ? options_.records_per_second / 4 : SIZE_MAX;
    auto merged = std::exchange(cupti_, nullptr)->finish(fits, {begin_.time, end.time, limit});
    merged.spans.run = run_;
    end.clock_error = std::max(end.clock_error, merged.error);
    end.unknown_spans = merged.unknown;
    sink_.send(std::move(merged.spans));
  }
  end.tasks = tasks_;
  end.unknown_spans += lost_spans_;
  sink_.send(end);
}

detail::ClockFit Recorder::clock(std::size_t processor) const {
  const std::lock_guard lock{mutex_};
  const auto& clock = clocks_[processor];
  return clock ? clock->fit() : detail::ClockFit{};
}

void Recorder::refresh_clocks() {
  if (cupti_) {
    return;  // its spans are converted at the end, so one fit must serve the whole run
  }
  const std::lock_guard lock{mutex_};
  for (auto& clock : clocks_) {
    if (clock && trace::now() - clock->latest().host_time > clock_lifetime) {
      clock->refit();
    }
  }
}

void Recorder::add(std::vector<trace::TaskRecord> records) {
  const std::lock_guard lock{mutex_};
  queued_ -= static_cast<std::int64_t>(records.size());
  if (pile_.records < max_piled_records) {
    pile_.records += records.size();
    pile_.chunks.push_back(std::move(records));
    return;
  }
  Totals totals;
  for (const auto& task : records) {
    totals.add(load_of(task));
    widen(pile_.gap, task.started, task.ended, 1);
  }
  for (const auto& load : pile_.lost) {
    totals.add(load);
  }
  pile_.lost = totals.list();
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
    while (stop_.wait(0, send_interval), stop_.count() == 0) {
      send_pile(trace::now());
    }
  } catch (...) {
    sink_error_ = std::current_exception();
    announce();
  }
}

void Recorder::send_pile(trace::Time to) {
  Pile pile;
  trace::Occupancy occupancy{.run = run_, .from = sent_until_, .to = std::max(to, sent_until_)};
  {
    const std::lock_guard lock{mutex_};
    std::swap(pile, pile_);
    occupancy.queued = static_cast<std::uint64_t>(std::max<std::int64_t>(queued_, 0));
  }
  sent_until_ = occupancy.to;

  std::size_t links_left = max_piled_links;
  for (const auto& [plan, first_id] : std::exchange(pile.plans, {})) {
    trace::Dependencies dependencies = detail::dependencies_of(*plan, first_id, links_left);
    dependencies.run = run_;
    links_left -= dependencies.links.size();
    sink_.send(std::move(dependencies));
  }

  const auto rate = static_cast<double>(options_.records_per_second);
  allowance_ =
      std::min(rate * burst_seconds,
               allowance_ + rate * 1e-9 * static_cast<double>(occupancy.to - occupancy.from));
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

  Totals totals;
  trace::Tasks kept{.run = run_};
  const auto send_kept = [&] {
    allowance_ -= static_cast<double>(kept.records.size());
    sink_.send(std::exchange(kept, {.run = run_}));
  };
  for (auto& chunk : pile.chunks) {
    for (const auto& task : std::exchange(chunk, {})) {
      totals.add(load_of(task));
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
    totals.add(load);
  }
  if (pile.gap.dropped > 0) {
    pile.gap.run = run_;
    sink_.send(pile.gap);
  }
  if (!pile.spans.spans.empty()) {
    pile.spans.run = run_;
    sink_.send(std::move(pile.spans));
  }

  occupancy.workers = totals.list();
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
