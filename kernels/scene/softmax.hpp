#pragma once

#include <cmath>
#include <cstdint>

#include "kernels/scene/sums.hpp"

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

/// From the layer before to the classes' scores. With `means`, a feature is the mean of a channel's
/// ReLU outputs over the pixels, which are its parts. Otherwise it is the tanh of its parts' sum.
struct Head {
  static constexpr int max_features = hidden_units;
  static constexpr int max_classes = 1024;

  struct Shared {
    float features[max_features + 1];  // and the 1 that the biases weigh
    float slopes[max_features];
    float scores[max_classes];
    float errors[max_classes];
  };

  struct Odds {
    float highest;  // score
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

  /// Before the first sample. A GPU starts to fetch the weights, which it needs only later.
  template <class Block>
  CAGTP_HOST_DEVICE void begin(const Block& block, Shared& shared) const {
    if (block.thread() == 0) {
      shared.features[features] = 1;
    }
#if defined(__CUDA_ARCH__)
    const float* sector = weights + lesser(8 * block.thread(), weight_count() - 1);
    asm volatile("prefetch.L1 [%0];" ::"l"(sector));
#endif
  }

  /// Leaves the features and scores in `shared`.
  template <class Block>
  CAGTP_HOST_DEVICE Odds forward(Block& block, Shared& shared, int sample) const {
    const float* own = inputs + row_at(sample, parts * features);
    const auto input = [&](int part, int feature) { return own[part * features + feature]; };
    if (means) {
      sum_columns<4>(block, parts, features, input, [&](int feature, float sum) {
        shared.features[feature] = sum / static_cast<float>(parts);
      });
    } else {
      sum_columns<2>(block, parts, features, input,
                     [&](int feature, float sum) { shared.features[feature] = quick_tanh(sum); });
    }
    sum_columns<16>(
        block, features + 1, classes,
        [&](int f, int c) { return weights[f * classes + c] * shared.features[f]; },
        [&](int c, float sum) { shared.scores[c] = sum; });
    const float highest = join_all(
        block, classes, -INFINITY, [&](int c) { return shared.scores[c]; },
        [](float a, float b) { return a > b ? a : b; });
    return {highest,
            sum_all(block, classes, [&](int c) { return expf(shared.scores[c] - highest); })};
  }

  /// The first class with the highest score. By whole warps.
  template <class Block>
  [[nodiscard]] CAGTP_HOST_DEVICE int best(const Block& block, const Shared& shared,
                                           Odds odds) const {
    const auto last = static_cast<float>(classes - 1);
    return static_cast<int>(join_all(
        block, classes, last,
        [&](int c) { return shared.scores[c] == odds.highest ? static_cast<float>(c) : last; },
        [](float a, float b) { return a < b ? a : b; }));
  }
};

/// Gives each sample its likeliest class.
struct Softmax {
  static constexpr auto name = "softmax";
  static constexpr bool writes_host_memory = false;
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
    head.begin(block, shared);
    CAGTP_ROLLED
    for (int sample = range.begin; sample < range.end; ++sample) {
      const Head::Odds odds = head.forward(block, shared, sample);
      const int best = head.best(block, shared, odds);
      if (block.thread() == 0) {
        classes[sample] = static_cast<std::uint16_t>(best);
        confidence[sample] = 1 / odds.total;
      }
      CAGTP_ROLLED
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
  static constexpr bool writes_host_memory = false;
  static constexpr int threads = block_threads;
  static constexpr int shared_bytes = sizeof(Head::Shared);

  Head head;
  const std::uint16_t* labels;
  Score* scores;
  /// Before the activation: [sample][part][feature] for means, otherwise [sample][feature].
  float* input_gradient;
  float* weight_gradients;  // one part per task, each padded to a multiple of four
  Progress* progress;
  float smoothing;

  template <class Block>
  CAGTP_HOST_DEVICE void run(Block& block) const {
    auto& shared = *block.template shared<Head::Shared>();
    const Range range = head.samples[index_of(block)];
    head.begin(block, shared);
    if (range.begin == 0 && block.thread() == block.threads() - 1) {
      progress->begun = progress->done + 1;
    }
    CAGTP_ROLLED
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
    CAGTP_ROLLED
    for (int c = block.thread(); c < head.classes; c += block.threads()) {
      const float probability = expf(shared.scores[c] - odds.highest) / odds.total;
      shared.errors[c] = (probability - target(c)) / static_cast<float>(head.samples.count);
    }
    if (block.thread() / 32 == (block.threads() - 1) / 32) {
      const float shortfall = sum_all(block, head.classes, [&](int c) {
        return target(c) * (odds.highest - shared.scores[c]);
      });
      const bool right = head.best(block, shared, odds) == label;
      if (block.thread() % 32 == 0) {
        scores[sample] = {plus(logf(odds.total), shortfall), right ? 1.0F : 0.0F};
      }
    }
    block.sync();
  }

  template <class Block>
  CAGTP_HOST_DEVICE void add_weight_gradient(Block& block, const Head::Shared& shared,
                                             bool first) const {
    constexpr int lanes = lesser(Block::threads(), 16);
    float* part = weight_gradients + row_at(index_of(block), round_up(head.weight_count(), 4));
    CAGTP_ROLLED
    for (int f = block.thread() / lanes; f <= head.features; f += block.threads() / lanes) {
      const float feature = shared.features[f];
      float* row = part + row_at(f, head.classes);
      CAGTP_ROLLED
      for (int c = block.thread() % lanes; c < head.classes; c += lanes) {
        row[c] = plus(first ? 0 : row[c], feature * shared.errors[c]);
      }
    }
  }

  template <class Block>
  CAGTP_HOST_DEVICE void pass_back(Block& block, Head::Shared& shared, int sample) const {
    const int features = head.features;
    sum_columns<2>(
        block, head.classes, features,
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
    constexpr int lanes = lesser(Block::threads(), channels);
    constexpr int step = Block::threads() / lanes;
    constexpr int lot = lanes > 1 ? 16 : 1;
    const float* inputs = head.inputs + row_at(sample, head.parts * channels);
    float* gradient = input_gradient + row_at(sample, head.parts * channels);
    CAGTP_ROLLED
    for (int part = block.thread() / lanes; part < head.parts; part += lot * step) {
      for (int f = block.thread() % lanes; f < channels; f += lanes) {
        const float slope = shared.slopes[f];
        float held[lot];
        for (int i = 0; i < lot; ++i) {
          held[i] = inputs[lesser(part + i * step, head.parts - 1) * channels + f];
        }
        for (int i = 0; i < lot; ++i) {
          if (part + i * step < head.parts) {
            gradient[(part + i * step) * channels + f] = held[i] > 0 ? slope : 0;
          }
        }
      }
    }
  }
};

}  // namespace cagtp::kernels::scene
