#include "engine/profiler/record/inject/counters.hpp"

#include <future>
#include <map>
#include <memory>
#include <mutex>

#include "engine/base/errors.hpp"
#include "engine/profiler/record/inject/agent.hpp"
#include "engine/profiler/record/inject/gpu.hpp"
#include "engine/trace/cupti/counter_sampler.hpp"

namespace cagtp::trace::detail {
namespace {

std::recursive_mutex samplers_mutex;
thread_local bool setting_up = false;

/// Null for a GPU that has refused.
std::map<int, std::unique_ptr<CounterSampler>>& samplers() {
  static auto& all = *new std::map<int, std::unique_ptr<CounterSampler>>;
  return all;
}

/// Samples come on the wall clock, whichever clock CUPTI has been given for its records.
Time steady_minus_wall() {
  const auto wall = std::chrono::system_clock::now().time_since_epoch();
  return now() - std::chrono::nanoseconds{wall}.count();
}

void forward_samples(CounterSampler& sampler, bool last) {
  Agent& agent = Agent::get();
  const Time began = now();
  sampler.set_running(!last && agent.gate.is_open(began));
  const Time shift = steady_minus_wall();
  const Time patience = last ? 8'000'000'000 : 250'000'000;
  bool lost = false;
  for (bool more = true; more;) {
    CounterSampler::Samples samples = sampler.take();
    for (Counter& counter : samples.counters) {
      for (Time& time : counter.times) {
        time += std::abs(time + shift - began) < std::abs(time - began) ? shift : 0;
      }
      agent.link.send(std::move(counter));
    }
    more = samples.more && now() - began < patience;
    lost = lost || samples.overflowed || (last && samples.more && !more);
  }
  static std::atomic<bool> told{false};
  if (lost && !told.exchange(true)) {
    agent.warn(
        "Samples of the counters came faster than they could be read, and some are lost. Give a "
        "longer --counter-interval, or capture a shorter part.");
  }
}

}  // namespace

void sample_counters(int device) {
  if (setting_up) {
    return;
  }
  Agent& agent = Agent::get();
  const std::scoped_lock lock(samplers_mutex);
  const auto [entry, fresh] = samplers().try_emplace(device);
  if (!fresh) {
    return;
  }
  try {
    announce_gpus();
    // On a thread that is not within a callback of CUPTI.
    CUcontext context = nullptr;
    CAGTP_DRIVER(cuCtxGetCurrent)(&context);
    entry->second =
        std::async(std::launch::async, [&] {
          setting_up = true;
          CAGTP_DRIVER(cuCtxSetCurrent)(context);
          return std::make_unique<CounterSampler>(device, agent.options.counter_interval);
        }).get();
    entry->second->set_running(agent.gate.is_open(now()));
    agent.keep_flushing([&sampler = *entry->second](bool last) { forward_samples(sampler, last); });
  } catch (const Error& error) {
    entry->second.reset();
    agent.warn(std::string{"Counters are not recorded. "} + error.what());
  }
}

void counters_follow_gate() try {
  const std::scoped_lock lock(samplers_mutex);
  for (const auto& [device, sampler] : samplers()) {
    if (sampler) {
      sampler->set_running(Agent::get().gate.is_open(now()));
    }
  }
} catch (const Error& error) {
  Agent::get().warn(error.what());
}

}  // namespace cagtp::trace::detail
