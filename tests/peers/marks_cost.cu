// What a mark adds to a persistent kernel, against the same kernel compiled without marks.
//
//   cagtp record -o cost.cagtp -- marks_cost     and then marks_cost by itself
#include <algorithm>
#include <cstdio>
#include <vector>

#include <cagtp/marks.hpp>

namespace {

constexpr int spans = 2000;

/// Unrolled, so that both kernels hold the same instructions.
template <int Steps>
__device__ __forceinline__ float work(float value) {
#pragma unroll
  for (int step = 0; step != Steps; ++step) {
    asm volatile("fma.rn.f32 %0, %0, 0f3F7FFF00, 0f3A000000;" : "+f"(value));
  }
  return value;
}

template <int Steps>
__global__ void plain(float* out) {
  float value = *out;
#pragma unroll 1
  for (int span = 0; span < spans; ++span) {
    value = work<Steps>(value);
  }
  out[1] = value;
}

template <int Steps>
__global__ void marked(cagtp::Marks marks, float* out) {
  cagtp::Marker marker{marks};
  float value = *out;
#pragma unroll 1
  for (int span = 0; span < spans; ++span) {
    const cagtp::Mark mark{marker, 0};
    value = work<Steps>(value);
  }
  out[1] = value;
}

template <class Launch>
double median_ns_a_span(const Launch& launch) {
  cudaEvent_t before = nullptr;
  cudaEvent_t after = nullptr;
  cudaEventCreate(&before);
  cudaEventCreate(&after);
  std::vector<float> milliseconds(5);
  for (float& time : milliseconds) {
    cudaEventRecord(before);
    launch();
    cudaEventRecord(after);
    cudaEventSynchronize(after);
    cudaEventElapsedTime(&time, before, after);
  }
  std::sort(milliseconds.begin(), milliseconds.end());
  return milliseconds[2] * 1e6 / spans;
}

template <int Steps>
void measure(int blocks, float* out) {
  const double without = median_ns_a_span([&] { plain<Steps><<<blocks, 128>>>(out); });
  const double with =
      median_ns_a_span([&] { marked<Steps><<<blocks, 128>>>(cagtp::marks({"span"}), out); });
  std::printf("%8d %14.1f %14.1f\n", blocks, without, with - without);
}

}  // namespace

int main() {
  int sms = 0;
  float* out = nullptr;
  if (cudaDeviceGetAttribute(&sms, cudaDevAttrMultiProcessorCount, 0) != cudaSuccess ||
      cudaMalloc(&out, 2 * sizeof(float)) != cudaSuccess) {
    std::puts("This needs a GPU.");
    return 1;
  }
  std::printf("%8s %14s %14s\n", "blocks", "span (ns)", "added (ns)");
  for (const int blocks : {1, sms, 4 * sms}) {
    measure<1>(blocks, out);
    measure<100>(blocks, out);
    measure<500>(blocks, out);
    measure<1500>(blocks, out);
  }
  return cudaDeviceSynchronize() == cudaSuccess ? 0 : 1;
}
