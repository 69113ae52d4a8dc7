#include <map>
#include <numeric>
#include <set>

#include "engine/launches/launches.hpp"
#include "engine/pool/pool_executor.hpp"
#include "engine/profiler/analysis/stats.hpp"
#include "engine/runtime/recorder.hpp"
#include "tests/pool/fixture.hpp"
#include "tests/support/errors.hpp"

/// What a plan means in every mode, pool or standard.
namespace cagtp::test {
namespace {

using ModeCase = std::tuple<std::string, std::string>;

std::vector<ModeCase> every_mode() {
  std::vector<ModeCase> cases;
  for (const std::string id : {"cpu:3", "cuda:0"}) {
    for (const Variant variant : variants) {
      cases.emplace_back(id, name_of(variant));
    }
    for (const Standard mode : standards) {
      if (mode != Standard::graph || id == "cuda:0") {
        cases.emplace_back(id, name_of(mode));
      }
    }
  }
  return cases;
}

class EveryMode : public testing::TestWithParam<ModeCase> {
 protected:
  void SetUp() override { CAGTP_NEED_DEVICE(std::get<0>(GetParam())) }

  static Device on() { return device(std::get<0>(GetParam())); }

  static std::unique_ptr<Executor> open() {
    for (const Standard mode : standards) {
      if (name_of(mode) == std::get<1>(GetParam())) {
        return open_launches(mode, on(), all_tasks());
      }
    }
    const Variant variant = *std::ranges::find(variants, std::string_view{std::get<1>(GetParam())},
                                               [](Variant v) { return name_of(v); });
    return std::make_unique<PoolExecutor>(on(), all_tasks(), PoolOptions{.variant = variant});
  }
};
INSTANTIATE_TEST_SUITE_P(On, EveryMode, testing::ValuesIn(every_mode()), [](const auto& own) {
  return test_name(std::get<0>(own.param) + "_" + std::get<1>(own.param));
});

TEST_P(EveryMode, BatchesAndTasksKeepTheirOrderOverRoundsAndReplays) {
  constexpr std::uint32_t n = 300;
  const Cells cells{on(), n};
  const auto executor = open();
  Plan plan;
  const Step first = plan.add(n, Add{cells.data(), 1});
  const Step nothing = plan.add(0, Fail{0}, {.after = {first}});
  const Step second = plan.add(n, Add{cells.data(), 2}, {.after = {nothing}});
  // Task i has index i, so its own descriptor points back to make it update cell n - 1 - i.
  const Step third = plan.generate(n, [&](std::size_t i) {
    return Add{cells.data() + (n - 1 - i) - i, static_cast<std::uint32_t>(i)};
  });
  for (std::uint32_t i = 0; i < n; ++i) {
    plan.order(second[n - 1 - i], third[i]);
  }
  plan.repeat(3);
  executor->run(plan);
  executor->run(plan);
  executor->run(Plan{});
  std::vector<std::uint32_t> expected(n);
  for (std::uint32_t i = 0; i < n; ++i) {
    for (int round = 0; round < 6; ++round) {
      expected[i] = ((expected[i] * 3 + 1) * 3 + 2) * 3 + (n - 1 - i);
    }
  }
  EXPECT_EQ(cells.read(), expected);
}

TEST_P(EveryMode, LoopEndsOnADeviceFlagOrAtItsLimit) {
  Buffer<int> count{on(), std::vector{25}};
  const Buffer<int> flag{on(), 1};
  const auto executor = open();
  Plan plan;
  plan.add(Countdown{count.data(), flag.data()});
  plan.repeat_until(flag, 20);
  executor->run(plan);
  EXPECT_EQ(count.at(0), 5);
  executor->run(plan);
  EXPECT_EQ(count.at(0), 0);
}

TEST_P(EveryMode, RunsThatShareAFlagClearItAndTakeTurns) {
  const Buffer<int> counts{on(), std::vector{1, 7, 7}};
  const Buffer<int> flag{on(), std::vector{1}};
  const Cells cell{on(), 1};
  const auto executor = open();
  Plan sets;
  sets.add(Countdown{counts.data(), flag.data()});
  sets.repeat_until(flag, 20);
  Plan never_writes;
  never_writes.add(Add{cell.data(), 1});
  never_writes.repeat_until(flag, 3);
  Plan wide;  // its rounds end in two batches, one of them through an empty one
  wide.add(0, Fail{0}, {.after = {wide.add(Countdown{counts.data() + 1, flag.data()})}});
  wide.add(300, Fail{300});
  wide.repeat_until(flag, 20);
  for (const Plan* plan : {&sets, &never_writes, &wide, &never_writes}) {
    executor->start(*plan);
  }
  executor->finish();
  EXPECT_EQ(counts.read(), (std::vector{0, 0, 7}));
  EXPECT_EQ(cell.at(0), 364);
}

TEST_P(EveryMode, EveryTuningGivesTheSameResultForAPrimeNumberOfRounds) {
  constexpr std::uint32_t rounds = 521;
  const auto executor = open();
  for (std::size_t tuning = 0; tuning < std::max<std::size_t>(executor->tunings().size(), 1);
       ++tuning) {
    executor->tune(tuning);
    const Cells cells{on(), 2};
    Plan plan;
    const Step left = plan.add(Add{cells.data(), 1});
    const Step right = plan.add(Add{cells.data() + 1, 2});
    plan.add(2, Add{cells.data(), 5}, {.after = {left, right}});
    plan.repeat(rounds);
    executor->run(plan);
    std::vector<std::uint32_t> expected(2);
    for (std::uint32_t round = 0; round < rounds; ++round) {
      expected = {(expected[0] * 3 + 1) * 3 + 5, (expected[1] * 3 + 2) * 3 + 5};
    }
    EXPECT_EQ(cells.read(), expected) << tuning;
  }
}

TEST_P(EveryMode, ATaskShowsAsRunningUntilItEnds) {
  Barrier barrier{on()};
  const auto executor = open();
  Events events;
  executor->rest();
  Recorder recorder{events, executor->describe(), on()};
  executor->record_to(&recorder);
  recorder.begin();
  Plan plan;
  plan.add(barrier.task());
  std::thread running{[&] { executor->run(plan); }};
  const auto frames_in_task = [&] {
    auto frames = events.of<trace::Occupancy>();
    std::erase_if(frames, [](const trace::Occupancy& frame) {
      return frame.workers.empty() || frame.workers[0].running_since == 0 ||
             frame.workers[0].running_since > frame.from;
    });
    return frames;
  };
  for (int tries = 0; tries < 2000 && frames_in_task().size() < 3; ++tries) {
    std::this_thread::sleep_for(10ms);
  }
  const auto frames = frames_in_task();
  barrier.open();
  running.join();
  executor->rest();
  executor->record_to(nullptr);
  recorder.finish();

  const trace::TaskRecord task = events.tasks().at(0);
  ASSERT_GE(frames.size(), 3);
  for (const trace::Occupancy& frame : frames) {
    const trace::WorkerLoad& load = frame.workers.at(0);
    EXPECT_GE(load.busy, frame.to - frame.from);
    EXPECT_EQ(load.tasks, 0);
    EXPECT_EQ(std::tie(load.worker, load.sm, load.running_kind),
              std::tie(task.worker, task.sm, task.kind));
    EXPECT_LT(std::abs(load.running_since - task.started), 1000);
  }
  trace::Time busy = 0;
  for (const auto& frame : events.of<trace::Occupancy>()) {
    busy += frame.workers.empty() ? 0 : frame.workers[0].busy;
  }
  EXPECT_EQ(busy, task.ended - task.started);
}

TEST_P(EveryMode, HostStepSeesAndChangesResults) {
  Cells cell{on(), 1};
  const auto executor = open();
  Plan plan;
  const Step before = plan.add(Add{cell.data(), 1});
  const Step host = plan.add_host_step([&] { cell.write(std::vector{cell.at(0) + 10}); }, {before});
  plan.add(Add{cell.data(), 2}, {.after = {host}});
  plan.repeat(2);
  executor->run(plan);
  EXPECT_EQ(cell.at(0), 350);  // 1, 11, 35; 106, 116, 350

  plan.clear();
  plan.add(Add{cell.data(), 1},
           {.after = {plan.add_host_step([] { throw std::runtime_error{"no space"}; })}});
  EXPECT_TRUE(refuses<TaskFailed>([&] { executor->run(plan); }, {"host step", "no space"}));
  EXPECT_EQ(cell.at(0), 350);
}

TEST_P(EveryMode, CompletionQueuesReceiveEachOfTheirTasks) {
  const Cells cells{on(), 90};
  const auto executor = open();
  Plan plan;
  plan.add(50, Add{cells.data(), 7}, {.completion_queue = 3});
  plan.add(40, Add{cells.data() + 50, 8}, {.completion_queue = 0});
  executor->start(plan);
  std::multiset<std::uint32_t> seen;
  while (const auto completion = executor->next_completion(3)) {
    EXPECT_EQ(completion->batch, 0);
    EXPECT_EQ(cells.at(completion->index), 7);
    seen.insert(completion->index);
  }
  executor->finish();
  while (const auto completion = executor->next_completion(0)) {
    seen.insert(50 + completion->index);
  }
  std::vector<std::uint32_t> expected(90);
  std::iota(expected.begin(), expected.end(), 0U);
  EXPECT_EQ(std::vector(seen.begin(), seen.end()), expected);
}

TEST_P(EveryMode, FailureIsNamedAndTheExecutorGoesOn) {
  const Cells cells{on(), 4};
  const auto executor = open();
  Plan plan;
  plan.add(8, Fail{5});
  EXPECT_TRUE(refuses<TaskFailed>([&] { executor->run(plan); }, {"'fail'", "index 5", "pivot"}));
  plan.clear();
  plan.add(Tree{cells.data(), 0, 4, 3, false});
  if (executor->describe().pool) {
    executor->run(plan);
    EXPECT_EQ(cells.read(), std::vector<std::uint32_t>(4, 1));
  } else {
    EXPECT_TRUE(refuses<TaskFailed>([&] { executor->run(plan); }, {"'tree'", "only a pool"}));
  }
}

TEST_P(EveryMode, TraceHasEachTaskOnceInsideItsKernelAndChangesNothing) {
  const Cells traced{on(), 400};
  const Cells plain{on(), 400};
  const Buffer<int> count{on(), std::vector{5}};
  const Buffer<int> flag{on(), 1};
  const auto executor = open();
  const auto plan_for = [](const Cells& cells) {
    Plan plan;
    plan.add(400, Add{cells.data(), 2}, {.after = {plan.add(400, Add{cells.data(), 1})}});
    plan.repeat(3);
    return plan;
  };
  Plan loop;
  loop.add(Countdown{count.data(), flag.data()});
  loop.repeat_until(flag, 9);

  Events events;
  executor->rest();
  Recorder recorder{events, executor->describe(), on()};
  executor->record_to(&recorder);
  recorder.begin();
  executor->run(plan_for(traced));
  executor->run(loop);
  executor->rest();
  executor->record_to(nullptr);
  recorder.finish();
  executor->run(plan_for(plain));
  EXPECT_EQ(traced.read(), plain.read());

  const auto tasks = events.tasks();
  const auto begin = events.of<trace::RunBegin>().at(0);
  const auto end = events.of<trace::RunEnd>().at(0);
  ASSERT_EQ(tasks.size(), 2405);
  EXPECT_EQ(end.tasks, 2405);
  std::set<std::uint64_t> ids;
  std::map<int, trace::Time> lane_ends;
  for (const auto& task : tasks) {
    ids.insert(task.id);
    ASSERT_LE(lane_ends[task.worker], task.started);
    ASSERT_LE(task.started, lane_ends[task.worker] = task.ended);
    ASSERT_LE(begin.time, task.submitted + end.clock_error);
    ASSERT_LE(task.submitted, task.started + end.clock_error);
    ASSERT_LE(task.ended, (task.collected() != 0 ? task.collected() : end.time) + end.clock_error);
    ASSERT_EQ(task.filled() != 0, task.collected() != 0);
    if (task.filled() != 0) {
      ASSERT_LE(task.submitted, task.filled());
      ASSERT_LE(task.filled(), task.started + end.clock_error);
    }
  }
  EXPECT_EQ(ids.size(), 2405);

  if (on().has_gpu()) {
    trace::StatsBuilder stats;
    stats.add(begin);
    stats.add(trace::Tasks{.records = tasks});
    for (const auto& spans : events.of<trace::Spans>()) {
      stats.add(spans);
    }
    stats.add(end);
    EXPECT_EQ(stats.stats().runs.at(0).tasks_outside_kernels, 0) << recorder.cupti_problem();
    EXPECT_LT(end.clock_error, 20'000);
  }
}

}  // namespace
}  // namespace cagtp::test
