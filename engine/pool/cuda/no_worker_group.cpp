#include "engine/pool/host/worker_group.hpp"
#include "engine/pool/residency.hpp"
#include "engine/runtime/errors.hpp"

namespace cagtp {

Residency residency(const Processor& /*gpu*/, const TaskSet& /*tasks*/, Variant /*variant*/) {
  throw InputError{no_gpu_reason()};
}

std::unique_ptr<detail::WorkerGroup> detail::make_gpu_worker_group(
    const WorkerGroupSetup& /*setup*/) {
  throw InputError{no_gpu_reason()};
}

}  // namespace cagtp
