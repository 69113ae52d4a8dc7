#include <atomic>
#include <cstdlib>
#include <deque>
#include <numeric>
#include <random>

#include "tests/pool/fixture.hpp"

namespace cagtp::test {
namespace {

/// How many tasks each case runs at least. CAGTP_STRESS_TASKS raises it for a long run.
std::uint64_t tasks_wanted() {
  const char* text = std::getenv("CAGTP_STRESS_TASKS");
  return text != nullptr ? std::strtoull(text, nullptr, 10) : 30'000;
}

enum class Shape : std::uint8_t {
  any,     // with priorities, so it never runs in lanes
  line,    // each batch waits for the whole of the one before
  narrow,  // it has few enough tasks for lanes
};

/// A random plan of Members, with dependencies between batches and between single tasks.
class RandomPlan {
 public:
  RandomPlan(const Device& device, std::mt19937& random, std::uint32_t scale, Shape shape) {
    const bool line = shape == Shape::line;
    const std::uint32_t widest = shape == Shape::narrow ? 1 + device.sms() / 4 : 40 * scale;
    const auto below = [&](std::size_t n) { return static_cast<std::uint32_t>(random() % n); };
    std::vector<std::vector<Member>> batches(1 + below(10));
    std::vector<std::pair<Step, Step>> edges;
    std::uint32_t size = 0;
    for (std::uint32_t b = 0; b < batches.size(); ++b) {
      batches[b].resize(1 + below(below(3) == 0 ? widest : std::min(widest, 4U)));
      const std::array<std::uint32_t, 2> earlier{line && b > 0 ? b - 1 : below(b + 1),
                                                 below(b + 1)};  // b for none
      const std::array<bool, 2> whole{line || below(2) == 0, line || below(2) == 0};
      for (std::uint32_t i = 0; i < batches[b].size(); ++i) {
        Member& member = batches[b][i];
        member.own = {size, below(8) == 0 ? 1 + below(7) : 1};
        size += member.own.size;
        for (std::size_t d = 0; d < 2; ++d) {
          if (earlier[d] == b) {
            continue;
          }
          const std::uint32_t task = below(batches[earlier[d]].size());
          member.after[d] = batches[earlier[d]][task].own;
          if (!whole[d] || i == 0) {
            edges.emplace_back(Step{earlier[d], whole[d] ? Step::whole : task},
                               Step{b, whole[d] ? Step::whole : i});
          }
        }
      }
    }
    std::vector<std::uint32_t> words(std::size_t{2} * size);
    std::iota(words.begin() + size, words.end(), 0);
    cells = Cells{device, words};
    for (auto& batch : batches) {
      plan.generate(
          batch.size(),
          [&](std::size_t i) {
            batch[i].cells = cells.data();
            batch[i].cell_count = size;
            return batch[i];
          },
          {.priority = shape == Shape::any && below(3) == 0 ? static_cast<Priority>(below(3))
                                                            : Priority::normal,
           .even = below(2) == 0,
           .keeps = below(3) == 0});
    }
    for (const auto& [earlier, later] : edges) {
      plan.order(earlier, later);
    }
    rounds = 1 + below(std::size_t{3} * scale);
    plan.repeat(rounds);
  }

