#pragma once

#include <algorithm>
#include <cstdint>
#include <vector>

#include "engine/algorithms/probes/probes.hpp"
#include "engine/harness/experiment.hpp"

namespace cagtp::probes {

ParameterInfo tasks_parameter(std::int64_t default_value, double maximum);
ParameterInfo length_parameter(double default_us, const char* help);
/// `timed_first` says which is the default.
ParameterInfo build_parameter(bool timed_first);

/// A microbenchmark: `units` of work (tasks, links, rows) in one plan, or in a few when stepped.
///
/// Timed tasks write nothing. The checked run gives them cells, which must come out as the
/// reference has them.
class ProbeInstance : public Instance {
 public:
  void reset(Executor& executor, Purpose purpose) override;
  bool advance(Executor& executor) override;
  Outcome check() final;

 protected:
  struct Size {
    std::uint32_t units;
    std::uint32_t units_a_step;
    std::uint64_t tasks;
    bool build_timed;
  };
  ProbeInstance(const Setup& setup, Size size) : setup_{setup}, size_{size}, plan_{setup.device} {}

  /// Adds units [first, first + count) to an empty plan.
  virtual void build(Plan& plan, std::uint32_t first, std::uint32_t count) = 0;
  /// The cells before a run, and after one.
  [[nodiscard]] virtual std::vector<std::uint32_t> seed_cells() const;
  [[nodiscard]] virtual std::vector<std::uint32_t> expected_cells() const;

  /// Null unless this run is checked.
  [[nodiscard]] std::uint32_t* cells() const { return cells_.data(); }
  [[nodiscard]] std::uint32_t task_length() const {
    return nanoseconds_of(setup_.parameters.real("task-us"));
  }

  const Setup setup_;
  const Size size_;
  Plan plan_;
  Purpose purpose_ = Purpose::time;
  std::uint32_t done_ = 0;

 private:
  Buffer<std::uint32_t> cells_;
  bool built_for_timing_ = false;
};

inline bool has_work(const Parameters& parameters) { return parameters.real("task-us") > 0; }

inline TaskSet empty_or_work_tasks(const Parameters& parameters) {
  return has_work(parameters) ? work_tasks() : empty_tasks();
}

inline std::uint32_t task_count(const Parameters& parameters) {
  return static_cast<std::uint32_t>(parameters.integer("tasks"));
}

}  // namespace cagtp::probes
