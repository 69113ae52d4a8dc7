#include "engine/algorithms/probes/dispatch.hpp"

namespace cagtp::experiments {

Experiment dispatch() {
  return {
      .info = {.name = "dispatch",
               .title = "Dispatch rate",
               .group = "Dispatch",
               .summary =
                   "One host thread describes many independent tasks, a descriptor each, and "
                   "waits for them all. Describing them is part of the time.",
               .look_for = "Gaps between tasks on one worker: queue waits for the host after each, "
                           "double-slot has the next at hand, and device-queue does not ask. Give "
                           "the tasks a length to see the workers fill up.",
               .parameters = {probes::tasks_parameter(20'000, 1e8),
                              probes::length_parameter(
                                  0,
                                  "Arithmetic in each task, as time on a full SM; 0 for none.")}},
      .tasks = probes::empty_or_work_tasks,
      .shape =
          [](const Parameters& parameters, int) {
            PoolShape shape = probes::dispatch_shape();
            if (!probes::has_work(parameters)) {
              shape.in_device_queue = 16;  // an empty task hides none of its descriptor's trip
            }
            return shape;
          },
      .make = [](const Setup& setup) -> std::unique_ptr<Instance> {
        return std::make_unique<probes::Dispatch>(setup, probes::has_work(setup.parameters));
      }};
}

}  // namespace cagtp::experiments
