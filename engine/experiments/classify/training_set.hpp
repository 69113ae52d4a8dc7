#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "engine/datasets/split.hpp"
#include "engine/experiments/classify/model.hpp"
#include "engine/experiments/classify/strip.hpp"

namespace cagtp::experiments::classification {

/// The training pixels with their windows, and the preprocessing that was fitted on them alone.
struct TrainingSet {
  Model untrained;
  networks::Windows windows;
  std::vector<std::uint16_t> labels;  // places in `untrained.classes`
  std::vector<std::string> remarks;
};

/// The pixels per side that the model sees. Throws InputError if that is even.
int window_of(const Parameters& parameters);

/// The split that the parameters ask for, with a guard band for their window.
learning::Split split_for(const Dataset& dataset, const Parameters& parameters);

/// Marks in `split` as unused the training pixels that it leaves out: those that lack a value, and
/// those beyond the memory allowed. Throws InputError unless two classes are left.
TrainingSet gather_training_set(const Dataset& dataset, const Parameters& parameters,
                                learning::Split& split);

/// Of the labelled pixels that train, that share of each class goes on training, and the rest get
/// the use `others`.
void thin_out(learning::Split& split, const data::GroundTruth& truth, double share,
              learning::Use others);

}  // namespace cagtp::experiments::classification
