#include <optional>

#include "engine/experiments/mixed/library.hpp"
#include "engine/experiments/mixed/spmm.hpp"

namespace cagtp::experiments::mix {
namespace {

constexpr unsigned threads = 256;
constexpr std::size_t stream_count = 8;

unsigned blocks_for(std::size_t count) {
  return static_cast<unsigned>((count + threads - 1) / threads);
}

/// A thread per option, over that lot and those after it.
template <class T>
__global__ void price_lots(kernels::sparse::BlackScholes<T> first, unsigned blocks_a_lot) {
  const std::size_t before = std::size_t{blockIdx.x / blocks_a_lot} * first.count;
  if (const unsigned i = blockIdx.x % blocks_a_lot * threads + threadIdx.x; i < first.count) {
    kernels::sparse::price_option(first.terms + before * kernels::sparse::term_count,
                                  first.prices + before * 2, first.count, i);
  }
}

__global__ void stamp_jobs(Stamp* ended, std::size_t count) {
  if (const unsigned i = blockIdx.x * threads + threadIdx.x; i < count) {
    ended[i] = Stamp::now(0);
  }
}

/// Single jobs take the streams in turn. Together, the products and the lots get a stream each.
template <class T>
class CusparseJobs final : public Library {
 public:
  CusparseJobs(const Device& device, const Workload<T>& workload, bool together)
      : ordinal_{device.processors().front().ordinal},
        workload_{workload},
        jobs_{workload.jobs()},
        matrix_{device, workload.matrix()} {
    for (std::size_t s = 0; s < (together ? 2 : stream_count); ++s) {
      streams_.push_back(detail::make_stream(ordinal_));
      if (jobs_.products > 0 && !together) {
        spmvs_.emplace_back(device, matrix_, streams_[s].get(), workload.x(0), workload.y(0));
      }
    }
    if (jobs_.products > 0 && together) {
      spmm_.emplace(device, workload, matrix_, streams_[0].get());
    }
  }

  void start(std::size_t job, bool stamped) override {
    const detail::OnGpu on{ordinal_};
    const std::size_t s = next_stream_++ % stream_count;
    if (job < jobs_.products) {
      spmvs_[s].start(workload_.x(job), workload_.y(job));
    } else {
      price(s, job - jobs_.products, 1);
    }
    stamp(s, job, stamped ? 1 : 0);
  }

  void start_all(bool stamped) override {
    const detail::OnGpu on{ordinal_};
    if (spmm_) {
      spmm_->start();
    }
    price(1, 0, jobs_.lots);
    stamp(0, 0, stamped ? jobs_.products : 0);
    stamp(1, jobs_.products, stamped ? jobs_.lots : 0);
  }

  void finish() override {
    for (const detail::Stream& stream : streams_) {
      check(cudaStreamSynchronize(stream.get()), "running the library's jobs");
    }
  }

 private:
  void price(std::size_t s, std::size_t first, std::size_t lots) const {
    if (lots > 0) {
      const unsigned blocks = blocks_for(jobs_.options);
      price_lots<<<static_cast<unsigned>(lots) * blocks, threads, 0, streams_[s].get()>>>(
          workload_.lot(first), blocks);
      check(cudaGetLastError(), "pricing options");
    }
  }

  void stamp(std::size_t s, std::size_t first, std::size_t count) const {
    if (count > 0) {
      stamp_jobs<<<blocks_for(count), threads, 0, streams_[s].get()>>>(workload_.ended(first),
                                                                       count);
      check(cudaGetLastError(), "stamping jobs");
    }
  }

  int ordinal_;
  const Workload<T>& workload_;
  Jobs jobs_;
  sparse::DeviceCsr<T> matrix_;
  std::vector<detail::Stream> streams_;
  std::vector<sparse::LibrarySpmv<T>> spmvs_;  // by stream
  std::optional<Spmm<T>> spmm_;
  std::size_t next_stream_ = 0;
};

}  // namespace

template <class T>
std::unique_ptr<Library> gpu_library(const Device& device, const Workload<T>& workload,
                                     bool together) {
  const detail::OnGpu on{device.processors().front().ordinal};
  return std::make_unique<CusparseJobs<T>>(device, workload, together);
}

template std::unique_ptr<Library> gpu_library(const Device&, const Workload<float>&, bool);
template std::unique_ptr<Library> gpu_library(const Device&, const Workload<double>&, bool);

}  // namespace cagtp::experiments::mix
