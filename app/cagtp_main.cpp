#include <algorithm>
#include <csignal>
#include <cstdio>
#include <functional>
#include <new>
#include <span>

#include <CLI/App.hpp>
#include <CLI/Config.hpp>
#include <CLI/Formatter.hpp>
#include <fmt/core.h>

#include "app/commands.hpp"
#include "engine/trace/errors.hpp"

namespace {

using namespace cagtp::app;

constexpr int run_failed = 1;
constexpr int bad_usage = 2;

void add_selection(CLI::App& command, Selection& selection, const char* default_modes) {
  command
      .add_option(
          "--device", selection.device,
          "cpu, cpu:WORKERS, cuda:N, a list such as cuda:0,cuda:1, or fpga-sim (default: the best)")
      ->type_name("DEVICE");
  command
      .add_option("--mode", selection.modes,
                  fmt::format("Modes, or all (default: {})", default_modes))
      ->type_name("MODES")
      ->delimiter(',')
      ->allow_extra_args(false);
  command
      .add_option_function<std::vector<std::string>>(
          "--set",
          [&](const std::vector<std::string>& pairs) {
            for (const auto& pair : pairs) {
              const auto equals = pair.find('=');
              if (equals == std::string::npos) {
                throw cagtp::InputError{fmt::format("--set takes NAME=VALUE, not '{}'.", pair)};
              }
              selection.parameters[pair.substr(0, equals)] = pair.substr(equals + 1);
            }
          },
          "A parameter; `cagtp list EXPERIMENT` names them")
      ->type_name("NAME=VALUE")
      ->allow_extra_args(false);
}

int dispatch(int argc, char** argv) {
  CLI::App app{"Runs and profiles experiments on a CPU-assisted GPU thread pool.", "cagtp"};
  app.set_version_flag("--version", "cagtp " CAGTP_VERSION);
  app.require_subcommand(1);
  app.footer("Exit status: 0 done, 1 the run failed or a result was wrong, 2 bad usage or input.");

  Selection selection;
  RunArguments run;
  SynthArguments synth;
  InspectArguments inspect;
  std::string name;
  std::string second;
  std::vector<std::string> cases;
  bool& json = selection.json;
  std::function<int()> action;
  const auto add = [&](const char* verb, const char* help, const std::function<int()>& body) {
    return app.add_subcommand(verb, help)->callback([&action, body] { action = body; });
  };
  const auto add_json = [&](const char* verb, const char* help, const std::function<int()>& body) {
    CLI::App* command = add(verb, help, body);
    command->add_flag("--json", json, "Print one JSON object");
    return command;
  };

  add_json("devices", "Describe the devices and measure their copies",
           [&] { return devices_command(json); });

  add_json("list", "List experiments, modes and benchmark cases", [&] {
    return list_command(name, json);
  })->add_option("experiment", name, "Show this one's parameters");

  auto* command = add_json("inspect", "Say what a data file holds",
                           [&] { return inspect_command(inspect, json); });
  command->add_option("file", inspect.file, "A scene, a table, a matrix or a trace")->required();
  command->add_option("--variable", inspect.variable, "Which array of a MATLAB file");
  command->add_option("--label", inspect.label,
                      "A table's label column: a name, a position from 1, first, last or none");

  command = add_json("run", "Run an experiment and compare modes",
                     [&] { return run_command(run, selection); });
  command->add_option("experiment", run.experiment, "See `cagtp list`")->required();
  command->add_option("--input", run.input, "The dataset (default: the built-in one)")
      ->type_name("FILE");
  command->add_option("--labels", run.labels, "Its ground truth")->type_name("FILE");
  command->add_option("--test", run.test, "A second table, to score on")->type_name("FILE");
  command->add_option("--split", run.split, "A scene's mask: 0 unused, 1 train, 2 test")
      ->type_name("FILE");
  add_selection(*command, selection, "device-queue and the standard modes");
  command
      ->add_option("--repeats", run.repeats, "Timed runs of each mode (default: up to 9, in 3 s)")
      ->type_name("N")
      ->check(CLI::Range(1, 101).description(""));
  command->add_option("--trace", run.trace, "Trace one more run of each mode into this .cagtp file")
      ->type_name("FILE");
  command
      ->add_option("--output", run.outputs,
                   "Save what the ending asks for (see `cagtp list EXPERIMENT`); may be repeated")
      ->type_name("FILE")
      ->allow_extra_args(false);

  command = add_json("bench", "Time the benchmark cases",
                     [&] { return bench_command(cases, selection); });
  command->add_option("cases", cases, "See `cagtp list` (default: all)");
  add_selection(*command, selection, "each case's own");

  const char* const any_trace = "A .cagtp file, or Chrome JSON, plain or gzipped";
  bool brief = false;
  command = add_json("stats", "Sum up a trace, and say where its time went",
                     [&] { return stats_command(name, second, brief, json); });
  command->add_option("trace", name, any_trace)->required();
  auto* against = command->add_option("--against", second, "A second trace, to compare with")
                      ->type_name("FILE");
  command->add_flag("--brief", brief, "Only the totals, which need little memory")
      ->excludes(against);

  ExportArguments exported;
  command = add("export", "Write a trace for Perfetto or a spreadsheet",
                [&] { return export_command(exported); });
  command->add_option("trace", exported.file, any_trace)->required();
  command->add_option("-o,--output", exported.output, "A .json, .json.gz, .pftrace or .csv file")
      ->type_name("FILE")
      ->required();
  command->add_option("--from", exported.from, "Leave out what ended earlier in its run: 1.5ms")
      ->type_name("TIME");
  command->add_option("--to", exported.to, "Leave out what started later")->type_name("TIME");

  std::string program;
  std::vector<std::string> program_arguments;
  command = add("record", "Trace any CUDA program, and pass its exit status on",
                [&] { return record_command(program, program_arguments, name); });
  command->add_option("-o,--output", name, "A .cagtp file, which grows as the program runs")
      ->type_name("FILE")
      ->required();
  command->add_option("program", program, "After --: the program and its arguments")->required();
  // The parser would split an argument that looks like a list, so it sees only the program's name.
  const std::span words{argv, static_cast<std::size_t>(argc)};
  const auto dashes = std::ranges::find(words, std::string_view{"--"});
  if (argc > 1 && words[1] == std::string_view{"record"} && words.end() - dashes > 2) {
    program_arguments.assign(dashes + 2, words.end());
    argc -= static_cast<int>(program_arguments.size());
  }
  command = add_json("synth", "Synthesise the FPGA accelerator, and report resources and cycles",
                     [&] { return synth_command(synth, json); });
  command->add_option("--bands", synth.bands, "Of the scene that cycles are counted for")
      ->capture_default_str();
  command->add_option("--classes", synth.classes, "Likewise")->capture_default_str();
  command->add_option("--clock-mhz", synth.megahertz, "At which pixels a second are projected")
      ->check(CLI::Range(1.0, 1000.0))
      ->capture_default_str();

  add("serve", "Answer cagtp-studio's requests on standard input and output", serve_command);

  try {
    app.parse(argc, argv);
  } catch (const CLI::ParseError& error) {
    if (argc == 1) {
      fmt::print(stderr, "{}", app.help());
      return bad_usage;
    }
    return app.exit(error) == 0 ? 0 : bad_usage;
  }
  return action();
}

int fail(const char* message, int status) {
  std::fprintf(stderr, "cagtp: %s\n", message);
  return status;
}

}  // namespace

int main(int argc, char** argv) {
  // A write past a limit on file sizes then fails with a message, and leaves no part behind.
  std::signal(SIGXFSZ, [](int /*signal*/) {});
  try {
    const int status = dispatch(argc, argv);
    return std::fflush(stdout) == 0 ? status : fail("The output could not be written.", run_failed);
  } catch (const cagtp::InputError& error) {
    return fail(error.what(), bad_usage);
  } catch (const std::bad_alloc&) {
    return fail("The host ran out of memory. Try a smaller size.", run_failed);
  } catch (const std::exception& error) {
    return fail(error.what(), run_failed);
  }
}
