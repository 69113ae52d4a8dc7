#include "engine/runtime/cuda/api.hpp"

#include <array>
#include <atomic>
#include <map>
#include <mutex>

#include <fmt/core.h>

#include "engine/runtime/cuda/driver.hpp"
#include "engine/runtime/gpu.hpp"

namespace cagtp::detail {

namespace {

/// The cause, where it lies in the machine and not in the call.
const char* advice_for(cudaError_t status) {
  switch (status) {
    case cudaErrorInsufficientDriver:
    case cudaErrorUnsupportedPtxVersion:
    case cudaErrorCallRequiresNewerDriver:
      return " The NVIDIA driver is too old for the CUDA toolkit of this build: update the driver.";
    case cudaErrorNoKernelImageForDevice:
      return " This build has no code for this GPU: build it on this machine.";
    default:
      return "";
  }
}

}  // namespace

void check(cudaError_t status, const char* doing) {
  if (status != cudaSuccess) {
    cudaGetLastError();
    throw DeviceError{fmt::format("CUDA failed while {}: {} ({}).{}", doing,
                                  cudaGetErrorString(status), cudaGetErrorName(status),
                                  advice_for(status))};
  }
}

bool has_ended(cudaError_t status, const char* doing) {
  if (status == cudaErrorNotReady) {
    return false;
  }
  check(status, doing);
  return true;
}

namespace {

CUcontext primary_context(int ordinal) {
  static std::array<std::atomic<CUcontext>, 8 * sizeof(GpuSet)> retained{};
  auto& own = retained.at(static_cast<std::size_t>(ordinal));
  CUcontext context = own;
  if (context == nullptr) {
    CUdevice device = 0;
    check_driver(CAGTP_DRIVER(cuDeviceGet)(&device, ordinal), "choosing a GPU");
    check_driver(CAGTP_DRIVER(cuDevicePrimaryCtxRetain)(&context, device), "opening a GPU");
    own = context;
  }
  return context;
}

}  // namespace

// cudaSetDevice cannot undo itself: going back to the default would open a context on GPU 0.
OnGpu::OnGpu(int ordinal) {
  static const auto current_device = CAGTP_DRIVER(cuCtxGetDevice);
  static const auto push = CAGTP_DRIVER(cuCtxPushCurrent_v2);
  static const auto pop = CAGTP_DRIVER(cuCtxPopCurrent_v2);
  if (CUdevice current = 0; current_device(&current) != CUDA_SUCCESS || current != ordinal) {
    check_driver(push(primary_context(ordinal)), "choosing a GPU");
    restore_ = [] {
      CUcontext context = nullptr;
      pop(&context);
    };
  }
  cudaThreadExchangeStreamCaptureMode(&mode_);
}

OnGpu::~OnGpu() {
  cudaThreadExchangeStreamCaptureMode(&mode_);
  if (restore_ != nullptr) {
    restore_();
  }
}

void call_cuda() {
  int count = 0;
  cudaGetDeviceCount(&count);
}

cudaStream_t tracers_stream(int ordinal) {
  static std::mutex mutex;
  static auto& streams = *new std::map<int, Stream>;
  const std::lock_guard lock{mutex};
  Stream& stream = streams[ordinal];
  if (!stream) {
    stream = make_stream(ordinal);
  }
  return stream.get();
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
