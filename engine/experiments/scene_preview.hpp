#pragma once

#include <set>

#include "engine/experiments/dataset.hpp"
#include "engine/trace/events.hpp"
#include "engine/trace/requests.hpp"

/// What is shown of a scene. Each function takes a dataset that holds one.
namespace cagtp::experiments {

/// Sends Dataset, the scene in false colour, and the ground truth.
void send_scene_preview(const Dataset& dataset, trace::Sink& sink);

/// A picture of classes. Ids above 255 take free values below, the same in every picture of one
/// dataset, and keep their ids in their names.
trace::Image picture_of(const data::GroundTruth& classes, const Dataset& dataset);

/// By id, the value that a class has in a picture that shows these.
std::vector<std::uint8_t> picture_values(const std::set<std::uint16_t>& shown,
                                         const Dataset& dataset);

/// A picture of a value a pixel, the size of the scene's other pictures.
trace::Image picture_of(const std::vector<std::uint8_t>& values, const data::Scene& scene);

/// The mean spectrum of a rectangle of the dataset's pictures.
trace::Plot mean_spectrum(const Dataset& dataset, const trace::Region& region);

}  // namespace cagtp::experiments
