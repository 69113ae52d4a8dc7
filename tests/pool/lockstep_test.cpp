#include "engine/runtime/recorder.hpp"
#include "tests/pool/fixture.hpp"

namespace cagtp::test {
namespace {

using InLockstep = PoolTest;
INSTANTIATE_TEST_SUITE_P(On, InLockstep, device_queue_on({"cpu:3", "cuda:0"}), PoolTest::name);

/// What Add leaves in a cell that was 0.
std::uint32_t after_adding(const std::vector<std::uint32_t>& amounts, int rounds) {
  std::uint32_t cell = 0;
  for (int round = 0; round < rounds; ++round) {
    for (const std::uint32_t amount : amounts) {
      cell = cell * 3 + amount;
    }
  }
  return cell;
}

TEST_P(InLockstep, FlagEndsTheRoundsAndThePlanRunsAgain) {
  auto pool = open({.lockstep = true});
  const Cells cells{on(), 500};
  Buffer<int> words{on(), 1};
  const Buffer<int> flag{on(), 1};
  Plan plan;
  // The flag is written in the first stage, while slower lanes are still in the round before.
  const Step counted = plan.add(Countdown{words.data(), flag.data()});
  const Step wide = plan.add(500, Add{cells.data(), 1}, {.after = {counted}});
  plan.add(2, Add{cells.data(), 2}, {.after = {wide}});
  plan.repeat_until(flag, 50);
  int rounds = 0;
  for (const int wanted : {7, 1, 80, 50, 3}) {
    words.write(std::vector{wanted});
    pool.wait(pool.submit(plan));
    rounds += std::min(wanted, 50);
    const auto seen = cells.read();
    EXPECT_EQ(seen[1], after_adding({1, 2}, rounds));
    EXPECT_EQ(std::ranges::count(seen, after_adding({1}, rounds)), 498);
  }
}

TEST_P(InLockstep, FailureSkipsLaterStagesButNotItsOwn) {
  auto pool = open({.lockstep = true});
  const Cells cells{on(), 4};
  Plan plan;
  const Step first = plan.add(2, Add{cells.data(), 1});
  const Step failing = plan.add(2, Fail{1}, {.after = {first}});
  const Step beside = plan.add(Add{cells.data() + 2, 5}, {.after = {first}});
  plan.add(Add{cells.data() + 3, 7}, {.after = {failing, beside}});
  plan.repeat(10);
  try {
    pool.wait(pool.submit(plan));
    ADD_FAILURE() << "the plan did not fail";
  } catch (const TaskFailed& error) {
    EXPECT_EQ(error.failure().batch, 1);
    EXPECT_EQ(error.failure().index, 1);
  }
  EXPECT_EQ(cells.read(), (std::vector<std::uint32_t>{1, 1, 5, 0}));
}

TEST_P(InLockstep, OtherWorkGetsInAndCancelEndsIt) {
  auto pool = open({.lockstep = true});
  const auto workers = static_cast<std::size_t>(pool.workers());
  const Cells cells{on(), workers + 1};
  Plan plan;
  plan.add(workers, Add{cells.data(), 1});
  plan.repeat(10'000'000);
  const Handle endless = pool.submit(plan);
  std::this_thread::sleep_for(5ms);
  for (const Priority priority : {Priority::normal, Priority::urgent}) {
    pool.wait(pool.submit(Add{cells.data() + workers, 1}, {.priority = priority}));
  }
  EXPECT_EQ(endless.status(), Status::pending);
  pool.cancel(endless);
  EXPECT_THROW(pool.wait(endless), Cancelled);
  EXPECT_EQ(cells.read().back(), after_adding({1}, 2));
}

TEST_P(InLockstep, TraceHasEveryTaskAndWhatItWaitedFor) {
  auto pool = open({.lockstep = true});
  const Cells cells{on(), 300};
  Plan plan;
  plan.add(2, Add{cells.data(), 2}, {.after = {plan.add(300, Add{cells.data(), 1})}});
  plan.repeat(4);
  pool.rest();
  Events events;
  Recorder recorder{events, pool.describe(), on(), {.cupti = false}};
  pool.record_to(&recorder);
  recorder.begin();
  pool.wait(pool.submit(plan));
  pool.rest();
  pool.record_to(nullptr);
  recorder.finish();

  auto tasks = events.tasks();
  std::ranges::sort(tasks, {}, &trace::TaskRecord::id);
  ASSERT_EQ(tasks.size(), 4 * 302);
  trace::Time stage_ended = 0;
  trace::Time latest = 0;
  for (std::uint64_t id = 0; id < tasks.size(); ++id) {
    stage_ended = id % 302 == 0 || id % 302 == 300 ? latest : stage_ended;
    latest = std::max(latest, tasks[id].ended);
    EXPECT_EQ(tasks[id].id, id);
    EXPECT_GE(tasks[id].started, stage_ended);
  }
  const trace::Dependencies expected{.period = 302, .rounds = 4, .links = {{300, 0, 2, 300}}};
  EXPECT_EQ(events.of<trace::Dependencies>(), std::vector{expected});
}

}  // namespace
}  // namespace cagtp::test
