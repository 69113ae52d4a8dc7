#pragma once

#include <algorithm>
#include <utility>

#include <unistd.h>

#include "engine/trace/events.hpp"

namespace cagtp::clustering {

/// What the host does between and beside the tasks, for the timeline.
class HostWork {
 public:
  void reset(bool traced) {
    traced_ = traced;
    spans_ = {};
  }

  void run(const char* name, const auto& work) {
    const trace::Time started = traced_ ? trace::now() : 0;
    work();
    if (traced_) {
      auto& names = spans_.names;
      const auto at = static_cast<std::uint32_t>(std::ranges::find(names, name) - names.begin());
      if (at == names.size()) {
        names.emplace_back(name);
      }
      spans_.spans.push_back({.started = started,
                              .ended = trace::now(),
                              .name = at,
                              .lane = static_cast<std::uint32_t>(gettid())});
    }
  }

  void publish(std::uint32_t run, trace::Sink& sink) {
    if (!spans_.spans.empty()) {
      spans_.run = run;
      sink.send(std::exchange(spans_, {}));
    }
  }

 private:
  bool traced_ = false;
  trace::Spans spans_;
};

}  // namespace cagtp::clustering
