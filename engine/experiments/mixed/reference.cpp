#include "engine/experiments/mixed/reference.hpp"

#include <algorithm>
#include <cmath>
#include <limits>

#include <fmt/core.h>

#include "engine/algorithms/sparse/matrices.hpp"

namespace cagtp::experiments::mix {
namespace {

double normal_below(double d) { return (1 + std::erf(d / std::sqrt(2.0))) / 2; }

/// The formula as textbooks print it. The put follows from put-call parity.
std::pair<double, double> call_and_put(double s, double k, double r, double sigma, double t) {
  const double d1 = (std::log(s / k) + (r + sigma * sigma / 2) * t) / (sigma * std::sqrt(t));
  const double d2 = d1 - sigma * std::sqrt(t);
  const double discounted = k * std::exp(-r * t);
  const double call = s * normal_below(d1) - discounted * normal_below(d2);
  return {call, call - s + discounted};
}

}  // namespace

template <class T>
Reference<T>::Reference(const Workload<T>& workload, const Interrupt& interrupt)
    : workload_{workload} {
  constexpr double epsilon = std::numeric_limits<T>::epsilon();
  const data::Matrix& a = workload.matrix();
  const Jobs& jobs = workload.jobs();

  const std::vector<T> x = workload.read_x();
  y_.reserve(jobs.products * a.rows);
  for (std::size_t job = 0; job < jobs.products; ++job) {
    interrupt.check();
    const T* own = &x[job * workload.x_stride()];
    const auto product = sparse::reference_product(a, {own, own + a.columns});
    for (std::size_t row = 0; row < a.rows; ++row) {
      // The bound for a sum in any order, and for entries too small for the precision.
      const double terms = a.row_starts[row + 1] - a.row_starts[row] + 1;
      const double underflow = static_cast<double>(a.columns) * std::numeric_limits<T>::min();
      y_.push_back({product.values[row], terms * (epsilon * product.sizes[row] + underflow)});
    }
  }

  const std::vector<T> terms = workload.read_terms();
  prices_.resize(jobs.lots * 2 * jobs.options);
  for (std::size_t lot = 0; lot < jobs.lots; ++lot) {
    interrupt.check();
    for (std::size_t i = 0; i < jobs.options; ++i) {
      using namespace kernels::sparse;
      const auto term = [&](Term which) -> double {
        return terms[(lot * term_count + which) * jobs.options + i];
      };
      const auto [call, put] =
          call_and_put(term(spot), term(strike), term(rate), term(volatility), term(years));
      const double tolerance = 32 * epsilon * (term(spot) + term(strike));
      prices_[2 * lot * jobs.options + i] = {call, tolerance};
      prices_[(2 * lot + 1) * jobs.options + i] = {put, tolerance};
    }
  }
}

template <class T>
Outcome Reference<T>::check() const {
  const std::size_t rows = workload_.matrix().rows;
  const Jobs& jobs = workload_.jobs();
  Outcome outcome;
  const auto is_first_wrong = [&](double value, const Expected& expected) {
    return !(std::abs(value - expected.value) <= expected.tolerance) && outcome.problem.empty();
  };

  const std::vector<T> y = workload_.read_y();
  long double errors = 0;
  long double sizes = 0;
  for (std::size_t job = 0; job < jobs.products; ++job) {
    const T* own = &y[job * workload_.y_stride()];
    for (std::size_t row = 0; row < rows; ++row) {
      const Expected& expected = y_[job * rows + row];
      const long double value = expected.value;
      errors += (own[row] - value) * (own[row] - value);
      sizes += value * value;
      if (is_first_wrong(own[row], expected)) {
        outcome.problem = fmt::format("Row {} of product {} is {}, but should be {}.", row + 1,
                                      job + 1, own[row], expected.value);
      }
    }
    if (job < 2) {
      outcome.metrics[job == 0 ? "spmv_norm" : "spmv_ramp_norm"] =
          sparse::norm_of({own, own + rows});
    }
  }
  outcome.metrics["residual"] = static_cast<double>(std::sqrt(sizes > 0 ? errors / sizes : errors));

  const std::vector<T> prices = workload_.read_prices();
  double worst = 0;
  for (std::size_t i = 0; i < prices.size(); ++i) {
    worst = std::max(worst, std::abs(prices[i] - prices_[i].value));
    if (is_first_wrong(prices[i], prices_[i])) {
      outcome.problem =
          fmt::format("The {} of option {} in lot {} is {}, but should be {}.",
                      i / jobs.options % 2 == 0 ? "call" : "put", i % jobs.options + 1,
                      i / jobs.options / 2 + 1, prices[i], prices_[i].value);
    }
  }
  outcome.metrics["price_error"] = worst;
  return outcome;
}

template class Reference<float>;
template class Reference<double>;

}  // namespace cagtp::experiments::mix
