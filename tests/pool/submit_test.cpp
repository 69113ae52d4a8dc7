#include <numeric>
#include <set>

#include "tests/pool/fixture.hpp"
#include "tests/support/errors.hpp"

namespace cagtp::test {
namespace {

/// What holds on one device and across several.
using AnyPool = PoolTest;
INSTANTIATE_TEST_SUITE_P(On, AnyPool,
                         every_variant_on({"cpu:1", "cpu:3", "cpu:2,cpu:2", "cuda:0",
                                           "cuda:0,cuda:0", "cuda:0,cpu:2"}),
                         PoolTest::name);

/// What needs atomics among tasks, or a pool of one worker.
using OnePool = PoolTest;
INSTANTIATE_TEST_SUITE_P(On, OnePool, every_variant_on({"cpu:3", "cuda:0"}), PoolTest::name);

TEST_P(AnyPool, TasksRunAfterWhatTheyWaitFor) {
  const Cells cell{on(), 1};
  auto pool = open();
  Handle last;
  std::uint32_t expected = 0;
  for (std::uint32_t i = 0; i < 300; ++i) {
    last = pool.submit(Add{cell.data(), i}, {.after = {last}});
    expected = expected * 3 + i;
  }
  pool.wait(last);
  EXPECT_EQ(cell.at(0), expected);
  EXPECT_EQ(last.id(), 300);
}

TEST_P(AnyPool, ManyThreadsSubmitAtOnce) {
  constexpr std::uint32_t each = 1500;
  const Cells cells{on(), std::size_t{4} * each};
  auto pool = open({.max_pending = 256});
  {
    std::vector<std::jthread> threads;
    threads.reserve(4);
    for (std::uint32_t t = 0; t < 4; ++t) {
      threads.emplace_back([&, t] {
        for (std::uint32_t i = t * each; i < (t + 1) * each; ++i) {
          pool.submit(Add{cells.data() + i, i});
        }
      });
    }
  }
  pool.wait_all();
  std::vector<std::uint32_t> expected(cells.size());
  std::iota(expected.begin(), expected.end(), 0U);
  EXPECT_EQ(cells.read(), expected);
}

TEST_P(AnyPool, LargeTaskTravelsThroughAParameterBlock) {
  const Cells sums{on(), 41};
  const auto large = [&](std::size_t i) {
    Large task{sums.data() + i, {}};
    std::iota(task.values, task.values + Large::count, static_cast<std::uint32_t>(i));
    return task;
  };
  auto pool = open();
  Plan plan;
  plan.generate(40, large);
  pool.submit(plan);
  pool.submit(large(40));
  pool.wait_all();
  for (std::uint32_t i = 0; i <= 40; ++i) {
    EXPECT_EQ(sums.at(i), 1225 + 50 * i);
  }
}

TEST_P(AnyPool, WaitCoversSpawnedTasks) {
  constexpr std::uint32_t size = 3000;
  for (const bool large_leaves : {false, true}) {
    const Cells visits{on(), size};
    auto pool = open();
    pool.wait(pool.submit(Tree{visits.data(), 0, size, 3, large_leaves}));
    EXPECT_EQ(visits.read(), std::vector<std::uint32_t>(size, 1));
  }
}

TEST_P(AnyPool, FullQueuePushesBackAndLosesNothing) {
  constexpr std::uint32_t size = 20'000;
  for (const Policy policy : policies) {
    auto pool = open({.policy = policy, .queue_capacity = 16});
    for (const Priority priority : {Priority::normal, Priority::high}) {
      const Cells visits{on(), size};
      pool.wait(pool.submit(Tree{visits.data(), 0, size, 140, false}, {.priority = priority}));
      EXPECT_EQ(visits.read(), std::vector<std::uint32_t>(size, 1)) << name_of(policy);
    }
  }
}

TEST_P(AnyPool, FailureReachesDependantsAndNamesTheTask) {
  const Cells cells{on(), 3};
  auto pool = open();
  Plan plan;
  const Step failing = plan.add(9, Fail{6});
  plan.add(Add{cells.data(), 1}, {.after = {failing[6]}});
  plan.add(Add{cells.data() + 1, 1}, {.after = {failing[5]}});
  const Handle first = pool.submit(plan);
  const Handle second = pool.submit(Add{cells.data() + 2, 1}, {.after = {first}});
  try {
    pool.wait(second);
    FAIL() << "the dependant did not fail";
  } catch (const TaskFailed& error) {
    EXPECT_EQ(error.failure().kind, "fail");
    EXPECT_EQ(error.failure().submission, first.id());
    EXPECT_EQ(error.failure().index, 6);
    EXPECT_EQ(error.failure().reason,
              "the pivot is not positive, which is a reason longer than one message");
    EXPECT_EQ(error.failure().value, 17);
  }
  EXPECT_EQ(first.status(), Status::failed);
  EXPECT_EQ(cells.read(), (std::vector<std::uint32_t>{0, 1, 0}));
  EXPECT_NO_THROW(pool.wait_all());

  pool.submit(Fail{0});
  EXPECT_TRUE(refuses<TaskFailed>([&] { pool.wait_all(); }, {"'fail'", "pivot", "(17)"}));
}

TEST_P(AnyPool, WaitTimesOutAndCanBeRepeated) {
  Barrier barrier{on()};
  auto pool = open();
  const Handle held = pool.submit(barrier.task());
  EXPECT_TRUE(refuses<Timeout>([&] { pool.wait(held, 30ms); }, {"30.0 ms"}));
  EXPECT_EQ(held.status(), Status::pending);
  barrier.open();
  pool.wait(held);
  EXPECT_EQ(held.status(), Status::done);
}

TEST_P(AnyPool, CancelledTaskAndItsDependantsNeverRun) {
  const Cells cells{on(), 4};
  Barrier barrier{on()};
  auto pool = open();
  const Handle held = pool.submit(barrier.task());
  const Handle dropped = pool.submit(Add{cells.data(), 1}, {.after = {held}});
  const Handle behind = pool.submit(Add{cells.data() + 1, 1}, {.after = {dropped}});
  const Handle kept = pool.submit(Add{cells.data() + 2, 1}, {.after = {held}});
  pool.cancel(dropped);
  EXPECT_THROW(pool.wait(behind), Cancelled);
  barrier.open();
  pool.wait(kept);
  EXPECT_EQ(cells.read(), (std::vector<std::uint32_t>{0, 0, 1, 0}));
}

TEST_P(AnyPool, CancelAllEndsAnEndlessPlan) {
  const Cells cells{on(), 7};
  auto pool = open();
  Plan plan;
  plan.add(7, Add{cells.data(), 1});
  plan.repeat(UINT32_MAX);
  const Handle endless = pool.submit(plan);
  pool.cancel_all();
  EXPECT_THROW(pool.wait(endless), Cancelled);
  plan.repeat(2);
  EXPECT_NO_THROW(pool.wait(pool.submit(plan)));
}

TEST_P(AnyPool, WorkGoesOnWhileNobodyCalls) {
  const Cells cell{on(), 1};
  Barrier barrier{on()};
  auto pool = open();
  pool.submit(barrier.task(), {.after = {pool.submit(Add{cell.data(), 1})}});
  EXPECT_TRUE(barrier.await_entry());
  barrier.open();
}

TEST_P(AnyPool, RetiredWorkersReturnWithTheNextTask) {
  const Cells cell{on(), 1};
  auto pool = open({.idle_time = 200us});
  std::uint32_t expected = 0;
  for (int i = 0; i < 200; ++i) {
    // Around the idle time, so that some submissions race with the kernel's exit.
    std::this_thread::sleep_for(std::chrono::microseconds{i * 2});
    pool.wait(pool.submit(Add{cell.data(), 1}));
    expected = expected * 3 + 1;
    if (i % 50 == 0) {
      pool.rest();
    }
  }
  EXPECT_EQ(cell.at(0), expected);
}

TEST_P(AnyPool, RoundRobinTakesEachWorkerInTurn) {
  auto pool = open({.policy = Policy::round_robin});
  const auto workers = static_cast<std::size_t>(pool.workers());
  const Buffer<int> where{on(), 3 * workers};
  Plan plan;
  plan.add(where.size(), Where{where.data()});
  pool.wait(pool.submit(plan));
  // A task knows its worker's number on its own processor.
  std::vector<int> expected;
  while (expected.size() < where.size()) {
    for (const auto& processor : pool.device().processors()) {
      const int sms = variant() == Variant::partitioned ? fewest_sms() : processor.sms;
      for (int worker = 0; worker < sms; ++worker) {
        expected.push_back(worker);
      }
    }
  }
  EXPECT_EQ(where.read(), expected);
}

TEST_P(OnePool, HigherPriorityStartsFirst) {
  const Cells log{on(), 10};
  Barrier barrier{on()};
  auto pool = open({.sms = 1});
  Plan plan;
  const Step gate = plan.add(barrier.task());
  for (const Priority priority : {Priority::normal, Priority::urgent, Priority::high}) {
    plan.add(3, Sign{log.data(), static_cast<std::uint32_t>(priority)},
             {.after = {gate}, .priority = priority});
  }
  barrier.open();
  pool.wait(pool.submit(plan));
  EXPECT_EQ(log.read(), (std::vector<std::uint32_t>{9, 2, 2, 2, 1, 1, 1, 0, 0, 0}));
}

TEST_P(OnePool, UrgentTaskOvertakesAFlood) {
  const Cells log{on(), 2};
  const Cells cells{on(), 64};
  auto pool = open();
  Plan flood;
  flood.add(cells.size(), Add{cells.data(), 1});
  flood.repeat(UINT32_MAX);
  const Handle endless = pool.submit(flood);
  pool.wait(pool.submit(Sign{log.data(), 5}, {.priority = Priority::urgent}));
  EXPECT_EQ(endless.status(), Status::pending);
  pool.cancel(endless);
  EXPECT_THROW(pool.wait(endless), Cancelled);
  EXPECT_EQ(log.read(), (std::vector<std::uint32_t>{1, 5}));
}

TEST_P(OnePool, LongBatchThatIsOvertakenRunsEachTaskOnce) {
  constexpr std::uint32_t rounds = 3;
  const Cells cells{on(), 20'000};
  const Cells count{on(), 1};
  auto pool = open({.sms = 2});
  Plan batch;
  batch.add(cells.size(), Add{cells.data(), 1});
  batch.repeat(rounds);
  const Handle handle = pool.submit(batch);
  while (handle.status() == Status::pending) {
    pool.wait(pool.submit(Add{count.data(), 1}, {.priority = Priority::urgent}));
  }
  pool.wait(handle);
  EXPECT_EQ(cells.read(), std::vector<std::uint32_t>(cells.size(), 1 + 3 + 9));
}

TEST_P(OnePool, CancelDropsWhatWaitsForABusyWorker) {
  const Cells cells{on(), 20};
  Barrier barrier{on()};
  auto pool = open({.sms = 1});
  Plan plan;
  plan.add(cells.size(), Add{cells.data(), 1}, {.after = {plan.add(barrier.task())}});
  const Handle handle = pool.submit(plan);
  ASSERT_TRUE(barrier.await_entry());
  pool.cancel(handle);
  barrier.open();
  EXPECT_THROW(pool.wait(handle), Cancelled);
  EXPECT_EQ(cells.read(), std::vector<std::uint32_t>(20, 0));
}

TEST_P(OnePool, LeastLoadedPassesABusyWorkerBy) {
  const Buffer<int> where{on(), 50};
  Barrier barrier{on()};
  auto pool = open({.sms = 2,
                    .partitions = variant() == Variant::partitioned ? std::vector<Partition>{{2}}
                                                                    : std::vector<Partition>{}});
  pool.submit(barrier.task());
  ASSERT_TRUE(barrier.await_entry());
  for (std::size_t i = 0; i < where.size(); ++i) {
    pool.wait(pool.submit(Where{where.data() + i}));
  }
  barrier.open();
  const auto workers = where.read();
  EXPECT_EQ(std::set(workers.begin(), workers.end()).size(), 1);
}

TEST_P(OnePool, AffinityChoosesTheWorkerOrTheSm) {
  const Buffer<int> where{on(), 21};
  auto pool = open({.policy = Policy::affinity, .workers_per_sm = 2});
  const int per_sm = on().has_gpu() ? 2 : 1;
  Plan plan;
  plan.add(10, Where{where.data()}, {.affinity = on_worker(1)});
  plan.add(10, Where{where.data() + 10}, {.affinity = on_sm(2)});
  pool.submit(plan);
  pool.submit(Where{where.data() + 20}, {.affinity = on_worker(2)});
  pool.wait_all();
  for (std::size_t i = 0; i < 10; ++i) {
    EXPECT_EQ(where.at(i), 1);
    EXPECT_EQ(where.at(10 + i) / per_sm, 2);
  }
  EXPECT_EQ(where.at(20), 2);
  EXPECT_TRUE(
      refuses([&] { pool.submit(Fail{}, {.affinity = on_worker(9999)}); }, {"worker 9999"}));
  EXPECT_TRUE(
      refuses([&] { open().submit(Fail{}, {.affinity = on_sm(0)}); }, {"Policy::affinity"}));
}

TEST_P(OnePool, UnderAffinityAPlanOfOneTaskKeepsItsWorker) {
  const Buffer<int> where{on(), 1};
  auto pool = open({.policy = Policy::affinity});
  Plan plan;
  plan.add(Where{where.data()});
  pool.wait(pool.submit(plan));
  const int first = where.at(0);
  for (int run = 0; run < 3; ++run) {
    pool.wait(pool.submit(plan));
    EXPECT_EQ(where.at(0), first);
  }
}

TEST_P(OnePool, TileWrittenOnOneSmIsNeverStaleOnAnother) {
  const std::uint32_t rounds = on().has_gpu() ? 50'000 : 1000;
  const Cells tile{on(), Tile::words + 2};
  // Each of the two workers has read the tile before, so its L1 holds old lines.
  auto pool = open({.policy = Policy::affinity});
  Plan plan;
  const Step first = plan.add(Tile{tile.data()}, {.affinity = on_sm(0)});
  plan.add(Tile{tile.data()}, {.after = {first}, .affinity = on_sm(2)});
  plan.repeat(rounds);
  pool.wait(pool.submit(plan));
  EXPECT_EQ(tile.at(Tile::words), 2 * rounds);
  EXPECT_EQ(tile.at(Tile::words + 1), 0);
}

TEST_P(OnePool, TimeSlicesLoseNothing) {
  constexpr std::uint32_t size = 30'000;
  const Cells visits{on(), size};
  // A CPU starts threads for each slice, which under a sanitizer takes longer than 100 µs.
  auto pool = open({.time_slice = on().has_gpu() ? 100us : 2000us, .queue_capacity = 256});
  Plan plan;
  plan.add(Tree{visits.data(), 0, size, 4, false});
  plan.repeat(3);
  pool.wait(pool.submit(plan));
  EXPECT_EQ(visits.read(), std::vector<std::uint32_t>(size, 3));
}

TEST_P(AnyPool, ClosingTellsOfAFailureThatNoWaitHasThrown) {
  testing::internal::CaptureStderr();
  {
    auto pool = open();
    EXPECT_THROW(pool.wait(pool.submit(Fail{0})), TaskFailed);
  }
  EXPECT_EQ(testing::internal::GetCapturedStderr(), "");
  testing::internal::CaptureStderr();
  open().submit(Fail{0});
  EXPECT_NE(testing::internal::GetCapturedStderr().find("the pivot is not positive"),
            std::string::npos);
}

}  // namespace
}  // namespace cagtp::test
