#pragma once

#include <memory>

#include "engine/harness/experiment.hpp"

namespace cagtp::svm {

std::unique_ptr<Instance> make_instance(const Setup& setup);

}  // namespace cagtp::svm
