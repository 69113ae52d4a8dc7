#pragma once

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "engine/harness/experiment.hpp"

namespace cagtp {

/// Pool variants, then standard modes, each with why the device or the experiment lacks it.
std::vector<trace::ModeInfo> modes_of(const Device& device, const Experiment* experiment = nullptr);

/// Throws InputError, listing the names, if there is no such mode.
trace::ModeInfo find_mode(const Device& device, const std::string& name,
                          const Experiment* experiment = nullptr);

/// Also throws InputError, with the reason, if the device or the experiment lacks it.
trace::ModeInfo require_mode(const Device& device, const std::string& name,
                             const Experiment& experiment);

inline constexpr auto library_mode = "library";

/// Nothing for a standard mode.
std::optional<Variant> variant_named(const std::string& mode);

/// The parameters that every experiment has, which shape its pool.
std::vector<ParameterInfo> pool_parameters();

/// Opens a mode. `shape` gives what the pool's parameters leave open. Throws InputError if the mode
/// is unavailable or the parameters do not fit.
std::unique_ptr<Executor> open_mode(const std::string& mode, const Device& device, TaskSet tasks,
                                    const Parameters& parameters, const PoolShape& shape);

/// A pool of the library's default variant, for work outside the runs that are compared.
std::unique_ptr<Executor> open_pool(const Device& device, TaskSet tasks,
                                    const Parameters& parameters);

/// Of at least one mode, the one for a measurement that is made in only one.
const std::string& representative_mode(const std::vector<std::string>& modes);

/// Parses "100:assign, 32:update+check": SMs, and after a colon the kinds if not all.
std::vector<Partition> parse_partitions(const std::string& text);

}  // namespace cagtp
