#include "kernels/linalg/dense/cholesky.hpp"

#include <cmath>
#include <map>

#include <fmt/core.h>

#include "engine/algorithms/dense/input.hpp"
#include "engine/algorithms/dense/library.hpp"
#include "engine/algorithms/dense/shared_memory.hpp"
#include "engine/algorithms/dense/sweep.hpp"
#include "engine/algorithms/matrix_input.hpp"
#include "engine/experiments/cholesky/factor_check.hpp"
#include "engine/experiments/cholesky/schedule.hpp"
#include "engine/experiments/cholesky/tasks.hpp"
#include "engine/harness/memory_budget.hpp"

namespace cagtp::experiments {
namespace {

using kernels::dense::panel_width;
using kernels::dense::pieces;

constexpr std::size_t largest_size = 1'000'000;

int size_of(const Setup& setup) {
  const data::Matrix* matrix = loaded_matrix(setup);
  if (matrix == nullptr) {
    return static_cast<int>(setup.parameters.integer("n"));
  }
  if (matrix->rows > largest_size) {
    throw InputError{fmt::format("{} has {} rows, which is too large: cholesky takes at most {}.",
                                 matrix->name, matrix->rows, largest_size)};
  }
  require_usable(*matrix, setup.parameters);
  require_symmetric(*matrix, "cholesky");
  if (const std::string underflow = underflow_in(*matrix, setup.parameters); !underflow.empty()) {
    throw InputError{underflow};
  }
  return static_cast<int>(matrix->rows);
}

/// Wide groups make trailing updates efficient, and narrow ones keep the critical path short.
/// Launches wait for whole batches, so the widest slow them.
int group_for(const Parameters& parameters, int size, bool for_pool) {
  if (const std::string& asked = parameters.text("group"); asked != "auto") {
    return std::stoi(asked);
  }
  return size <= 3072 ? 2 : size <= 8192 ? 4 : size <= 12288 || !for_pool ? 8 : 16;
}

template <class T>
class Cholesky final : public Instance {
 public:
  explicit Cholesky(const Setup& setup)
      : setup_{setup},
        size_{size_of(setup)},
        panels_{pieces(size_, panel_width)},
        stride_{panels_ * panel_width},
        reference_(size_) {
    const std::size_t values = static_cast<std::size_t>(stride_) * stride_;
    allocate_or_refuse(setup.device, 2 * values * sizeof(T),
                       fmt::format("A {0} × {0} matrix in {1} with its factor", size_,
                                   setup.parameters.text("precision")),
                       [&] {
                         original_ = {setup.device, values};
                         factor_ = {setup.device, values};
                       });
    dense::write_columns(original_, stride_, [&](std::size_t j, T* column) { fill(j, column); });
  }

  void reset(Executor& executor, Purpose purpose) override {
    begin(purpose);
    group_ = group_for(setup_.parameters, size_, executor.describe().pool);
    if (!wholes_.contains(group_)) {
      wholes_[group_] = schedule(0, panels_);
    }
    if (!stepping_) {
      executor.prepare(latest().plan);
    }
  }

  bool advance(Executor& executor) override {
    first_ = end_;
    end_ = stepping_ ? first_ + 1 : panels_;
    if (stepping_) {
      step_ = schedule(first_, end_);
    }
    try {
      executor.run(latest().plan);
    } catch (const TaskFailed& error) {
      if (const Failure& failure = error.failure();
          failure.reason == kernels::dense::bad_pivot && failure.value) {
        refuse(*failure.value);
      }
      throw;
    }
    return end_ < panels_;
  }

  void reset_library(Executor& /*executor*/, Purpose purpose) override {
    begin(purpose);
    if (!call_) {
      library_ = dense::open_library<T>(setup_.device);
      call_ = library_->cholesky(factor_.data(), size_, stride_);
    }
  }

  void run_library() override {
    if (const auto column = call_()) {
      refuse(*column);
    }
    first_ = end_ = panels_;
  }

  void publish(std::uint32_t run) override {
    const auto blocks = static_cast<std::uint32_t>(pieces(panels_, 2));
    trace::Tiles map{
        .run = run,
        .caption = fmt::format("L, {0} × {0}: {1} of {2} panels", size_, end_, panels_),
        .rows = blocks,
        .columns = blocks,
        .tile_rows = 2 * panel_width,
        .tile_columns = 2 * panel_width};
    if (first_ < end_) {
      map.tile_of = latest().block_of;
    }
    const std::uint32_t finished = first_ == panels_ ? blocks : first_ / 2;
    for (std::uint32_t j = 0; j < finished; ++j) {
      for (std::uint32_t i = j; i < blocks; ++i) {
        map.finished.push_back(i * blocks + j);
      }
    }
    setup_.sink.send(std::move(map));
  }

