#include <algorithm>
#include <cstdint>

#include "engine/runtime/cuda/api.hpp"
#include "engine/runtime/cuda/block.cuh"
#include "engine/runtime/gpu.hpp"

namespace cagtp::detail {
namespace {

constexpr int exchanges = 24;
constexpr std::uint64_t kernel_timeout_ns = 2'000'000;

struct Exchange {
  alignas(128) volatile int asked;
  alignas(128) volatile std::uint64_t answers[exchanges];
  volatile std::uint64_t began;
  volatile std::uint64_t ended;
  volatile std::uint64_t tick;
};

/// Answers each question with the time. It gives up if none comes, as under a blocking launch.
__global__ void cagtp_clock_kernel(Exchange* exchange) {
  const std::uint64_t began = global_timer();
  std::uint64_t tick = 0;
  for (int i = 0; i < exchanges; ++i) {
    bool asked = false;
    while (!asked && global_timer() - began < kernel_timeout_ns) {
      asked = exchange->asked > i;
    }
    // At the edge of a tick the timer is exact, however coarse its steps.
    const std::uint64_t before = global_timer();
    std::uint64_t edge = before;
    while (edge == before) {
      edge = global_timer();
    }
    tick = edge - before;
    if (asked) {
      exchange->answers[i] = edge;
    }
  }
  exchange->began = began;
  exchange->tick = tick;
  exchange->ended = global_timer();
}

}  // namespace

ClockSample sample_gpu_clock(int ordinal) {
  ClockSample sample;
  const OnGpu on{ordinal};
  cudaStream_t stream = tracers_stream(ordinal);
  const auto memory = Allocation::zeroed(pinned_memory(ordinal), sizeof(Exchange));
  auto* exchange = memory.as<Exchange>();

  // Each answer was read between two host times, which bounds the offset from both sides.
  std::int64_t lowest = INT64_MIN;
  std::int64_t highest = INT64_MAX;
  const auto bound = [&](trace::Time before, std::uint64_t timer, trace::Time after) {
    lowest = std::max(lowest, before - static_cast<std::int64_t>(timer));
    highest = std::min(highest, after - static_cast<std::int64_t>(timer));
  };

  const trace::Time launched = trace::now();
  cagtp_clock_kernel<<<1, 1, 0, stream>>>(exchange);
  check(cudaGetLastError(), "launching the clock kernel");
  for (int i = 0; i < exchanges; ++i) {
    const trace::Time asked = trace::now();
    exchange->asked = i + 1;
    while (exchange->answers[i] == 0 && exchange->ended == 0 &&
           trace::now() - launched < 100'000'000) {
    }
    if (const std::uint64_t answer = exchange->answers[i]; answer != 0) {
      bound(asked, answer, trace::now());
    }
  }
  check(cudaStreamSynchronize(stream), "reading the GPU's clock");
  sample.kernel_began = exchange->began;
  sample.kernel_ended = exchange->ended;
  bound(launched, sample.kernel_ended, trace::now());

  sample.device_time = sample.kernel_ended;
  sample.host_time =
      static_cast<std::int64_t>(sample.device_time) + lowest + (highest - lowest) / 2;
  sample.error = std::abs(highest - lowest) / 2 + static_cast<trace::Time>(exchange->tick);
  return sample;
}

}  // namespace cagtp::detail
