#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "engine/algorithms/networks/network.hpp"
#include "engine/experiments/classify/training_set.hpp"
#include "engine/harness/experiment.hpp"

namespace cagtp::experiments::classification {

/// Trains the model that the parameters ask for: a network, an SVM, or one after the other.
class Learner {
 public:
  Learner(const Setup& setup, TrainingSet set);

  void reset(Executor& executor, Purpose purpose);

  /// Trains up to the next pause: an epoch when stepped, ever longer stretches when watched, and
  /// otherwise all of the network or the SVM. False after the last.
  bool advance(Executor& executor);

  /// All of the training at once.
  std::shared_ptr<const Model> train(Executor& executor);

  /// The model so far, also after `advance` was cancelled. Null before there is any.
  [[nodiscard]] std::shared_ptr<const Model> model() const;

  /// After the last piece: what is wrong with an SVM's solution, or nothing.
  [[nodiscard]] std::string verify() const;

  [[nodiscard]] const Model& untrained() const { return set_.untrained; }

  /// "epoch 12 of 273", or the SVM's iterations.
  [[nodiscard]] std::string stage() const;

  /// The network's, step by step; none for an SVM alone.
  [[nodiscard]] std::vector<networks::StepScore> history() const;
  [[nodiscard]] double epochs(std::size_t steps) const;
  [[nodiscard]] std::uint32_t steps_done() const;
  [[nodiscard]] std::uint64_t tasks() const;

 private:
  [[nodiscard]] std::uint32_t next_pause(std::uint32_t done) const;
  void train_network(Executor& executor);
  void make_machine(std::vector<float> samples, std::size_t features);

  Setup setup_;
  TrainingSet set_;
  bool with_machine_;
  networks::Architecture architecture_;
  std::unique_ptr<networks::Trainer> network_;
  std::unique_ptr<svm::Trainer> machine_;
  std::vector<float> weights_;  // the network's; empty if its training was cut off
  std::vector<float> samples_;  // the SVM's
  std::vector<int> labels_;
  svm::Options options_;

  Purpose purpose_ = Purpose::time;
  std::uint32_t iterations_ = 0;  // of the SVM's latest piece
  std::uint64_t feature_tasks_ = 0;
};

}  // namespace cagtp::experiments::classification
