#include <cstdlib>
#include <set>

#include <cublas_v2.h>
#include <cuda_runtime_api.h>

#include "engine/pool/residency.hpp"
#include "engine/runtime/recorder.hpp"
#include "engine/trace/cupti/capture.hpp"
#include "tests/pool/fixture.hpp"
#include "tests/support/errors.hpp"

/// What only a GPU can show: living beside other CUDA code.
namespace cagtp::test {
namespace {

using Gpu = PoolTest;
INSTANTIATE_TEST_SUITE_P(On, Gpu, every_variant_on({"cuda:0"}), PoolTest::name);

template <class Action>
std::chrono::milliseconds time_of(Action action) {
  const auto began = std::chrono::steady_clock::now();
  action();
  return std::chrono::duration_cast<std::chrono::milliseconds>(std::chrono::steady_clock::now() -
                                                               began);
}

class Blas {
 public:
  Blas() {
    EXPECT_EQ(cublasCreate(&handle_), CUBLAS_STATUS_SUCCESS);
    EXPECT_EQ(cudaStreamCreateWithFlags(&stream_, cudaStreamNonBlocking), cudaSuccess);
    cublasSetStream(handle_, stream_);
  }
  Blas(const Blas&) = delete;
  Blas& operator=(const Blas&) = delete;
  ~Blas() {
    cublasDestroy(handle_);
    cudaStreamDestroy(stream_);
  }

  /// Starts product = factor × ones × ones, and says whether that ends within ten seconds.
  bool square(const Buffer<float>& ones, const Buffer<float>& product, int n, float factor) {
    const float zero = 0;
    cublasSgemm(handle_, CUBLAS_OP_N, CUBLAS_OP_N, n, n, n, &factor, ones.data(), n, ones.data(), n,
                &zero, product.data(), n);
    for (int tries = 0; tries < 10'000 && cudaStreamQuery(stream_) == cudaErrorNotReady; ++tries) {
      std::this_thread::sleep_for(1ms);
    }
    return cudaStreamQuery(stream_) == cudaSuccess;
  }

