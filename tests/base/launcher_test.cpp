#include "engine/base/launcher.hpp"

#include <gtest/gtest.h>

#include "engine/base/ranks.hpp"

namespace cagtp {
namespace {

TEST(Launcher, ANameGetsTheRankAndTheHost) {
  const std::string rank = std::to_string(launch_of().value_or(Launch{}).rank);
  EXPECT_EQ(with_rank_and_host("%h/r%r-%%r-5%.cagtp%"),
            host_name() + "/r" + rank + "-%r-5%.cagtp%");
}

TEST(Ranks, OneProcessNeedsNoMpi) {
  const Ranks alone;
  EXPECT_EQ(alone.reduced(7), 7);
  EXPECT_EQ(alone.gather(std::vector{1, 2}), (std::vector{1, 2}));
  EXPECT_EQ(alone.first_text("wrong"), "wrong");
  EXPECT_EQ(alone.part(10, 4, 0).count, 10U);
}

}  // namespace
}  // namespace cagtp
