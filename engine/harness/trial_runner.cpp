#include "engine/harness/trial_runner.hpp"

#include <algorithm>
#include <utility>

#include <fmt/core.h>

#include "engine/harness/followers.hpp"
#include "engine/harness/joint_trace.hpp"
#include "engine/harness/modes.hpp"
#include "engine/harness/outputs.hpp"

namespace cagtp {
namespace {

/// The median follows the latest repeats.
constexpr std::size_t most_samples = 101;

/// A first run this long has warmed everything up many times over, and counts as a repeat.
constexpr double long_run_seconds = 0.5;

/// A run shorter than this feels the caches and clocks that another mode has left, and a pool less
/// than the others, since it is woken first. So each repeat follows an untimed run of its own mode.
constexpr double short_run_seconds = 0.02;

constexpr double tuning_seconds = 0.5;
constexpr double longest_explained_seconds = 2;

/// A watched run that takes longer than this shows its result as it goes.
constexpr trace::Time publish_interval = 100'000'000;

double seconds_since(trace::Time began) { return static_cast<double>(trace::now() - began) * 1e-9; }

struct TaskCounter final : trace::Sink {
  void send(trace::Event event) override {
    if (const auto* end = std::get_if<trace::RunEnd>(&event)) {
      tasks = end->tasks;
    }
  }
  std::uint64_t tasks = 0;
};

}  // namespace

double median(std::vector<double> values) {
  std::ranges::sort(values);
  return (values[(values.size() - 1) / 2] + values[values.size() / 2]) / 2;
}

TrialRunner::TrialRunner(RunConfig config, std::shared_ptr<const Dataset> dataset,
                         trace::Sink& sink, Interrupt& interrupt)
    : config_{std::move(config)},
      parameter_stamps_{config_.parameter_stamps()},
      dataset_{std::move(dataset)},
      sink_{sink},
      interrupt_{interrupt},
      instance_{followers::make(config_, {config_.device, config_.parameters, dataset_.get(), sink,
                                          interrupt, *config_.experiment})} {}

bool TrialRunner::has(const RunConfig& config, const Dataset* dataset) const {
  return config.experiment == config_.experiment && config.device.id() == config_.device.id() &&
         config.parameters.all() == config_.parameters.all() && dataset == dataset_.get() &&
         config.parameter_stamps() == parameter_stamps_;
}

TrialRunner::Mode& TrialRunner::open(const std::string& mode) {
  Mode& own = modes_[mode];
  if (!own.executor) {
    own.library = mode == library_mode;
    own.executor = config_.open(mode);
  }
  return own;
}

void TrialRunner::add_mode(const std::string& name, std::unique_ptr<Executor> executor) {
  modes_[name] = {.executor = std::move(executor), .added = true};
}

/// An executor that was interrupted may still be on the device.
void TrialRunner::rest_all() {
  for (auto& [name, mode] : modes_) {
    if (mode.executor) {
      mode.executor->rest();
    }
  }
}

void TrialRunner::survey(const std::vector<std::string>& modes) {
  if (!surveyed_) {
    surveyed_ = instance_->survey(modes);
  }
}

void TrialRunner::reset(Mode& mode, Purpose purpose) {
  begun_ = true;
  mode.library ? instance_->reset_library(*mode.executor, purpose)
               : instance_->reset(*mode.executor, purpose);
}

bool TrialRunner::advance(Mode& mode) {
  if (mode.library) {
    instance_->run_library();
    return false;
  }
  return instance_->advance(*mode.executor);
}

double TrialRunner::run(Mode& mode, Purpose purpose, Recorder* recorder) {
  Executor& executor = *mode.executor;
  stepping_ = false;
  rest_all();
  const Interrupt::Watch watch{interrupt_, executor};
  reset(mode, purpose);
  executor.wake();
  if (recorder != nullptr) {
    recorder->begin();
  }
  const trace::Time began = trace::now();
  while (advance(mode)) {
    interrupt_.check();
  }
  const double seconds = seconds_since(began) - instance_->paused_seconds();
  executor.rest();
  mode.latest_seconds = seconds;
  return seconds;
}

void TrialRunner::check(Mode& mode) {
  // A wrong result is never replaced by a later right one.
  if (Outcome outcome = instance_->check(); !mode.outcome || mode.outcome->problem.empty()) {
    if (outcome.tasks == Outcome::uncounted) {
      outcome.tasks = mode.library || mode.added ? 0 : count_tasks(mode);
    }
    mode.outcome = std::move(outcome);
  }
}

std::uint64_t TrialRunner::count_tasks(Mode& mode) {
  TaskCounter counter;
  record(*mode.executor, counter, {.run = 1, .pass = 1}, {.cupti = false, .records_per_second = 1},
         [&](Recorder& recorder) { run(mode, Purpose::time, &recorder); });
  return counter.tasks;
}

/// Times the executor's tunings in turn, as often as the time allows, and keeps the fastest. The
/// first stays unless another is clearly ahead.
void TrialRunner::tune(Mode& mode) {
  Executor& executor = *mode.executor;
  auto tunings = executor.tunings();
  std::erase_if(tunings, [&](const Executor::Tuning& tuning) {
    return tuning.programmatic && config_.parameters.text("programmatic") == "off";
  });
  if (tunings.size() < 2) {
    return;
  }
  std::vector<std::vector<double>> seconds(tunings.size());
  const trace::Time began = trace::now();
  for (int round = 0; round < 8 && (round < 2 || seconds_since(began) < tuning_seconds); ++round) {
    for (std::size_t tuning = 0; tuning < tunings.size(); ++tuning) {
      executor.tune(tuning);
      const double taken = run(mode, Purpose::time, nullptr);
      if (tuning == 0 && round == 0 && taken > long_run_seconds) {
        return;
      }
      if (round > 0) {
        seconds[tuning].push_back(taken);
      }
    }
  }
  std::vector<double> medians(tunings.size());
  std::ranges::transform(seconds, medians.begin(), median);
  auto best = static_cast<std::size_t>(std::ranges::min_element(medians) - medians.begin());
  best = medians[best] < 0.99 * medians[0] ? best : 0;
  executor.tune(best);
  mode.tuning = tunings[best].name;
  mode.tuning_ratio = medians[best] / medians[0];
}

void TrialRunner::warm_up(Mode& mode, bool counts) {
  Executor& executor = *mode.executor;
  if (!counts) {
    tune(mode);
  }
  if (!mode.library) {
    const Interrupt::Watch watch{interrupt_, executor};
    mode.predicted = instance_->predict(executor);
  }
  const double seconds = run(mode, Purpose::check, nullptr);
  check(mode);
  if (counts || (seconds > long_run_seconds &&
                 (instance_->always_checkable() || config_.experiment->info.long_runs))) {
    mode.seconds.push_back(seconds);
  }
}

void TrialRunner::measure(const std::vector<std::string>& modes, Repeats repeats) {
  const trace::Time began = trace::now();
  for (int repeat = 0; repeat < repeats.most; ++repeat) {
    if (repeat >= repeats.least && seconds_since(began) > repeats.seconds) {
      break;
    }
    for (std::size_t m = 0; m < modes.size(); ++m) {
      sink_.send(trace::Progress{
          fmt::format("Timing {}, untraced", modes[m]),
          (repeat + static_cast<double>(m) / static_cast<double>(modes.size())) / repeats.most});
      Mode& mode = open(modes[m]);
      if (!mode.outcome) {
        warm_up(mode, !repeats.warm);
        if (!mode.seconds.empty()) {
          continue;
        }
      }
      if (repeats.warm && mode.latest_seconds < short_run_seconds) {
        run(mode, Purpose::time, nullptr);
      }
      mode.seconds.push_back(run(mode, Purpose::time, nullptr));
      if (mode.seconds.size() > most_samples) {
        mode.seconds.erase(mode.seconds.begin());
      }
    }
  }
}

void TrialRunner::take_shapes(const std::vector<std::string>& modes) {
  if (config_.experiment->info.long_runs || std::ranges::any_of(modes, [&](const auto& mode) {
        return result(mode).seconds > longest_explained_seconds;
      })) {
    return;
  }
  for (const std::string& mode : modes) {
    if (!shapes_.contains(mode)) {
      sink_.send(trace::Progress{fmt::format("Tracing {} to say why", mode)});
      ShapeSink sink;
      const double seconds = time_traced(mode, sink);
      if (const RunShape shape = sink.shape(seconds); shape.tasks > 0) {
        shapes_[mode] = shape;
      }
    }
  }
}

void TrialRunner::forget_times() {
  shapes_.clear();
  for (auto& [name, mode] : modes_) {
    mode.seconds.clear();
  }
}

bool TrialRunner::keep_traced_time(const std::string& name) {
  if (instance_->always_checkable()) {
    Mode& mode = modes_.at(name);
    mode.seconds = {mode.traced_seconds};
  }
  return instance_->always_checkable();
}

void TrialRunner::record(Executor& executor, trace::Sink& sink, RunIds ids, RecorderOptions options,
                         const std::function<void(Recorder&)>& body) {
  rest_all();
  trace::RunBegin begin = executor.describe();
  begin.run = ids.run;
  begin.pass = ids.pass;
  begin.experiment = config_.experiment->info.name;
  begin.parameters = config_.parameters.all();
  JointTrace joint{dataset_ && !config_.device.simulated() ? dataset_->ranks : Ranks{}, executor,
                   options, begin, sink};
  Recorder recorder{joint, std::move(begin), config_.device, options};
  if (!recorder.cupti_problem().empty() && !std::exchange(told_about_cupti_, true)) {
    sink.send(trace::Notice{trace::Notice::Level::warning,
                            recorder.cupti_problem() + " The trace has task records alone."});
  }
  executor.record_to(&recorder);
  std::exception_ptr error;
  try {
    body(recorder);
  } catch (...) {
    error = std::current_exception();
  }
  // Also after a failure: the executor must let go of the recorder, and what ran should be seen.
  try {
    executor.record_to(nullptr);
    recorder.finish();
    joint.finish();
  } catch (...) {
    error = error ? error : std::current_exception();
  }
  if (error) {
    std::rethrow_exception(error);
  }
}

double TrialRunner::time_traced(const std::string& name, trace::Sink& sink) {
  Mode& mode = open(name);
  Executor& executor = *mode.executor;
  double seconds = 0;
  record(executor, sink, {.run = 1, .pass = 1}, {.cupti = false},
         [&](Recorder& recorder) { seconds = run(mode, Purpose::time, &recorder); });
  return seconds;
}

void TrialRunner::trace(const std::string& name, RunIds ids, RecorderOptions options) {
  Mode& mode = open(name);
  Executor& executor = *mode.executor;
  stepping_ = false;
  sink_.send(trace::Progress{fmt::format("Tracing {}", name)});
  record(executor, sink_, ids, options, [&](Recorder& recorder) {
    const Interrupt::Watch watch{interrupt_, executor};
    reset(mode, Purpose::watch);
    executor.wake();
    recorder.begin();
    const trace::Time began = trace::now();
    trace::Time published = began;
    for (bool more = true; more;) {
      interrupt_.check();
      {
        const HostSpan span{&recorder, "submit and wait"};
        more = advance(mode);
      }
      instance_->snapshot();
      if (more && trace::now() - published > publish_interval) {
        const HostSpan span{&recorder, "send the result so far"};
        recorder.await_begin();
        instance_->publish(ids.run);
        published = trace::now();
      }
    }
    mode.traced_seconds = seconds_since(began);
    recorder.mark_end();
    executor.rest();
    recorder.await_begin();
    instance_->publish(ids.run);
  });
  if (instance_->always_checkable()) {
    check(mode);
  }
}

void TrialRunner::step(const std::string& name, RunIds ids, RecorderOptions options) {
  Mode& mode = open(name);
  Executor& executor = *mode.executor;
  record(executor, sink_, ids, options, [&](Recorder& recorder) {
    const Interrupt::Watch watch{interrupt_, executor};
    if (!std::exchange(stepping_, false)) {
      reset(mode, Purpose::step);
    }
    executor.wake();
    recorder.begin();
    stepping_ = advance(mode);
    instance_->snapshot();
    recorder.mark_end();
    executor.rest();
    recorder.await_begin();
    instance_->publish(ids.run);
  });
  if (!stepping_) {
    sink_.send(trace::Notice{trace::Notice::Level::info,
                             "That was the last step. The next one starts over."});
  }
}

void TrialRunner::save(const std::string& path) {
  OutputPlan plan{config_.files_read()};
  plan_output(plan, config_, path);
  if (!begun_) {
    throw InputError{"There is no result to save yet. Run the experiment first."};
  }
  rest_all();
  if (!instance_->save(path)) {
    save_map(path, class_map(), dataset_.get());
  }
}

bool TrialRunner::timed(const std::string& mode) const {
  const auto found = modes_.find(mode);
  return found != modes_.end() && !found->second.seconds.empty();
}

trace::ModeResult TrialRunner::result(const std::string& name) const {
  const trace::ModeInfo info =
      find_mode(config_.device, name.substr(0, name.find(' ')), config_.experiment);
  trace::ModeResult result{.mode = name, .pool = info.pool, .unavailable = info.unavailable};
  if (!timed(name)) {
    return result;
  }
  const Mode& mode = modes_.at(name);
  const Outcome outcome = mode.outcome.value_or(Outcome{.problem = "It was not checked."});
  result.seconds = median(mode.seconds);
  result.fastest = std::ranges::min(mode.seconds);
  result.slowest = std::ranges::max(mode.seconds);
  result.repeats = static_cast<std::uint32_t>(mode.seconds.size());
  result.tasks = outcome.tasks;
  result.verified = outcome.problem.empty();
  result.problem = outcome.problem;
  result.predicted_seconds = mode.predicted.value_or(0);
  result.metrics = outcome.metrics;
  result.tuning = mode.tuning;
  result.tuning_ratio = mode.tuning_ratio;
  if (surveyed_ && surveyed_->contains(name)) {
    const Metrics& more = surveyed_->at(name);
    result.metrics.insert(more.begin(), more.end());
  }
  return result;
}

}  // namespace cagtp
