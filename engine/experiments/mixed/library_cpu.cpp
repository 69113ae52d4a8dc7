#include "engine/algorithms/sparse/eigen_csr.hpp"
#include "engine/base/in_parallel.hpp"
#include "engine/experiments/mixed/library.hpp"

namespace cagtp::experiments::mix {
namespace {

/// A job runs on the thread that starts it. Jobs that come together are shared among all cores.
template <class T>
class EigenJobs final : public Library {
 public:
  EigenJobs(const Device& device, const Workload<T>& workload)
      : workload_{workload}, matrix_{workload.matrix()}, threads_{device.sms()} {}

  void start(std::size_t job, bool /*stamped*/) override {
    if (job < workload_.jobs().products) {
      using Vector = Eigen::VectorX<T>;
      const auto a = matrix_.view();
      Vector::Map(workload_.y(job), a.rows()).noalias() =
          a * Vector::Map(workload_.x(job), a.cols());
    } else {
      const auto lot = workload_.lot(job - workload_.jobs().products);
      for (std::size_t i = 0; i < lot.count; ++i) {
        kernels::sparse::price_option(lot.terms, lot.prices, lot.count, i);
      }
    }
    *workload_.ended(job) = Stamp::now(0);
  }

  void start_all(bool stamped) override {
    in_parallel(threads_, workload_.jobs().count(), [&](std::size_t job) { start(job, stamped); });
  }

  void finish() override {}

 private:
  const Workload<T>& workload_;
  sparse::EigenCsr<T> matrix_;
  int threads_;
};

}  // namespace

template <class T>
std::unique_ptr<Library> cpu_library(const Device& device, const Workload<T>& workload) {
  return std::make_unique<EigenJobs<T>>(device, workload);
}

template std::unique_ptr<Library> cpu_library(const Device&, const Workload<float>&);
template std::unique_ptr<Library> cpu_library(const Device&, const Workload<double>&);

}  // namespace cagtp::experiments::mix
