#pragma once

#include <map>
#include <string>
#include <vector>

/// The subcommands of `cagtp`. Each returns its exit status, or throws cagtp::Error.
namespace cagtp::app {

struct InspectArguments {
  std::string file;
  std::string variable;
  std::string label;
};
int inspect_command(const InspectArguments& arguments, bool json);

/// `against` is a second trace, or empty. `brief` leaves out the answers.
int stats_command(const std::string& file, const std::string& against, bool brief, bool json);
int inspect_trace_command(const std::string& file, bool json);

struct ExportArguments {
  std::string file;
  std::string output;
  std::string from;
  std::string to;
};
int export_command(const ExportArguments& arguments);

int record_command(const std::string& program, std::vector<std::string> arguments,
                   const std::string& output);

int devices_command(bool json);
int list_command(const std::string& experiment, bool json);

/// What `run` and `bench` both take.
struct Selection {
  std::string device;
  std::vector<std::string> modes;
  std::map<std::string, std::string> parameters;
  bool json = false;
};

struct RunArguments {
  std::string experiment;
  std::string input;
  std::string labels;
  std::string test;
  std::string split;
  std::string trace;
  std::vector<std::string> outputs;
  int repeats = 0;  // 0 for as many as fit in a few seconds
};
int run_command(const RunArguments& arguments, const Selection& selection);

int bench_command(const std::vector<std::string>& cases, const Selection& selection);

struct SynthArguments {
  int bands = 200;
  int classes = 16;
  double megahertz = 100;
};
int synth_command(const SynthArguments& arguments, bool json);

int serve_command();

}  // namespace cagtp::app
