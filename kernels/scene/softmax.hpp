#pragma once

#include <cmath>
#include <cstdint>

#include "kernels/scene/work.hpp"

/// The last layer of both networks. One body serves both devices.
namespace cagtp::kernels::scene {

struct Score {
  float loss;
  float accuracy;
};

/// Training steps that have reached their loss, and that are done. There are two counters because
/// no batch may write what its other tasks read.
struct Progress {
  std::uint32_t begun;
  std::uint32_t done;
};

/// From the layer before to the classes' scores. A feature is the mean of its parts, which are
/// ReLU outputs, or else the tanh of their sum.
struct Head {
  static constexpr int max_features = 100;
  static constexpr int max_classes = 1024;

  struct Shared {
    float scratch[block_threads];
    float features[max_features];
    float slopes[max_features];
    float scores[max_classes];
    float errors[max_classes];
  };

  struct Odds {
    int best;
    float highest;  // its score
    float total;    // of exp(score - highest)
  };

  const float* inputs;  // [sample][part][feature]
  const float* weights;
  Split samples;
  int parts;
  int features;
  int classes;
  bool means;

  [[nodiscard]] CAGTP_HOST_DEVICE int weight_count() const { return (features + 1) * classes; }

  /// Leaves the features and scores in `shared`.
  template <class Block>
  CAGTP_HOST_DEVICE Odds forward(Block& block, Shared& shared, int sample) const {
    const float* own = inputs + row_at(sample, parts * features);
    sum_columns(
        block, shared.scratch, parts, features,
        [&](int part, int feature) { return own[part * features + feature]; },
        [&](int feature, float sum) {
          shared.features[feature] = means ? sum / static_cast<float>(parts) : quick_tanh(sum);
        });
    sum_columns(
        block, shared.scratch, features + 1, classes,
        [&](int feature, int c) {
          return weights[feature * classes + c] *
                 (feature < features ? shared.features[feature] : 1);
        },
        [&](int c, float sum) { shared.scores[c] = sum; });
    Odds odds{0, shared.scores[0], 0};
    for (int c = 1; c < classes; ++c) {
      if (shared.scores[c] > odds.highest) {
        odds = {c, shared.scores[c], 0};
      }
    }
    for (int c = 0; c < classes; ++c) {
      odds.total += expf(shared.scores[c] - odds.highest);
    }
    return odds;
  }
};

/// Gives each sample its likeliest class.
struct Softmax {
  static constexpr auto name = "softmax";
  static constexpr int threads = block_threads;
  static constexpr int shared_bytes = sizeof(Head::Shared);

  Head head;
  std::uint16_t* classes;
  float* confidence;
  float* features;  // may be null

  template <class Block>
  CAGTP_HOST_DEVICE void run(Block& block) const {
    auto& shared = *block.template shared<Head::Shared>();
    const Range range = head.samples[index_of(block)];
    for (int sample = range.begin; sample < range.end; ++sample) {
      const Head::Odds odds = head.forward(block, shared, sample);
      if (block.thread() == 0) {
        classes[sample] = static_cast<std::uint16_t>(odds.best);
        confidence[sample] = 1 / odds.total;
      }
      for (int f = block.thread(); features != nullptr && f < head.features; f += block.threads()) {
        features[row_at(sample, head.features) + f] = shared.features[f];
      }
      block.sync();
    }
  }
  void run_on_cpu(Core& core) const;
};

/// The smoothed cross-entropy of each sample, and the gradient of the batch's mean loss.
struct SoftmaxLoss {
  static constexpr auto name = "softmax-loss";
  static constexpr int threads = block_threads;
  static constexpr int shared_bytes = sizeof(Head::Shared);

  Head head;
  const std::uint16_t* labels;
  Score* scores;
  /// Before the activation: [sample][part][feature] for means, otherwise [sample][feature].
  float* input_gradient;
  float* weight_gradients;  // a part a task, each padded to a multiple of four
  Progress* progress;
  float smoothing;

  template <class Block>
  CAGTP_HOST_DEVICE void run(Block& block) const {
    auto& shared = *block.template shared<Head::Shared>();
    const Range range = head.samples[index_of(block)];
    if (range.begin == 0 && block.thread() == block.threads() - 1) {
      progress->begun = progress->done + 1;
    }
    for (int sample = range.begin; sample < range.end; ++sample) {
      const int label = labels[sample];
      score(block, shared, head.forward(block, shared, sample), sample, label);
      add_weight_gradient(block, shared, sample == range.begin);
      pass_back(block, shared, sample);
    }
  }
  void run_on_cpu(Core& core) const;

 private:
  template <class Block>
  CAGTP_HOST_DEVICE void score(Block& block, Head::Shared& shared, Head::Odds odds, int sample,
                               int label) const {
    const float floor = smoothing / static_cast<float>(head.classes);
    const auto target = [&](int c) { return c == label ? 1 - smoothing + floor : floor; };
    for (int c = block.thread(); c < head.classes; c += block.threads()) {
      const float probability = expf(shared.scores[c] - odds.highest) / odds.total;
      shared.errors[c] = (probability - target(c)) / static_cast<float>(head.samples.count);
    }
    if (block.thread() == block.threads() - 1) {
      float loss = logf(odds.total);
      for (int c = 0; c < head.classes; ++c) {
        loss += target(c) * (odds.highest - shared.scores[c]);
      }
      scores[sample] = {loss, odds.best == label ? 1.0F : 0.0F};
    }
    block.sync();
  }

  template <class Block>
  CAGTP_HOST_DEVICE void add_weight_gradient(Block& block, const Head::Shared& shared,
                                             bool first) const {
    constexpr int lanes = lesser(Block::threads(), 16);
    float* part = weight_gradients + row_at(index_of(block), round_up(head.weight_count(), 4));
    for (int f = block.thread() / lanes; f <= head.features; f += block.threads() / lanes) {
      const float feature = f < head.features ? shared.features[f] : 1;
      float* row = part + row_at(f, head.classes);
      for (int c = block.thread() % lanes; c < head.classes; c += lanes) {
        row[c] = (first ? 0 : row[c]) + feature * shared.errors[c];
      }
    }
  }

  template <class Block>
  CAGTP_HOST_DEVICE void pass_back(Block& block, Head::Shared& shared, int sample) const {
    const int features = head.features;
    sum_columns(
        block, shared.scratch, head.classes, features,
        [&](int c, int f) { return head.weights[f * head.classes + c] * shared.errors[c]; },
        [&](int f, float sum) {
          if (head.means) {
            shared.slopes[f] = sum / static_cast<float>(head.parts);
          } else {
            input_gradient[row_at(sample, features) + f] =
                sum * (1 - shared.features[f] * shared.features[f]);
          }
        });
    if (!head.means) {
      return;
    }
    constexpr int lanes = lesser(Block::threads(), 64);
    const float* inputs = head.inputs + row_at(sample, head.parts * features);
    float* gradient = input_gradient + row_at(sample, head.parts * features);
    for (int part = block.thread() / lanes; part < head.parts; part += block.threads() / lanes) {
      for (int f = block.thread() % lanes; f < features; f += lanes) {
        const float slope = shared.slopes[f];
        gradient[part * features + f] = inputs[part * features + f] > 0 ? slope : 0;
      }
    }
  }
};

}  // namespace cagtp::kernels::scene