  Cells cells;
  Plan plan;
  std::uint32_t rounds = 0;
  std::vector<Handle> runs;
};

/// Waits for the plan's runs and returns how many tasks ran.
std::uint64_t settle(PoolBase& pool, const RandomPlan& random) {
  std::uint32_t whole_runs = 0;
  for (const Handle& run : random.runs) {
    try {
      pool.wait(run);
      ++whole_runs;
    } catch (const Cancelled&) {
      EXPECT_EQ(run.status(), Status::cancelled);
    }
  }
  auto cells = random.cells.read();
  cells.resize(cells.size() / 2);
  const auto [least, most] = std::ranges::minmax(cells);
  EXPECT_LT(most, Member::poison) << "a task ran before what it waits for";
  EXPECT_GE(least, whole_runs * random.rounds) << "a task was lost";
  EXPECT_LE(most, std::min<std::size_t>(whole_runs + 1, random.runs.size()) * random.rounds)
      << "a task ran twice, or after what it waits for was cancelled";
  EXPECT_LE(most - least, 1) << "a round began before the last had ended";
  return std::accumulate(cells.begin(), cells.end(), std::uint64_t{0});
}

using RandomGraphs = PoolTest;
INSTANTIATE_TEST_SUITE_P(On, RandomGraphs,
                         every_variant_on({"cpu:4", "cpu:1,cpu:2", "cuda:0", "cuda:0,cuda:0"}),
                         PoolTest::name);

TEST_P(RandomGraphs, EveryTaskRunsOnceAndInOrder) {
  const std::array<PoolOptions, 5> shapes{{{.workers_per_sm = 2},
                                           {.queue_capacity = 64},
                                           {.policy = Policy::round_robin},
                                           {.policy = Policy::affinity},
                                           {.workers_per_sm = 2, .time_slice = 2ms}}};
  const std::uint64_t wanted = tasks_wanted();
  const std::uint32_t scale = wanted > 1'000'000 ? 100 : 3;
  std::atomic<std::uint64_t> ran{0};
  for (std::uint32_t shape = 0; shape < shapes.size(); ++shape) {
    auto pool = open(shapes[shape]);
    const auto submit_plans = [&](std::uint32_t seed) {
      SCOPED_TRACE(testing::Message() << "seed " << seed);
      std::mt19937 random{seed};
      std::deque<RandomPlan> plans;
      while (ran < wanted * (shape + 1) / shapes.size() && !HasFailure()) {
        RandomPlan& own =
            plans.emplace_back(on(), random, scale, static_cast<Shape>(random() % 5 % 3));
        own.runs.push_back(pool.submit(own.plan));
        if (random() % 2 == 0) {
          own.runs.push_back(pool.submit(own.plan, {.after = {own.runs.back()}}));
        }
        if (random() % 5 == 0) {
          const auto& runs = plans[random() % plans.size()].runs;
          pool.cancel(runs[random() % runs.size()]);
        }
        if (plans.size() > 3) {
          ran += settle(pool, plans.front());
          plans.pop_front();
        }
      }
      for (const RandomPlan& rest : plans) {
        ran += settle(pool, rest);
      }
    };
    const std::array<std::jthread, 3> submitters{std::jthread{submit_plans, 3 * shape},
                                                 std::jthread{submit_plans, 3 * shape + 1},
                                                 std::jthread{submit_plans, 3 * shape + 2}};
  }
  EXPECT_GE(ran, wanted);
  std::printf("%llu tasks ran\n", static_cast<unsigned long long>(ran));
}

using RandomLines = PoolTest;
INSTANTIATE_TEST_SUITE_P(On, RandomLines, device_queue_on({"cpu:4", "cuda:0"}), PoolTest::name);

// Only a plan that arrives alone runs in lanes, so each leads whatever disturbs it.
TEST_P(RandomLines, EveryTaskRunsOnceAndInOrderInLockstep) {
  const std::uint64_t wanted = tasks_wanted();
  const std::uint32_t scale = wanted > 1'000'000 ? 30 : 3;
  std::mt19937 random{1};
  for (PoolOptions shape :
       {PoolOptions{}, {.queue_capacity = 16}, {.workers_per_sm = 2, .time_slice = 300us}}) {
    shape.lockstep = true;
    auto pool = open(shape);
    std::uint64_t ran = 0;
    while (ran < wanted / 3 && !HasFailure()) {
      RandomPlan line{on(), random, scale, random() % 2 == 0 ? Shape::line : Shape::narrow};
      RandomPlan other{on(), random, scale, Shape::any};
      line.runs.push_back(pool.submit(line.plan));
      if (random() % 2 == 0) {
        other.runs.push_back(pool.submit(other.plan));
      }
      if (random() % 6 == 0) {
        pool.cancel(line.runs.back());
      } else {
        line.runs.push_back(pool.submit(line.plan, {.after = {line.runs.back()}}));
      }
      ran += settle(pool, line);
      settle(pool, other);
    }
    std::printf("%llu tasks ran\n", static_cast<unsigned long long>(ran));
  }
}

}  // namespace
}  // namespace cagtp::test
