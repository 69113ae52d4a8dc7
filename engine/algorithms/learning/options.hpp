#pragma once

#include <string>
#include <vector>

#include "engine/datasets/split.hpp"
#include "engine/harness/run_config.hpp"

/// The parameters and outputs that several experiments declare alike.
namespace cagtp::learning {

/// `preset` is "none", "standard", or "auto": standard for a scene and none for a table.
ParameterInfo scale_parameter(const std::string& preset);

/// `split-by`, `train-share`, `block`, `guard` and `split-seed`, which `split_of` reads.
std::vector<ParameterInfo> split_parameters();

/// What `split-by` asks for, with `auto` settled.
std::string split_method(const Parameters& parameters);

/// The guard band of a separate split for a model that sees `window` pixels per side.
std::size_t guard_for(const Parameters& parameters, int window);

/// Of a scene: its mask if it has one, or else what `split_parameters` ask for. The model sees
/// `window` pixels per side, and not the `unwanted` bands. The caller sends the split's remarks.
/// Throws InputError if the scene has no ground truth.
Split split_of(const Dataset& dataset, const Parameters& parameters, int window = 1,
               std::span<const std::size_t> unwanted = {});

/// The formats of a map as a picture, between an experiment's other outputs.
std::vector<FileInfo> outputs_with_maps(std::vector<FileInfo> before,
                                        const std::vector<FileInfo>& after = {});

/// Those of `Scores`, and then an experiment's own.
std::vector<MetricInfo> accuracy_metrics(const std::vector<MetricInfo>& more);

}  // namespace cagtp::learning