 private:
  cublasHandle_t handle_ = nullptr;
  cudaStream_t stream_ = nullptr;
};

template <class Action>
void trace_into(Events& events, PoolBase& pool, Action action) {
  pool.rest();
  Recorder recorder{events, pool.describe(), pool.device()};
  pool.record_to(&recorder);
  recorder.begin();
  action(recorder);
  pool.record_to(nullptr);
  recorder.finish();
}

TEST_P(Gpu, CallsThatWaitForTheKernelReturnBesideAnIdlePool) {
  const Cells cell{on(), 1};
  auto pool = open();
  const auto beside_pool = [&](auto action) {
    pool.wait(pool.submit(Add{cell.data(), 1}));
    return time_of(action).count();
  };
  void* block = nullptr;
  ASSERT_EQ(cudaMalloc(&block, 1024), cudaSuccess);
  const auto freeing = beside_pool([&] { EXPECT_EQ(cudaFree(block), cudaSuccess); });
  // Sampling the clock is the first launch of its kernel.
  const auto launching = beside_pool([] { detail::sample_gpu_clock(0); });
  const auto loading = beside_pool([] { const Blas first; });  // mostly cuBLAS's own start-up
  const auto creating = beside_pool([] { const Blas second; });
  std::printf("cudaFree %ld ms, a first launch %ld ms, cublasCreate %ld ms (the first %ld ms)\n",
              freeing, launching, creating, loading);
  EXPECT_LT(std::max({freeing, launching, creating}), 100);
  pool.wait(pool.submit(Add{cell.data(), 1}));
  EXPECT_EQ(cell.at(0), 121);
}

TEST_P(Gpu, BuffersComeAndGoBesideABusyPool) {
  Barrier barrier{on()};
  auto pool = open();
  const Handle held = pool.submit(barrier.task());
  ASSERT_TRUE(barrier.await_entry());
  for (const Place place : {Place::device, Place::host}) {
    EXPECT_EQ((Buffer<int>{on(), 50'000'000, place}.at(49'999'999)), 0);
  }
  EXPECT_EQ(held.status(), Status::pending);
  barrier.open();
}

TEST_P(Gpu, TooManyWorkersAreRefusedWithTheNumberThatFits) {
  const int fit = residency(on().processors()[0], all_tasks(), variant()).workers_per_sm;
  EXPECT_TRUE(refuses([&] { open({.workers_per_sm = fit + 1}); },
                      {": " + std::to_string(fit) + " fit, limited by"}));
  // All at once: each gate holds a worker.
  const auto workers = static_cast<std::size_t>(fit) * static_cast<std::size_t>(on().sms());
  Barrier barrier{on(), workers};
  auto pool = open({.workers_per_sm = fit});
  Plan plan;
  plan.add(workers, barrier.task());
  pool.submit(plan);
  for (std::size_t w = 0; w < workers && !HasFailure(); ++w) {
    EXPECT_TRUE(barrier.await_entry(w));
  }
  barrier.open();
}

TEST_P(Gpu, FewerSmsHoldExactlyTheirWorkers) {
  const Cells cells{on(), 500};
  for (const int per_sm : {1, 3}) {
    auto pool = open({.policy = Policy::round_robin, .workers_per_sm = per_sm, .sms = 7});
    Plan plan;
    plan.add(cells.size(), Add{cells.data(), 1});
    Events events;
    trace_into(events, pool, [&](Recorder&) { pool.wait(pool.submit(plan)); });
    std::map<int, std::set<int>> workers_by_sm;
    for (const auto& task : events.tasks()) {
      workers_by_sm[task.sm].insert(task.worker);
    }
    EXPECT_EQ(workers_by_sm.size(), 7);
    for (const auto& [sm, workers] : workers_by_sm) {
      EXPECT_EQ(workers.size(), per_sm);
      EXPECT_EQ(*workers.begin() / per_sm, *workers.rbegin() / per_sm);
    }
  }
}

TEST_P(Gpu, CublasRunsOnFreeSmsBesideABusyPool) {
  constexpr int n = 2048;
  const Buffer<float> ones{on(), std::vector<float>(std::size_t{n} * n, 1)};
  const Buffer<float> product{on(), ones.size()};
  Blas blas;
  ASSERT_TRUE(blas.square(ones, product, n, 1));  // loads its kernels

  const auto half = static_cast<std::size_t>(on().sms() / 2);
  Barrier barrier{on(), half};
  auto pool = open({.sms = static_cast<int>(half)});
  Plan plan;
  plan.add(half, barrier.task());
  const Handle busy = pool.submit(plan);
  for (std::size_t w = 0; w < half && !HasFailure(); ++w) {
    EXPECT_TRUE(barrier.await_entry(w));
  }
  EXPECT_TRUE(blas.square(ones, product, n, 2));
  EXPECT_EQ(busy.status(), Status::pending);
  barrier.open();
  EXPECT_EQ(product.at(product.size() - 1), 2 * n);
}

TEST_P(Gpu, KernelGivesWayInTimeSlices) {
  const Cells cells{on(), 300};
  auto pool = open({.time_slice = 5ms});
  Plan plan;
  plan.add(cells.size(), Add{cells.data(), 1});
  plan.repeat(UINT32_MAX);
  Events events;
  trace_into(events, pool, [&](Recorder& recorder) {
    ASSERT_TRUE(recorder.has_cupti()) << recorder.cupti_problem();
    const Handle endless = pool.submit(plan);
    EXPECT_THROW(pool.wait(endless, 60ms), Timeout);
    pool.cancel_all();
  });
  int kernels = 0;
  for (const auto& event : events.of<trace::Spans>()) {
    for (const auto& span : event.spans) {
      if (span.category == trace::Span::Category::kernel) {
        ++kernels;
        EXPECT_LT(span.ended - span.started, 20'000'000);
      }
    }
  }
  EXPECT_GE(kernels, 4);
}

TEST_P(Gpu, CuptisRowsArriveWhileTheKernelRuns) {
  const Cells cell{on(), 1};
  Barrier barrier{on()};
  auto pool = open();
  Events events;
  const auto count = [&](trace::Span::Category category) {
    std::ptrdiff_t found = 0;
    for (const auto& event : events.of<trace::Spans>()) {
      found += std::ranges::count(event.spans, category, &trace::Span::category);
    }
    return found;
  };
  trace_into(events, pool, [&](Recorder&) {
    pool.submit(barrier.task());
    EXPECT_TRUE(barrier.await_entry());
    EXPECT_EQ(cell.at(0), 0);
    for (int tries = 0; tries < 300 && count(trace::Span::Category::copy) == 0; ++tries) {
      std::this_thread::sleep_for(10ms);
    }
    EXPECT_EQ(count(trace::Span::Category::copy), 1);
    barrier.open();
  });
  EXPECT_EQ(count(trace::Span::Category::kernel), 1);
  EXPECT_EQ(events.of<trace::RunEnd>().at(0).unknown_spans, 0);
}

TEST_P(Gpu, RunGoesOnWhenCuptiIsHeld) {
  const Cells cell{on(), 1};
  auto pool = open();
  pool.rest();
  const trace::CuptiCapture other;
  Events events;
  trace_into(events, pool, [&](Recorder& recorder) {
    EXPECT_NE(recorder.cupti_problem().find("holds CUPTI"), std::string::npos);
    pool.wait(pool.submit(Add{cell.data(), 1}));
  });
  EXPECT_EQ(events.tasks().size(), 1);
}

// Both need a process of their own: CUDA reads its variables once, and a fault is for good.
using GpuDeathTest = PoolTest;
INSTANTIATE_TEST_SUITE_P(On, GpuDeathTest,
                         testing::Values(PoolCase{"cuda:0", Variant::queue},
                                         PoolCase{"cuda:0", Variant::device_queue}),
                         PoolTest::name);

TEST_P(GpuDeathTest, BlockingLaunchesStillFinish) {
  GTEST_FLAG_SET(death_test_style, "threadsafe");
  const auto child = [&] {
    const Cells visits{on(), 2000};
    auto pool = open();
    pool.wait(pool.submit(Tree{visits.data(), 0, 2000, 3, false}));
    std::_Exit(visits.read() == std::vector<std::uint32_t>(2000, 1) ? 0 : 1);
  };
  setenv("CUDA_LAUNCH_BLOCKING", "1", 1);
  EXPECT_EXIT(child(), testing::ExitedWithCode(0), "");
  unsetenv("CUDA_LAUNCH_BLOCKING");
}

TEST_P(GpuDeathTest, FaultInATaskEndsTheWaitWithItsCause) {
  GTEST_FLAG_SET(death_test_style, "threadsafe");
  const auto child = [&] {
    try {
      auto pool = open();
      pool.wait(pool.submit(Add{nullptr, 1}));
    } catch (const DeviceError& error) {
      std::fputs(error.what(), stderr);
      std::_Exit(0);
    }
  };
  EXPECT_EXIT(child(), testing::ExitedWithCode(0), "illegal memory access");
}

}  // namespace
}  // namespace cagtp::test
