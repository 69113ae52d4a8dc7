#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "engine/data/matrix.hpp"
#include "engine/data/scene.hpp"
#include "engine/trace/events.hpp"
#include "engine/trace/requests.hpp"

namespace cagtp::experiments {

/// A scene, with its ground truth if it has one.
struct Dataset {
  data::Scene scene;
  std::optional<data::GroundTruth> truth;
  std::optional<data::Matrix> matrix;  // then there is no scene
};

/// Keeps the latest dataset, and reads it again only when a file or the choice has changed.
class Datasets {
 public:
  /// With no `input`, the built-in scene. Throws InputError, and then keeps the earlier one.
  std::shared_ptr<const Dataset> open(const std::string& input, const std::string& labels,
                                      const std::string& variable);

 private:
  std::string key_;
  std::shared_ptr<const Dataset> latest_;
};

/// Sends Dataset, the scene in false colour, and the ground truth.
void send_preview(const Dataset& dataset, trace::Sink& sink);

/// A picture of classes. Ids above 255 take free values below, the same in every picture of one
/// dataset, and keep their ids in their names.
trace::Image picture_of(const data::GroundTruth& classes, const Dataset& dataset);

/// The mean spectrum of a rectangle of the dataset's pictures.
trace::Plot mean_spectrum(const Dataset& dataset, const trace::Region& region);

}  // namespace cagtp::experiments
