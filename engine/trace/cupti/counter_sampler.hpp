#pragma once

#include <memory>
#include <vector>

#include "engine/trace/events.hpp"

namespace cagtp::trace {

/// Samples one GPU's hardware counters, beside whatever runs on it. Any thread may call it.
class CounterSampler {
 public:
  /// A sample takes about 75 µs to evaluate, so one core keeps up with this.
  static constexpr Time default_interval = 100'000;

  /// Takes about a second. Throws Error, with the remedy, if the counters cannot be read.
  CounterSampler(int device, Time interval);
  CounterSampler(const CounterSampler&) = delete;
  CounterSampler& operator=(const CounterSampler&) = delete;
  ~CounterSampler();

  /// It begins paused.
  void set_running(bool running);

  struct Samples {
    std::vector<Counter> counters;  // on CUPTI's clock, with the CUDA ordinal for a device
    bool more = false;              // further samples are waiting
    bool overflowed = false;        // some were lost
  };

  /// The next samples. Those that repeat the one before are left out.
  Samples take();

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace cagtp::trace
