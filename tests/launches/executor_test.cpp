#include <map>
#include <numeric>
#include <set>

#include "engine/launches/executors.hpp"
#include "engine/launches/launches.hpp"
#include "engine/pool/residency.hpp"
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
    return open_executor(std::get<1>(GetParam()), on(), all_tasks(), {});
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
  executor->run(plan);
  EXPECT_EQ(cells.read(), std::vector<std::uint32_t>(4, 1));
}

TEST_P(EveryMode, OnlyTheDependantsOfAFailedTaskAreSkipped) {
  const Cells cells{on(), 26};
  const auto executor = open();
  for (const std::uint32_t failing : {5, 8}) {
    bool stepped = false;
    Plan plan;
    const Step first = plan.add(8, Fail{failing});
    const Step second = plan.add(8, Add{cells.data(), 1}, {.completion_queue = 0});
    const Step third = plan.add(8, Add{cells.data() + 8, 1});
    for (std::size_t i = 0; i < 8; ++i) {
      plan.order(first[i], second[i]);
      plan.order(second[i], third[7 - i]);
    }
    const Step host =
        plan.add_host_step([&] { stepped = true; }, {plan.add(0, Fail{0}, {.after = {third}})});
    plan.add(Add{cells.data() + 16, 1}, {.after = {host}});
    plan.add(Add{cells.data() + 17, 1});
    if (failing == 8) {
      executor->run(plan);
      EXPECT_TRUE(stepped);
      continue;
    }
    EXPECT_TRUE(refuses<TaskFailed>([&] { executor->run(plan); }, {"index 5"}));
    std::vector<std::uint32_t> expected(26);
    std::fill_n(expected.begin(), 18, 1);
    expected[5] = expected[8 + 2] = expected[16] = 0;
    EXPECT_EQ(cells.read(), expected);
    EXPECT_FALSE(stepped);
    while (const auto completion = executor->next_completion(0)) {
      EXPECT_EQ(completion->failed, completion->index == 5);
    }
  }
  EXPECT_EQ(cells.at(16), 1);
}

TEST_P(EveryMode, AFailureStopsARepeatingPlanEachTimeThatItRuns) {
  const Cells cell{on(), 1};
  const Buffer<int> flag{on(), 1};
  const auto executor = open();
  Plan plan;
  plan.add(Fail{0}, {.after = {plan.add(Add{cell.data(), 1})}});
  plan.repeat(5);
  for (const std::uint32_t expected : {1, 4, 13, 40}) {
    EXPECT_TRUE(refuses<TaskFailed>([&] { executor->run(plan); }, {"pivot"}));
    EXPECT_EQ(cell.at(0), expected);
    if (expected == 4) {
      plan.repeat_until(flag, 5);
    }
  }
}

TEST_P(EveryMode, SpawnedTasksOfSeveralTypesEachRunOnce) {
  constexpr std::uint32_t size = 6000;
  const auto executor = open();
  for (std::size_t tuning = 0; tuning < std::max<std::size_t>(executor->tunings().size(), 1);
       ++tuning) {
    executor->tune(tuning);
    const Cells cells{on(), size + 50};
    Plan plan;
    plan.add(Tree{cells.data(), 0, size, 9, true});
    plan.add(Tree{cells.data() + size, 0, 50, 1, false});
    executor->run(plan);
    EXPECT_EQ(cells.read(), std::vector<std::uint32_t>(size + 50, 1)) << tuning;
  }
}

TEST_P(EveryMode, WhatWaitsForAParentWaitsForItsFamilyInEveryKindOfLoop) {
  constexpr Member::Family first{0, 40};
  constexpr Member::Family second{40, 7};
  constexpr Member::Family third{47, 1};
  std::vector<std::uint32_t> words(96);
  std::iota(words.begin() + 48, words.end(), 0);
  const Cells cells{on(), words};
  const Buffer<int> count{on(), std::vector{3}};
  const Buffer<int> flag{on(), 1};
  const auto executor = open();
  Plan plan;
  const Step a = plan.add(Member{cells.data(), first, {}, 0, 48});
  const Step b = plan.add(Member{cells.data(), second, {first}, 0, 48}, {.after = {a}});
  plan.add(Member{cells.data(), third, {first, second}, 0, 48}, {.after = {b}});
  plan.repeat(2);
  executor->run(plan);
  plan.add(Countdown{count.data(), flag.data()});
  plan.repeat_until(flag, 9);
  executor->run(plan);
  std::fill_n(words.begin(), 48, 5);
  EXPECT_EQ(cells.read(), words);
}

