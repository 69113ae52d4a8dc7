#include <algorithm>
#include <cmath>
#include <functional>
#include <limits>
#include <numeric>

#include <fmt/core.h>

#include "engine/algorithms/dense/input.hpp"
#include "engine/algorithms/dense/library.hpp"
#include "engine/algorithms/dense/product_check.hpp"
#include "engine/algorithms/dense/shared_memory.hpp"
#include "engine/algorithms/dense/sweep.hpp"
#include "engine/algorithms/matrix_input.hpp"
#include "engine/experiments/batched_gemm/tasks.hpp"
#include "engine/harness/memory_budget.hpp"
#include "kernels/linalg/dense/small_gemm.hpp"
#include "kernels/random.hpp"

namespace cagtp::experiments {
namespace {

using kernels::dense::SmallGemm;
using kernels::dense::stride_for;

/// A stepped run has this many pieces.
constexpr std::size_t steps = 10;

/// From this much work, a first quarter of the products runs while the plan for the rest is built.
/// With less, the second upload costs more than it hides.
constexpr double overlap_operations = 2e9;

template <class T>
class BatchedGemm final : public Instance {
  using Task = SmallGemm<T>;

 public:
  explicit BatchedGemm(const Setup& setup)
      : setup_{setup},
        replays_{setup.parameters.text("plan") == "beforehand"},
        head_{setup.device},
        tail_{setup.device} {
    draw_shapes();
    allocate();
    fill();
    overlaps_ = std::transform_reduce(tasks_.begin(), tasks_.end(), 0.0, std::plus{},
                                      operations_of) > overlap_operations;
    if (replays_) {
      // The longest tasks start first, so that the workers end together.
      std::vector<Task> sorted = tasks_;
      std::ranges::stable_sort(sorted, std::greater{}, operations_of);
      whole_.generate(sorted.size(), [&](std::size_t i) { return sorted[i]; });
    }
  }

  void reset(Executor& executor, Purpose purpose) override {
    begin(purpose);
    by_library_ = false;
    if (replays_ && !stepping_) {
      executor.prepare(whole_);
    }
  }

  bool advance(Executor& executor) override {
    const std::size_t first = done_;
    done_ = std::min(tasks_.size(), stepping_ ? first + tasks_.size() / steps + 1 : SIZE_MAX);
    if (replays_ && !stepping_) {
      executor.run(whole_);
    } else {
      const std::size_t split = first + (overlaps_ ? (done_ - first) / 4 : 0);
      start(executor, head_, first, split);
      start(executor, tail_, split, done_);
      executor.finish();
    }
    return done_ < tasks_.size();
  }

  void reset_library(Executor& /*executor*/, Purpose purpose) override {
    begin(purpose);
    by_library_ = true;
    if (!call_) {
      std::vector<dense::Product<T>> products(tasks_.size());
      std::ranges::transform(tasks_, products.begin(), &Task::product);
      library_ = dense::open_library<T>(setup_.device);
      call_ = library_->products(std::move(products));
    }
  }

  void run_library() override { call_(); }

  Outcome check() override {
    if (by_library_) {
      library_->collect();
    }
    Outcome outcome{.tasks = done_};
    double worst = 0;
    on_host(Access::read, [&](std::size_t i, const T* values) {
      if (!outcome.problem.empty()) {
        return;
      }
      const Task& task = tasks_[i];
      std::vector<double> sums(task.rows);
      for (int j = 0; j < task.columns; ++j) {
        references_[i].add_c(j, values + task.c_at() + values_of(task.rows, j), sums);
      }
      const double residual = references_[i].residual(sums);
      const double tolerance = references_[i].tolerance(std::numeric_limits<T>::epsilon());
      worst = residual <= worst ? worst : residual;
      outcome.metrics["operations"] += operations_of(task);
      if (std::isnan(residual) || residual > tolerance) {
        outcome.problem = fmt::format(
            "Product {} ({} × {} × {}) has the residual {:.3g}, but rounding explains only {:.3g}.",
            i, task.rows, task.columns, task.depth, residual, tolerance);
      }
    });
    outcome.metrics["residual"] = worst;
    return outcome;
  }

  std::map<std::string, Metrics> survey(const std::vector<std::string>& modes) override {
    dense::sweep_sizes(setup_, 8, modes);
    return {};
  }

 private:
  enum class Access : std::uint8_t { read, write, change };

  static double operations_of(const Task& task) {
    return 2.0 * task.rows * task.columns * task.depth;
  }
  static std::size_t values_of(int rows, int columns) {
    return static_cast<std::size_t>(stride_for<T>(rows)) * columns;
  }

  void start(Executor& executor, Plan& plan, std::size_t first, std::size_t end) {
    if (first < end) {
      plan.clear();
      plan.generate(end - first, [from = &tasks_[first]](std::size_t i) { return from[i]; });
      executor.start(plan);
    }
  }

