#include "engine/harness/advice.hpp"
#include "engine/harness/comparison.hpp"
#include "engine/harness/interface/declarations.hpp"
#include "tests/support/rig.hpp"

/// Experiments that are written as functions.
namespace cagtp::test {
namespace {

struct Increase {
  static constexpr auto name = "increase";
  double* cells;
  const double* amount;
  void run_on_cpu(Core& core) const { cells[core.index()] += *amount; }
};

Registry registry_of(void (*function)(Trial&)) {
  return Registry{{experiment_of({"My_Own", function, for_every_mode<Increase>})}};
}

struct Written {
  explicit Written(void (*function)(Trial&), const Values& values = {})
      : registry{registry_of(function)},
        rig{RunConfig{registry, {.experiment = "my-own", .device = "cpu:2", .parameters = values}},
            {}} {}

  trace::Comparison verdict(const std::vector<std::string>& modes = {"queue", "grid"}) {
    rig.trial.measure(modes, {.least = 2, .most = 2});
    return compare(rig.trial, modes);
  }

  Registry registry;
  Rig rig;
};

/// Adds 1 in the first run and `later` in all others, with no check.
void drift(Trial& trial) {
  const double later = trial.parameter("later", 1.0, "");
  const bool named = trial.parameter("named", false, "");
  const Buffer<double> other{trial.device(), 1};
  const Buffer<double> cells{trial.device(), 3};
  double amount = 1;
  Plan plan;
  plan.add(3, Increase{cells.data(), &amount});
  RunHooks hooks;
  if (named) {
    hooks.outputs = {other};
  }
  trial.run(
      [&](Executor& executor) {
        executor.run(plan);
        amount = later;
      },
      hooks);
}

TEST(WrittenExperiment, DeclaresItsParametersAndGetsTheirValues) {
  Written written{[](Trial& trial) {
                    const int count = trial.parameter("Task_Count", 4, "", {1, 9});
                    const float amount = trial.parameter("amount", 0.1F, "");
                    const std::string way = trial.choice("way", {"Up", "Down"}, "");
                    const Buffer<double> cells{trial.device(), 9};
                    const double step = way == "Down" ? -amount : amount;
                    Plan plan;
                    plan.add(count, Increase{cells.data(), &step});
                    trial.run(plan, {.check = [&] { return near(cells.at(6), -0.1); },
                                     .report = [&] { trial.metric("last", cells.at(7)); }});
                  },
                  {{"task-count", "7"}, {"way", "down"}}};
  EXPECT_EQ(written.rig.trial.config().parameters.text("amount"), "0.1");
  for (const trace::ModeResult& mode : written.verdict().modes) {
    EXPECT_TRUE(mode.verified) << mode.problem;
    EXPECT_EQ(mode.tasks, 7);
    EXPECT_EQ(mode.metrics, (Metrics{{"last", 0}}));
  }
}

TEST(WrittenExperiment, WithNoCheckComparesTheModesAndSaysSo) {
  EXPECT_TRUE(Written{drift}.verdict().headline.ends_with("with each other: they agree."));
  EXPECT_TRUE(Written{drift}.verdict({"grid"}).headline.ends_with("to compare its outputs."));
  EXPECT_TRUE((Written{drift, {{"later", "1.000000000001"}}}.verdict().modes[1].verified));
  EXPECT_TRUE((Written{drift, {{"later", "2"}, {"named", "on"}}}.verdict().modes[1].verified));

  const trace::Comparison apart = Written{drift, {{"later", "1.001"}}}.verdict();
  EXPECT_FALSE(apart.modes[1].verified);
  EXPECT_TRUE(
      apart.reason.starts_with("Against queue, Buffer 2 has 1.001 at [0], and not 1 in grid"))
      << apart.reason;
}

TEST(WrittenExperiment, AModeCannotPassOnTheResultsOfAnother) {
  Written written{[](Trial& trial) {
    Buffer<int> answer{trial.device(), 1};
    trial.run(
        [&](Executor& executor) {
          if (executor.describe().pool) {
            answer.write({42});
          }
        },
        {.reset = [] {}, .check = [&] { return answer.at(0) == 42; }});
  }};
  EXPECT_EQ(written.verdict().headline, "grid gave a wrong result.");
}

TEST(WrittenExperiment, AShortRepeatFollowsAnUntimedRunOfItsOwnMode) {
  static std::string order;
  Written written{[](Trial& trial) {
    trial.run([](Executor& executor) { order += executor.describe().pool ? 'p' : 'g'; },
              {.check = [] { return true; }});
  }};
  written.verdict();
  order.clear();
  written.rig.trial.measure({"queue", "grid"}, {.least = 2, .most = 2});
  EXPECT_EQ(order, "ppggppgg");
}

TEST(WrittenExperiment, MistakesAreNamed) {
  const auto late = [](Trial& trial) {
    trial.device();
    trial.parameter("n", 1, "");
  };
  EXPECT_TRUE(refuses([&] { Written{+late}.verdict(); }, {"'n'", "too late"}));
  EXPECT_TRUE(refuses([] { Written{[](Trial&) {}}.verdict(); }, {"without calling trial.run"}));
  EXPECT_TRUE(
      refuses([] { Written{[](Trial& trial) { trial.matrix(); }}.verdict(); }, {"--input"}));
  EXPECT_TRUE(refuses([] { registry_of([](Trial& trial) { trial.parameter("sms", 1, ""); }); },
                      {"'sms'", "another name"}));
  EXPECT_TRUE(
      refuses([] { registry_of([](Trial& trial) { trial.parameter("n", 0, "", {1, 2}); }); },
              {"n must be from 1 to 2"}));
}

TEST(Advice, TriesEveryVariantAndLeavesTheComparisonAsItWas) {
  Written written{drift};
  const trace::Comparison before = written.verdict();
  const Advice advice =
      advise(written.rig.trial, {"queue", "grid"}, written.rig).value_or(Advice{});
  EXPECT_EQ(advice.tried.size(), variants.size());
  EXPECT_EQ(advice.options, "--mode " + advice.best.mode);
  EXPECT_TRUE(advice.speedup > 1 || advice.best.mode == "grid");
  EXPECT_EQ(written.rig.events.of<trace::Table>().at(0).rows.size(), variants.size());
  EXPECT_EQ(compare(written.rig.trial, {"queue", "grid"}), before);
}

}  // namespace
}  // namespace cagtp::test
