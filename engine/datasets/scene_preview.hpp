#pragma once

#include <set>

#include "engine/datasets/dataset.hpp"
#include "engine/trace/events.hpp"
#include "engine/trace/protocol/requests.hpp"

/// What is shown of a scene. Each function takes a dataset that holds one.
namespace cagtp {

/// Sends Dataset, the scene in false colour, and its ground truth and mask.
void send_scene_preview(const Dataset& dataset, trace::Sink& sink);

/// What its file says beside the values: wavelengths, bad bands, no-data and its place.
std::vector<trace::Fact> file_facts(const data::Scene& scene);

/// Each band is stretched between two percentiles. Throws InputError for a band that it lacks.
trace::Image false_colour(const data::Scene& scene, const trace::Composite& composite);

/// A picture of classes. Ids above 255 take free values below, the same in every picture of one
/// dataset, and keep their ids in their names.
trace::Image picture_of(const data::GroundTruth& classes, const Dataset& dataset);

/// By id, the value that a class has in a picture that shows these.
std::vector<std::uint8_t> picture_values(const std::set<std::uint16_t>& shown,
                                         const Dataset& dataset);

/// A picture of a value per pixel, the size of the scene's other pictures.
trace::Image picture_of(const std::vector<std::uint8_t>& values, const data::Scene& scene);

/// The mean spectrum of a rectangle of the dataset's pictures, beside that of its class.
trace::Plot mean_spectrum(const Dataset& dataset, const trace::Region& region);

}  // namespace cagtp
