#include "engine/service/command_line.hpp"

#include <csignal>
#include <cstdio>
#include <iostream>
#include <new>
#include <sstream>
#include <tuple>
#include <utility>

#include <CLI/App.hpp>
#include <CLI/Config.hpp>
#include <CLI/Formatter.hpp>
#include <fmt/core.h>

#include "engine/base/printable.hpp"
#include "engine/base/source_files.hpp"
#include "engine/base/temporaries.hpp"
#include "engine/harness/modes.hpp"
#include "engine/service/repeat.hpp"
#include "engine/service/results_stream.hpp"

namespace cagtp::service {
namespace {

constexpr int run_failed = 1;
constexpr int bad_usage = 2;

int fail(const char* message, int status) {
  say(message);
  return status;
}

}  // namespace

CommandLine::CommandLine(const Registry& registry, const std::string& program,
                         const std::string& about)
    : registry_{registry}, app_{std::make_unique<CLI::App>(about, program)} {
  app_->set_version_flag("--version", "cagtp " CAGTP_VERSION);
  app_->require_subcommand(1);
  app_->footer(
      "Exit status: 0 done, 1 the run failed or a result was wrong, 2 bad usage or input.");

  add_json("devices", "Describe the devices and measure their copies",
           [this] { return devices_command(registry_, json()); });
  add_json("list", "List experiments, modes and benchmark cases", [this] {
    return list_command(registry_, experiment_named(listed_), json());
  })->add_option("experiment", listed_, "Show this one's parameters");
  add_run();
  CLI::App* bench = add_json("bench", "Time the benchmark cases",
                             [this] { return bench_command(registry_, cases_, selection_); });
  bench->add_option("cases", cases_, "See `list` (default: all)");
  add_selection(*bench, "each case's own");
  add("serve", "Answer cagtp-studio's requests on standard input and output", [this] {
    if (const std::string name = experiment_named(served_); !name.empty()) {
      std::ignore = registry_.find(name);
    }
    return serve_command(registry_);
  })->add_option("source", served_, "Serve the experiment of this .cu or .cpp file");
}

CommandLine::~CommandLine() = default;

CLI::App* CommandLine::add(const std::string& verb, const std::string& help, Action action) {
  return app_->add_subcommand(verb, help)->callback([this, chosen = std::move(action)] {
    action_ = chosen;
  });
}

CLI::App* CommandLine::add_json(const std::string& verb, const std::string& help, Action action) {
  CLI::App* command = add(verb, help, std::move(action));
  command->add_flag("--json", selection_.json, "Print one JSON object");
  return command;
}

void CommandLine::add_run() {
  CLI::App* command = add_json("run", "Run an experiment and compare modes", [&] {
    // First, so that a name which a project holds is never built.
    run_.experiment = experiment_named(run_.experiment);
    fill_in_from_project(run_, selection_);
    return run_command(registry_, run_, selection_);
  });
  command
      ->add_option("experiment", run_.experiment,
                   "See `list`; or your own .cu or .cpp file; or the folder of a project's run")
      ->required(registry_.experiments().size() != 1);
  command->add_option("--input", run_.input, "The dataset (default: the built-in one)")
      ->type_name("FILE");
  command->add_option("--labels", run_.labels, "Its ground truth")->type_name("FILE");
  command->add_option("--test", run_.test, "A second table or a map of test pixels, to score on")
      ->type_name("FILE");
  command->add_option("--split", run_.split, "A scene's mask: 0 unused, 1 train, 2 test")
      ->type_name("FILE");
  add_selection(*command, fmt::format("{} and the standard modes", trace::default_mode));
  command
      ->add_option("--repeats", run_.repeats, "Timed runs of each mode (default: up to 9, in 3 s)")
      ->type_name("N")
      ->check(CLI::Range(1, 101).description(""));
  command
      ->add_option("--trace", run_.trace, "Trace one more run of each mode into this .cagtp file")
      ->type_name("FILE");
  command->add_flag("--counters", run_.counters, "Add the GPU's hardware counters to the trace")
      ->needs("--trace");
  command->add_flag("--with-data", run_.with_data,
                    "Put your dataset's cells, pictures and results into the trace too");
  command->add_flag("--alone", run_.alone, "Under mpirun or srun, give each rank a run of its own");
  command
      ->add_option("--output", run_.outputs,
                   "Save what the ending asks for (see `list EXPERIMENT`); may be repeated")
      ->type_name("FILE")
      ->allow_extra_args(false);
}

void CommandLine::add_selection(CLI::App& command, const std::string& default_modes) {
  std::string devices = "cpu, cpu:WORKERS, cuda:N, a list such as cuda:0,cuda:1";
  for (const Experiment& experiment : registry_.experiments()) {
    devices += experiment.simulator ? ", or " + experiment.simulator->id : "";
  }
  command.add_option("--device", selection_.device, devices + " (default: the best)")
      ->type_name("DEVICE");
  command
      .add_option("--mode", selection_.modes,
                  fmt::format("Modes, or all (default: {})", default_modes))
      ->type_name("MODES")
      ->delimiter(',')
      ->allow_extra_args(false);
  command
      .add_option_function<std::vector<std::string>>(
          "--set",
          [&](const std::vector<std::string>& pairs) {
            selection_.parameters = parse_settings(pairs);
          },
          "A parameter; `list EXPERIMENT` names them")
      ->type_name("NAME=VALUE")
      ->allow_extra_args(false);
}

std::string CommandLine::experiment_named(const std::string& word) const {
  if (word.empty() && registry_.experiments().size() == 1) {
    return registry_.experiments().front().info.name;
  }
  return take_source_ && (is_experiment_source(word) || word == "-") ? take_source_(word) : word;
}

int CommandLine::dispatch(int argc, char** argv) {
  try {
    app_->parse(argc, argv);
  } catch (const CLI::ParseError& error) {
    if (argc == 1) {
      fmt::print(stderr, "{}", app_->help());
      return bad_usage;
    }
    std::ostringstream complaint;
    const int status = app_->exit(error, std::cout, complaint);
    fmt::print(stderr, "{}", printable(complaint.str()));
    return status == 0 ? 0 : bad_usage;
  }
  return action_();
}

int CommandLine::main(int argc, char** argv) {
  // A write past a limit on file sizes then fails with a message, and leaves no part behind.
  std::signal(SIGXFSZ, [](int /*signal*/) {});
  try {
    temporaries::remove_on_signals();
    const int status = dispatch(argc, argv);
    return std::fflush(results_stream()) == 0
               ? status
               : fail("The output could not be written.", run_failed);
  } catch (const InputError& error) {
    return fail(error.what(), bad_usage);
  } catch (const std::bad_alloc&) {
    return fail("The host ran out of memory. Try a smaller size.", run_failed);
  } catch (const std::exception& error) {
    return fail(error.what(), run_failed);
  }
}

std::map<std::string, std::string> parse_settings(const std::vector<std::string>& pairs) {
  std::map<std::string, std::string> values;
  for (const std::string& pair : pairs) {
    const std::size_t equals = pair.find('=');
    if (equals == std::string::npos) {
      throw InputError{fmt::format("--set takes NAME=VALUE, not '{}'.", pair)};
    }
    values[pair.substr(0, equals)] = pair.substr(equals + 1);
  }
  return values;
}

}  // namespace cagtp::service
