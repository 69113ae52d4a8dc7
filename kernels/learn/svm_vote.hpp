#pragma once

#include <cmath>
#include <cstddef>
#include <cstdint>

#include "kernels/learn/svm_smo.hpp"

/// From kernel values to classes. Each pair of classes votes, and of classes with equal votes the
/// first wins, as in LIBSVM.
namespace cagtp::kernels::svm {

inline constexpr int max_classes = 256;

/// The place of the pair (a, b), with a < b, in the order (0, 1), (0, 2) … (1, 2) …
[[nodiscard]] CAGTP_HOST_DEVICE constexpr int pair_of(int a, int b, int classes) {
  return a * (2 * classes - a - 3) / 2 + b - 1;
}

/// The support vectors of one class, against up to `width` of the other classes.
struct Share {
  static constexpr int width = 16;
  const float* coefficients;  // [vector][width]
  int first_vector;
  int vectors;
  int first_sum;
  int sums;
};

/// Sums coefficient × kernel over one share, for a range of samples.
struct Weigh {
  static constexpr auto name = "svm-weigh";
  static constexpr bool writes_host_memory = false;
  static constexpr int threads = block_threads;
  static constexpr int registers = 255;
  static constexpr int tile_samples = 2 * threads;
  static constexpr int tile_vectors = 512;
  static constexpr int shared_bytes = sizeof(float) * tile_vectors * Share::width;

  const float* kernel;  // [vector][sample]
  const Share* shares;
  double* sums;  // [class][other class][sample]
  int samples;

  [[nodiscard]] CAGTP_HOST_DEVICE int tasks_a_share() const {
    return dense::pieces(samples, tile_samples);
  }

  template <class Block>
  CAGTP_DEVICE void run(Block& block) const;
  void run_on_cpu(Core& core) const;
};

struct Verdict {
  int winner;
  float confidence;
};

struct Vote {
  static constexpr auto name = "svm-vote";
  static constexpr bool writes_host_memory = false;
  static constexpr int threads = block_threads;
  static constexpr int registers = 255;

  const double* sums;
  const double* rho;
  Verdict* verdicts;
  int samples;
  int classes;

  [[nodiscard]] int tasks() const { return dense::pieces(samples, threads); }

  template <class Block>
  CAGTP_HOST_DEVICE void run(Block& block) const {
    constexpr int at_once = 16;
    const std::ptrdiff_t stride = stride_for(samples);
    const int begin = static_cast<int>(block.index()) * threads;
    for (int s = begin + block.thread(); s < samples && s < begin + threads; s += block.threads()) {
      int winner = 0;
      int most_votes = -1;
      double its_margin = 0;
      for (int own = 0; own < classes; ++own) {
        int votes = 0;
        double narrowest = far;
        for (int from = 0; from < classes - 1; from += at_once) {
          // With a fixed length and no branch, all of this loop's loads are in flight together.
          for (int i = 0; i < at_once; ++i) {
            const int place = from + i < classes - 1 ? from + i : from;
            const int a = place < own ? place : own;
            const int b = place < own ? own : place + 1;
            const double decision = sums[(a * (classes - 1) + b - 1) * stride + s] +
                                    sums[(b * (classes - 1) + a) * stride + s] -
                                    rho[pair_of(a, b, classes)];
            const double margin = a == own ? decision : -decision;
            votes += place == from + i && (decision > 0) == (a == own) ? 1 : 0;
            narrowest = margin < narrowest ? margin : narrowest;
          }
        }
        if (votes > most_votes) {
          winner = own;
          most_votes = votes;
          its_margin = narrowest;
        }
      }
      verdicts[s] = {winner, 1 / (1 + Function::decay(2 * static_cast<float>(its_margin)))};
    }
  }
  void run_on_cpu(Core& core) const;
};

/// Classifies a range of the samples that one fold held out, from the variables of its pairs.
struct Score {
  static constexpr auto name = "svm-score";
  static constexpr bool writes_host_memory = false;
  static constexpr int threads = block_threads;
  static constexpr int registers = 255;

  /// A warp's list of the members that have a weight.
  struct Terms {
    static constexpr int most = 256;
    double weights[most];
    std::uint32_t columns[most];
  };
  static constexpr int shared_bytes = threads / 32 * sizeof(Terms);

  const float* kernel;           // square, over all samples
  const std::uint32_t* starts;   // of each pair's members, and their end
  const std::uint32_t* columns;  // from those starts
  const Variable* variables;     // likewise
  const Status* status;          // of each pair
  std::uint8_t* winners;         // of each sample
  int stride;
  int classes;
  int begin;  // the samples held out
  int end;
  int first = 0;

  [[nodiscard]] int tasks() const { return dense::pieces(end - begin, threads); }

  [[nodiscard]] CAGTP_HOST_DEVICE int first_sample(std::uint32_t index) const {
    return begin + (static_cast<int>(index) - first) * threads;
  }

  /// decide(from, to) sums weight × kernel over a range of members, for one sample.
  template <class Decide>
  CAGTP_HOST_DEVICE std::uint8_t winner_by(Decide decide) const {
    std::uint8_t votes[max_classes];
    for (int own = 0; own < classes; ++own) {
      votes[own] = 0;
    }
    int winner = 0;
    for (int a = 0, pair = 0; a < classes; ++a) {
      for (int b = a + 1; b < classes; ++b, ++pair) {
        ++votes[decide(starts[pair], starts[pair + 1]) > status[pair].rho() ? a : b];
      }
      winner = votes[a] > votes[winner] ? a : winner;
    }
    return static_cast<std::uint8_t>(winner);
  }

  template <class Block>
  CAGTP_DEVICE void run(Block& block) const;
  void run_on_cpu(Core& core) const;
};

}  // namespace cagtp::kernels::svm

#if defined(__CUDACC__)
#include "kernels/learn/svm_vote.cuh"
#endif
