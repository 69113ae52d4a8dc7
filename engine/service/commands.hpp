#pragma once

#include <map>
#include <string>
#include <vector>

#include "engine/harness/registry.hpp"

/// The subcommands of every program that has experiments. Each returns its exit status, or throws
/// Error.
namespace cagtp::service {

/// Between samples of the hardware counters in an experiment's traced run.
inline constexpr trace::Time experiment_counter_interval = 10'000;

int devices_command(const Registry& registry, bool json);
int list_command(const Registry& registry, const std::string& experiment, bool json);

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
  bool with_data = false;
  bool counters = false;
  bool alone = false;  // also where a launcher has started several ranks
  std::vector<std::string> outputs;
  int repeats = 0;  // 0 for as many as fit in a few seconds
};
int run_command(const Registry& registry, RunArguments arguments, Selection selection);

int bench_command(const Registry& registry, const std::vector<std::string>& cases,
                  const Selection& selection);

int serve_command(const Registry& registry);

}  // namespace cagtp::service
