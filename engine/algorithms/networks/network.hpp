#pragma once

#include <cstdint>
#include <memory>
#include <span>
#include <string>
#include <vector>

#include "engine/algorithms/networks/architecture.hpp"
#include "engine/runtime/executor.hpp"
#include "engine/runtime/task_set.hpp"

/// Training and inference as plans of tasks. On one device, every mode gives the same bits.
namespace cagtp::networks {

/// The task types of a model, for training and inference. tasks.hpp joins them with others.
TaskSet tasks_of(Model model);

inline constexpr std::uint32_t max_steps = 10'000'000;
inline constexpr int max_batch = 4096;

/// AdamW on the smoothed cross-entropy, with a rate that falls to 0 along half a cosine.
struct Training {
  std::uint32_t steps = 0;  // 0 for the model's own number
  int batch = 100;
  float rate = 0.002F;
  float weight_decay = 0.05F;
  float smoothing = 0.1F;
  bool flips_and_turns = true;
  std::uint64_t seed = 0;  // draws the first weights and the batches
};

/// Of one step's batch, before that step changed the weights.
struct StepScore {
  float loss;
  float accuracy;
};

/// Batches are drawn on the device, so any number of steps is one repeated plan. They go through
/// the windows in an order that is shuffled anew for each epoch.
class Trainer {
 public:
  /// `labels` has a class from 0 for each window. Throws InputError if the arguments disagree.
  Trainer(const Device& device, const Architecture& architecture, const Windows& windows,
          std::span<const std::uint16_t> labels, const Training& training);
  ~Trainer();
  Trainer(const Trainer&) = delete;
  Trainer& operator=(const Trainer&) = delete;

  /// Goes back to step 0, with the seed's weights or with these.
  void reset();
  void reset(std::span<const float> weights);

  /// Does beforehand what `train` would do only once for that many steps.
  void prepare(Executor& executor, std::uint32_t steps);

  /// Runs that many steps, or those that are left. How the steps are divided among calls does not
  /// change the result. If it throws Cancelled, `weights` still gives a usable model.
  void train(Executor& executor, std::uint32_t steps);

  [[nodiscard]] std::uint32_t steps() const;
  [[nodiscard]] std::uint32_t steps_done() const;
  [[nodiscard]] std::uint32_t steps_an_epoch() const;
  [[nodiscard]] std::size_t tasks_a_step() const;

  /// A score for each step done, from step `first` on.
  [[nodiscard]] std::vector<StepScore> history(std::uint32_t first = 0) const;
  [[nodiscard]] std::vector<float> weights() const;

  /// Of the last step's mean loss, laid out as the weights.
  [[nodiscard]] std::vector<float> gradient() const;

 private:
  struct State;
  std::unique_ptr<State> state_;
};

struct Prediction {
  std::vector<std::uint16_t> classes;  // from 0
  std::vector<float> confidence;       // that class's probability
  std::vector<float> features;         // [window][feature], if they were asked for
};

/// Classifies windows, a strip of a scene at a time. Its work space does not grow with the strip.
class Predictor {
 public:
  Predictor(const Device& device, const Architecture& architecture, bool with_features = false);
  ~Predictor();
  Predictor(const Predictor&) = delete;
  Predictor& operator=(const Predictor&) = delete;

  /// Both copy to the device, and what they copy stays there until the next call.
  void set_weights(std::span<const float> weights);
  void load(const Windows& windows);

  /// Classifies the windows that are loaded.
  Prediction predict(Executor& executor);

  /// In one `predict` of those windows.
  [[nodiscard]] std::size_t tasks() const;

 private:
  struct State;
  std::unique_ptr<State> state_;
};

struct Reference {
  std::vector<double> features;
  std::vector<double> probabilities;
};

/// One window through the network in plain double precision, sharing no code with the tasks.
/// It takes a few milliseconds for `residual`.
Reference reference(const Architecture& architecture, std::span<const float> weights,
                    const Windows& windows, std::size_t window);

/// Compares up to `most` evenly spaced windows with `reference`. Empty if they agree.
std::string verify(const Architecture& architecture, std::span<const float> weights,
                   const Windows& windows, const Prediction& prediction, std::size_t most = 16);

}  // namespace cagtp::networks
