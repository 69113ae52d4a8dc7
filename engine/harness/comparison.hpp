#pragma once

#include <string>
#include <vector>

#include "engine/harness/trial.hpp"

namespace cagtp {

/// What the reason must know beside the times.
struct Conditions {
  bool gpu = false;
  std::string library = {};  // what the `library` mode calls
  int sms = 0;               // of the device; on a CPU, workers
  int pool_sms = 0;          // 0 for all
};

/// Fills in the headline and its reason. `pool` and `standard` name its two modes; where one is
/// empty, the fastest of that sort with a right result is taken.
void write_headline(trace::Comparison& comparison, const Conditions& conditions,
                    const std::string& pool, const std::string& standard);

/// Those of `modes` that the trial has timed or that are unavailable, with the headline.
trace::Comparison compare(const Trial& trial, const std::vector<std::string>& modes,
                          const std::string& pool = {}, const std::string& standard = {});

}  // namespace cagtp
