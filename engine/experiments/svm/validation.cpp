#include "engine/experiments/svm/validation.hpp"

#include <algorithm>
#include <numeric>

#include <fmt/core.h>

#include "engine/algorithms/svm/reference.hpp"
#include "kernels/random.hpp"

namespace cagtp::svm {
namespace {

/// Like cards, class after class, so that neither a class nor a fold is more than one row off its
/// share.
std::vector<std::size_t> deal_folds(std::span<const int> labels, std::size_t folds,
                                    std::uint64_t seed) {
  std::vector<std::size_t> order(labels.size());
  std::iota(order.begin(), order.end(), 0);
  std::ranges::sort(
      order, {}, [&](std::size_t s) { return std::pair{labels[s], kernels::split_mix(seed, s)}; });
  std::vector<std::size_t> fold_of(labels.size());
  for (std::size_t place = 0; place < order.size(); ++place) {
    fold_of[order[place]] = place % folds;
  }
  return fold_of;
}

/// The rows of one fold and of all the others.
struct Fold {
  std::vector<std::uint32_t> held_out;
  std::vector<std::uint32_t> training;
  std::vector<int> labels;  // of `training`
};

/// The classes of the rows that are held out. Nothing if the model fails its check.
std::vector<int> predict_fold(const Setup& setup, Executor& executor, const Input& input,
                              const Fold& fold, Options options, std::optional<Grid> grid,
                              std::string& problem) {
  if (std::ranges::count(fold.labels, fold.labels.front()) == std::ssize(fold.labels)) {
    std::vector all_alike(fold.held_out.size(), fold.labels.front());
    return all_alike;
  }
  const std::size_t features = input.source.features;
  const learning::Scaling scaling = input.scaling_for(fold.training);
  const std::vector<float> samples = scaled_values(input.source, scaling, features, fold.training);
  if (grid) {
    grid->folds = std::min(grid->folds, fold.labels.size());
    Search search{setup.device, samples, features, fold.labels, options, std::move(*grid)};
    search.advance(executor);
    options = search.best();
  }
  Model model;
  {
    Trainer trainer{setup.device, samples, features, fold.labels, options};
    while (trainer.advance(executor)) {
      setup.interrupt.check();
    }
    problem = verify_training(trainer, samples, fold.labels, options);
    model = trainer.model();
  }
  if (!problem.empty()) {
    return {};
  }
  const std::vector<float> unseen = scaled_values(input.source, scaling, features, fold.held_out);
  std::vector<int> predicted =
      Predictor{setup.device, model, options.kernel_bytes}.predict(executor, unseen).labels;
  problem = verify_prediction(model, unseen, predicted);
  return predicted;
}

}  // namespace

Validation cross_validate(const Setup& setup, Executor& executor, const Input& input,
                          const Options& options, const std::optional<Grid>& grid) {
  const std::vector<int>& labels = input.labels;
  Validation result{
      std::min(static_cast<std::size_t>(setup.parameters.integer("folds")), labels.size()),
      std::vector<int>(labels.size())};
  const std::vector<std::size_t> fold_of = deal_folds(
      labels, result.folds, static_cast<std::uint64_t>(setup.parameters.integer("seed")));
  for (std::size_t number = 0; number < result.folds; ++number) {
    setup.sink.send(
        trace::Progress{fmt::format("Cross-validating, fold {} of {}", number + 1, result.folds),
                        static_cast<double>(number) / static_cast<double>(result.folds)});
    Fold fold;
    for (std::size_t s = 0; s < labels.size(); ++s) {
      (fold_of[s] == number ? fold.held_out : fold.training).push_back(input.training.origins[s]);
      if (fold_of[s] != number) {
        fold.labels.push_back(labels[s]);
      }
    }
    std::string problem;
    const std::vector<int> predicted =
        predict_fold(setup, executor, input, fold, options, grid, problem);
    if (!problem.empty()) {
      return {.problem =
                  fmt::format("In fold {} of the cross-validation: {}", number + 1, problem)};
    }
    for (std::size_t s = 0, next = 0; s < labels.size(); ++s) {
      result.predicted[s] = fold_of[s] == number ? predicted[next++] : result.predicted[s];
    }
  }
  return result;
}

}  // namespace cagtp::svm
