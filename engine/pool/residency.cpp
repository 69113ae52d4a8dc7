#include "engine/pool/residency.hpp"

namespace cagtp {

PoolOptions with_workers_chosen(PoolOptions options, const Device& device, const TaskSet& tasks) {
  if (options.workers_per_sm != 0) {
    return options;
  }
  // A program that places its tasks counts on the workers' numbers.
  const bool is_free = options.variant == Variant::device_queue &&
                       options.policy == Policy::least_loaded && options.sms == 0 &&
                       !device.several();
  options.workers_per_sm =
      is_free && device.has_gpu()
          ? residency(device.processors().front(), tasks, options.variant).modest
          : 1;
  return options;
}

}  // namespace cagtp
