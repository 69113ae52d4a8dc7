#include "engine/service/session.hpp"

#include <algorithm>
#include <iterator>
#include <utility>

#include <fmt/core.h>

#include "engine/data/file_kind.hpp"
#include "engine/datasets/dataset_files.hpp"
#include "engine/datasets/scene_preview.hpp"
#include "engine/harness/advice.hpp"
#include "engine/harness/comparison.hpp"
#include "engine/harness/modes.hpp"
#include "engine/service/commands.hpp"
#include "engine/service/devices.hpp"
#include "engine/service/draft.hpp"
#include "engine/service/fetch.hpp"
#include "engine/trace/cupti/capture.hpp"

namespace cagtp::service {
namespace {

using Verb = trace::Request::Verb;
using Status = trace::Done::Status;

/// A loop's passes follow each other this fast, unless their records need longer.
constexpr std::chrono::milliseconds shortest_pass{60};
constexpr double looped_records_per_second = 3e6;

/// The modes that some settings ask for. Throws InputError.
struct Lineup {
  Lineup(const trace::Settings& settings, const RunConfig& config) {
    const Device& device = config.device;
    mode = require_mode(device, settings.mode.empty() ? "queue" : settings.mode, *config.experiment)
               .name;
    timed = {mode};
    const bool unnamed = settings.against.empty() || settings.against == "fastest";
    if (!unnamed && settings.against != "none" && settings.against != mode &&
        (!device.several() || variant_named(settings.against))) {
      against = require_mode(device, settings.against, *config.experiment).name;
    }
    // Whichever mode is shown, the headline needs the fastest launches. But two variants that are
    // held to a few SMs can be measured only against each other.
    const bool apart = variant_named(against) && config.parameters.integer("sms") > 0;
    const bool fastest = settings.against != "none" && !apart && !config.experiment->info.long_runs;
    for (const auto& info : modes_of(device, config.experiment)) {
      all.push_back(info.name);
      if (info.unavailable.empty()) {
        available.push_back(info.name);
        if (info.name != mode &&
            (info.name == against ||
             (fastest && !info.pool && (unnamed || info.name != library_mode)))) {
          timed.push_back(info.name);
        }
      }
    }
  }

