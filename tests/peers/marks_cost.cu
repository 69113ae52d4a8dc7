// What a mark adds to a persistent kernel, against the same kernel compiled without marks.
//
//   cagtp record -o cost.cagtp -- marks_cost     and then marks_cost by itself
#include <algorithm>
#include <cstdio>
#include <vector>

#include <cagtp/marks.hpp>

namespace {

constexpr int spans = 2000;

__device__ __forceinline__ float work(float value, int steps) {
#pragma unroll 1
  for (int step = 0; step < steps; ++step) {
    asm volatile("fma.rn.f32 %0, %0, 0f3F7FFF00, 0f3A000000;" : "+f"(value));
  }
  return value;
}

__global__ void plain(float* out, int steps) {
  float value = *out;
#pragma unroll 1
  for (int span = 0; span < spans; ++span) {
    value = work(value, steps);
  }
  out[1] = value;
}

__global__ void marked(cagtp::Marks marks, float* out, int steps) {
  cagtp::Marker marker{marks};
  float value = *out;
#pragma unroll 1
  for (int span = 0; span < spans; ++span) {
    const cagtp::Mark mark{marker, 0};
    value = work(value, steps);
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
    for (const int steps : {0, 30, 60, 120, 400}) {
      const double without = median_ns_a_span([&] { plain<<<blocks, 128>>>(out, steps); });
      const double with =
          median_ns_a_span([&] { marked<<<blocks, 128>>>(cagtp::marks({"span"}), out, steps); });
      std::printf("%8d %14.1f %14.1f\n", blocks, without, with - without);
    }
  }
  return cudaDeviceSynchronize() == cudaSuccess ? 0 : 1;
}
