#pragma once

#include <optional>
#include <vector>

#include "engine/harness/advice.hpp"
#include "engine/harness/run_config.hpp"
#include "engine/service/terminal.hpp"

/// What `run` prints: the comparison, the plots of its sweeps, and the results that `sink` has
/// kept.
namespace cagtp::service {

/// What is said beside the comparison.
struct Verdict {
  Checking checking;
  std::optional<Advice> advice;
};

void print_run(const RunConfig& config, const trace::Comparison& comparison, const Verdict& verdict,
               const std::vector<trace::Plot>& sweeps, const TerminalSink& sink);
void print_run_json(const RunConfig& config, const trace::Comparison& comparison,
                    const Verdict& verdict, const std::vector<trace::Plot>& sweeps,
                    const TerminalSink& sink);

}  // namespace cagtp::service
