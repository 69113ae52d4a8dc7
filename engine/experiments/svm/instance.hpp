#pragma once

#include <memory>

#include "engine/experiments/experiment.hpp"

namespace cagtp::experiments::svm {

TaskSet experiment_tasks();

std::unique_ptr<Instance> make_instance(const Setup& setup);

}  // namespace cagtp::experiments::svm
