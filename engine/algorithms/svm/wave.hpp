#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <vector>

#include "engine/algorithms/svm/samples.hpp"

namespace cagtp::svm {

/// Two classes, and their solution so far.
struct Pair {
  std::vector<std::uint32_t> samples;  // the first class's, then the second's
  int positives = 0;
  std::vector<task::Variable> variables = {};  // of each sample; empty before the first piece
  double rho = 0;
  PairProgress progress = {};

  /// Takes in where a task has left it.
  void note(task::Status status, const Options& options) {
    rho = status.rho();
    progress.iterations += status.iterations;
    progress.gap = status.gap();
    progress.done = !(status.gap() >= static_cast<float>(options.tolerance)) ||
                    progress.iterations >= options.max_iterations;
  }
};

/// What the waves of one trainer use in turn.
struct Workspace {
  Device device;
  Options options;
  DeviceSamples samples;
  Buffer<float> kernel = {};
  Buffer<float> packed = {};
  std::uint64_t tasks = 0;
};

/// Pairs whose kernel values are in memory together.
class Wave {
 public:
  virtual ~Wave() = default;

  /// Runs a piece, with `fresh` for the first. False once all its pairs are done.
  virtual bool advance(Executor& executor, std::uint32_t iterations, bool fresh) = 0;

  /// What it needs of the workspace, in values.
  std::size_t kernel_size = 0;
  std::size_t packed_size = 0;
};

/// Each pair is solved by one task. With `shared`, the pairs read one kernel matrix of those
/// samples; otherwise each has its own.
std::unique_ptr<Wave> whole_pairs(Workspace& space, const std::vector<Pair*>& pairs,
                                  const std::vector<std::uint32_t>& shared);

/// The size of that pair's working sets. Throws InputError if the kernel memory is too small.
std::size_t working_set_of(const Pair& pair, const Options& options);

/// A piece is a round: the CPU renews half of each pair's working set, and the device computes
/// those kernel rows, solves the set and updates all residuals.
std::unique_ptr<Wave> working_sets(Workspace& space, const std::vector<Pair*>& pairs);

}  // namespace cagtp::svm
