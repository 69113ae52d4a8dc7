#include "engine/pool/host/lanes.hpp"

#include "tests/pool/fixture.hpp"

namespace cagtp::test {
namespace {

std::optional<detail::Lanes> lanes_of(const Plan& plan, std::uint32_t workers) {
  return detail::lay_out_lanes(plan.data(), std::vector(plan.data().batches.size(), true), workers);
}

std::vector<std::uint32_t> lane_numbers(const Plan& plan, std::uint32_t workers) {
  std::vector<std::uint32_t> numbers;
  for (const auto& unit : lanes_of(plan, workers).value_or(detail::Lanes{}).units) {
    numbers.push_back(unit.lane);
  }
  return numbers;
}

TEST(Lanes, ATaskGetsALaneThatHasRestedWhileThereIsOne) {
  Plan plan;
  plan.add(3, Add{}, {.after = {plan.add(2, Add{}, {.after = {plan.add(9, Add{})}})}});
  EXPECT_EQ(lane_numbers(plan, 4), (std::vector<std::uint32_t>{0, 1, 2, 3, 0, 1, 2, 3, 0}));
}

TEST(Lanes, ATaskThatKeepsDataStaysInItsLane) {
  Plan plan;
  plan.add(2, Bump{}, {.after = {plan.add(2, Bump{}, {.keeps = true})}, .keeps = true});
  EXPECT_EQ(lane_numbers(plan, 8), (std::vector<std::uint32_t>{0, 1, 0, 1}));
}

TEST(Lanes, IndependentTasksNeverShareOne) {
  Plan plan;
  const Step first = plan.add(2, Add{});
  plan.add(2, Add{}, {.after = {first[1]}});
  EXPECT_EQ(lane_numbers(plan, 3), (std::vector<std::uint32_t>{0, 1, 2, 1}));
  EXPECT_FALSE(lanes_of(plan, 2));
}

TEST(Lanes, AStencilTakesAsManyAsItIsWide) {
  constexpr std::uint32_t width = 7;
  Plan plan;
  Step row = plan.add(width, Add{});
  for (int r = 1; r < 50; ++r) {
    const Step next = plan.add(width, Add{});
    for (std::uint32_t c = 0; c < 3 * width; ++c) {
      plan.order(row[(c / 3 + width - 1 + c % 3) % width], next[c / 3]);
    }
    row = next;
  }
  const auto numbers = lane_numbers(plan, width);
  ASSERT_EQ(numbers.size(), 50 * width);
  for (std::size_t unit = 0; unit < numbers.size(); ++unit) {
    EXPECT_EQ(numbers[unit], unit % width);
  }
}

TEST(Lanes, PrioritiesAndChainsGoThroughTheQueue) {
  Plan ranked;
  ranked.add(2, Add{}, {.after = {ranked.add(2, Add{})}, .priority = Priority::high});
  EXPECT_FALSE(lanes_of(ranked, 4));
  Plan chain;
  chain.add(Add{}, {.after = {chain.add(Add{})}});
  EXPECT_FALSE(lanes_of(chain, 4));
}

}  // namespace
}  // namespace cagtp::test
