#include "engine/runtime/cuda/api.hpp"

#include <fmt/core.h>

namespace cagtp::detail {

void check(cudaError_t status, const char* doing) {
  if (status != cudaSuccess) {
    cudaGetLastError();
    throw DeviceError{fmt::format("CUDA failed while {}: {} ({}).", doing,
                                  cudaGetErrorString(status), cudaGetErrorName(status))};
  }
}

OnGpu::OnGpu(int ordinal) : ordinal_{ordinal} {
  check(cudaGetDevice(&previous_), "asking for the current GPU");
  if (previous_ != ordinal_) {
    check(cudaSetDevice(ordinal_), "choosing a GPU");
  }
}

OnGpu::~OnGpu() {
  if (previous_ != ordinal_) {
    cudaSetDevice(previous_);
  }
}

Stream make_stream(int ordinal) {
  const OnGpu on{ordinal};
  cudaStream_t stream = nullptr;
  check(cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking), "making a stream");
  return Stream{stream};
}

Event make_event() {
  cudaEvent_t event = nullptr;
  check(cudaEventCreateWithFlags(&event, cudaEventDisableTiming), "making an event");
  return Event{event};
}

int attribute(cudaDeviceAttr attribute, int ordinal) {
  int value = 0;
  check(cudaDeviceGetAttribute(&value, attribute, ordinal), "reading a GPU's attribute");
  return value;
}

int load_kernel(const void* kernel, int ordinal) {
  if (kernel == nullptr) {
    throw InputError{
        "These tasks were not compiled for a GPU. Compile the file that opens the pool with nvcc."};
  }
  const OnGpu on{ordinal};
  cudaFuncAttributes attributes{};
  check(cudaFuncGetAttributes(&attributes, kernel),
        "loading a kernel (was it built for this GPU's architecture?)");
  const int most_shared = attribute(cudaDevAttrMaxSharedMemoryPerBlockOptin, ordinal) -
                          static_cast<int>(attributes.sharedSizeBytes);
  if (attributes.maxDynamicSharedSizeBytes != most_shared) {
    check(cudaFuncSetAttribute(kernel, cudaFuncAttributeMaxDynamicSharedMemorySize, most_shared),
          "raising a kernel's shared memory limit");
  }
  return most_shared;
}

}  // namespace cagtp::detail
