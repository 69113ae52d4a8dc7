#include "engine/experiments/classify/learner.hpp"

#include <algorithm>
#include <cmath>

#include <fmt/core.h>

#include "engine/algorithms/learning/scaling.hpp"
#include "engine/algorithms/svm/reference.hpp"
#include "engine/experiments/classify/classifier.hpp"

namespace cagtp::experiments::classification {
namespace {

/// The steps of one plan. On a CPU that is seconds, well within an executor's time-out.
constexpr std::uint32_t longest_plan = 100;

constexpr trace::Time progress_interval = 250'000'000;

/// Over the features' summed variance, which gives 0.003 for 200 standardised bands.
constexpr double gamma_scale = 0.6;

double total_variance(std::span<const float> samples, std::size_t features) {
  const learning::Samples copy{
      samples.size() / features, features, features, {samples.begin(), samples.end()}};
  double sum = 0;
  for (const double deviation : fit_scaling(copy, learning::Scale::standard).units) {
    sum += deviation * deviation;
  }
  return sum > 0 ? sum : 1;
}

}  // namespace

Learner::Learner(const Setup& setup, TrainingSet set)
    : setup_{setup},
      set_{std::move(set)},
      with_machine_{setup.parameters.text("model").ends_with("svm")} {
  const Parameters& parameters = setup.parameters;
  const Preprocessing& preprocessing = set_.untrained.preprocessing;
  if (with_machine_ && set_.untrained.classes.size() > svm::max_classes) {
    throw InputError{fmt::format("An SVM takes up to {} classes, not {}. Choose a network.",
                                 svm::max_classes, set_.untrained.classes.size())};
  }
  if (preprocessing.averaged) {
    make_machine(std::move(set_.windows.spectra), preprocessing.features());
    return;
  }
  architecture_ = {parameters.text("model") == "residual" ? networks::Model::residual
                                                          : networks::Model::cube_cnn,
                   static_cast<int>(preprocessing.features()),
                   static_cast<int>(set_.untrained.classes.size()), preprocessing.window};
  architecture_.validate();
  network_ = std::make_unique<networks::Trainer>(
      setup.device, architecture_, set_.windows, set_.labels,
      networks::Training{.steps = static_cast<std::uint32_t>(parameters.integer("steps")),
                         .batch = static_cast<int>(parameters.integer("batch")),
                         .rate = static_cast<float>(parameters.real("rate")),
                         .seed = static_cast<std::uint64_t>(parameters.integer("seed"))});
  if (!with_machine_) {
    set_.windows = {};
  }
}

void Learner::make_machine(std::vector<float> samples, std::size_t features) {
  samples_ = std::move(samples);
  labels_.assign(set_.labels.begin(), set_.labels.end());
  const double gamma = setup_.parameters.real("gamma");
  options_ = {
      .kernel = {.gamma = gamma > 0 ? gamma : gamma_scale / total_variance(samples_, features)},
      .c = setup_.parameters.real("c"),
      .kernel_bytes = kernel_bytes};
  machine_ = std::make_unique<svm::Trainer>(setup_.device, samples_, features, labels_, options_);
}

std::string Learner::verify() const {
  return machine_ ? svm::verify_training(*machine_, samples_, labels_, options_) : "";
}

void Learner::reset(Executor& executor, Purpose purpose) {
  purpose_ = purpose;
  iterations_ = 0;
  feature_tasks_ = 0;
  if (!network_) {
    machine_->reset();
    return;
  }
  machine_.reset();
  network_->reset();
  if (purpose != Purpose::step) {
    network_->prepare(executor, std::min(longest_plan, network_->steps()));
  }
}

std::uint32_t Learner::next_pause(std::uint32_t done) const {
  const std::uint32_t steps = network_->steps();
  if (purpose_ == Purpose::step) {
    return std::min(steps, done + network_->steps_an_epoch());
  }
  // The map changes fastest at first, and each pause costs a map.
  const std::uint32_t stretch = std::max(1U, std::clamp(done, steps / 256, steps / 4));
  return purpose_ == Purpose::watch && done + stretch + stretch / 2 < steps ? done + stretch
                                                                            : steps;
}

void Learner::train_network(Executor& executor) {
  weights_.clear();
  trace::Time told = trace::now();
  std::uint32_t done = network_->steps_done();
  for (const std::uint32_t pause = next_pause(done); done < pause;) {
    setup_.interrupt.check();
    const std::uint32_t steps = std::min(longest_plan, pause - done);
    network_->train(executor, steps);
    done += steps;
    if (trace::now() - told > progress_interval) {
      told = trace::now();
      setup_.sink.send(
          trace::Progress{"Training, " + stage(), static_cast<double>(done) / network_->steps()});
    }
  }
}

bool Learner::advance(Executor& executor) {
  if (!machine_ && network_->steps_done() < network_->steps()) {
    train_network(executor);
    weights_ = network_->weights();
    if (!std::ranges::all_of(weights_, [](float w) { return std::isfinite(w); })) {
      throw InputError{"The training diverged. Lower rate, or set scale to standard."};
    }
    return with_machine_ || network_->steps_done() < network_->steps();
  }
  if (!machine_) {
    networks::Predictor predictor{setup_.device, architecture_, true};
    predictor.set_weights(weights_);
    predictor.load(set_.windows);
    make_machine(predictor.predict(executor).features,
                 static_cast<std::size_t>(architecture_.features()));
    feature_tasks_ = predictor.tasks();
  }
  if (purpose_ == Purpose::step || purpose_ == Purpose::watch) {
    iterations_ = std::clamp(4 * iterations_, 4U, svm::Trainer::longest_piece);
    return machine_->advance(executor, iterations_);
  }
  iterations_ = svm::Trainer::longest_piece;
  while (machine_->advance(executor)) {
    setup_.interrupt.check();
  }
  return false;
}

std::shared_ptr<const Model> Learner::train(Executor& executor) {
  reset(executor, Purpose::time);
  while (advance(executor)) {
    setup_.interrupt.check();
  }
  return model();
}

std::shared_ptr<const Model> Learner::model() const {
  auto model = std::make_shared<Model>(set_.untrained);
  if (network_ && network_->steps_done() > 0) {
    model->network = {architecture_, weights_.empty() ? network_->weights() : weights_};
  }
  if (machine_ && iterations_ > 0) {
    if (svm::Model machine = machine_->model(); machine.support_vectors() > 0) {
      model->machine = std::move(machine);
    }
  }
  return model->network || model->machine ? model : nullptr;
}

std::string Learner::stage() const {
  if (!machine_) {
    return fmt::format("epoch {:g} of {:g}", std::ceil(epochs(steps_done())),
                       std::ceil(epochs(network_->steps())));
  }
  const auto pairs = machine_->progress();
  return fmt::format("{} of {} class pairs solved",
                     std::ranges::count(pairs, true, &svm::PairProgress::done), pairs.size());
}

std::vector<networks::StepScore> Learner::history() const {
  return network_ ? network_->history() : std::vector<networks::StepScore>{};
}

double Learner::epochs(std::size_t steps) const {
  return network_ ? static_cast<double>(steps) / network_->steps_an_epoch() : 0;
}

std::uint32_t Learner::steps_done() const { return network_ ? network_->steps_done() : 0; }

std::uint64_t Learner::tasks() const {
  return (network_ ? steps_done() * network_->tasks_a_step() : 0) + feature_tasks_ +
         (machine_ ? machine_->tasks() : 0);
}

}  // namespace cagtp::experiments::classification
