#pragma once

#include <map>
#include <string>
#include <vector>

#include "engine/harness/experiment.hpp"

namespace cagtp {

/// Fixed work whose speed is tracked, and the peers that the pool is measured against.
struct BenchCase {
  struct Peer {
    std::string name;  // a mode, "launches" for the fastest of those, or "untraced"
    double target;     // its time over the best pool mode's, on an H100
  };

  std::string name;
  std::string experiment;
  std::string work;
  std::map<std::string, std::string> parameters;
  std::vector<Peer> peers;              // the main one first
  double units = 1;                     // in one run; the case's time is that of one
  std::vector<std::string> modes = {};  // empty for all
};

/// What a program offers to run: its experiments, their simulated devices, and benchmark cases.
class Registry {
 public:
  /// Each experiment gets the pool's parameters after its own.
  explicit Registry(std::vector<Experiment> experiments, std::vector<BenchCase> cases = {});

  [[nodiscard]] const std::vector<Experiment>& experiments() const { return experiments_; }
  [[nodiscard]] const std::vector<BenchCase>& cases() const { return cases_; }

  /// Throws InputError, listing the names.
  [[nodiscard]] const Experiment& find(const std::string& name) const;

  /// As cagtp::device, and the experiments' simulators too. With no id, the best device.
  [[nodiscard]] Device device(const std::string& id) const;

  /// The experiment whose simulator has that id; null if there is none.
  [[nodiscard]] const Experiment* simulating(const std::string& id) const;

 private:
  std::vector<Experiment> experiments_;
  std::vector<BenchCase> cases_;
};

}  // namespace cagtp
