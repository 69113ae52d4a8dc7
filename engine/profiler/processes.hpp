#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <vector>

#include "engine/profiler/keys.hpp"
#include "engine/trace/events.hpp"

namespace cagtp::trace {

/// The processes that a run has described so far.
class Processes {
 public:
  void add(const std::vector<ProcessInfo>& processes);

  /// Null unless it was described.
  [[nodiscard]] const ProcessInfo* find(std::uint16_t number) const;
  [[nodiscard]] std::vector<ProcessInfo> all() const;
  /// The highest number that was described, or 0.
  [[nodiscard]] std::uint16_t last() const {
    return described_.empty() ? 0 : described_.rbegin()->first;
  }

  /// What follows the title of its lanes and counters: " · rank 3, python3 on node7", or
  /// " · process 4242". Empty for process 0 of a run that has described no other.
  [[nodiscard]] std::string suffix(std::uint16_t number) const;

 private:
  std::map<std::uint16_t, ProcessInfo> described_;
};

/// "cuda:1 · DRAM reads (B/s) · rank 3", with those of the parts that the counter has.
std::string counter_title(const CounterKey& key, const RunBegin& run, const Processes& processes);

}  // namespace cagtp::trace
