#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "engine/algorithms/fpga/accelerator.hpp"
#include "engine/experiments/classify/report.hpp"
#include "engine/trace/protocol/requests.hpp"

namespace cagtp::experiments::classification {

/// `region`, `multipliers` and `clock-mhz`.
std::vector<ParameterInfo> simulation_parameters();

/// The device fpga-sim: the CPU trains the model, and feeds the simulated accelerator.
Simulator simulator();

/// Maps a region of the scene on the simulated FPGA, and holds the result against the integer
/// reference and the float model.
class Simulation {
 public:
  /// Throws InputError if the region or such a model does not fit, before anything is trained.
  Simulation(const Setup& setup, const Model& model, const std::string& kind);

  /// If `watched`, sends the stages' trace and the map as it forms, as a run of their own.
  Map map(Executor& executor, const Model& model, const Report& report, bool watched);

  /// These speak of the latest map.
  [[nodiscard]] const Metrics& metrics() const { return metrics_; }
  [[nodiscard]] std::string problem() const;

 private:
  [[nodiscard]] std::vector<std::uint32_t> pixels_of(std::uint32_t row) const;
  void conclude(const fpga::Accelerator& accelerator, const learning::Scores& integers,
                const learning::Scores& floats);

  Setup setup_;
  trace::Region region_;
  fpga::Width width_;
  std::uint64_t mismatches_ = 0;
  Metrics metrics_;
};

}  // namespace cagtp::experiments::classification
