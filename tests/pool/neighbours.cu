#include "engine/pool/pool.hpp"
#include "tests/pool/neighbours.hpp"
#include "tests/pool/tasks.hpp"

namespace cagtp::test {
namespace {

__global__ void fill(std::uint32_t* words, std::uint32_t count, std::uint32_t value,
                     std::uint64_t delay_ns) {
  for (const auto began = detail::global_timer(); detail::global_timer() - began < delay_ns;) {
  }
  for (auto i = blockIdx.x * blockDim.x + threadIdx.x; i < count; i += gridDim.x * blockDim.x) {
    words[i] = value;
  }
}

__global__ void hog(std::uint32_t* word, std::uint32_t amount, const int* until) {
  while (until != nullptr && detail::load(*until) == 0) {
  }
  if (blockIdx.x == 0) {
    *word = *word * 3 + amount;
  }
}

__global__ void unloaded() {}

}  // namespace

template <class Block>
__device__ void Expect::run(Block& block) const {
  for (auto i = static_cast<std::uint32_t>(block.thread()); i < count; i += block.threads()) {
    if (words[i] != value) {
      atomicAdd(wrong, 1);
    }
  }
}

void launch_fill(cudaStream_t stream, std::uint32_t* words, std::uint32_t count,
                 std::uint32_t value, std::uint64_t delay_ns) {
  const int blocks = count > 1024 ? 256 : 1;
  fill<<<blocks, 256, 0, stream>>>(words, count, value, delay_ns);
}

void launch_hog(cudaStream_t stream, int blocks, std::uint32_t* word, std::uint32_t amount,
                const int* until) {
  static const int all_shared = [] {
    int bytes = 0;
    cudaDeviceGetAttribute(&bytes, cudaDevAttrMaxSharedMemoryPerBlockOptin, 0);
    cudaFuncSetAttribute(hog, cudaFuncAttributeMaxDynamicSharedMemorySize, bytes);
    return bytes;
  }();
  hog<<<blocks, 1, all_shared, stream>>>(word, amount, until);
}

void launch_unloaded(cudaStream_t stream) { unloaded<<<1, 1, 0, stream>>>(); }

TaskSet neighbour_tasks() { return task_set<Expect, Write, Add, Gate, Countdown>(); }

Handle fill_and_submit_per_thread(PoolBase& pool, std::uint32_t* words, const Expect& task) {
  fill<<<1, 256>>>(words, task.count, task.value, 50'000);
  return pool.submit(task);
}

}  // namespace cagtp::test
