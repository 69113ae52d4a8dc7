#include <algorithm>
#include <cmath>

#include <fmt/core.h>

#include "engine/algorithms/sparse/input.hpp"
#include "engine/algorithms/sparse/matrices.hpp"
#include "engine/experiments/mixed/arrivals.hpp"
#include "engine/experiments/mixed/latency.hpp"
#include "engine/experiments/mixed/library.hpp"
#include "engine/experiments/mixed/reference.hpp"
#include "engine/experiments/mixed/sweeps.hpp"
#include "engine/harness/memory_budget.hpp"

namespace cagtp::experiments {
namespace mix {
namespace {

constexpr std::size_t jobs_a_step = 16;

std::size_t size_of(const Parameters& parameters, const char* name) {
  return static_cast<std::size_t>(parameters.integer(name));
}

Jobs jobs_of(const Parameters& parameters) {
  const std::size_t count = size_of(parameters, "jobs");
  const auto products = static_cast<std::size_t>(
      std::lround(parameters.real("spmv-share") * static_cast<double>(count)));
  return {products, count - products, size_of(parameters, "options")};
}

/// The loaded matrix, or else a generated one. Refuses what does not fit before making it.
template <class T>
sparse::MatrixPointer input_matrix(const Setup& setup) {
  const std::size_t n = size_of(setup.parameters, "n");
  const std::size_t length = std::min(n, size_of(setup.parameters, "row-entries"));
  const data::Matrix* given = loaded_matrix(setup);
  const auto rows = static_cast<double>(given != nullptr ? given->rows : n);
  const auto columns = static_cast<double>(given != nullptr ? given->columns : n);
  const auto entries = static_cast<double>(given != nullptr ? given->entries() : n * length);
  const Jobs jobs = jobs_of(setup.parameters);
  const auto products = static_cast<double>(jobs.products);
  const auto options = static_cast<double>(jobs.lots * jobs.options);
  // The library has its own matrix and vectors, and the reference two numbers for each output.
  const double values = products * (rows + columns) + 7 * options;
  require_memory(
      setup.device,
      {fmt::format("mixed with {} products of {:.0f} × {:.0f} and {:.0f} options", jobs.products,
                   rows, columns, options),
       std::max({entries, rows, columns}),
       2 * entries * (sizeof(T) + 4) + (values + products * (rows + columns)) * sizeof(T),
       entries * (16 + sizeof(T)) + values * sizeof(T) + (products * rows + 2 * options) * 16});
  if (given != nullptr) {
    // No row times 1, 2, 3 … can then overflow.
    require_usable(*given, setup.parameters, columns * columns + 1);
    return sparse::borrowed(given);
  }
  return sparse::shown_matrix(setup,
                              sparse::random_matrix(n, length, size_of(setup.parameters, "seed")));
}

template <class T>
class Mixed final : public Instance {
 public:
  explicit Mixed(const Setup& setup)
      : setup_{setup},
        together_{setup.parameters.text("arrival") == "batches"},
        rate_{together_ ? 0 : static_cast<double>(setup.parameters.integer("rate"))},
        matrix_{input_matrix<T>(setup)},
        workload_{setup.device, *matrix_, jobs_of(setup.parameters),
                  size_of(setup.parameters, "task-entries"), size_of(setup.parameters, "seed")},
        arrivals_{
            draw_arrivals(workload_.jobs().count(), rate_, size_of(setup.parameters, "seed") + 3)},
        latencies_{setup.device, workload_.jobs()} {
    const std::string& first = setup.parameters.text("priority");
    const Priorities priorities{first == "spmv" ? Priority::high : Priority::normal,
                                first == "options" ? Priority::high : Priority::normal};
    if (together_) {
      plans_.push_back(workload_.plan(0, arrivals_.size(), priorities));
    } else {
      for (const Arrival& arrival : arrivals_) {
        plans_.push_back(workload_.plan(arrival.job, arrival.job + 1, priorities));
      }
    }
  }