  Outcome check() override {
    Outcome outcome = reference_.judge(factor_, stride_);
    // A generated matrix is far from singular.
    if (outcome.problem.empty() && loaded_matrix(setup_) != nullptr) {
      outcome.problem = reference_.singularity(factor_, stride_);
      if (!outcome.problem.empty()) {
        outcome.metrics.erase("logdet");
      }
    }
    outcome.tasks = first_ < end_ ? wholes_.at(group_).plan.tasks() : 0;
    return outcome;
  }

  std::map<std::string, Metrics> survey(const std::vector<std::string>& modes) override {
    dense::sweep_sizes(setup_, 128, modes);
    return {};
  }

 private:
  /// The identity pads the matrix to whole tiles. A generated one is symmetric noise, whose
  /// eigenvalues lie within about 1.16 √n of 0, on a diagonal that outweighs them.
  void fill(std::size_t j, T* column) {
    setup_.interrupt.check();
    const auto size = static_cast<std::size_t>(size_);
    if (j >= size) {
      column[j] = 1;
      return;
    }
    if (const data::Matrix* matrix = loaded_matrix(setup_)) {
      dense::spread_row(*matrix, j, column);
    } else {
      for (std::size_t i = j; i < size; ++i) {
        column[i] = static_cast<T>(dense::noise(1, j * size + i));
      }
      column[j] += static_cast<T>(2 + 2 * std::sqrt(size_));
    }
    reference_.add_column(j, column);
  }

  void begin(Purpose purpose) {
    stepping_ = purpose == Purpose::step;
    first_ = end_ = 0;
    factor_.write({original_.data(), original_.size()});
  }

  [[nodiscard]] Schedule schedule(int first, int end) const {
    return schedule_panels(factor_.data(), stride_, group_, setup_.device.sms(), first, end);
  }

  [[nodiscard]] const Schedule& latest() const { return stepping_ ? step_ : wholes_.at(group_); }

  [[noreturn]] void refuse(std::int64_t column) const {
    const data::Matrix* matrix = loaded_matrix(setup_);
    throw InputError{fmt::format(
        "{0} ({1} × {1}) is not positive definite: the pivot of column {2} (counted from 1) is not "
        "positive. {3}",
        matrix != nullptr ? matrix->name : "The matrix", size_, column + 1,
        sizeof(T) == 4 ? "If it is nearly singular, precision f64 may factor it."
                       : "Only a positive definite matrix has a Cholesky factor.")};
  }

  const Setup setup_;
  int size_;
  int panels_;
  int stride_;
  int group_ = 0;
  FactorCheck reference_;
  Buffer<T> original_;
  Buffer<T> factor_;
  std::map<int, Schedule> wholes_;  // by group
  Schedule step_;
  std::unique_ptr<dense::Library<T>> library_;
  typename dense::Library<T>::Factor call_;

  bool stepping_ = false;
  int first_ = 0;  // the panels of the latest piece
  int end_ = 0;
};

/// The critical path gets SMs that no long trailing update can hold up.
PoolShape shape(const Parameters& /*parameters*/, int sms) {
  using namespace kernels::dense;
  if (sms < 8) {
    return {.partitions = {{sms}}};
  }
  return {
      .partitions = {{2, {Potrf<double>::name, Syrk<double>::name}},
                     {sms - 2, {Trsm<double>::name, Gemm<double>::name, Trailing<double>::name}}}};
}

}  // namespace

Experiment cholesky() {
  return {.info = {.name = "cholesky",
                   .title = "Cholesky factorisation",
                   .group = "Algebra",
                   .summary = "Factors a symmetric positive definite matrix as L·Lᵀ, by a graph of "
                              "tile tasks with the critical path first.",
                   .look_for = "One potrf and one trsm follow each other down the diagonal, while "
                               "updates fill the other workers. Towards the end only that path is "
                               "left, and the cost of a dependency sets the pace.",
                   .input = "A random positive definite matrix",
                   .parameters = {integer_parameter(
                                      "n", "Size", 1024, {1, largest_size},
                                      "Rows of the generated matrix. A loaded one has its own."),
                                  precision_parameter("f64"),
                                  choice_parameter(
                                      "group", "Panels per group", {"auto", "2", "4", "8", "16"},
                                      "Panels of 64 columns that a trailing update takes at once."),
                                  dense::sweep_parameter()},
                   .input_kind = DatasetKind::matrix,
                   .library = "cuSOLVER potrf",
                   .metrics = {{"residual", "Residual"},
                               {"logdet", "Log-determinant"},
                               {"operations", "Floating-point operations"}}},
          .tasks =
              [](const Parameters& parameters) {
                return dense::fit_shared_memory(cholesky_tasks(is_double(parameters)));
              },
          .shape = shape,
          .make = make_in_precision<Cholesky>};
}

}  // namespace cagtp::experiments
