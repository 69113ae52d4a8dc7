#include <filesystem>

#include "engine/pool/pool.hpp"
#include "tests/pool/fixture.hpp"
#include "tests/support/errors.hpp"

namespace cagtp::test {
namespace {

class OnDevice : public testing::TestWithParam<std::string> {
 protected:
  void SetUp() override { CAGTP_NEED_DEVICE(GetParam()) }
};
INSTANTIATE_TEST_SUITE_P(On, OnDevice, testing::Values("cpu:3", "cuda:0"),
                         [](const auto& own) { return test_name(own.param); });

std::size_t entries_in(const char* folder) {
  return static_cast<std::size_t>(std::distance(std::filesystem::directory_iterator{folder}, {}));
}

TEST_P(OnDevice, OpensAndClosesAThousandTimes) {
  const Device on = device(GetParam());
  const Cells cells{on, 1000};
  std::size_t threads = 0;
  std::size_t files = 0;
  for (std::uint32_t i = 0; i < 1000; ++i) {
    if (i == 10) {
      threads = entries_in("/proc/self/task");
      files = entries_in("/proc/self/fd");
    }
    // Closing waits for the task.
    PoolBase{on, all_tasks(), {.variant = variants[i % variants.size()], .queue_capacity = 256}}
        .submit(Add{cells.data() + i, 7});
  }
  EXPECT_EQ(cells.read(), std::vector<std::uint32_t>(1000, 7));
  // A joined thread may be listed a moment longer.
  EXPECT_LE(entries_in("/proc/self/task"), threads + 4);
  EXPECT_EQ(entries_in("/proc/self/fd"), files);
}

TEST_P(OnDevice, PartitionsKeepKindsApartAndCanBeResized) {
  const Device on = device(GetParam());
  const Buffer<int> where{on, 60};
  std::vector<std::string> others = all_tasks().names();
  std::erase(others, Where::name);
  PoolBase pool{on,
                all_tasks(),
                {.variant = Variant::partitioned, .partitions = {{1, {Where::name}}, {1, others}}}};
  Plan plan;
  plan.add(where.size(), Where{where.data()});
  pool.wait(pool.submit(plan));
  EXPECT_EQ(pool.workers(), 2);
  EXPECT_EQ(where.read(), std::vector<int>(60, 0));

  pool.repartition({{2, others}, {1, {Where::name}}});
  EXPECT_TRUE(refuses([&] { pool.repartition({{1, others}}); }, {"No partition", "'where'"}));
  EXPECT_TRUE(refuses([&] { pool.repartition({{1, {"were"}}}); }, {"'were'", "where"}));
  EXPECT_TRUE(refuses([&] { pool.repartition({{9000}}); }, {"9000 SMs"}));
  pool.wait(pool.submit(plan));
  EXPECT_EQ(pool.workers(), 3);
  EXPECT_EQ(where.read(), std::vector<int>(60, 2));
}

struct GpuOnly {
  static constexpr auto name = "gpu-only";
  static constexpr bool writes_host_memory = false;
};

struct Throwing {
  static constexpr auto name = "throwing";
  static constexpr bool writes_host_memory = false;
  static void run_on_cpu(Core& /*core*/) { throw std::runtime_error{"out of range"}; }
};

TEST(Pool, RefusesWhatItCannotRun) {
  EXPECT_TRUE(refuses([] { Pool<GpuOnly>{cpu()}; }, {"'gpu-only'", "run_on_cpu"}));
  EXPECT_TRUE(refuses([] { Pool<Add>{cpu()}.submit(Fail{}); }, {"'fail'", "Pool<...>"}));
  EXPECT_TRUE(refuses([] { Pool<Add>(cpu(2), {.sms = 3}); }, {"3 SMs", "has 2"}));
  EXPECT_TRUE(refuses([] { Pool<Add>(cpu(2), {.workers_per_sm = -1}); }, {"at least one worker"}));
  EXPECT_TRUE(refuses([] { Pool<Add>(cpu(2), {.partitions = {{1}}}); }, {"'partitioned'"}));
}

TEST(Pool, ExceptionInACpuBodyFailsTheTask) {
  Pool<Throwing> pool{cpu(1)};
  EXPECT_TRUE(refuses<TaskFailed>([&] { pool.wait(pool.submit(Throwing{})); }, {"out of range"}));
}

TEST(Pool, SubmitTimesOutWhileThePoolIsFull) {
  Barrier barrier{cpu()};
  Pool<Gate> pool{cpu(1), {.timeout = 500ms, .max_pending = 1}};
  pool.submit(barrier.task());
  EXPECT_TRUE(refuses<Timeout>([&] { pool.submit(barrier.task()); }, {"1 unfinished"}));
  barrier.open();
}

TEST(Pool, ClosingAbandonsAStuckTask) {
  // The stuck worker reads the barrier for as long as the process lives.
  static auto& barrier = *new Barrier{cpu()};
  Handle stuck;
  Handle behind;
  {
    Pool<Gate> pool{cpu(1), {.timeout = 50ms}};
    stuck = pool.submit(barrier.task());
    behind = pool.submit(barrier.task(), {.after = {stuck}});
    ASSERT_TRUE(barrier.await_entry());
  }
  EXPECT_EQ(stuck.status(), Status::pending);
  EXPECT_EQ(behind.status(), Status::cancelled);
  barrier.open();
}

TEST(Device, NamesAreParsedOrRefused) {
  EXPECT_EQ(device("CPU:3, cpu:1").id(), "cpu:3,cpu:1");
  EXPECT_EQ(device("cpu:3,cpu:1").sms(), 4);
  for (const char* id : {"", "gpu", "cpu:x", "cpu:2,", "cuda:0x"}) {
    EXPECT_TRUE(refuses([&] { device(id); }, {"is not a device"})) << id;
  }
  EXPECT_TRUE(refuses([] { device("cuda:99"); }, {"no cuda:99"}));
  EXPECT_TRUE(refuses([] { device("cpu:-1"); }, {"-1"}));
}

TEST(Buffer, RefusesARangeOutsideItself) {
  Buffer<int> buffer{cpu(), std::vector{1, 2, 3}};
  buffer.write(std::vector{8, 9}, 1);
  EXPECT_EQ(buffer.read(), (std::vector{1, 8, 9}));
  EXPECT_TRUE(refuses([&] { buffer.write(std::vector{8, 9}, 2); }, {"12 bytes"}));
  EXPECT_TRUE(refuses([] { Buffer<int>(cpu(), SIZE_MAX / 2); }, {"No memory holds"}));
}

TEST(Plan, RefusesDependenciesThatCouldFormACycle) {
  Plan plan;
  const Step first = plan.add(2, Fail{9});
  const Step second = plan.add(2, Fail{9});
  EXPECT_TRUE(refuses([&] { plan.order(second, first); }, {"added before"}));
  EXPECT_TRUE(refuses([&] { plan.order(first[0], first[1]); }, {"added before"}));
  EXPECT_TRUE(refuses([&] { plan.order(first[2], second); }, {"no task 2"}));
  EXPECT_TRUE(refuses([&] { plan.add(Fail{9}, {.after = {Step{7}}}); }, {"no batch 7"}));
  EXPECT_EQ(plan.tasks(), 4);
}

}  // namespace
}  // namespace cagtp::test
