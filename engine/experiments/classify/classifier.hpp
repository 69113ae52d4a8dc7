#pragma once

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <memory>
#include <string>
#include <vector>

#include "engine/experiments/classify/model.hpp"
#include "engine/experiments/classify/strip.hpp"
#include "engine/runtime/executor.hpp"
#include "engine/runtime/task_set.hpp"

namespace cagtp::experiments::classification {

/// For an SVM's kernel values. On the cpu device they count towards the host's memory.
inline constexpr std::size_t kernel_bytes = std::size_t{256} << 20U;

/// For each pixel of a strip.
struct Labels {
  std::vector<std::uint16_t> classes;  // places in Model::classes
  std::vector<float> confidence;       // from 0 to 1
  std::uint64_t tasks = 0;
};

/// As a map keeps it, from 0 to 255.
inline std::uint8_t confidence_level(float confidence) {
  return static_cast<std::uint8_t>(confidence > 0 ? std::lround(255 * std::min(confidence, 1.0F))
                                                  : 0);
}

/// The inference step of one model on one device.
class Classifier {
 public:
  virtual ~Classifier() = default;

  /// The strip has at least one pixel.
  virtual Labels classify(Executor& executor, const Strip& strip) = 0;

  /// Compares what a map says of a few pixels with an independent reference. Empty if they agree.
  [[nodiscard]] virtual std::string verify(const Strip& sample, const Labels& found) const = 0;
};

/// The model must outlive it.
std::unique_ptr<Classifier> make_classifier(const Device& device, const Model& model);

/// The task types that train and apply a model of this kind.
TaskSet tasks_for(const std::string& kind);

}  // namespace cagtp::experiments::classification
