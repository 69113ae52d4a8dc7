#pragma once

#include <span>
#include <string>

#include "engine/algorithms/svm/svm.hpp"

/// Checks in double precision that share no code with the tasks. Their cost is bounded, so of a
/// large input they look at evenly spaced samples. Each returns what is wrong, or nothing.
namespace cagtp::svm {

/// The constraints, and the optimality conditions within the tolerance. A pair that ran out of
/// iterations is wrong.
std::string verify_training(const Trainer& trainer, std::span<const float> samples,
                            std::span<const int> labels, const Options& options);

std::string verify_prediction(const Model& model, std::span<const float> samples,
                              std::span<const int> predicted);

}  // namespace cagtp::svm
