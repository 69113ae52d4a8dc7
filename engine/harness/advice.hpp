#pragma once

#include <optional>
#include <string>
#include <vector>

#include "engine/harness/trial_runner.hpp"
#include "engine/launches/executors.hpp"

namespace cagtp {

/// The fastest way found to run a trial, and the evidence for it.
struct Advice {
  struct Tried {
    ModeSetting setting;
    std::string problem;  // why its time does not count
  };
  std::vector<Tried> tried;  // the pool's settings
  ModeSetting best;          // a standard mode if no pool beat it
  double speedup = 0;        // of the best pool over the fastest launches; 0 if none were run
  std::string options;       // of `run`, that give `best`
  std::string text;
};

/// What the parameter `advice` says. `by_default` is whether the run is one that auto applies to.
bool wants_advice(const RunConfig& config, bool by_default);

/// Checks and times the pool's settings for some seconds, and then times the best again, in turn
/// with the fastest launches. `modes` have been timed. Sends a table. Nothing if a mode is wrong.
std::optional<Advice> advise(TrialRunner& trial, const std::vector<std::string>& modes,
                             trace::Sink& sink);

}  // namespace cagtp
