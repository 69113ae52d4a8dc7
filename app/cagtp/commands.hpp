#pragma once

#include <optional>
#include <string>
#include <vector>

#include "engine/profiler/record/options.hpp"

/// What `cagtp` adds to the service's subcommands. Each returns its exit status, or throws Error.
namespace cagtp::app {

struct InspectArguments {
  std::string file;
  std::string variable;
  std::string axes;
  std::string label;
  std::vector<std::string> settings;  // NAME=VALUE, of those that say how to read a table
};
int inspect_command(const InspectArguments& arguments, bool json);

/// A part of each run, as it was typed.
struct TracePart {
  std::string from;
  std::string to;
  std::string range;  // the name of a range
};

struct StatsArguments {
  std::vector<std::string> files;    // or folders
  std::string against;               // a second trace, or empty
  std::optional<double> fail_above;  // percent
  bool brief = false;                // leaves out the answers
  TracePart part;
};
int stats_command(const StatsArguments& arguments, bool json);
int inspect_trace_command(const std::string& file, bool json);

struct ExportArguments {
  std::vector<std::string> files;
  std::string output;
  TracePart part;
};
int export_command(const ExportArguments& arguments);

struct RecordArguments {
  std::string program;
  std::vector<std::string> arguments;
  std::string output;
  bool with_data = false;
  trace::RecordOptions options;  // the rest is as it was typed
  bool counters = false;
  std::string counter_interval;
  std::string block_ends = "auto";
  std::string capture;
  std::string delay;
  std::string duration;
};
int record_command(const RecordArguments& arguments);

struct SynthArguments {
  int bands = 200;
  int classes = 16;
  double megahertz = 100;
};
int synth_command(const SynthArguments& arguments, bool json);

}  // namespace cagtp::app