  void reset(Executor& executor, Purpose purpose) override {
    for (const Plan& plan : plans_) {
      executor.prepare(plan);
    }
    if (purpose == Purpose::check) {
      // The checked run gives the latencies, so it must not be the one that warms up.
      for (const Plan& plan : plans_) {
        executor.start(plan);
      }
      executor.finish();
      executor.rest();
    }
    in_library_ = false;
    begin(executor, purpose);
  }

  bool advance(Executor& executor) override {
    hand_over([&](std::size_t i) { executor.start(plans_[i]); }, [&] { executor.finish(); });
    return next_ < plans_.size();
  }

  void reset_library(Executor& executor, Purpose purpose) override {
    if (!library_) {
#if defined(CAGTP_HAS_CUDA)
      library_ = setup_.device.has_gpu() ? gpu_library(setup_.device, workload_, together_)
                                         : cpu_library(setup_.device, workload_);
#else
      library_ = cpu_library(setup_.device, workload_);
#endif
    }
    if (purpose == Purpose::check) {
      for (std::size_t i = 0; i < plans_.size(); ++i) {
        start_in_library(i, true);
      }
      library_->finish();
    }
    in_library_ = true;
    begin(executor, purpose == Purpose::step ? Purpose::watch : purpose);
  }

  void run_library() override {
    hand_over([&](std::size_t i) { start_in_library(i, purpose_ == Purpose::check); },
              [&] { library_->finish(); });
  }

  void publish(std::uint32_t /*run*/) override { latencies_.send_plots(setup_.sink); }

  Outcome check() override {
    Metrics latencies = latencies_.end(mode_, workload_.read_ended());
    latencies_.send_plots(setup_.sink);
    if (!reference_) {
      reference_ = std::make_unique<Reference<T>>(workload_, setup_.interrupt);
    }
    Outcome outcome = reference_->check();
    for (const Plan& plan : plans_) {
      outcome.tasks += in_library_ ? 0 : plan.tasks();
    }
    outcome.metrics.merge(latencies);
    return unless_underflowed(std::move(outcome), setup_);
  }

  std::map<std::string, Metrics> survey(const std::vector<std::string>& modes) override {
    if (const std::string& sweep = setup_.parameters.text("sweep"); sweep != "none") {
      (sweep == "size" ? sweep_size : sweep_rate)(setup_, modes);
    }
    return {};
  }

 private:
  void begin(const Executor& executor, Purpose purpose) {
    mode_ = executor.describe().mode;
    purpose_ = purpose;
    next_ = 0;
    if (purpose == Purpose::check) {
      workload_.poison();
      latencies_.begin();
    }
  }

  void start_in_library(std::size_t i, bool stamped) {
    together_ ? library_->start_all(stamped) : library_->start(arrivals_[i].job, stamped);
  }

  /// Starts the next piece's plans, each when it is due, and waits for them.
  template <class Start, class Finish>
  void hand_over(Start start, Finish finish) {
    const std::size_t end =
        purpose_ == Purpose::step ? std::min(next_ + jobs_a_step, plans_.size()) : plans_.size();
    const trace::Time origin = trace::now() - arrivals_[next_].due;
    if (together_ && purpose_ == Purpose::check) {
      for (const Arrival& arrival : arrivals_) {
        latencies_.arrived(arrival.job, origin);
      }
    }
    for (; next_ < end; ++next_) {
      const Arrival& arrival = arrivals_[next_];
      if (rate_ > 0) {
        wait_until(origin + arrival.due, setup_.interrupt);
      }
      if (setup_.interrupt.raised()) {
        break;
      }
      if (purpose_ == Purpose::check) {
        // A job that is handed over late has still been waiting since it was due.
        latencies_.arrived(arrival.job, rate_ > 0 ? origin + arrival.due : trace::now());
      }
      start(next_);
    }
    finish();
    setup_.interrupt.check();
  }

