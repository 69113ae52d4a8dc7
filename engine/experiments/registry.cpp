#include <algorithm>

#include <fmt/format.h>

#include "engine/experiments/experiment.hpp"
#include "engine/experiments/modes.hpp"

namespace cagtp::experiments {

// Each is defined in the folder of its name.
Experiment round_trip();
Experiment dispatch();
Experiment chain();
Experiment stencil();
Experiment granularity();
Experiment gemm();
Experiment batched_gemm();
Experiment cholesky();
Experiment mixed();
Experiment cg();
Experiment svm_experiment();
Experiment kmeans();
Experiment classify();
Experiment spectral();

const std::vector<Experiment>& all_experiments() {
  static const std::vector<Experiment> all = [] {
    std::vector list{round_trip(), dispatch(),       chain(),    stencil(), granularity(),
                     gemm(),       batched_gemm(),   cholesky(), mixed(),   cg(),
                     spectral(),   svm_experiment(), kmeans(),   classify()};
    for (auto& experiment : list) {
      std::ranges::copy(pool_parameters(), std::back_inserter(experiment.info.parameters));
    }
    return list;
  }();
  return all;
}

const Experiment& find_experiment(const std::string& name) {
  std::vector<std::string> names;
  for (const auto& experiment : all_experiments()) {
    if (experiment.info.name == plain_name(name)) {
      return experiment;
    }
    names.push_back(experiment.info.name);
  }
  throw InputError{
      fmt::format("There is no experiment '{}'. Choose one of: {}.", name, fmt::join(names, ", "))};
}

}  // namespace cagtp::experiments
