#include <algorithm>
#include <array>
#include <optional>
#include <utility>

#include <fmt/format.h>

#include "engine/base/printable.hpp"
#include "engine/data/table.hpp"
#include "engine/harness/comparison.hpp"
#include "engine/harness/modes.hpp"
#include "engine/harness/outputs.hpp"
#include "engine/service/commands.hpp"
#include "engine/service/origin_sink.hpp"
#include "engine/service/run_report.hpp"
#include "engine/service/team.hpp"
#include "engine/service/terminal.hpp"
#include "engine/trace/file.hpp"
#include "engine/trace/privacy.hpp"

namespace cagtp::service {
namespace {

void refuse_unused(const RunArguments& arguments, const trace::ExperimentInfo& info) {
  const bool takes_data = info.takes_dataset();
  const bool takes_scene = info.input_kind == DatasetKind::scene;
  for (const auto& [flag, refused] :
       {std::pair{"--input", !arguments.input.empty() && !takes_data},
        {"--labels", !arguments.labels.empty() && !takes_scene},
        {"--output", !arguments.outputs.empty() && info.outputs.empty()},
        {"--test", !arguments.test.empty() && !info.takes_test},
        {"--split", !arguments.split.empty() && !info.takes_split}}) {
    if (refused) {
      throw InputError{fmt::format("{} has no use for {}. Leave it out.", info.name, flag)};
    }
  }
}

void plan_outputs(const RunArguments& arguments, const RunConfig& config) {
  if (arguments.trace.empty() && arguments.outputs.empty()) {
    return;
  }
  OutputPlan plan{config.files_read()};
  if (!arguments.trace.empty()) {
    plan.add_trace(arguments.trace);
  }
  for (const auto& output : arguments.outputs) {
    plan_output(plan, config, output);
  }
}

/// The file of `--trace`.
struct SavedTrace {
  SavedTrace(const RunArguments& arguments, const trace::Settings& settings,
             const trace::ExperimentInfo& experiment)
      : file{arguments.trace},
        redacted{file},
        sink{arguments.with_data ? static_cast<trace::Sink&>(file) : redacted} {
    sink.turn_to(settings, experiment);
  }

  trace::FileWriter file;
  trace::RedactingSink redacted;
  OriginSink sink;
};

/// What a reader passed over or assumed is said even where there is no preview to show it.
void tell_notes(const Dataset& dataset) {
  for (const std::string& note : dataset.notes) {
    fmt::print(stderr, "cagtp: {}\n", note);
  }
  for (const auto& table : {dataset.table, dataset.test}) {
    for (const std::string& note : table ? table->notes : std::vector<std::string>{}) {
      say(fmt::format("{}: {}", table->name, note));
    }
  }
}

/// The modes to report, in order. Only `all` and the default may include unavailable ones.
std::vector<trace::ModeInfo> chosen_modes(const std::vector<std::string>& names,
                                          const RunConfig& config) {
  auto modes = modes_of(config.device, config.experiment);
  if (std::ranges::count(names, "all", plain_name) > 0 ||
      (names.empty() && config.experiment->spans_modes)) {
    return modes;
  }
  if (names.empty()) {
    std::erase_if(modes, [&](const auto& mode) {
      return mode.name != trace::default_mode && (mode.pool || config.experiment->info.long_runs);
    });
    return modes;
  }
  modes.clear();
  for (const auto& name : names) {
    const auto mode = require_mode(config.device, name, *config.experiment);
    if (std::ranges::count(modes, mode) == 0) {
      modes.push_back(mode);
    }
  }
  return modes;
}

int run_and_report(const Registry& registry, const RunArguments& arguments,
                   const Selection& selection) {
  const trace::Settings settings{.experiment = arguments.experiment,
                                 .device = chosen_device(registry, selection.device).id(),
                                 .input = arguments.input,
                                 .labels = arguments.labels,
                                 .parameters = selection.parameters,
                                 .test = arguments.test,
                                 .split = arguments.split};
  const RunConfig config{registry, settings};
  refuse_unused(arguments, config.experiment->info);
  std::vector<std::string> reported;
  std::vector<std::string> modes;
  for (const auto& mode : chosen_modes(selection.modes, config)) {
    reported.push_back(mode.name);
    if (mode.unavailable.empty()) {
      modes.push_back(mode.name);
    }
  }
  plan_outputs(arguments, config);

  Datasets datasets;
  const auto dataset = config.dataset(datasets);
  if (dataset) {
    tell_notes(*dataset);
  }
  for (const auto& output : arguments.outputs) {
    check_output_format(output, dataset.get());
  }
  TerminalSink sink;
  std::optional<SavedTrace> saved;
  if (!arguments.trace.empty()) {
    sink.copy_to(&saved.emplace(arguments, settings, config.experiment->info).sink);
    if (dataset) {
      send_preview(*dataset, sink);
    }
  }
  Interrupt never;
  TrialRunner trial{config, dataset, sink, never};
  trial.survey(modes);
  const std::vector<trace::Plot> surveyed = sink.plots();
  Repeats repeats;
  if (arguments.repeats > 0) {
    repeats = {arguments.repeats, arguments.repeats};
  } else if (config.experiment->info.long_runs) {
    repeats = {.most = 1, .warm = modes.size() > 1};
  }
  trial.measure(modes, repeats);
  const bool open_choice =
      selection.modes.empty() || std::ranges::count(selection.modes, "all", plain_name) > 0;
  const Verdict verdict{trial.checking(), wants_advice(config, open_choice)
                                              ? advise(trial, modes, sink)
                                              : std::nullopt};
  if (saved) {
    std::uint32_t run = 0;
    for (const auto& mode : modes) {
      trial.trace(mode, {++run, 1},
                  {.counter_interval = arguments.counters ? experiment_counter_interval : 0});
    }
  }
  const trace::Comparison comparison = compare_and_explain(trial, reported);
  sink.send(comparison);
  sink.clear_progress();
  if (saved) {
    saved->file.close();
  }
  const bool right = std::ranges::all_of(comparison.modes, [](const auto& mode) {
    return mode.verified || !mode.unavailable.empty();
  });
  if (right) {
    for (const auto& output : arguments.outputs) {
      trial.save(output);
    }
  }

  (selection.json ? print_run_json : print_run)(config, comparison, verdict, surveyed, sink);
  return right ? 0 : 1;
}

}  // namespace

int run_command(const Registry& registry, RunArguments arguments, Selection selection) {
  const auto& declared = registry.find(arguments.experiment).info.parameters;
  if (!arguments.input.empty() && std::ranges::count(declared, "input", &ParameterInfo::name) > 0) {
    selection.parameters["input"] = std::exchange(arguments.input, {});
  }
  const auto run = [&] { return run_and_report(registry, arguments, selection); };
  if (arguments.alone || !launched_with_others()) {
    return run();
  }
  if (const Experiment& experiment = registry.find(arguments.experiment);
      experiment.part == nullptr) {
    say(fmt::format("{} does not work across ranks, so each runs all of it.",
                    experiment.info.name));
    return run();
  }
  const std::array files{arguments.input, arguments.labels, arguments.test, arguments.split,
                         arguments.trace};
  std::string words = fmt::format("{}\n{}\n{}\n", arguments.experiment, fmt::join(files, "\n"),
                                  fmt::join(arguments.outputs, "\n"));
  for (const auto& [name, value] : selection.parameters) {
    words += fmt::format("{}={}\n", name, value);
  }
  return lead_or_follow(registry, words, run);
}

}  // namespace cagtp::service
