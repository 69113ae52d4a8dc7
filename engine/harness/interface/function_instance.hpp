#pragma once

#include <memory>

#include "engine/harness/experiment.hpp"
#include "engine/harness/interface/trial.hpp"

namespace cagtp::detail {

/// Calls the function on a thread of its own, where it waits in `Trial::run` while the instance
/// lives, so that its locals do too. Throws what the function throws before then.
std::unique_ptr<Instance> call_function(const Definition& definition, const Setup& setup);

}  // namespace cagtp::detail
