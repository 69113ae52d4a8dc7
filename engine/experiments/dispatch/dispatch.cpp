#include "engine/experiments/dispatch/dispatch.hpp"

#include "engine/experiments/probes/model.hpp"

namespace cagtp::experiments {

Dispatch::Dispatch(const Setup& setup, bool work)
    : ProbeInstance{setup,
                    {probes::task_count(setup.parameters),
                     static_cast<std::uint32_t>(8 * setup.device.sms()),
                     probes::task_count(setup.parameters), true}},
      batches_{setup.device, work} {}

void Dispatch::build(Plan& plan, std::uint32_t first, std::uint32_t count) {
  batches_.add(plan, first, count, task_length(), cells());
}

std::optional<double> Dispatch::predict(Executor& executor) {
  const auto sms = static_cast<int>(setup_.parameters.integer("sms"));
  return probes::fit_dispatch(executor, setup_.device, batches_,
                              probes::lanes_of(executor, setup_.device, sms))
      .seconds(size_.tasks, task_length() * 1e-9);
}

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
      .shape = [](const Parameters&, Variant, int) { return dispatch_shape(); },
      .make = [](const Setup& setup) -> std::unique_ptr<Instance> {
        return std::make_unique<Dispatch>(setup, probes::has_work(setup.parameters));
      },
      .cases =
          {{"dispatch", "1 M empty tasks, a descriptor each", {{"tasks", "1e6"}}, "streams", 400},
           {"dispatch-slots",
            "the same, slot variants only",
            {{"tasks", "1e6"}},
            "streams",
            80,
            1,
            {"queue", "direct", "double-slot", "partitioned", "streams"}},
           {"trace-cost",
            "1 M tasks of 5 µs, every one recorded",
            {{"tasks", "1e6"}, {"task-us", "5"}},
            "untraced",
            0.97,
            1,
            {"device-queue"}}}};
}

}  // namespace cagtp::experiments
