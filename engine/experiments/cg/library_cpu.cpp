#include "engine/algorithms/sparse/eigen_csr.hpp"
#include "engine/experiments/cg/library.hpp"

namespace cagtp::experiments::conjugate {
namespace {

/// Eigen's own ConjugateGradient keeps no curve and does not notice an indefinite matrix.
template <class T>
class EigenSolver final : public Library {
 public:
  EigenSolver(const Device& device, const System& system, const Limits& limits)
      : matrix_{system.matrix},
        b_{vector_of(system.b)},
        inverse_diagonal_{vector_of(system.inverse_diagonal)},
        record_{device, limits} {}

  void reset(bool /*traced*/) override {
    r_ = b_;
    x_ = p_ = s_ = u_ = w_ = Vector::Zero(b_.size());
    scalars_ = {};
  }

  void solve(const Interrupt& interrupt) override {
    const kernels::cg::Goal goal = record_.goal();
    for (kernels::cg::Sums sums{};; sums = {r_.dot(u_), w_.dot(u_), r_.squaredNorm()}) {
      const kernels::cg::Scalars next = goal.after(scalars_, sums);
      goal.record(scalars_, sums, next);
      scalars_ = next;
      if (next.status != Status::running) {
        return;
      }
      interrupt.check();
      const auto alpha = static_cast<T>(next.alpha);
      const auto beta = static_cast<T>(next.beta);
      p_ = u_ + beta * p_;
      s_ = w_ + beta * s_;
      x_ += alpha * p_;
      r_ -= alpha * s_;
      u_ = r_.cwiseProduct(inverse_diagonal_);
      w_.noalias() = matrix_.view() * u_;
    }
  }

  [[nodiscard]] Solution solution() const override {
    Solution solution = record_.solution(scalars_);
    solution.x.assign(x_.data(), x_.data() + x_.size());
    return solution;
  }

 private:
  using Vector = Eigen::VectorX<T>;

  static Vector vector_of(const std::vector<double>& values) {
    return Eigen::VectorXd::Map(values.data(), std::ssize(values)).cast<T>();
  }

  sparse::EigenCsr<T> matrix_;
  Vector b_;
  Vector inverse_diagonal_;
  Record record_;
  Vector x_, r_, p_, s_, u_, w_;
  kernels::cg::Scalars scalars_{};
};

}  // namespace

template <class T>
std::unique_ptr<Library> cpu_library(const Device& device, const System& system,
                                     const Limits& limits) {
  return std::make_unique<EigenSolver<T>>(device, system, limits);
}

template std::unique_ptr<Library> cpu_library<float>(const Device&, const System&, const Limits&);
template std::unique_ptr<Library> cpu_library<double>(const Device&, const System&, const Limits&);

}  // namespace cagtp::experiments::conjugate
