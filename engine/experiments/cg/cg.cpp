#include <algorithm>
#include <limits>
#include <utility>

#include <fmt/core.h>

#include "engine/algorithms/sparse/input.hpp"
#include "engine/algorithms/sparse/matrices.hpp"
#include "engine/experiments/cg/library.hpp"
#include "engine/experiments/cg/passes.hpp"
#include "engine/experiments/cg/reference.hpp"
#include "engine/harness/experiment.hpp"
#include "engine/harness/memory_budget.hpp"
#include "engine/harness/sweep.hpp"

namespace cagtp::experiments {
namespace conjugate {
namespace {

constexpr int swept_iterations = 100;

void require_solvable(const data::Matrix& matrix, const Parameters& parameters,
                      double least_diagonal) {
  require_usable(matrix, parameters);
  require_symmetric(matrix, "cg");
  if (const std::string underflow = underflow_in(matrix, parameters); !underflow.empty()) {
    throw InputError{underflow};
  }
  for (std::size_t i = 0; i < matrix.rows; ++i) {
    if (const double value = entry_of(matrix, i, i); value < least_diagonal) {
      throw InputError{fmt::format(
          "{} ({} × {}) is not positive definite{}: its diagonal holds {} in column {}. Conjugate "
          "gradients need a matrix that is.",
          matrix.name, matrix.rows, matrix.columns, value > 0 ? " in this precision" : "", value,
          i + 1)};
    }
  }
}

/// The loaded matrix, or else a generated one. Refuses what does not fit before making it.
template <class T>
sparse::MatrixPointer input_matrix(const Setup& setup) {
  const data::Matrix* given = loaded_matrix(setup);
  const auto n =
      given != nullptr ? given->rows : static_cast<std::size_t>(setup.parameters.integer("n"));
  const auto rows = static_cast<double>(n);
  const double entries = given != nullptr ? static_cast<double>(given->entries()) : 5 * rows;
  // The tasks and the library each have the matrix and their own vectors.
  require_memory(setup.device,
                 {fmt::format("cg on {} rows and {:.0f} entries", n, entries), entries,
                  2 * entries * (sizeof(T) + 4) + rows * (17 * sizeof(T) + 8),
                  entries * (12 + sizeof(T)) + rows * 100});
  if (given == nullptr) {
    return sparse::shown_matrix(setup, sparse::poisson_matrix(n));
  }
  require_solvable(*given, setup.parameters, std::numeric_limits<T>::min());
  return sparse::borrowed(given);
}

double tolerance_of(const Parameters& parameters) {
  const double asked = parameters.real("tolerance");
  return asked > 0 ? asked : is_double(parameters) ? 1e-10 : 1e-5;
}

/// The recurrence's residual at which to stop. Rounding keeps the true one a little above that, so
/// it leaves room. Unless a tolerance is given, f32 goes as far as it can.
double aim_of(const Parameters& parameters, double epsilon) {
  if (parameters.real("tolerance") == 0 && !is_double(parameters)) {
    return epsilon;
  }
  const double tolerance = tolerance_of(parameters);
  return std::max({0.99 * tolerance - 100 * epsilon, tolerance / 10, epsilon});
}

/// Even a fixed number of iterations ends once the residual nears underflow.
Limits limits_of(const Parameters& parameters, double epsilon) {
  const bool fixed = parameters.text("stop") == "never";
  return {fixed ? epsilon * epsilon : aim_of(parameters, epsilon),
          static_cast<std::uint32_t>(parameters.integer("iterations")), fixed};
}

template <class T>
class Solve final : public Instance {
 public:
  explicit Solve(const Setup& setup)
      : setup_{setup},
        matrix_{input_matrix<T>(setup)},
        system_{*matrix_, static_cast<std::uint64_t>(setup.parameters.integer("seed"))},
        limits_{limits_of(setup.parameters, epsilon)},
        passes_{setup.device, system_, limits_,
                static_cast<std::size_t>(setup.parameters.integer("tasks"))} {}

