// A program for `cagtp record`: it names a stream, and runs a kernel on a little managed memory.

#include <nvtx3/nvToolsExtCudaRt.h>

namespace {

constexpr int count = 1 << 16;

__global__ void add_one(int* values) { ++values[blockIdx.x * blockDim.x + threadIdx.x]; }

}  // namespace

int main() {
  cudaStream_t stream = nullptr;
  if (cudaStreamCreate(&stream) != cudaSuccess) {
    return 77;
  }
  nvtxNameCudaStreamA(stream, "loader");
  int* values = nullptr;
  if (cudaMallocManaged(&values, count * sizeof(int)) != cudaSuccess) {
    return 1;
  }
  values[count - 1] = 4;
  add_one<<<count / 256, 256, 0, stream>>>(values);
  return cudaStreamSynchronize(stream) == cudaSuccess && values[count - 1] == 5 ? 0 : 1;
}
