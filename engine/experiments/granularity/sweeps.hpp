#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "engine/algorithms/probes/probes.hpp"
#include "engine/harness/experiment.hpp"

namespace cagtp::experiments {

/// Sweeps task length, batch size and workers per SM in each mode, fits the model and tests it on
/// dispatch and chain. Sends the plots, and returns what it found by mode.
std::map<std::string, Metrics> sweep_granularity(const Setup& setup, const probes::Batches& batches,
                                                 const std::vector<std::string>& modes);

/// Where a rising curve first reaches `level`, interpolated on a logarithmic x axis. The first x if
/// it begins above; nothing if it never gets there.
std::optional<double> crossing(const trace::Series& curve, double level);

}  // namespace cagtp::experiments
