#include "engine/pool/host/crew.hpp"
#include "engine/pool/residency.hpp"
#include "engine/runtime/errors.hpp"

namespace cagtp {

Residency residency(const Processor& /*gpu*/, const TaskSet& /*tasks*/, Variant /*variant*/) {
  throw InputError{no_gpu_reason()};
}

std::unique_ptr<detail::Crew> detail::make_gpu_crew(const CrewSetup& /*setup*/) {
  throw InputError{no_gpu_reason()};
}

}  // namespace cagtp
