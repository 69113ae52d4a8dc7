#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <span>
#include <vector>

#include "engine/algorithms/svm/svm.hpp"
#include "kernels/learn/svm_vote.hpp"

/// What the trainer, the search and the predictor share.
namespace cagtp::svm {

namespace task = kernels::svm;

task::Function function_of(const Kernel& kernel);

/// Samples on a device.
class DeviceSamples {
 public:
  DeviceSamples(const Device& device, std::span<const float> values, std::size_t features,
                const Kernel& kernel);

  /// What moving the samples has taken from each pair's rho, in a model with the linear kernel.
  [[nodiscard]] std::vector<double> rho_shifts(const Model& model) const;

  /// `count` of them, packed at `place`.
  [[nodiscard]] task::Packed packed(float* place, std::size_t count) const {
    return {place, static_cast<int>(count), static_cast<int>(centre_.size())};
  }
  [[nodiscard]] std::size_t packed_size(std::size_t count) const {
    return packed(nullptr, count).size();
  }

  /// `from` gives other samples in place of these, to be moved by the same centre.
  [[nodiscard]] task::Pack pack(const std::uint32_t* chosen, task::Packed to,
                                const float* from = nullptr) const {
    return {from != nullptr ? from : values_.data(), chosen, centre_.data(), to};
  }

 private:
  Buffer<float> values_;
  /// Zeros for the polynomial kernel. For the others the mean, which makes their values more exact
  /// and changes no weight.
  std::vector<float> mean_;
  Buffer<float> centre_;
};

/// For each pair of classes, the sum over its support vectors of coefficient × value(vector).
std::vector<double> pair_sums(const Model& model, const std::function<double(std::size_t)>& value);

/// The samples of each class, in their order. Classes are ordered by label.
struct Classes {
  /// Throws InputError for fewer than two, or too many.
  explicit Classes(std::span<const int> of_samples);

  std::vector<int> labels;
  std::vector<std::vector<std::uint32_t>> samples;
};

/// Throws InputError if values of that kernel on these samples would not fit FP32.
void check_range(std::span<const float> samples, std::size_t features, const Kernel& kernel);

/// Values in that many kernel rows.
inline std::size_t kernel_size(std::size_t rows, std::size_t columns) {
  return rows * static_cast<std::size_t>(task::stride_for(static_cast<int>(columns)));
}

/// One batch with all the tasks of every piece of work.
template <Task T>
Step add_all(Plan& plan, std::vector<T> work, const BatchOptions& options = {}) {
  int count = 0;
  for (T& piece : work) {
    piece.first = count;
    count += piece.tasks();
  }
  if (work.size() == 1) {
    return plan.add(static_cast<std::size_t>(count), work.front(), options);
  }
  return plan.generate(
      static_cast<std::size_t>(count),
      [&](std::size_t index) {
        return *std::prev(std::ranges::upper_bound(work, static_cast<int>(index), {}, &T::first));
      },
      options);
}

/// One batch, with the largest pairs first, since they decide when it ends.
Step add_solves(Plan& plan, std::vector<task::Solve> solves, const BatchOptions& options);

}  // namespace cagtp::svm
