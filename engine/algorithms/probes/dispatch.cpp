#include "engine/algorithms/probes/dispatch.hpp"

#include "engine/algorithms/probes/model.hpp"

namespace cagtp::probes {

Dispatch::Dispatch(const Setup& setup, bool work)
    : ProbeInstance{setup,
                    {task_count(setup.parameters),
                     static_cast<std::uint32_t>(8 * setup.device.sms()),
                     task_count(setup.parameters), true}},
      batches_{setup.device, work} {}

void Dispatch::build(Plan& plan, std::uint32_t first, std::uint32_t count) {
  batches_.add(plan, first, count, task_length(), cells());
}

std::optional<double> Dispatch::predict(Executor& executor) {
  const auto sms = static_cast<int>(setup_.parameters.integer("sms"));
  return fit_dispatch(executor, setup_.device, batches_, lanes_of(executor, setup_.device, sms))
      .seconds(size_.tasks, task_length() * 1e-9);
}

}  // namespace cagtp::probes