  std::string mode;
  std::string against;  // empty for the fastest, or for none
  std::vector<std::string> timed;
  std::vector<std::string> available;
  std::vector<std::string> all;
};

bool means_matrix(const Registry& registry, const trace::Settings& settings) {
  const DatasetKind wanted = settings.experiment.empty()
                                 ? DatasetKind::scene
                                 : registry.find(settings.experiment).info.input_kind;
  return data::expected_kind(settings.input, wanted) == DatasetKind::matrix;
}

/// Runs `action` and says how it ended. `fatal` is set if the device can no longer be trusted.
template <class Action>
trace::Done outcome_of(std::uint64_t request, bool& fatal, Action action) {
  try {
    action();
    return {request};
  } catch (const Cancelled&) {
    return {request, Status::stopped};
  } catch (const InputError& error) {
    return {request, Status::bad_input, error.what()};
  } catch (const std::bad_alloc&) {
    return {request, Status::failed, "The host ran out of memory. Try a smaller size."};
  } catch (const std::exception& error) {
    fatal = dynamic_cast<const DeviceError*>(&error) != nullptr ||
            dynamic_cast<const Timeout*>(&error) != nullptr;
    return {request, Status::failed, error.what()};
  }
}

}  // namespace

void Session::accept(const trace::Request& request) {
  if (request.verb == Verb::stop) {
    stop_all();
    sink_.send(trace::Done{request.id});
  } else if (request.verb == Verb::set) {
    bool fatal = false;
    const trace::Done done = outcome_of(request.id, fatal, [&] {
      const Lineup checked{request.settings, RunConfig{registry_, request.settings}};
    });
    // Before the loop hears of them, so that its complaint about their dataset is the last word.
    sink_.send(done);
    if (done.status == Status::ok) {
      const std::lock_guard lock{mutex_};
      change_ = request;
      if (looping_) {
        interrupt_.raise();
        changed_.notify_all();
      }
    }
  } else {
    const std::lock_guard lock{mutex_};
    waiting_.push_back(request);
    if (request.verb == Verb::loop) {
      change_.reset();
    }
    if (drafting_) {
      interrupt_.raise();
    }
    changed_.notify_all();
  }
}

void Session::stop_all() {
  std::deque<trace::Request> dropped;
  {
    const std::lock_guard lock{mutex_};
    dropped.swap(waiting_);
    stopped_ = true;
    interrupt_.raise();
    changed_.notify_all();
  }
  for (const auto& request : dropped) {
    sink_.send(trace::Done{request.id, Status::stopped});
  }
}

void Session::close() {
  {
    const std::lock_guard lock{mutex_};
    closed_ = true;
  }
  stop_all();
}

void Session::insist() {
  const std::lock_guard lock{mutex_};
  if (interrupt_.raised()) {
    interrupt_.raise();
  }
}

bool Session::serve() {
  for (bool fatal = false; !fatal;) {
    trace::Request request;
    {
      std::unique_lock lock{mutex_};
      looping_ = drafting_ = false;
      changed_.wait(lock, [&] { return closed_ || !waiting_.empty(); });
      if (closed_) {
        return true;
      }
      request = std::move(waiting_.front());
      waiting_.pop_front();
      looping_ = request.verb == Verb::loop;
      stopped_ = false;
      interrupt_.clear();
      drafting_ = request.verb == Verb::draft || request.verb == Verb::refine;
      if (drafting_ && !waiting_.empty()) {
        interrupt_.raise();
      }
    }
    sink_.send(outcome_of(request.id, fatal, [&] { answer(request); }));
  }
  return false;
}

void Session::answer(const trace::Request& request) {
  const trace::Settings& settings = request.settings;
  // Setting counters up takes a second, which is too long for each pass of a loop.
  live_.counter_interval =
      request.counters && request.verb != Verb::loop ? experiment_counter_interval : 0;
  switch (request.verb) {
    case Verb::describe:
      sink_.send(catalog(registry_));
      break;
    case Verb::measure: {
      const RunConfig config{registry_, settings};
      sink_.send(measure_device(config.device, {config.experiment}));
      break;
    }
    case Verb::preview:
      preview(means_matrix(registry_, settings) ? datasets_.open_matrix(settings.input)
                                                : dataset_of(settings),
              settings);
      // The views start afresh, and only a new trial sends its generated matrix and its survey.
      trial_.reset();
      break;
    case Verb::region:
      sink_.send(mean_spectrum(*scene_of(settings), request.region));
      break;
    case Verb::synthesize:
      synthesize(settings);
      break;
    case Verb::run:
      trial_for(settings).forget_times();
      pass(settings, {});
      break;
    case Verb::loop:
      loop(request);
      break;
    case Verb::step: {
      TrialRunner& trial = trial_for(settings);
      trial.step(Lineup{settings, trial.config()}.mode, {++latest_.run, ++latest_.pass}, live_);
      break;
    }
    case Verb::save:
      if (!trial_) {
        throw InputError{"There is no result to save yet. Run the experiment first."};
      }
      save_or_send(*trial_, request, sink_);
      break;
    case Verb::picture:
      sink_.send(false_colour(scene_of(settings)->scene, request.composite));
      break;
    case Verb::draft:
    case Verb::refine:
      interrupt_.check();
      send_draft(registry_, request, datasets_, sink_, interrupt_);
      break;
    case Verb::set:
    case Verb::stop:
      break;
  }
}

std::shared_ptr<const Dataset> Session::dataset_of(const trace::Settings& settings) {
  return datasets_.open(files_of(
      settings, settings.experiment.empty() ? nullptr : &registry_.find(settings.experiment)));
}

std::shared_ptr<const Dataset> Session::scene_of(const trace::Settings& settings) {
  auto dataset = dataset_of(settings);
  if (dataset->table) {
    throw InputError{
        fmt::format("{} is a table, which has no pixels. Open a scene.", settings.input)};
  }
  return dataset;
}

/// The scene and the parameters count only if the simulator's own experiment is the chosen one.
void Session::synthesize(const trace::Settings& settings) {
  for (const Experiment& experiment : registry_.experiments()) {
    if (experiment.simulator) {
      const bool chosen = plain_name(settings.experiment) == experiment.info.name;
      const auto dataset = chosen ? scene_of(settings) : nullptr;
      const RunConfig config{registry_, chosen ? settings : trace::Settings{experiment.info.name}};
      experiment.simulator->synthesize(
          {config.device, config.parameters, dataset.get(), sink_, interrupt_, experiment});
      return;
    }
  }
  throw InputError{"No experiment of this program has a design to synthesise."};
}

void Session::preview(const std::shared_ptr<const Dataset>& dataset,
                      const trace::Settings& settings) {
  sink_.turn_to(settings, settings.experiment.empty() ? trace::ExperimentInfo{}
                                                      : registry_.find(settings.experiment).info);
  if (dataset) {
    send_preview(*dataset, sink_);
  } else if (const auto& info = registry_.find(settings.experiment).info; info.takes_dataset()) {
    sink_.send(trace::Dataset{.name = info.input, .kind = info.input_kind});
  }
  previewed_ = dataset;
}

TrialRunner& Session::trial_for(const trace::Settings& settings) {
  RunConfig config{registry_, settings};
  auto dataset = config.dataset(datasets_);
  const bool anew = !trial_ || !trial_->has(config, dataset.get());
  const bool other_origin = sink_.turn_to(settings, config.experiment->info);
  if (dataset ? dataset != previewed_.lock() || other_origin : anew) {
    preview(dataset, settings);
  }
  if (anew) {
    sink_.send(trace::Progress{"Preparing the input"});
    trial_.reset();
    trial_ =
        std::make_unique<TrialRunner>(std::move(config), std::move(dataset), sink_, interrupt_);
  }
  return *trial_;
}

void Session::pass(const trace::Settings& settings, Repeats repeats) {
  TrialRunner& trial = trial_for(settings);
  const Lineup lineup{settings, trial.config()};
  trial.survey(lineup.available);
  ++latest_.pass;
  const auto trace = [&](const std::string& mode) {
    trial.trace(mode, {++latest_.run, latest_.pass}, live_);
  };
  const auto comparison = [&] { return compare(trial, lineup.all, lineup.mode, lineup.against); };
  const auto opponent = [&] { return lineup.timed.size() > 1 ? comparison().standard : ""; };

  trace(lineup.mode);
  if (trial.config().experiment->info.long_runs) {
    trial.forget_times();
    if (lineup.timed.size() == 1 && trial.keep_traced_time(lineup.mode)) {
      trace::Comparison alone = comparison();
      if (trial.result(lineup.mode).verified && !trial.config().device.simulated()) {
        alone.reason =
            "That is the traced run, with its pauses to draw. To compare untraced "
            "runs, choose a standard mode to run against.";
      }
      sink_.send(std::move(alone));
      return;
    }
    repeats = {.most = 1, .warm = lineup.timed.size() > 1};
  }
  // The other run follows at once if it is known which; otherwise the times must say first.
  // A library's first call loads its kernels, which would dwarf the rest of the timeline.
  const auto standard = [&] { return lineup.against.empty() ? opponent() : lineup.against; };
  const bool at_once = (!lineup.against.empty() && lineup.against != library_mode) ||
                       std::ranges::all_of(lineup.timed, [&](auto& m) { return trial.timed(m); });
  if (at_once && !standard().empty()) {
    trace(standard());
  }
  trial.measure(lineup.timed, repeats);
  if (!at_once && !standard().empty()) {
    trace(standard());
  }
  trace::Comparison verdict = compare_and_explain(trial, lineup.all, lineup.mode, lineup.against);
  sink_.send(verdict);
  if (!looping_ && wants_advice(trial.config(), lineup.timed.size() > 1)) {
    if (const auto advice = advise(trial, lineup.timed, sink_)) {
      verdict.reason += '\n' + advice->text;
      sink_.send(std::move(verdict));
    }
  }
}

/// Traced passes, until a stop or new settings. CUPTI stays attached, so nothing is timed here.
void Session::repeat_pass(const trace::Settings& settings) {
  TrialRunner& trial = trial_for(settings);
  const Lineup lineup{settings, trial.config()};
  const trace::Comparison comparison = compare(trial, lineup.all, lineup.mode, lineup.against);
  std::vector<std::string> modes{lineup.mode};
  if (const std::string& standard = lineup.against.empty() ? comparison.standard : lineup.against;
      lineup.timed.size() > 1 && !standard.empty()) {
    modes.push_back(standard);
  }
  double records = 0;
  for (const std::string& mode : modes) {
    records += static_cast<double>(trial.result(mode).tasks);
  }
  const auto period = std::clamp<std::chrono::duration<double>>(
      std::chrono::duration<double>{records / looped_records_per_second}, shortest_pass,
      10 * shortest_pass);
  const trace::KeepCupti attached;
  for (auto began = std::chrono::steady_clock::now();;) {
    if (std::unique_lock lock{mutex_};
        changed_.wait_until(lock, began + period, [&] { return stopped_ || change_; })) {
      return;
    }
    began = std::chrono::steady_clock::now();
    ++latest_.pass;
    for (const std::string& mode : modes) {
      trial.trace(mode, {++latest_.run, latest_.pass}, live_);
    }
    sink_.send(compare(trial, lineup.all, lineup.mode, lineup.against));
  }
}

std::optional<trace::Request> Session::take_change() {
  const std::lock_guard lock{mutex_};
  if (stopped_) {
    throw Cancelled{};
  }
  interrupt_.clear();
  return std::exchange(change_, std::nullopt);
}

void Session::loop(const trace::Request& request) {
  // The last is run. Before it are those to go back to, as far as the latest that gave a pass.
  std::vector<trace::Request> tried{request};
  sink_.send(trace::Adopted{request.id});
  while (true) {
    if (auto change = take_change()) {
      sink_.send(trace::Adopted{change->id});
      tried.push_back(std::move(*change));
    }
    const trace::Settings settings = tried.back().settings;
    try {
      pass(settings, {.least = 1, .most = 9, .seconds = 0.5});
      tried.erase(tried.begin(), std::prev(tried.end()));
      if (!trial_for(settings).config().experiment->info.long_runs) {
        repeat_pass(settings);
      }
    } catch (const Cancelled&) {  // NOLINT(bugprone-empty-catch): the next turn finds out why
    } catch (const InputError& error) {
      std::erase_if(tried, [&](const trace::Request& each) { return each.settings == settings; });
      if (tried.empty()) {
        throw;
      }
      sink_.send(trace::Adopted{tried.back().id});
      sink_.send(trace::Notice{trace::Notice::Level::error,
                               fmt::format("{} The loop goes on as it was.", error.what())});
    }
    std::unique_lock lock{mutex_};
    changed_.wait_for(lock, shortest_pass, [&] { return stopped_ || change_; });
  }
}

}  // namespace cagtp::service
