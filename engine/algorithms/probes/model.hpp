#pragma once

#include <cstdint>
#include <functional>

#include "engine/algorithms/probes/probes.hpp"
#include "engine/runtime/executor.hpp"

/// A small model of each mode's time. docs/performance.md explains it.
namespace cagtp::probes {

/// The median seconds of a few runs of the plan that `build` adds to an empty one. With
/// `build_timed`, building and preparing are part of each.
double time_plan(Executor& executor, const Device& device, bool build_timed,
                 const std::function<void(Plan&)>& build);

/// Tasks that can make full progress at once: the SMs in use, or fewer if streams are.
std::uint32_t lanes_of(const Executor& executor, const Device& device, int sms);

/// n tasks of length t take start + max(n × cost(n), ⌈n / lanes⌉ × (t + gap)). All in seconds.
///
/// The cost of an empty task is `per_task` up to `knee` tasks, and grows by `growth` with each
/// doubling beyond: descriptors leave the host's caches, and a large graph is slower to build.
struct Model {
  double start = 0;  // to get a plan going and to learn that it has ended
  double per_task = 0;
  double growth = 0;
  double gap = 0;  // between two long tasks on one lane
  std::uint32_t knee = 1;
  std::uint32_t lanes = 1;

  [[nodiscard]] double seconds(std::uint64_t tasks, double length) const;
};

/// Each fits the constants to four runs.
Model fit_dispatch(Executor& executor, const Device& device, const Batches& batches,
                   std::uint32_t lanes);
Model fit_chain(Executor& executor, const Device& device, bool build_timed);

}  // namespace cagtp::probes
