#pragma once

#include <cstdint>
#include <vector>

#include "engine/experiments/mixed/split.hpp"
#include "engine/runtime/plan.hpp"
#include "engine/runtime/task_set.hpp"
#include "kernels/linalg/sparse/black_scholes.hpp"

namespace cagtp::experiments::mix {

using kernels::sparse::Stamp;

template <class T>
TaskSet mixed_tasks();

/// Jobs are numbered: first the products, then the lots of options.
struct Jobs {
  std::size_t products;
  std::size_t lots;
  std::size_t options;  // in a lot

  [[nodiscard]] std::size_t count() const { return products + lots; }
};

struct Priorities {
  Priority products = Priority::normal;
  Priority lots = Priority::normal;
};

/// Every job's own input and output on the device. The products share the matrix: the first
/// multiplies ones, the second 1, 2, 3 …, and the others random numbers.
template <class T>
class Workload {
 public:
  /// The matrix must outlive this.
  Workload(const Device& device, const data::Matrix& matrix, Jobs jobs, std::size_t task_entries,
           std::uint64_t seed);

  [[nodiscard]] const data::Matrix& matrix() const { return matrix_; }
  [[nodiscard]] const Jobs& jobs() const { return jobs_; }

  /// The jobs from `first` to `end`, in batches. Small products go two to a task.
  [[nodiscard]] Plan plan(std::size_t first, std::size_t end, Priorities priorities) const;

  /// Fills the outputs with NaN, so that one that is not written is noticed.
  void poison();

  [[nodiscard]] std::size_t x_stride() const { return x_stride_; }
  [[nodiscard]] std::size_t y_stride() const { return y_stride_; }
  [[nodiscard]] T* x(std::size_t product) const { return x_.data() + product * x_stride_; }
  [[nodiscard]] T* y(std::size_t product) const { return y_.data() + product * y_stride_; }
  [[nodiscard]] kernels::sparse::BlackScholes<T> lot(std::size_t lot) const;
  [[nodiscard]] Stamp* ended(std::size_t job) const { return ended_.data() + job; }

  // Copies of the whole arrays.
  [[nodiscard]] std::vector<T> read_x() const { return x_.read(); }
  [[nodiscard]] std::vector<T> read_y() const { return y_.read(); }
  [[nodiscard]] std::vector<T> read_terms() const { return terms_.read(); }
  [[nodiscard]] std::vector<T> read_prices() const { return prices_.read(); }
  [[nodiscard]] std::vector<Stamp> read_ended() const { return ended_.read(); }

 private:
  [[nodiscard]] std::size_t pieces() const { return split_.cuts().size() - 1; }

  const data::Matrix& matrix_;
  Jobs jobs_;
  SplitMatrix<T> split_;
  std::size_t x_stride_;
  std::size_t y_stride_;
  Buffer<T> x_;
  Buffer<T> y_;
  Buffer<T> terms_;
  Buffer<T> prices_;
  Buffer<Stamp> ended_;
};

}  // namespace cagtp::experiments::mix