  void draw_shapes() {
    const std::int64_t most = setup_.parameters.integer("n");
    const std::int64_t least = std::min(most, setup_.parameters.integer("smallest"));
    std::uint64_t drawn = 0;
    const auto draw = [&] {
      return static_cast<std::uint16_t>(least +
                                        kernels::split_mix(0, drawn++) % (most - least + 1));
    };
    tasks_.resize(setup_.parameters.integer("products"));
    for (Task& task : tasks_) {
      task = {.rows = draw(), .columns = draw(), .depth = draw()};
    }
  }

  void allocate() {
    std::size_t values = 0;
    for (const Task& task : tasks_) {
      values += task.values();
    }
    const std::string what =
        fmt::format("A batch of {} products of sizes up to {} in {}", tasks_.size(),
                    setup_.parameters.integer("n"), setup_.parameters.text("precision"));
    allocate_or_refuse(setup_.device, values * sizeof(T), what,
                       [&] { matrices_ = {setup_.device, values}; });
    T* next = matrices_.data();
    for (Task& task : tasks_) {
      task.matrices = next;
      next += task.values();
    }
  }

  /// Calls visit(product, its matrices), moving a few products at a time. `write` starts from
  /// zeros.
  void on_host(Access access, const std::function<void(std::size_t, T*)>& visit) {
    std::vector<T> values;
    for (std::size_t first = 0, end = 0; first < tasks_.size(); first = end) {
      setup_.interrupt.check();
      std::size_t count = 0;
      while (end < tasks_.size() && count < dense::values_at_once) {
        count += tasks_[end++].values();
      }
      values.assign(count, 0);
      const std::size_t at = tasks_[first].matrices - matrices_.data();
      if (access != Access::write) {
        matrices_.read(values, at);
      }
      for (std::size_t i = first; i < end; ++i) {
        visit(i, &values[tasks_[i].matrices - tasks_[first].matrices]);
      }
      if (access != Access::read) {
        matrices_.write(values, at);
      }
    }
  }

  void fill() {
    std::uint64_t drawn = 0;
    const auto draw_column = [&](T* column, int length) {
      std::generate_n(column, length, [&] { return static_cast<T>(dense::noise(1, drawn++)); });
      return column;
    };
    references_.reserve(tasks_.size());
    on_host(Access::write, [&](std::size_t i, T* values) {
      const Task& task = tasks_[i];
      auto& reference = references_.emplace_back(task.rows, task.columns, task.depth);
      for (int j = 0; j < task.columns; ++j) {
        reference.add_b(true, j,
                        draw_column(values + task.b_at() + values_of(task.depth, j), task.depth));
      }
      for (int k = 0; k < task.depth; ++k) {
        reference.add_a(false, k, draw_column(values + values_of(task.rows, k), task.rows));
      }
    });
  }

  void begin(Purpose purpose) {
    stepping_ = purpose == Purpose::step;
    done_ = 0;
    if (purpose == Purpose::check) {
      on_host(Access::change, [&](std::size_t i, T* values) {
        std::fill(values + tasks_[i].c_at(), values + tasks_[i].values(),
                  std::numeric_limits<T>::quiet_NaN());
      });
    }
  }

  const Setup setup_;
  bool replays_;
  bool overlaps_ = false;
  std::vector<Task> tasks_;
  std::vector<dense::ProductCheck> references_;
  Buffer<T> matrices_;
  Plan head_;
  Plan tail_;
  Plan whole_;
  std::unique_ptr<dense::Library<T>> library_;
  typename dense::Library<T>::Call call_;

  bool by_library_ = false;
  bool stepping_ = false;
  std::size_t done_ = 0;
};

}  // namespace

Experiment batched_gemm() {
  return {
      .info = {.name = "batched-gemm",
               .title = "Many small products",
               .group = "Algebra",
               .summary = "Multiplies thousands of small matrices of differing sizes, a task each.",
               .look_for = "Tasks last microseconds and differ in length. A launch for each costs "
                           "more than its work; workers that take the next as they end stay busy.",
               .parameters = {integer_parameter(
                                  "n", "Largest size", 32, {1, 1024},
                                  "Each product's three sizes are drawn uniformly up to this."),
                              integer_parameter("smallest", "Smallest size", 8, {1, 1024},
                                                "The least that is drawn, or n if that is less."),
                              integer_parameter("products", "Products", 10'000, {1, 1'000'000},
                                                "How many there are."),
                              precision_parameter("f32"),
                              choice_parameter(
                                  "plan", "Build the plan", {"timed", "beforehand"},
                                  "Whether each run builds and uploads its plan, or replays one."),
                              dense::sweep_parameter()},
               .library = "cuBLAS, grouped or padded",
               .metrics = {{"residual", "Residual"}, {"operations", "Floating-point operations"}}},
      .tasks =
          [](const Parameters& parameters) {
            return dense::fit_shared_memory(batched_gemm_tasks(is_double(parameters)),
                                            SmallGemm<float>::slice_bytes, 2);
          },
      .shape = [](const Parameters&, int) { return PoolShape{.workers_per_sm = 4}; },
      .make = make_in_precision<BatchedGemm>};
}

}  // namespace cagtp::experiments
