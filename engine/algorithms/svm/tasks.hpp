#pragma once

#include "engine/launches/executors.hpp"
#include "kernels/learn/svm_vote.hpp"

namespace cagtp::svm {

/// For an experiment's .cu file: its own task types, and those that Trainer and Predictor use.
/// These take 256 threads of up to 255 registers, and 74 KB of shared memory, which
/// dense::fit_shared_memory may lower.
template <Task... Own>
TaskSet tasks_with() {
  namespace k = kernels::svm;
  return for_every_mode<Own..., k::Pack, k::Gram, k::Solve, k::Descend, k::Weigh, k::Vote>();
}

}  // namespace cagtp::svm