  void reset(Executor& executor, Purpose purpose) override {
    in_library_ = false;
    stepping_ = purpose == Purpose::step;
    stepped_ = 0;
    passes_.reset();
    if (!stepping_) {
      executor.prepare(passes_.whole());
    }
  }

  bool advance(Executor& executor) override {
    if (!stepping_) {
      executor.run(passes_.whole());
      return false;
    }
    // The first step needs the pass that comes before any iteration.
    do {
      executor.run(passes_.single(side()));
    } while (++stepped_ < 2);
    return passes_.scalars().status == Status::running;
  }

  void reset_library(Executor& /*executor*/, Purpose purpose) override {
    in_library_ = true;
#if defined(CAGTP_HAS_CUDA)
    if (!library_ && setup_.device.has_gpu()) {
      library_ = gpu_library<T>(setup_.device, system_, limits_);
    }
#endif
    if (!library_) {
      library_ = cpu_library<T>(setup_.device, system_, limits_);
    }
    library_->reset(purpose == Purpose::watch || purpose == Purpose::step);
  }

  void run_library() override { library_->solve(setup_.interrupt); }

  void publish(std::uint32_t /*run*/) override {
    const Solution now = solution();
    trace::Series curve{.name = "residual"};
    for (std::size_t i = 0; i < now.residuals.size() && now.residuals[i] > 0; ++i) {
      curve.x.push_back(static_cast<double>(i));
      curve.y.push_back(now.residuals[i]);
    }
    setup_.sink.send(trace::Plot{
        .title = "Residual",
        .x_label = "Iteration",
        .y_label = "‖r‖ / ‖b‖",
        .log_y = true,
        .series = {std::move(curve)},
        .note = "As the recurrence has it. The true residual stops falling where rounding takes "
                "over, and the metric 'residual' is that one."});
  }

  Outcome check() override {
    const Solution now = solution();
    if (textbook_.empty()) {
      textbook_ = textbook_residuals(system_);
      spmv_norm_ = sparse::norm_of(
          sparse::reference_product(system_.matrix, std::vector(system_.matrix.rows, 1.0)).values);
    }
    const Verdict verdict = verify(system_, textbook_, now, epsilon);
    const double tolerance = tolerance_of(setup_.parameters);
    const std::string problem =
        verdict.problem.empty()
            ? shortfall(verdict, now, tolerance, aim_of(setup_.parameters, epsilon), sizeof(T) == 4)
            : verdict.problem;
    return {in_library_ ? 0 : passes_.tasks(now.iterations()),
            {{"residual", verdict.residual},
             {"error", verdict.error},
             {"iterations", static_cast<double>(now.iterations())},
             {"converged", problem.empty() ? 1 : 0},
             {"tolerance", tolerance},
             {"spmv_norm", spmv_norm_}},
            // A fixed number of iterations asks for no tolerance.
            limits_.fixed ? verdict.problem : problem};
  }

  [[nodiscard]] bool always_checkable() const override { return true; }

