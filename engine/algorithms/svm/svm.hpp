#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "engine/runtime/executor.hpp"
#include "engine/runtime/task_set.hpp"

/// C-SVC, one against one, on any executor that has the task types of tasks.hpp.
/// Samples are finite values, laid out as [sample][feature] with no padding.
namespace cagtp::svm {

inline constexpr std::size_t max_classes = 256;
inline constexpr std::size_t default_kernel_bytes = std::size_t{512} << 20U;

/// u·v, (gamma u·v + coef0)^degree, or exp(−gamma |u − v|²).
struct Kernel {
  enum class Type : std::uint8_t { linear, polynomial, rbf };
  Type type = Type::rbf;
  double gamma = 1;
  int degree = 3;
  double coef0 = 0;
  bool operator==(const Kernel&) const = default;
};

/// As LIBSVM keeps it. Pairs of classes are in the order (0, 1), (0, 2) … (1, 2) …
struct Model {
  Kernel kernel;
  std::size_t features = 0;
  std::vector<int> labels;            // of each class
  std::vector<std::uint32_t> counts;  // support vectors of each class
  std::vector<float> vectors;         // [vector][feature], class after class
  std::vector<double> coefficients;   // [vector][each other class]
  std::vector<double> rho;            // [pair]

  [[nodiscard]] std::size_t support_vectors() const {
    return features == 0 ? 0 : vectors.size() / features;
  }
  bool operator==(const Model&) const = default;
};

/// LIBSVM's model file, with the features numbered from `first_index`.
std::string to_text(const Model& model, std::size_t first_index = 1);

/// The format leaves out zeros, so the model is `features` wide, or wider if its vectors are.
/// Throws InputError, beginning with `name`.
Model from_text(std::string_view text, const std::string& name, std::size_t features = 1,
                std::size_t first_index = 1);

struct Options {
  Kernel kernel = {};
  double c = 1;
  double tolerance = 1e-3;
  std::uint32_t max_iterations = 10'000'000;        // for one pair
  std::size_t kernel_bytes = default_kernel_bytes;  // the most that kernel values may take
  std::size_t working_set = 1024;
  bool always_working_sets = false;  // also for pairs that one task could solve
};

/// How far the solver of one pair of classes has got.
struct PairProgress {
  int first = 0;  // labels
  int second = 0;
  std::size_t samples = 0;
  bool working_sets = false;
  std::uint32_t iterations = 0;
  double gap = 2;  // the largest violation of the optimality conditions
  bool done = false;
};

class Trainer {
 public:
  /// The most iterations that a pair makes in one piece, which keeps every task short.
  static constexpr std::uint32_t longest_piece = 32'768;

  /// Copies the samples to the device. Classes are ordered by label. Throws InputError for fewer
  /// than two classes, or more than `max_classes`.
  Trainer(const Device& device, std::span<const float> samples, std::size_t features,
          std::span<const int> labels, const Options& options);
  ~Trainer();

  /// Goes back to the beginning, where a new trainer is.
  void reset();

  /// Runs the next piece. False after the last.
  bool advance(Executor& executor, std::uint32_t iterations = longest_piece);

  /// The model so far.
  [[nodiscard]] Model model() const;
  /// The sample that each of its support vectors is.
  [[nodiscard]] std::vector<std::uint32_t> support() const;

  [[nodiscard]] std::vector<PairProgress> progress() const;
  [[nodiscard]] std::uint64_t tasks() const;  // since `reset`
  [[nodiscard]] std::size_t kernel_bytes() const;

 private:
  struct State;
  std::unique_ptr<State> state_;
};

struct Prediction {
  std::vector<int> labels;
  /// The logistic function of twice the winner's narrowest margin over another class: 0.5 on a
  /// boundary, 0.88 on the margin. It ranks samples and is not a probability.
  std::vector<float> confidence;
};

/// Keeps a model on the device, and labels strip after strip with it.
class Predictor {
 public:
  Predictor(const Device& device, const Model& model,
            std::size_t kernel_bytes = default_kernel_bytes);
  ~Predictor();

  Prediction predict(Executor& executor, std::span<const float> samples);

  /// The same in two halves, for samples that are on the device. The plan is good until the next
  /// call, and `result` is that of its latest run.
  const Plan& plan(const float* samples, std::size_t count);
  [[nodiscard]] Prediction result() const;

  [[nodiscard]] std::uint64_t tasks() const;  // of all calls of `predict`

 private:
  struct State;
  std::unique_ptr<State> state_;
};

/// The task types that train, predict and score.
TaskSet experiment_tasks();

}  // namespace cagtp::svm
