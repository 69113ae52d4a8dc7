#include <functional>
#include <future>

#include "engine/runtime/cuda/api.hpp"
#include "tests/pool/fixture.hpp"
#include "tests/pool/neighbours.hpp"
#include "tests/support/errors.hpp"

/// A pool inside an ordinary CUDA program: streams, captures, and kernels that need its SMs.
namespace cagtp::test {
namespace {

class GpuOrder : public PoolTest {
 protected:
  void SetUp() override {
    PoolTest::SetUp();
    if (IsSkipped()) {
      return;
    }
    stream_ = detail::make_stream(0);
    const Cells word{on(), 1};
    launch_fill(stream(), word.data(), 1, 0);  // loads them
    launch_hog(stream(), 1, word.data(), 0);
    ASSERT_EQ(cudaDeviceSynchronize(), cudaSuccess);
  }

  static PoolBase open(PoolOptions options = {}) {
    options.timeout = 10s;
    return PoolTest::open(std::move(options), neighbour_tasks());
  }

  [[nodiscard]] cudaStream_t stream() const { return stream_.get(); }

  static bool ends(cudaStream_t stream) {
    for (int tries = 0; tries < 10'000 && cudaStreamQuery(stream) == cudaErrorNotReady; ++tries) {
      std::this_thread::sleep_for(1ms);
    }
    return cudaStreamQuery(stream) == cudaSuccess;
  }