TEST_P(EveryMode, TraceHasSpawnedTasksAndWhatEachTaskWaitedFor) {
  const Cells cells{on(), 110};
  const auto executor = open();
  Plan before;
  before.add(3, Add{cells.data() + 100, 1});
  Plan plan;
  plan.add(4, Add{cells.data() + 104, 1},
           {.after = {plan.add(Tree{cells.data(), 0, 100, 3, false})}});

  Events events;
  executor->rest();
  Recorder recorder{events, executor->describe(), on()};
  executor->record_to(&recorder);
  recorder.begin();
  executor->run(before);
  executor->run(plan);
  executor->rest();
  executor->record_to(nullptr);
  recorder.finish();

  std::map<std::uint64_t, trace::TaskRecord> by_id;
  int spawned = 0;
  for (const auto& task : events.tasks()) {
    by_id[task.id] = task;
    spawned += (task.flags & trace::TaskRecord::spawned) != 0 ? 1 : 0;
  }
  EXPECT_EQ(by_id.size(), 107);
  EXPECT_EQ(spawned, 99);
  const trace::Dependencies waits = events.of<trace::Dependencies>().back();
  ASSERT_EQ(waits.links, (std::vector<trace::Link>{{1, 0, 4, 1}}));
  EXPECT_EQ(executor->describe().kinds.at(by_id.at(waits.first).kind), "tree");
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

TEST(GpuLaunches, GoOnAfterTooLargeAGenerationAndAfterACancelledOne) {
  CAGTP_NEED_DEVICE("cuda:0")
  constexpr std::uint32_t size = 16'000'000;
  for (const Standard mode : standards) {
    const Cells cells{cuda(), size + 31};
    const auto executor = open_launches(mode, cuda(), all_tasks());
    Plan plan;
    plan.add(Add{cells.data() + size + 30, 1},
             {.after = {plan.add(Tree{cells.data(), 0, size, 4000, false})}});
    EXPECT_TRUE(refuses<TaskFailed>([&] { executor->run(plan); }, {"one generation"}));
    EXPECT_EQ(cells.at(size + 30), 0);

    plan.clear();
    plan.add(Tree{cells.data(), 0, size, 1, false});
    executor->start(plan);
    executor->cancel();
    EXPECT_THROW(executor->finish(), Cancelled);
    EXPECT_EQ(cells.at(size - 1), 0);

    plan.clear();
    plan.add(Tree{cells.data() + size, 0, 30, 2, false});
    executor->run(plan);
    std::vector<std::uint32_t> visits(30);
    cells.read(visits, size);
    EXPECT_EQ(visits, std::vector<std::uint32_t>(30, 1));
  }
}

class Executors : public testing::TestWithParam<std::string> {
 protected:
  void SetUp() override { CAGTP_NEED_DEVICE(GetParam()) }
};
INSTANTIATE_TEST_SUITE_P(On, Executors, testing::Values("cpu:2", "cuda:0"),
                         [](const auto& own) { return test_name(own.param); });

TEST_P(Executors, TheFastestIsChosenFromAllModesAndLeavesTheInputReset) {
  const Device on = device(GetParam());
  Cells cells{on, 20};
  Plan plan;
  plan.add(Tree{cells.data(), 0, 20, 2, false});
  const auto fastest = fastest_executor(on, all_tasks(), plan,
                                        [&] { cells.write(std::vector<std::uint32_t>(20)); }, {});
  fastest.executor->run(plan);
  EXPECT_EQ(cells.read(), std::vector<std::uint32_t>(20, 1));
  EXPECT_EQ(fastest.executor->describe().mode, fastest.timed.front().mode);
  EXPECT_GE(std::ranges::count(fastest.timed, "device-queue", &ModeSetting::mode), 1);
  for (const ModeSetting& setting : fastest.timed) {
    EXPECT_TRUE(setting.mode != "grid" || fastest.timed.front().seconds <= setting.seconds);
  }
  EXPECT_TRUE(refuses([&] { open_executor("grids", on, all_tasks(), {}); }, {"grids", "queue"}));
}

TEST(PoolSettings, OnAGpuTheDefaultComesFirstAndNoneTwice) {
  CAGTP_NEED_DEVICE("cuda:0")
  const Device gpu = cuda(0);
  const auto settings = pool_settings(gpu, all_tasks());
  EXPECT_EQ(settings.front().mode, name_of(PoolOptions{}.variant));
  EXPECT_EQ(settings.front().workers_per_sm,
            with_workers_chosen({}, gpu, all_tasks()).workers_per_sm);
  std::set<std::pair<std::string, int>> distinct;
  for (const ModeSetting& setting : settings) {
    distinct.emplace(setting.mode, setting.workers_per_sm);
  }
  EXPECT_EQ(distinct.size(), settings.size());
  EXPECT_TRUE(distinct.contains({settings.front().mode, 1}));
}

}  // namespace
}  // namespace cagtp::test
