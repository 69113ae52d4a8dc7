// A persistent kernel whose blocks take jobs from a counter, with a mark around each step.
//
//   nvcc marks.cu -I PREFIX/include -o marks
//   cagtp record -o marks.cagtp -- ./marks         then open marks.cagtp
//   cagtp record -o marks.cagtp -- ./marks hang    one job never ends; stop it with Ctrl+C
#include <cstdio>
#include <string>

#include <cagtp/marks.hpp>

enum Step { job, take, iterate, add_up, wait_for_others };

struct Shared {
  unsigned taken;
  unsigned done;
  unsigned long long steps;
};

constexpr unsigned jobs = 16384;
constexpr unsigned threads = 256;
constexpr unsigned numbers_a_job = 16 * threads;

/// How many steps Collatz's rule takes from `n` to 1.
__device__ unsigned steps_from(unsigned long long n) {
  unsigned steps = 0;
  for (; n != 1; ++steps) {
    n = n % 2 == 0 ? n / 2 : 3 * n + 1;
  }
  return steps;
}

__global__ void collatz(cagtp::Marks marks, Shared* shared, unsigned stuck_job) {
  cagtp::Marker marker{marks};
  __shared__ unsigned mine;
  while (true) {
    {
      const cagtp::Mark mark{marker, take};
      if (threadIdx.x == 0) {
        mine = atomicAdd(&shared->taken, 1);
      }
      __syncthreads();
    }
    if (mine >= jobs) {
      break;
    }

    const cagtp::Mark whole{marker, job};
    unsigned steps = 0;
    {
      const cagtp::Mark mark{marker, iterate};
      for (unsigned i = threadIdx.x; i < numbers_a_job; i += threads) {
        steps += steps_from(1 + mine * numbers_a_job + i);
      }
      while (mine == stuck_job && atomicAdd(&shared->done, 0) < jobs) {
      }
    }
    const cagtp::Mark mark{marker, add_up};
    atomicAdd(&shared->steps, steps);
    __syncthreads();
    if (threadIdx.x == 0) {
      atomicAdd(&shared->done, 1);
    }
  }

  const cagtp::Mark mark{marker, wait_for_others};
  while (threadIdx.x == 0 && atomicAdd(&shared->done, 0) < jobs) {
  }
}

int main(int argc, char** argv) {
  int sms = 0;
  if (cudaDeviceGetAttribute(&sms, cudaDevAttrMultiProcessorCount, 0) != cudaSuccess) {
    std::puts("This example needs a GPU.");
    return 77;
  }
  Shared result{};
  Shared* shared = nullptr;
  cudaMalloc(&shared, sizeof result);
  cudaMemset(shared, 0, sizeof result);

  const bool hang = argc > 1 && argv[1] == std::string{"hang"};
  const auto marks = cagtp::marks({"job", "take", "iterate", "add up", "wait for others"});
  collatz<<<sms, threads>>>(marks, shared, hang ? jobs / 2 : jobs);

  cudaMemcpy(&result, shared, sizeof result, cudaMemcpyDeviceToHost);
  std::printf("%u jobs took %llu steps.\n", result.done, result.steps);
  return result.done == jobs ? 0 : 1;
}
