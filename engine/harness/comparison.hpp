#pragma once

#include <string>
#include <vector>

#include "engine/harness/trial_runner.hpp"

namespace cagtp {

/// What the reason must know beside the times.
struct Conditions {
  bool gpu = false;
  std::string library = {};                     // what the `library` mode calls
  int sms = 0;                                  // of the device; on a CPU, workers
  int pool_sms = 0;                             // 0 for all
  std::map<std::string, RunShape> shapes = {};  // by mode
};

/// Fills in the headline and its reason. It sets `pool`, or else the fastest variant, against the
/// fastest launches of the same tasks. The standard mode `beside`, or else the library, comes
/// second.
void write_headline(trace::Comparison& comparison, const Conditions& conditions,
                    const std::string& pool, const std::string& beside);

/// Those of `modes` that the trial has timed or that are unavailable, with the headline.
trace::Comparison compare(const TrialRunner& trial, const std::vector<std::string>& modes,
                          const std::string& pool = {}, const std::string& beside = {});

/// The same, after one traced run of each of the headline's modes, from which its reason comes.
trace::Comparison compare_and_explain(TrialRunner& trial, const std::vector<std::string>& modes,
                                      const std::string& pool = {}, const std::string& beside = {});

}  // namespace cagtp
