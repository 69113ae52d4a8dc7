#pragma once

#include <string>
#include <vector>

#include "engine/trace/events.hpp"

namespace cagtp::service {

/// Passes events on, and makes each dataset among them say whether it is the user's or built in.
/// Whoever saves the stream goes by that.
class OriginSink final : public trace::Sink {
 public:
  explicit OriginSink(trace::Sink& next) : next_(next) {}

  /// The next datasets come from these settings. Returns whether they name other files than the
  /// last. Call it on the thread that sends datasets.
  bool turn_to(const trace::Settings& settings, const trace::ExperimentInfo& experiment);

  void send(trace::Event event) override;

 private:
  trace::Sink& next_;
  std::string input_;
  std::vector<std::string> others_;
};

}  // namespace cagtp::service