  const Setup setup_;
  bool together_;
  double rate_;
  sparse::MatrixPointer matrix_;
  Workload<T> workload_;
  std::vector<Arrival> arrivals_;
  std::vector<Plan> plans_;  // by arrival, or one for all
  Latencies latencies_;
  std::unique_ptr<Library> library_;
  std::unique_ptr<Reference<T>> reference_;

  std::string mode_;  // only to name its curves
  bool in_library_ = false;
  Purpose purpose_ = Purpose::time;
  std::size_t next_ = 0;
};

TaskSet tasks(const Parameters& parameters) {
  return is_double(parameters) ? mixed_tasks<double>() : mixed_tasks<float>();
}

PoolShape shape(const Parameters& /*parameters*/, int sms) {
  using namespace kernels::sparse;
  if (sms < 2) {
    return {.workers_per_sm = 2};
  }
  const int pricing = std::max(1, sms / 6);
  return {.workers_per_sm = 2,
          .partitions = {{sms - pricing,
                          {Spmv<double>::name, SpmvPair<double>::name, JoinSlices<double>::name}},
                         {pricing, {BlackScholes<double>::name}}}};
}

}  // namespace
}  // namespace mix

Experiment mixed() {
  return {
      .info =
          {.name = "mixed",
           .title = "Mixed tasks",
           .group = "Algebra",
           .summary = "Sparse matrix-vector products and lots of Black-Scholes options arrive in "
                      "random order and share one pool. Reports each kind's latency.",
           .look_for = "Two colours share every SM, until partitioned gives each its own. Short "
                       "lots wait behind long products: give options priority, or partition, and "
                       "compare the latency curves.",
           .input = "a random matrix",
           .parameters = {integer_parameter("jobs", "Jobs", 400, {1, 100'000},
                                            "Products and lots of options together."),
                          real_parameter("spmv-share", "SpMV share", 0.5, {0, 1}, "",
                                         "The part of the jobs that are products."),
                          choice_parameter(
                              "arrival", "Arrival", {"one-by-one", "batches"},
                              "Each job by itself, or all known beforehand as one batch per kind."),
                          only(with_parameter("arrival", {"one-by-one"}),
                               integer_parameter(
                                   "rate", "Jobs per second", 0, {0, 1e9},
                                   "The mean rate at which single jobs arrive; 0 for as fast as "
                                   "they are accepted.")),
                          choice_parameter("priority", "Priority", {"none", "options", "spmv"},
                                           "The kind that a pool starts first."),
                          integer_parameter("n", "Rows", 2000, {1, 1e12},
                                            "And columns, of the generated matrix."),
                          integer_parameter("row-entries", "Entries per row", 40, {0, 1e6},
                                            "Of the generated matrix."),
                          integer_parameter("options", "Options per lot", 1024, {1, 1e6},
                                            "Each gets a call and a put price."),
                          precision_parameter("f64"),
                          integer_parameter("task-entries", "Entries per task", 131'072, {256, 1e9},
                                            "A product with more is cut into several tasks."),
                          integer_parameter("seed", "Seed", 0, {0, 1e9},
                                            "Draws the inputs and the arrivals."),
                          choice_parameter(
                              "sweep", "Sweep", {"none", "size", "rate"},
                              "Also plots every mode's time against the rows, or its latency "
                              "against the arrival rate.")},
           .input_kind = DatasetKind::matrix,
           .library = "cuSPARSE",
           .metrics = {{"residual", "Relative residual"},
                       {"price_error", "Largest error of a price"},
                       {"spmv_norm", "Length of the first product"},
                       {"spmv_ramp_norm", "Length of the second product"},
                       {"spmv_p*_us", "SpMV latency, percentile *", "µs"},
                       {"options_p*_us", "Options latency, percentile *", "µs"}}},
      .tasks = mix::tasks,
      .shape = mix::shape,
      .make = make_in_precision<mix::Mixed>};
}

}  // namespace cagtp::experiments
