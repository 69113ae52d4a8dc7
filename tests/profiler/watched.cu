// Ordinary CUDA programs for `cagtp record` to look into: watched WHAT [ARGUMENTS].

#include <chrono>
#include <cstdint>
#include <cstdio>
#include <cstdlib>
#include <string>
#include <thread>
#include <vector>

#include <cuda_profiler_api.h>
#include <nvtx3/nvToolsExt.h>

namespace {

struct Stamps {
  unsigned long long started;
  unsigned long long ended;
};

__device__ unsigned long long timer() {
  unsigned long long time = 0;
  asm volatile("mov.u64 %0, %%globaltimer;" : "=l"(time));
  return time;
}

/// Each block waits from `least` ns to twice as long, as for memory, and notes its own times. If
/// it is `ragged`, the first half of every 16th block leaves at once.
__global__ void uneven(Stamps* stamps, unsigned least, bool ragged = false) {
  const unsigned long long started = timer();
  const bool waits = !ragged || blockIdx.x % 16 != 0 || threadIdx.x >= blockDim.x / 2;
  while (waits && timer() - started < least + (blockIdx.x * 2654435761U >> 8) % least) {
    __nanosleep(1000);
  }
  if (threadIdx.x == 0) {
    stamps[blockIdx.x].started = started;
  }
  if (threadIdx.x % 32 == 0) {
    atomicMax(&stamps[blockIdx.x].ended, timer());
  }
}

__global__ void count(unsigned* total) {
  if (threadIdx.x == 0) {
    atomicAdd(total, 1);
  }
}

/// Arithmetic for `length`, and then reads of memory for as long.
__global__ void two_phases(const float4* data, std::size_t size, unsigned length, float* sink) {
  const unsigned long long started = timer();
  auto a = static_cast<float>(threadIdx.x);
  float b = 1;
  while (timer() - started < length) {
    for (int step = 0; step < 64; ++step) {
      a = a * 0.99F + 1;
      b = b * 0.98F + 2;
    }
  }
  for (std::size_t at = blockIdx.x * blockDim.x + threadIdx.x; timer() - started < 2ULL * length;) {
    for (int step = 0; step < 4;
         ++step, at = (at + std::size_t{gridDim.x} * blockDim.x) & (size - 1)) {
      a += data[at].x + data[at].w;
    }
  }
  if (a + b == -1) {
    *sink = a;
  }
}

template <class T>
T* zeros(std::size_t size) {
  T* memory = nullptr;
  cudaMalloc(&memory, size * sizeof(T));
  cudaMemset(memory, 0, size * sizeof(T));
  return memory;
}

int sms() {
  int number = 0;
  cudaDeviceGetAttribute(&number, cudaDevAttrMultiProcessorCount, 0);
  return number;
}

/// Writes when each block started and ended by its own stamps.
void stamp_itself(const char* path, int threads, bool ragged) {
  constexpr unsigned blocks = 40'000;
  auto* stamps = zeros<Stamps>(blocks);
  uneven<<<blocks, threads>>>(stamps, 10'000, ragged);
  std::vector<Stamps> all(blocks);
  cudaMemcpy(all.data(), stamps, blocks * sizeof(Stamps), cudaMemcpyDeviceToHost);
  std::FILE* file = std::fopen(path, "w");
  for (const Stamps& each : all) {
    std::fprintf(file, "%llu %llu\n", each.started, each.ended);
  }
  std::fclose(file);
}

/// One launch of 5 blocks, then 4 replays of launches of 7, 9 and 7, then a wide one.
bool replay() {
  auto* total = zeros<unsigned>(1);
  cudaStream_t stream = nullptr;
  cudaStreamCreate(&stream);
  count<<<5, 96, 1024, stream>>>(total);
  cudaGraph_t graph = nullptr;
  cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal);
  for (const auto& [name, blocks] : {std::pair{"first", 7}, {"second", 9}, {"third", 7}}) {
    nvtxRangePushA(name);
    count<<<blocks, 64, 0, stream>>>(total);
    nvtxRangePop();
  }
  cudaStreamEndCapture(stream, &graph);
  cudaGraphExec_t executable = nullptr;
  cudaGraphInstantiate(&executable, graph);
  cudaGraphDestroy(graph);
  for (int replays = 0; replays < 4; ++replays) {
    cudaGraphLaunch(executable, stream);
    if (replays == 2) {
      cudaStreamSynchronize(stream);
      count<<<50'000, 32, 0, stream>>>(total);
    }
  }
  unsigned counted = 0;
  cudaMemcpy(&counted, total, sizeof counted, cudaMemcpyDeviceToHost);
  return counted == 5 + 4 * 23 + 50'000;
}

/// Three of its seven launches lie between cudaProfilerStart and Stop.
void capture_part() {
  auto* total = zeros<unsigned>(1);
  for (int launch = 1; launch <= 7; ++launch) {
    launch == 3 ? cudaProfilerStart() : launch == 6 ? cudaProfilerStop() : cudaSuccess;
    count<<<launch, 32>>>(total);
  }
}

/// A narrow launch, a wide one from the same module, and so on.
void go_on(double seconds) {
  auto* stamps = zeros<Stamps>(20'000);
  const auto until = std::chrono::steady_clock::now() + std::chrono::duration<double>{seconds};
  do {
    uneven<<<100, 128>>>(stamps, 10'000);
    cudaDeviceSynchronize();
    uneven<<<20'000, 128>>>(stamps, 10'000);
  } while (std::chrono::steady_clock::now() < until);
}

void change_phase() {
  constexpr std::size_t size = std::size_t{1} << 26U;
  auto* data = zeros<float4>(size);
  for (int launch = 0; launch < 2; ++launch) {
    cudaDeviceSynchronize();
    launch == 1 ? cudaProfilerStart() : cudaSuccess;
    two_phases<<<sms(), 1024>>>(data, size, 500'000, &data->x);
  }
  cudaDeviceSynchronize();
  std::this_thread::sleep_for(std::chrono::milliseconds{1});
  cudaProfilerStop();
}

void time_launches() {
  constexpr int launches = 100'000;
  auto* total = zeros<unsigned>(1);
  count<<<1, 32>>>(total);
  const auto began = std::chrono::steady_clock::now();
  for (int launch = 0; launch < launches; ++launch) {
    count<<<1, 32>>>(total);
  }
  cudaDeviceSynchronize();
  const std::chrono::duration<double, std::micro> took = std::chrono::steady_clock::now() - began;
  std::printf("%.2f us per launch\n", took.count() / launches);
}

}  // namespace

int main(int argc, char** argv) {
  const std::string what = argc > 1 ? argv[1] : "";
  bool right = true;
  if (what == "stamps" && argc > 4) {
    stamp_itself(argv[2], std::stoi(argv[3]), std::string{argv[4]} == "ragged");
  } else if (what == "graph") {
    right = replay();
  } else if (what == "part") {
    capture_part();
  } else if (what == "loop" && argc > 2) {
    go_on(std::stod(argv[2]));
  } else if (what == "phases") {
    change_phase();
  } else if (what == "launches") {
    time_launches();
  }
  return cudaDeviceSynchronize() == cudaSuccess && right ? 0 : 1;
}
