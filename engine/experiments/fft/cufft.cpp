#include <memory>

#include <cufft.h>
#include <fmt/core.h>

#include "engine/algorithms/cuda_library.hpp"
#include "engine/experiments/fft/library.hpp"

namespace cagtp::experiments::fourier {
namespace {

void check_cufft(cufftResult status, const char* doing) {
  if (status != CUFFT_SUCCESS) {
    throw DeviceError{
        fmt::format("cuFFT failed while {}: status {}.", doing, static_cast<int>(status))};
  }
}

class BatchedPlan {
 public:
  BatchedPlan(int ordinal, const Group& group)
      : stream_{detail::make_stream(ordinal)}, first_{group.first} {
    check_cufft(CAGTP_LOADED(cufftPlan1d)(&plan_, static_cast<int>(group.length), CUFFT_C2C,
                                          static_cast<int>(group.count)),
                "planning");
    check_cufft(CAGTP_LOADED(cufftSetStream)(plan_, stream_.get()), "choosing a stream");
  }
  BatchedPlan(const BatchedPlan&) = delete;
  BatchedPlan& operator=(const BatchedPlan&) = delete;
  // NOLINTNEXTLINE(bugprone-exception-escape): the library has been loaded.
  ~BatchedPlan() { CAGTP_LOADED(cufftDestroy)(plan_); }

  void start(Value* in, Value* out) const {
    check_cufft(
        CAGTP_LOADED(cufftExecC2C)(plan_, reinterpret_cast<cufftComplex*>(in + first_),
                                   reinterpret_cast<cufftComplex*>(out + first_), CUFFT_FORWARD),
        "transforming");
  }
  void finish() const { check(cudaStreamSynchronize(stream_.get()), "running cuFFT"); }

 private:
  detail::Stream stream_;
  std::size_t first_;
  cufftHandle plan_ = 0;
};

}  // namespace

LibraryCall gpu_library(const Device& device, const std::vector<Group>& groups, Value* in,
                        Value* out) {
  const int ordinal = device.processors().front().ordinal;
  const detail::OnGpu on{ordinal};
  std::vector<std::shared_ptr<BatchedPlan>> plans;
  plans.reserve(groups.size());
  for (const Group& group : groups) {
    plans.push_back(std::make_shared<BatchedPlan>(ordinal, group));
  }
  return [=] {
    const detail::OnGpu running_on{ordinal};
    for (const auto& plan : plans) {
      plan->start(in, out);
    }
    for (const auto& plan : plans) {
      plan->finish();
    }
  };
}

}  // namespace cagtp::experiments::fourier
