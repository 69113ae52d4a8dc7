#include "tests/pool/fixture.hpp"

namespace cagtp::test {
namespace {

using Following = PoolTest;
INSTANTIATE_TEST_SUITE_P(On, Following, device_queue_on({"cpu:3", "cuda:0"}), PoolTest::name);

TEST_P(Following, AChainLongerThanTheDeviceHoldsRunsInOrder) {
  constexpr std::uint32_t links = 20'000;
  auto pool = open();
  const Cells log{on(), links + 1};
  Barrier gate{on()};
  Handle last = pool.submit(gate.task());
  for (std::uint32_t id = 0; id < links; ++id) {
    last = pool.submit(Sign{log.data(), id}, {.after = {last}});
  }
  gate.open();
  pool.wait(last);
  const auto seen = log.read();
  EXPECT_EQ(seen[0], links);
  EXPECT_TRUE(std::ranges::is_sorted(seen.begin() + 1, seen.end()));
}

TEST_P(Following, AFailurePassesAlongTasksAndPlans) {
  auto pool = open({.lockstep = true});
  const Cells cells{on(), 2};
  Plan plan;
  plan.add(2, Add{cells.data(), 1});
  plan.repeat(3);
  Barrier gate{on()};
  const Handle failing = pool.submit(Fail{0}, {.after = {pool.submit(gate.task())}});
  const Handle last =
      pool.submit(Add{cells.data(), 1}, {.after = {pool.submit(plan, {.after = {failing}})}});
  gate.open();
  EXPECT_THROW(pool.wait(last), TaskFailed);
  EXPECT_EQ(cells.read(), (std::vector<std::uint32_t>{0, 0}));
  pool.wait(pool.submit(plan));
  EXPECT_EQ(cells.read(), (std::vector<std::uint32_t>{13, 13}));
}

TEST_P(Following, ACancelledFollowerEndsBeforeWhatItWaitedFor) {
  auto pool = open();
  const Cells cells{on(), 1};
  for (int turn = 0; turn < 20; ++turn) {
    Barrier gate{on()};
    const Handle held = pool.submit(gate.task());
    const Handle second = pool.submit(Add{cells.data(), 1}, {.after = {held}});
    const Handle third = pool.submit(Add{cells.data(), 2}, {.after = {second}});
    pool.cancel(second);
    EXPECT_THROW(pool.wait(third, 20s), Cancelled);
    EXPECT_EQ(held.status(), Status::pending);
    const Handle other = pool.submit(Add{cells.data(), 0}, {.after = {held}});
    gate.open();
    pool.wait(other);
  }
  EXPECT_EQ(cells.at(0), 0);
}

}  // namespace
}  // namespace cagtp::test
