#pragma once

#include <memory>
#include <type_traits>

#include <cuda_runtime_api.h>

#include "engine/runtime/errors.hpp"

namespace cagtp::detail {

/// Throws DeviceError, saying what was being done.
void check(cudaError_t status, const char* doing);

/// For the answer to a query: false while the work goes on. Throws DeviceError.
bool has_ended(cudaError_t status, const char* doing);

/// Surrounds all our CUDA calls. It makes a GPU this thread's current one without opening a context
/// on any other, and keeps the calls from ending a capture that the program has begun.
class OnGpu {
 public:
  explicit OnGpu(int ordinal);
  OnGpu(const OnGpu&) = delete;
  OnGpu& operator=(const OnGpu&) = delete;
  ~OnGpu();

 private:
  void (*restore_)() = nullptr;  // the thread's earlier context
  cudaStreamCaptureMode mode_ = cudaStreamCaptureModeRelaxed;
};

template <auto destroy>
struct Destroy {
  template <class Handle>
  void operator()(Handle handle) const {
    destroy(handle);
  }
};
template <class Handle, auto destroy>
using Owned = std::unique_ptr<std::remove_pointer_t<Handle>, Destroy<destroy>>;

using Stream = Owned<cudaStream_t, cudaStreamDestroy>;
using Event = Owned<cudaEvent_t, cudaEventDestroy>;

/// A stream that does not wait for the default stream, nor hold it up.
Stream make_stream(int ordinal);
Event make_event();

/// For the tracer's own kernels and copies, which a trace leaves out.
cudaStream_t tracers_stream(int ordinal);

int attribute(cudaDeviceAttr attribute, int ordinal);

/// Loads the kernel and lets it have all the shared memory that a block can. Returns how much of
/// that is left for the launch to ask for.
int load_kernel(const void* kernel, int ordinal);

/// While one of these lives, released memory is kept for reuse, because giving it back to CUDA
/// would wait for the resident kernel.
class KeepMemory {
 public:
  KeepMemory();
  KeepMemory(const KeepMemory&) = delete;
  KeepMemory& operator=(const KeepMemory&) = delete;
  ~KeepMemory();
};

}  // namespace cagtp::detail
