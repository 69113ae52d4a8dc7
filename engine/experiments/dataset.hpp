#pragma once

#include <memory>
#include <optional>
#include <string>

#include "engine/data/matrix.hpp"
#include "engine/data/scene.hpp"
#include "engine/trace/events.hpp"

namespace cagtp::experiments {

/// A scene, with its ground truth if it has one, or a matrix.
struct Dataset {
  data::Scene scene;
  std::optional<data::GroundTruth> truth;
  std::optional<data::Matrix> matrix;  // then there is no scene
};

/// Keeps the latest dataset, and reads it again only when a file or the choice has changed.
class Datasets {
 public:
  /// With no `input`, the built-in scene. Throws InputError, and then keeps the earlier dataset.
  std::shared_ptr<const Dataset> open_scene(const std::string& input, const std::string& labels,
                                            const std::string& variable);

  /// With no `input`, null: the experiment generates its own. Fails as `open_scene` does.
  std::shared_ptr<const Dataset> open_matrix(const std::string& input);

 private:
  std::string key_;
  std::shared_ptr<const Dataset> latest_;
};

/// Sends trace::Dataset and the pictures of a scene or a matrix.
void send_preview(const Dataset& dataset, trace::Sink& sink);

}  // namespace cagtp::experiments