 private:
  detail::Stream stream_;
};
INSTANTIATE_TEST_SUITE_P(On, GpuOrder, every_variant_on({"cuda:0"}), PoolTest::name);

constexpr std::uint32_t stale_tries = 10'000;

TEST_P(GpuOrder, ATaskComesAfterCopiesAndKernelsOfTheDefaultStream) {
  constexpr std::uint32_t count = 4096;
  constexpr std::size_t bytes = count * sizeof(std::uint32_t);
  const Cells words{on(), count};
  const Cells source{on(), count};
  const Cells wrong{on(), 4};
  std::uint32_t* last = words.data() + count - 1024;
  const std::array<std::function<void(std::uint32_t)>, 4> writers{
      [&](std::uint32_t value) {
        cudaMemcpy(words.data(), std::vector(count, value).data(), bytes, cudaMemcpyHostToDevice);
      },
      [&](std::uint32_t value) {
        launch_fill(cudaStreamLegacy, source.data(), count, value);
        cudaStreamSynchronize(cudaStreamLegacy);
        cudaMemcpy(words.data(), source.data(), bytes, cudaMemcpyDeviceToDevice);
      },
      [&](std::uint32_t value) { launch_fill(cudaStreamLegacy, words.data(), count, value); },
      [&](std::uint32_t value) { launch_fill(cudaStreamLegacy, last, 1024, value, 50'000); }};
  auto pool = open();
  for (std::size_t kind = 0; kind < writers.size(); ++kind) {
    for (std::uint32_t value = 1; value <= stale_tries; ++value) {
      writers.at(kind)(value);
      pool.wait(pool.submit(Expect{last, wrong.data() + kind, 1024, value}));
    }
  }
  EXPECT_EQ(wrong.read(), std::vector<std::uint32_t>(4));
}

TEST_P(GpuOrder, ATaskComesAfterTheStreamOrEventThatIsNamed) {
  const Cells words{on(), 1024};
  const Cells wrong{on(), 5};
  const detail::Event event = detail::make_event();
  const auto expect = [&](std::size_t kind, std::uint32_t value) {
    return Expect{words.data(), wrong.data() + kind, 1024, value};
  };
  auto pool = open();
  for (std::uint32_t value = 10; value < 2000; value += 10) {
    launch_fill(stream(), words.data(), 1024, value, 50'000);
    pool.wait(pool.submit(expect(0, value), {.follows = stream()}));

    launch_fill(stream(), words.data(), 1024, value + 1, 50'000);
    cudaEventRecord(event.get(), stream());
    const Handle after_event = pool.submit(expect(1, value + 1), {.follows = event.get()});
    cudaEventRecord(event.get(), cudaStreamPerThread);  // which is idle
    pool.wait(after_event);

    pool.wait(fill_and_submit_per_thread(pool, words.data(), expect(2, value + 2)));

    // A launch on a thread's own default stream would wait for the legacy one too.
    launch_fill(cudaStreamLegacy, words.data(), 1024, value + 3, 50'000);
    pool.wait(pool.submit(expect(3, value + 3), {.follows = cudaStreamPerThread}));
  }
  pool = open({.follows = stream()});
  launch_fill(stream(), words.data(), 1024, 7, 5'000'000);
  pool.wait(pool.submit(expect(4, 7)));
  EXPECT_EQ(wrong.read(), std::vector<std::uint32_t>(5));
}

TEST_P(GpuOrder, ASubmissionWaitsOnlyForWhatItsStreamHeld) {
  Cells cells{on(), 3};
  Barrier kernel{on()};
  auto pool = open();
  launch_fill(cudaStreamLegacy, cells.data(), 1, 5, 3'000'000);
  const Handle before = pool.submit(Add{cells.data(), 1});
  launch_hog(cudaStreamLegacy, 1, cells.data() + 1, 9, kernel.task().words);
  const Handle behind = pool.submit(Add{cells.data() + 1, 1});
  const Handle dropped = pool.submit(Add{cells.data() + 1, 100});
  pool.wait(before);
  pool.wait(pool.submit(Add{cells.data() + 2, 4}, {.follows = no_stream}));
  pool.cancel(dropped);
  EXPECT_EQ(dropped.status(), Status::cancelled);
  EXPECT_EQ(behind.status(), Status::pending);
  EXPECT_EQ(cells.at(0, no_stream), 16);
  kernel.open();
  pool.wait(behind);
  EXPECT_EQ(cells.read(), (std::vector<std::uint32_t>{16, 28, 4}));
}

TEST_P(GpuOrder, TheKernelGivesWayToAStreamThatIsWaitedFor) {
  const Cells cell{on(), 1};
  const Cells others{on(), 1000};
  auto pool = open({.idle_time = 1h});
  std::uint32_t expected = 0;
  const auto beside_the_pool = [&] {
    launch_hog(cudaStreamLegacy, on().sms(), cell.data(), 1);
    pool.wait(pool.submit(Add{cell.data(), 2}));
    launch_hog(cudaStreamLegacy, on().sms(), cell.data(), 3);
    expected = ((expected * 3 + 1) * 3 + 2) * 3 + 3;
    EXPECT_EQ(cell.at(0), expected);
  };
  pool.wake();
  beside_the_pool();

  Plan endless;
  endless.add(others.size(), Add{others.data(), 1});
  endless.repeat(UINT32_MAX);
  auto submitted = std::async(std::launch::async, [&] { return pool.submit(endless); });
  while (others.at(0) == 0) {
  }
  for (int turn = 0; turn < 5 && variant() != Variant::direct; ++turn) {
    beside_the_pool();
  }
  pool.cancel_all();
  EXPECT_THROW(pool.wait(submitted.get()), Cancelled);
}

TEST_P(GpuOrder, AStreamWaitsForAHandleAndTheHostDoesNot) {
  const Cells cell{on(), 1};
  void* spare = nullptr;
  ASSERT_EQ(cudaMalloc(&spare, 1024), cudaSuccess);
  Barrier task{on()};
  auto pool = open({.follows = stream()});
  std::uint32_t expected = 0;
  pool.stream_wait(stream(), pool.submit(task.task()));
  for (std::uint32_t turn = 0; turn < 30; ++turn) {
    launch_hog(stream(), on().sms(), cell.data(), turn);
    pool.stream_wait(stream(), pool.submit(Add{cell.data(), 1}));
    expected = (expected * 3 + turn) * 3 + 1;
  }
  ASSERT_TRUE(task.await_entry());
  EXPECT_EQ(cudaStreamQuery(stream()), cudaErrorNotReady);
  task.open();
  // Each of these holds up every later launch until the stream has ended.
  launch_unloaded(stream());
  EXPECT_EQ(cudaFree(spare), cudaSuccess);
  ASSERT_TRUE(ends(stream()));
  EXPECT_EQ(cell.at(0), expected);
}

TEST_P(GpuOrder, ManyStreamsWaitAndAreLetGoByACancellationToo) {
  std::vector<detail::Stream> streams(20);
  const Cells cells{on(), streams.size()};
  Barrier kernel{on()};
  auto pool = open();
  for (std::uint32_t s = 0; s < streams.size(); ++s) {
    streams[s] = detail::make_stream(0);
    launch_fill(streams[s].get(), cells.data() + s, 1, s, 100'000);
    pool.stream_wait(streams[s].get(),
                     pool.submit(Add{cells.data() + s, 1}, {.follows = streams[s].get()}));
    launch_hog(streams[s].get(), 1, cells.data() + s, 2);
  }
  for (std::uint32_t s = 0; s < streams.size(); ++s) {
    ASSERT_TRUE(ends(streams[s].get()));
    EXPECT_EQ(cells.at(s), (s * 3 + 1) * 3 + 2);
  }

  const Handle first = pool.submit(kernel.task());
  const Handle second = pool.submit(Add{nullptr, 1}, {.after = {first}});
  pool.stream_wait(stream(), second);
  pool.cancel(second);
  EXPECT_TRUE(ends(stream()));
  kernel.open();
}

TEST_P(GpuOrder, AHostStepInheritsItsPlansOrdering) {
  Cells cell{on(), 1};
  Barrier kernel{on()};
  auto pool = open({.sms = 8});
  Plan plan;
  const Step step = plan.add_host_step([&] { cell.write(std::vector{cell.at(0) + 10}); },
                                       {plan.add(Add{cell.data(), 1})});
  plan.add(Add{cell.data(), 2}, {.after = {step}});
  launch_fill(cudaStreamLegacy, cell.data(), 1, 5, 3'000'000);
  const Handle handle = pool.submit(plan);
  launch_hog(cudaStreamLegacy, 1, cell.data(), 0, kernel.task().words);
  pool.wait(handle);
  kernel.open();
  EXPECT_EQ(cell.at(0), 3 * 80);

  pool.stream_wait(nullptr, pool.submit(plan));
  launch_hog(cudaStreamLegacy, 1, cell.data(), 0);
  EXPECT_EQ(cell.at(0), 3 * (3 * (3 * 240 + 11) + 2));
}

TEST_P(GpuOrder, ACaptureInAnyModeIsLeftAlone) {
  const Cells cell{on(), 2};
  std::uint32_t expected = 0;
  for (const unsigned flags : {cudaStreamNonBlocking, cudaStreamDefault}) {
    for (const auto mode : {cudaStreamCaptureModeGlobal, cudaStreamCaptureModeThreadLocal,
                            cudaStreamCaptureModeRelaxed}) {
      cudaStream_t captured = nullptr;
      ASSERT_EQ(cudaStreamCreateWithFlags(&captured, flags), cudaSuccess);
      const detail::Stream owned{captured};
      Barrier task{on()};
      auto pool = open();
      const Handle held = pool.submit(task.task());
      ASSERT_TRUE(task.await_entry());

      ASSERT_EQ(cudaStreamBeginCapture(captured, mode), cudaSuccess);
      launch_fill(captured, cell.data() + 1, 1, 1);
      std::this_thread::sleep_for(120ms);  // the pool looks for faults meanwhile
      EXPECT_TRUE(refuses([&] { pool.stream_wait(captured, held); }, {"being captured"}));
      task.open();
      Plan plan;
      plan.add(Add{cell.data(), 1}, {.after = {plan.add(Add{cell.data(), 2})}});
      pool.wait(pool.submit(plan, {.follows = captured}));
      pool.rest();
      pool.wait(pool.submit(Add{cell.data(), 3}));
      expected = ((expected * 3 + 2) * 3 + 1) * 3 + 3;
      EXPECT_EQ(cell.at(0), expected);
      EXPECT_EQ((Cells{on(), 3'000'000 + expected % 1000}.at(5)), 0);
      pool = open();

      cudaGraph_t graph = nullptr;
      EXPECT_EQ(cudaStreamEndCapture(captured, &graph), cudaSuccess) << flags << " " << mode;
      cudaGraphDestroy(graph);
      EXPECT_EQ(cudaGetLastError(), cudaSuccess);
    }
  }
}

TEST_P(GpuOrder, NoTaskWaitsForAWorkerWhoseSmIsHeld) {
  const Cells cells{on(), 3000};
  const Cells word{on(), 1};
  Barrier kernel{on()};
  Plan plan;
  plan.add(cells.size(), Add{cells.data(), 2},
           {.after = {plan.add(cells.size(), Add{cells.data(), 1})}});
  plan.repeat(3);
  // The workers fill their SMs, so the missing one finds no room elsewhere.
  auto pool = open({.sms = on().sms() - 1, .time_slice = 200us});
  pool.wait(pool.submit(plan));
  pool.rest();
  launch_hog(stream(), 2, word.data(), 1, kernel.task().words);
  std::this_thread::sleep_for(20ms);
  for (std::size_t cell = 0; cell < cells.size(); ++cell) {
    pool.submit(Add{cells.data() + cell, 0});
  }
  pool.wait_all(2s);
  pool.wait(pool.submit(plan), 2s);
  pool.rest();
  EXPECT_EQ(cudaStreamQuery(stream()), cudaErrorNotReady);
  kernel.open();
  EXPECT_EQ(cells.read(), std::vector<std::uint32_t>(cells.size(), 455 * 3 * 729 + 455));
  EXPECT_TRUE(ends(stream()));
}

TEST_P(GpuOrder, ATaskThatDeclaresNothingMayWriteHostMemory) {
  constexpr std::size_t tasks = 500;
  const Cells words{on(), tasks * 128, Place::host};
  auto pool = open();
  for (std::uint32_t value = 1; value <= 300; ++value) {
    Plan plan;
    plan.add(tasks, Write{words.data(), value});
    pool.wait(pool.submit(plan));
    ASSERT_EQ(std::count(std::reverse_iterator{words.data() + words.size()},
                         std::reverse_iterator{words.data()}, value),
              words.size());
  }
}

TEST(GpuBuffer, ACopyComesAfterTheKernelsOfTheDefaultStream) {
  CAGTP_NEED_DEVICE("cuda:0")
  for (const Place place : {Place::device, Place::host}) {
    Cells words{cuda(), 4096, place};
    std::uint32_t wrong = 0;
    for (std::uint32_t value = 1; value <= stale_tries; ++value) {
      launch_fill(cudaStreamLegacy, words.data(), 4096, value);
      wrong += words.at(4095) != value ? 1 : 0;
      launch_fill(cudaStreamLegacy, words.data(), 1024, ~value, 50'000);
      wrong += words.read()[0] != ~value ? 1 : 0;
    }
    launch_fill(cudaStreamLegacy, words.data(), 1024, 1, 1'000'000);
    words.write(std::vector{2U});
    EXPECT_EQ(words.at(0), 2);
    EXPECT_EQ(wrong, 0);
  }
}

}  // namespace
}  // namespace cagtp::test
