#include <algorithm>
#include <span>

#include <CLI/App.hpp>
#include <CLI/Config.hpp>
#include <CLI/Formatter.hpp>

#include "app/cagtp/commands.hpp"
#include "app/cagtp/source/start_source.hpp"
#include "engine/experiments/registry.hpp"
#include "engine/service/command_line.hpp"

namespace {

void add_part_options(CLI::App& command, cagtp::app::TracePart& part) {
  auto* from =
      command.add_option("--from", part.from, "Leave out what ended earlier in its run: 1.5ms");
  auto* to = command.add_option("--to", part.to, "Leave out what started later");
  from->type_name("TIME");
  to->type_name("TIME");
  command
      .add_option("--range", part.range,
                  "Keep only the NVTX ranges of this name, and what they launched")
      ->type_name("NAME")
      ->excludes(from, to);
}

void add_record_options(CLI::App& command, cagtp::app::RecordArguments& record) {
  auto* blocks =
      command.add_flag("--blocks", record.options.blocks, "Every block's SM, start and end");
  command
      .add_option("--kernels", record.options.kernels,
                  "Only the blocks of kernels whose names match")
      ->type_name("REGEX")
      ->needs(blocks);
  command
      .add_option("--block-ends", record.block_ends,
                  "Whether blocks stamp their ends, which slows wide kernels")
      ->check(CLI::IsMember({"auto", "measured", "inferred"}))
      ->capture_default_str()
      ->needs(blocks);
  auto* counters =
      command.add_flag("--counters", record.counters, "SM, tensor, DRAM and PCIe activity");
  command
      .add_option("--counter-interval", record.counter_interval,
                  "Between samples: 100us by default")
      ->type_name("TIME")
      ->needs(counters);
  command.add_flag("--pytorch", record.options.pytorch,
                   "PyTorch's operators, modules and record_function");
  command.add_flag("--stacks", record.options.stacks,
                   "The Python or native line that launched each kernel");
  command
      .add_option("--capture", record.capture,
                  "Only between cudaProfilerStart and Stop, or in an NVTX range")
      ->type_name("profiler|nvtx:NAME");
  command.add_option("--delay", record.delay, "Leave out the program's start: 10s")
      ->type_name("TIME");
  command.add_option("--duration", record.duration, "Capture for so long; the program runs on")
      ->type_name("TIME");
}

}  // namespace

// NOLINTNEXTLINE(bugprone-exception-escape): only a mistake in the declarations below can throw.
int main(int argc, char** argv) {
  using namespace cagtp::app;
  cagtp::service::CommandLine line{
      cagtp::experiments::built_in(), "cagtp",
      "Runs and profiles experiments on a CPU-assisted GPU thread pool."};
  line.on_source([argv](const std::string& path) -> std::string { start_source(path, argv); });
  SynthArguments synth;
  InspectArguments inspect;

  auto* command = line.add_json("inspect", "Say what a data file holds",
                                [&] { return inspect_command(inspect, line.json()); });
  command->add_option("file", inspect.file, "A scene, a table, a matrix or a trace")->required();
  command->add_option("--variable", inspect.variable,
                      "Which array of a MATLAB, HDF or netCDF file, or which page of a TIFF");
  command->add_option("--axes", inspect.axes,
                      "The order of an array's sides, as in bands,rows,columns");
  command->add_option("--label", inspect.label,
                      "A table's label column: a name, a position from 1, first, last or none");
  command
      ->add_option("--set", inspect.settings,
                   "For a table: label, drop-columns, keep-columns or missing, as in `run`")
      ->type_name("NAME=VALUE")
      ->allow_extra_args(false);

  const char* const any_trace = "A trace; or several, or a folder of them, which are one job";
  StatsArguments stats;
  command = line.add_json("stats", "Sum up a trace, and say where its time went",
                          [&] { return stats_command(stats, line.json()); });
  command->add_option("trace", stats.files, any_trace)->required();
  auto* against =
      command->add_option("--against", stats.against, "A second trace or folder, to compare with")
          ->type_name("FILE");
  command
      ->add_option("--fail-above", stats.fail_above,
                   "Exit with 1 if GPU time grew by more than this")
      ->type_name("PERCENT")
      ->needs(against);
  command->add_flag("--brief", stats.brief, "Only the totals, which need little memory")
      ->excludes(against);
  add_part_options(*command, stats.part);

  ExportArguments exported;
  command = line.add("export", "Write a trace for Perfetto or a spreadsheet",
                     [&] { return export_command(exported); });
  command->add_option("trace", exported.files, any_trace)->required();
  command
      ->add_option("-o,--output", exported.output,
                   "A .json, .json.gz, .pftrace, .csv or .cagtp file")
      ->type_name("FILE")
      ->required();
  add_part_options(*command, exported.part);

  RecordArguments record;
  command = line.add("record", "Trace any CUDA program, and pass its exit status on",
                     [&] { return record_command(record); });
  command
      ->add_option("-o,--output", record.output,
                   "A .cagtp file, which grows as the program runs; %r is the rank, %h the host")
      ->type_name("FILE")
      ->required();
  command->add_flag("--with-data", record.with_data, "Put the program's arguments into the trace");
  add_record_options(*command, record);
  command->add_option("program", record.program, "After --: the program and its arguments")
      ->required();
  command =
      line.add_json("synth", "Synthesise the FPGA accelerator, and report resources and cycles",
                    [&] { return synth_command(synth, line.json()); });
  command->add_option("--bands", synth.bands, "Of the scene that cycles are counted for")
      ->capture_default_str();
  command->add_option("--classes", synth.classes, "Likewise")->capture_default_str();
  command->add_option("--clock-mhz", synth.megahertz, "At which pixels per second are projected")
      ->check(CLI::Range(1.0, 1000.0))
      ->capture_default_str();

  // The parser would split an argument that looks like a list, so it sees only the program's name.
  const std::span words{argv, static_cast<std::size_t>(argc)};
  const auto dashes = std::ranges::find(words, std::string_view{"--"});
  if (argc > 1 && words[1] == std::string_view{"record"} && words.end() - dashes > 2) {
    record.arguments.assign(dashes + 2, words.end());
    argc -= static_cast<int>(record.arguments.size());
  }
  return line.main(argc, argv);
}