  std::map<std::string, Metrics> survey(const std::vector<std::string>& modes) override {
    if (setup_.parameters.text("sweep") == "none") {
      return {};
    }
    Sweep sweep{"n",
                {1024, 4096, 16'384, 65'536},
                {{"stop", "never"}, {"iterations", std::to_string(swept_iterations)}}};
    if (setup_.device.has_gpu() && !setup_.device.several()) {
      sweep.values.insert(sweep.values.end(), {262'144, 1'048'576});
    }
    trace::Plot plot{"Time by size", "Rows", "Time per iteration (µs)", true, true};
    plot.note = fmt::format("{} iterations on Poisson matrices.", swept_iterations);
    plot_sweep(setup_, sweep, modes, std::move(plot), [](const trace::ModeResult& result) {
      return result.seconds * 1e6 / swept_iterations;
    });
    return {};
  }

 private:
  static constexpr double epsilon = std::numeric_limits<T>::epsilon();

  [[nodiscard]] int side() const { return static_cast<int>(stepped_ % 2); }

  /// Throws InputError if the solve has shown the matrix to be unfit.
  [[nodiscard]] Solution solution() const {
    Solution now = in_library_ ? library_->solution() : passes_.solution(side());
    if (now.status == Status::indefinite || now.status == Status::overflowed) {
      const data::Matrix& a = system_.matrix;
      const bool indefinite = now.status == Status::indefinite;
      throw InputError{fmt::format(
          "{} ({} × {}) {} in {}: iteration {} {}", a.name, a.rows, a.columns,
          indefinite ? "is not positive definite" : "cannot be solved",
          setup_.parameters.text("precision"), now.iterations() + 1,
          indefinite
              ? "found a direction p with p·Ap ≤ 0. Conjugate gradients need a matrix that is."
              : "left the range of that precision. Scale the matrix, or check that it is "
                "positive definite.")};
    }
    return now;
  }

  const Setup setup_;
  sparse::MatrixPointer matrix_;
  System system_;
  Limits limits_;
  Passes<T> passes_;
  std::unique_ptr<Library> library_;

  bool in_library_ = false;
  bool stepping_ = false;
  std::uint32_t stepped_ = 0;  // passes
  std::vector<double> textbook_;
  double spmv_norm_ = 0;
};

TaskSet tasks(const Parameters& parameters) {
  return is_double(parameters) ? cg_tasks<double>() : cg_tasks<float>();
}

/// A second worker hides memory latency once every SM has rows, and before that only adds polling.
PoolShape shape(const Parameters& parameters, int sms) {
  const std::int64_t rows =
      std::int64_t{std::min(sms, 128)} * kernels::cg::Iterate<double>::row_threads;
  return {.workers_per_sm = parameters.integer("n") > rows ? 2 : 1};
}

}  // namespace
}  // namespace conjugate

Experiment cg() {
  return {
      .info =
          {.name = "cg",
           .title = "Conjugate gradients",
           .group = "Algebra",
           .summary = "Solves a sparse symmetric positive definite system with Jacobi "
                      "preconditioning. An iteration is one batch, and the tasks themselves decide "
                      "when to stop.",
           .look_for = "An iteration is a thin wave of tasks, and the gap after it is the cost of "
                       "a dependency. The slot variants cross PCIe twice in each gap; device-queue "
                       "and graph stay on the GPU.",
           .input = "a Poisson matrix",
           .parameters =
               {integer_parameter("n", "Rows", 16'384, {1, 1e12},
                                  "Of the generated matrix: the points of a square grid."),
                precision_parameter("f64"),
                integer_parameter("iterations", "Iterations", 10'000, {1, 1e6}, "The most to run."),
                choice_parameter("stop", "Stop early", {"converged", "never"},
                                 "Whether to stop once the tolerance is met."),
                automatic(real_parameter(
                    "tolerance", "Tolerance", 0, {0, 0.5}, "",
                    "The relative residual that x must have. 0 is 1e-10 in f64 and 1e-5 in f32.")),
                automatic(integer_parameter("tasks", "Tasks", 0, {0, 4096},
                                            "In one iteration; 0 lets the device's size decide.")),
                integer_parameter("seed", "Seed", 0, {0, 1e9},
                                  "Draws the solution from which the right side is made."),
                choice_parameter("sweep", "Sweep", {"none", "size"},
                                 "Also plots every mode's time against the number of rows.")},
           .input_kind = DatasetKind::matrix,
           .library = "cuSPARSE and cuBLAS in a graph",
           .metrics = {{"residual", "Relative residual"},
                       {"error", "Relative error"},
                       {"iterations", "Iterations"},
                       {"converged", "Converged"},
                       {"tolerance", "Tolerance"},
                       {"spmv_norm", "Length of A·1"}}},
      .tasks = conjugate::tasks,
      .shape = conjugate::shape,
      .make = make_in_precision<conjugate::Solve>};
}

}  // namespace cagtp::experiments
