#include <algorithm>
#include <cmath>
#include <limits>
#include <numeric>

#include <fmt/core.h>

#include "engine/experiments/batched_gemm/tasks.hpp"
#include "engine/experiments/dense/input.hpp"
#include "engine/experiments/dense/library.hpp"
#include "engine/experiments/dense/product_check.hpp"
#include "engine/experiments/dense/room.hpp"
#include "engine/experiments/dense/sweep.hpp"
#include "kernels/linalg/dense/small_gemm.hpp"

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

  void reset_library(Purpose purpose) override {
    begin(purpose);
    if (!call_) {
      std::vector<dense::Product<T>> products(tasks_.size());
      std::ranges::transform(tasks_, products.begin(), &Task::product);
      library_ = dense::open_library<T>(setup_.device);
      call_ = library_->products(std::move(products));
    }
  }

  void run_library() override { call_(); }

  Outcome check() override {
    Outcome outcome{.tasks = done_};
    const std::vector<T> results = c_.read();
    double worst = 0;
    for (std::size_t i = 0; i < tasks_.size() && outcome.problem.empty(); ++i) {
      const Task& task = tasks_[i];
      std::vector<double> sums(task.rows);
      for (std::size_t j = 0; j < task.columns; ++j) {
        references_[i].add_c(j, &results[task.c - c_.data() + j * stride_for<T>(task.rows)], sums);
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
    }
    outcome.metrics["residual"] = worst;
    return outcome;
  }

  std::map<std::string, Metrics> survey(const std::vector<std::string>& modes) override {
    dense::sweep_sizes(setup_, "batched-gemm", 8, modes);
    return {};
  }

 private:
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
      return static_cast<std::uint16_t>(least + dense::scrambled(drawn++) % (most - least + 1));
    };
    tasks_.resize(setup_.parameters.integer("products"));
    for (Task& task : tasks_) {
      task = {.rows = draw(), .columns = draw(), .depth = draw()};
    }
  }

  /// Each product's A and B lie together, one product after another.
  void allocate() {
    std::size_t inputs = 0;
    std::size_t outputs = 0;
    for (const Task& task : tasks_) {
      inputs += values_of(task.rows, task.depth) + values_of(task.depth, task.columns);
      outputs += values_of(task.rows, task.columns);
    }
    const std::string what =
        fmt::format("A batch of {} products of sizes up to {} in {}", tasks_.size(),
                    setup_.parameters.integer("n"), setup_.parameters.text("precision"));
    // The check reads all results at once.
    dense::allocate_or_refuse(setup_.device, (inputs + 2 * outputs) * sizeof(T), what, [&] {
      operands_ = {setup_.device, inputs};
      c_ = {setup_.device, outputs};
    });
    const T* operand = operands_.data();
    T* result = c_.data();
    for (Task& task : tasks_) {
      task.a = operand;
      task.b = task.a + values_of(task.rows, task.depth);
      task.c = result;
      operand = task.b + values_of(task.depth, task.columns);
      result += values_of(task.rows, task.columns);
    }
  }

  void fill() {
    std::vector<T> values;
    std::size_t written = 0;
    const auto add_column = [&](int length) {
      const std::size_t at = values.size();
      values.resize(at + stride_for<T>(length));
      for (std::size_t i = at; i < at + length; ++i) {
        values[i] = static_cast<T>(dense::noise(1, written + i));
      }
    };
    references_.reserve(tasks_.size());
    for (const Task& task : tasks_) {
      const std::size_t a = values.size();
      const std::size_t b = a + (task.b - task.a);
      for (int j = 0; j < task.depth + task.columns; ++j) {
        add_column(j < task.depth ? task.rows : task.depth);
      }
      auto& reference = references_.emplace_back(task.rows, task.columns, task.depth);
      for (int j = 0; j < task.columns; ++j) {
        reference.add_b(true, j, &values[b + values_of(task.depth, j)]);
      }
      for (int k = 0; k < task.depth; ++k) {
        reference.add_a(false, k, &values[a + values_of(task.rows, k)]);
      }
      if (values.size() >= dense::values_at_once || &task == &tasks_.back()) {
        setup_.interrupt.check();
        operands_.write(values, written);
        written += values.size();
        values.clear();
      }
    }
  }

  void begin(Purpose purpose) {
    stepping_ = purpose == Purpose::step;
    done_ = 0;
    if (purpose == Purpose::check) {
      dense::poison(c_);
    }
  }

  const Setup setup_;
  bool replays_;
  bool overlaps_ = false;
  std::vector<Task> tasks_;
  std::vector<dense::ProductCheck> references_;
  Buffer<T> operands_;
  Buffer<T> c_;
  Plan head_;
  Plan tail_;
  Plan whole_;
  std::unique_ptr<dense::Library<T>> library_;
  typename dense::Library<T>::Call call_;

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
                              dense::precision_parameter("f32"),
                              choice_parameter(
                                  "plan", "Build the plan", {"timed", "beforehand"},
                                  "Whether each run builds and uploads its plan, or replays one."),
                              dense::sweep_parameter()},
               .library = "cuBLAS gemmGroupedBatched"},
      .tasks =
          [](const Parameters& parameters) {
            return batched_gemm_tasks(dense::is_double(parameters));
          },
      .shape = [](const Parameters&, Variant, int) { return PoolShape{.workers_per_sm = 4}; },
      .make = dense::make_in_precision<BatchedGemm>,
      .cases =
          {{"batched-gemm-32", "10,000 FP32 products, sizes 8 to 32", {{"n", "32"}}, "library", 3},
           {"batched-gemm-128",
            "10,000 FP32 products, sizes 8 to 128",
            {{"n", "128"}},
            "library",
            2},
           {"batched-gemm-replay",
            "sizes 8 to 128, the plan built beforehand",
            {{"n", "128"}, {"plan", "beforehand"}},
            "standard",
            0.8}}};
}

}  // namespace cagtp::experiments
