#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <string>
#include <vector>

#include "engine/algorithms/svm/samples.hpp"

namespace cagtp::svm {

struct Grid {
  std::vector<double> cs;
  std::vector<double> gammas;
  std::size_t folds = 5;
  std::uint64_t seed = 0;
};

/// Positive numbers with spaces, commas or semicolons between them, in ascending order. Throws
/// InputError, naming the parameter.
std::vector<double> parse_axis(const std::string& parameter, const std::string& text);

/// Stratified cross-validation of every C with every gamma. One task solves a pair of classes in
/// one fold of one cell, and all tasks of a gamma read one kernel matrix. Where that matrix or a
/// pair would be too large, the same share of each class takes part.
class Search {
 public:
  /// A task that needs more stops there, since nothing can interrupt it.
  static constexpr std::uint32_t most_iterations = 200'000;

  /// `options` gives all but C and gamma. The executor needs the task type Score too.
  Search(const Device& device, std::span<const float> samples, std::size_t features,
         std::span<const int> labels, const Options& options, Grid grid);

  void reset();

  /// Runs up to that many more gammas as one plan. False after the last.
  bool advance(Executor& executor, std::size_t gammas = SIZE_MAX);

  /// The options of the most accurate cell; of equals, the one with the lowest C and then gamma.
  [[nodiscard]] Options best() const;
  [[nodiscard]] double best_accuracy() const { return accuracies_[best_cell()]; }

  /// The samples that this fold holds out.
  [[nodiscard]] std::span<const std::uint32_t> held_out(std::size_t fold) const;

  /// In percent, with a row a C and a column a gamma.
  [[nodiscard]] trace::HeatMap heat_map() const;
  [[nodiscard]] std::uint64_t tasks() const { return tasks_; }

 private:
  void deal(const Classes& classes);
  [[nodiscard]] std::size_t best_cell() const;
  /// Returns the step after which that gamma's memory is free.
  Step add_gamma(Plan& plan, std::size_t gamma, const BatchOptions& options) const;
  void score(std::size_t gamma);

  Device device_;
  Options options_;
  Grid grid_;
  std::size_t all_;  // samples, of which `order_` may hold fewer
  std::size_t classes_ = 0;
  std::size_t pairs_ = 0;
  std::size_t matrices_ = 0;                // in memory together
  std::vector<std::uint32_t> order_;        // by fold, then by class
  std::vector<std::uint8_t> class_of_;      // in that order
  std::vector<std::uint32_t> fold_starts_;  // in it, and its end
  std::vector<std::uint32_t> starts_;       // in `columns_`, of [fold][pair], and its end
  std::vector<int> positives_;              // [fold][pair]

  DeviceSamples samples_;
  Buffer<std::uint32_t> device_order_;
  Buffer<std::uint32_t> device_starts_;
  Buffer<std::uint32_t> columns_;
  Buffer<float> packed_;
  Buffer<float> kernel_;              // [matrix]
  Buffer<task::Variable> variables_;  // [matrix][C], then as `columns_`
  Buffer<task::Status> status_;       // [gamma][C][fold][pair]
  Buffer<std::uint8_t> winners_;      // [gamma][C][sample]

  std::size_t done_ = 0;            // gammas
  std::vector<double> accuracies_;  // [C][gamma]
  std::uint64_t unfinished_ = 0;
  std::uint64_t tasks_ = 0;
};

}  // namespace cagtp::svm
