#pragma once

#include <map>
#include <string>
#include <vector>

#include "engine/harness/trial_runner.hpp"

namespace cagtp::service {

struct BenchResult {
  struct Ratio {
    BenchCase::Peer peer;
    std::string mode;  // that stood for the peer
    double value;
  };

  std::map<std::string, double> seconds;                        // medians, by mode or peer
  std::map<std::string, double> predicted;                      // by the model, where there is one
  std::map<std::string, std::pair<std::string, double>> tuned;  // see ModeResult::tuning
  std::string pool;                                             // the fastest pool mode
  std::vector<Ratio> ratios;                                    // for the peers that were run
};

/// Runs cases on one device. Cases with the same work share their runs.
class Bench {
 public:
  /// `modes` narrows the cases' own, and `overrides` are pool parameters; both may be empty.
  Bench(const Registry& registry, std::string device, std::vector<std::string> modes,
        std::map<std::string, std::string> overrides, trace::Sink& sink);

  /// Throws Error if a mode's result is wrong.
  BenchResult run(const BenchCase& bench_case);

 private:
  BenchResult run_traced(const std::string& mode, const BenchCase::Peer& peer);

  const Registry& registry_;
  std::string device_;
  std::vector<std::string> modes_;
  std::map<std::string, std::string> overrides_;
  trace::Sink& sink_;
  Interrupt interrupt_;
  Datasets datasets_;
  std::unique_ptr<TrialRunner> trial_;
};

}  // namespace cagtp::service
