#include "engine/base/errors.hpp"
#include "engine/trace/cupti/counter_sampler.hpp"

namespace cagtp::trace {

struct CounterSampler::State {};

CounterSampler::CounterSampler(int /*device*/, Time /*interval*/) {
  throw Error{
      "This build cannot sample counters. Build it with CUDA 12.6 or later, and its CUPTI."};
}

CounterSampler::~CounterSampler() = default;

void CounterSampler::set_running(bool /*running*/) {}

CounterSampler::Samples CounterSampler::take() { return {}; }

}  // namespace cagtp::trace
