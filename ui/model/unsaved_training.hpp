#pragma once

#include <cstdint>

#include "engine/trace/events.hpp"
#include "engine/trace/protocol/requests.hpp"

namespace cagtp::ui {

/// Follows a training from its request until its model is saved.
class UnsavedTraining {
 public:
  /// The request that trains, or 0 if the newest run trains nothing.
  void begin(std::uint64_t request) { request_ = request; }
  /// Takes note of the answer to any request. `experiment` is the chosen one, or null.
  void follow(const trace::Request& request, trace::Done::Status status,
              const trace::ExperimentInfo* experiment);

  [[nodiscard]] bool isOf(std::uint64_t request) const {
    return request_ != 0 && request_ == request;
  }
  /// Whether a model has been trained, and not saved since.
  [[nodiscard]] bool hasModel() const { return trained_; }

 private:
  std::uint64_t request_ = 0;
  bool trained_ = false;
};

}  // namespace cagtp::ui
