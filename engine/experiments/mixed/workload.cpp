#include "engine/experiments/mixed/workload.hpp"

#include <algorithm>
#include <array>
#include <limits>

#include "engine/algorithms/sparse/matrices.hpp"

namespace cagtp::experiments::mix {
namespace {

using kernels::sparse::term_count;

/// The range of each Term.
constexpr std::array<std::array<double, 2>, term_count> term_ranges{
    {{5, 200}, {5, 200}, {-0.01, 0.1}, {0.05, 0.8}, {0.02, 10}}};

/// Each vector begins a cache line.
constexpr std::size_t stride_for(std::size_t size) { return (size + 31) / 32 * 32; }

template <class T>
std::vector<T> vectors(std::size_t count, std::size_t stride, sparse::Random random) {
  std::vector<T> x(count * stride, 1);
  for (std::size_t i = stride; i < x.size(); ++i) {
    x[i] = i < 2 * stride ? static_cast<T>(i - stride + 1) : static_cast<T>(random.between(-1, 1));
  }
  return x;
}

template <class T>
std::vector<T> terms(const Jobs& jobs, sparse::Random random) {
  std::vector<T> all(jobs.lots * term_count * jobs.options);
  for (std::size_t array = 0; array < jobs.lots * term_count; ++array) {
    const auto& range = term_ranges.at(array % term_count);
    std::generate_n(&all[array * jobs.options], jobs.options,
                    [&] { return static_cast<T>(random.between(range[0], range[1])); });
  }
  return all;
}

}  // namespace

template <class T>
Workload<T>::Workload(const Device& device, const data::Matrix& matrix, Jobs jobs,
                      std::size_t task_entries, std::uint64_t seed)
    : matrix_{matrix},
      jobs_{jobs},
      split_{device, matrix, task_entries},
      x_stride_{stride_for(matrix.columns)},
      y_stride_{stride_for(split_.rows())},
      x_{device, vectors<T>(jobs.products, x_stride_, sparse::Random{seed + 1})},
      y_{device, jobs.products * y_stride_},
      terms_{device, terms<T>(jobs, sparse::Random{seed + 2})},
      prices_{device, jobs.lots * 2 * jobs.options},
      ended_{device, jobs.count()} {}

template <class T>
Plan Workload<T>::plan(std::size_t first, std::size_t end, Priorities priorities) const {
  const std::size_t first_lot = std::clamp(jobs_.products, first, end);
  Plan plan;
  using Pair = kernels::sparse::SpmvPair<T>;
  if (const std::size_t pairs = (first_lot - first) / 2;
      pairs > 0 && pieces() == 1 && matrix_.columns <= Pair::most_columns) {
    plan.generate(pairs,
                  [&](std::size_t i) {
                    const std::size_t job = first + 2 * i;
                    return Pair{split_.on_device(),
                                x(job),
                                y(job),
                                ended(job),
                                static_cast<std::uint32_t>(x_stride_),
                                static_cast<std::uint32_t>(y_stride_)};
                  },
                  {.priority = priorities.products});
    first += 2 * pairs;
  }
  if (const std::size_t products = first_lot - first; products > 0) {
    const Step multiplied =
        plan.generate(products * pieces(),
                      [&](std::size_t i) {
                        const std::size_t job = first + i / pieces();
                        return kernels::sparse::Spmv<T>{split_.on_device(),
                                                        x(job),
                                                        y(job),
                                                        pieces() == 1 ? ended(job) : nullptr,
                                                        split_.cuts()[i % pieces()],
                                                        split_.cuts()[i % pieces() + 1]};
                      },
                      {.priority = priorities.products});
    if (pieces() > 1) {
      plan.generate(products,
                    [&](std::size_t i) {
                      return kernels::sparse::JoinSlices<T>{split_.on_device(), y(first + i),
                                                            ended(first + i)};
                    },
                    {.after = {multiplied}, .priority = priorities.products});
    }
  }
  if (first_lot < end) {
    plan.generate(end - first_lot,
                  [&](std::size_t i) { return lot(first_lot - jobs_.products + i); },
                  {.priority = priorities.lots});
  }
  return plan;
}

template <class T>
void Workload<T>::poison() {
  for (Buffer<T>* output : {&y_, &prices_}) {
    output->write(std::vector<T>(output->size(), std::numeric_limits<T>::quiet_NaN()));
  }
}

template <class T>
kernels::sparse::BlackScholes<T> Workload<T>::lot(std::size_t lot) const {
  return {terms_.data() + lot * term_count * jobs_.options,
          prices_.data() + lot * 2 * jobs_.options, ended(jobs_.products + lot),
          static_cast<std::uint32_t>(jobs_.options)};
}

template class Workload<float>;
template class Workload<double>;

}  // namespace cagtp::experiments::mix
