#pragma once

#include <memory>

#include "engine/experiments/classify/mapper.hpp"

/// On several ranks the leader trains and scores, and each rank maps its own rows.
namespace cagtp::experiments::classification {

/// Sends the followers the model, and joins their rows to the mapper's own.
Map map_on_ranks(const Ranks& ranks, const Mapper& mapper, Executor& executor, const Model& model);

/// What a follower holds.
std::unique_ptr<Instance> mapping_part(const Setup& setup);

}  // namespace cagtp::experiments::classification
