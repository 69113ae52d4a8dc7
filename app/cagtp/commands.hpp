#pragma once

#include <optional>
#include <string>
#include <vector>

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

struct StatsArguments {
  std::vector<std::string> files;    // or folders
  std::string against;               // a second trace, or empty
  std::optional<double> fail_above;  // percent
  bool brief = false;                // leaves out the answers
};
int stats_command(const StatsArguments& arguments, bool json);
int inspect_trace_command(const std::string& file, bool json);

struct ExportArguments {
  std::vector<std::string> files;
  std::string output;
  std::string from;
  std::string to;
};
int export_command(const ExportArguments& arguments);

struct RecordArguments {
  std::string program;
  std::vector<std::string> arguments;
  std::string output;
  bool with_data = false;
};
int record_command(const RecordArguments& arguments);

struct SynthArguments {
  int bands = 200;
  int classes = 16;
  double megahertz = 100;
};
int synth_command(const SynthArguments& arguments, bool json);

}  // namespace cagtp::app
