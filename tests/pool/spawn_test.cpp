#include <functional>

#include "engine/pool/overflow.hpp"
#include "engine/runtime/recorder.hpp"
#include "tests/pool/fixture.hpp"

namespace cagtp::test {
namespace {

class Spawning : public PoolTest {
 protected:
  /// Whether the host had to pass on any task of that work.
  static bool overflows(PoolBase& pool, const std::function<void()>& work) {
    Events events;
    Recorder recorder{events, pool.describe(), on()};
    pool.record_to(&recorder);
    recorder.begin();
    work();
    pool.record_to(nullptr);
    recorder.finish();
    return std::ranges::any_of(events.of<trace::Spans>(), [](const trace::Spans& spans) {
      return std::ranges::any_of(spans.spans, [&](const trace::Span& span) {
        return spans.names.at(span.name) == overflow_span;
      });
    });
  }

  static PoolBase open_small(bool lockstep = false) {
    return open({.sms = 2, .queue_capacity = 2048, .lockstep = lockstep});
  }
};
INSTANTIATE_TEST_SUITE_P(On, Spawning, device_queue_on({"cpu:2", "cuda:0"}), PoolTest::name);

TEST_P(Spawning, ATreeFarWiderThanTheQueueStaysOnTheDevice) {
  constexpr std::uint32_t size = 40'000;
  auto pool = open_small();
  for (const bool large_leaves : {false, true}) {
    const Cells visits{on(), size};
    EXPECT_FALSE(overflows(
        pool, [&] { pool.wait(pool.submit(Tree{visits.data(), 0, size, 12, large_leaves})); }));
    EXPECT_EQ(visits.read(), std::vector<std::uint32_t>(size, 1));
  }
}

TEST_P(Spawning, ALongBatchMakesWayForItsChildren) {
  constexpr std::uint32_t parents = 10'000;
  for (const bool lockstep : {false, true}) {
    auto pool = open_small(lockstep);
    const Cells visits{on(), parents};
    Plan plan;
    const Step leaves = plan.generate(parents, [&](std::size_t id) {
      return Tree{visits.data(), static_cast<std::uint32_t>(id), 0, 1, true};
    });
    plan.add(parents, Add{visits.data(), 0}, {.after = {leaves}});
    plan.repeat(2);
    EXPECT_FALSE(overflows(pool, [&] { pool.wait(pool.submit(plan)); }));
    EXPECT_EQ(visits.read(), std::vector<std::uint32_t>(parents, (1 * 3 + 1) * 3));
  }
}

TEST_P(Spawning, LargeChildrenThatFindNoBlockGoThroughTheHost) {
  constexpr std::uint32_t size = 5000;
  auto pool = open({.policy = Policy::round_robin, .sms = 2, .queue_capacity = 16});
  const Cells visits{on(), size};
  EXPECT_TRUE(
      overflows(pool, [&] { pool.wait(pool.submit(Tree{visits.data(), 0, size, 70, true})); }));
  EXPECT_EQ(visits.read(), std::vector<std::uint32_t>(size, 1));
}

TEST_P(Spawning, ACancelledChildGivesUpItsBlock) {
  constexpr std::size_t capacity = 16;
  auto pool = open({.policy = Policy::round_robin, .sms = 1, .queue_capacity = capacity});
  const Cells visits{on(), 1};
  EXPECT_FALSE(overflows(pool, [&] {
    for (std::size_t turn = 0; turn < 2 * capacity; ++turn) {
      Barrier barrier{on()};
      // The gate is in the queue by the time that the child is.
      Plan plan;
      plan.add(Tree{visits.data(), 0, 0, 1, true});
      plan.add(barrier.task());
      const Handle handle = pool.submit(plan);
      ASSERT_TRUE(barrier.await_entry());
      pool.cancel(handle);
      barrier.open();
      EXPECT_THROW(pool.wait(handle), Cancelled);
    }
  }));
  EXPECT_EQ(visits.at(0), 0);
}

}  // namespace
}  // namespace cagtp::test
