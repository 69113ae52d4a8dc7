#include <algorithm>
#include <numeric>
#include <random>

#include <gtest/gtest.h>

#include "engine/profiler/analysis/difference.hpp"
#include "engine/profiler/analysis/waits.hpp"
#include "engine/profiler/analysis/wording.hpp"

namespace cagtp::trace {
namespace {

using Category = Span::Category;

constexpr Time origin = (Time{1} << 55) + 1;
constexpr Time us = 1000;

TaskRecord task(std::uint64_t id, std::uint8_t kind, std::uint16_t worker, Time submitted,
                Time started, Time ended) {
  return {.id = id,
          .submitted = origin + submitted * us,
          .started = origin + started * us,
          .ended = origin + ended * us,
          .worker = worker,
          .sm = worker,
          .kind = kind};
}

RunIndex pool_run(const std::vector<TaskRecord>& tasks, Time end,
                  const std::vector<Dependencies>& plans = {}, std::uint32_t workers = 2) {
  RunIndex run{{.time = origin,
                .pool = true,
                .devices = {{.sms = workers, .workers_per_sm = 1}},
                .kinds = {"potrf", "gemm"}}};
  for (const Dependencies& plan : plans) {
    run.add(plan);
  }
  run.add(Tasks{.records = tasks});
  run.add(RunEnd{.time = origin + end * us});
  return run;
}

/// Handed over at 10 µs: a potrf, two gemms after it, and a potrf after both.
std::vector<TaskRecord> diamond() {
  return {task(0, 0, 0, 10, 11, 51), task(1, 1, 0, 52, 53, 63), task(2, 1, 1, 52, 54, 74),
          task(3, 0, 0, 75, 76, 96)};
}

Dependencies diamond_links() { return {.period = 4, .links = {{3, 1, 1, 2}, {1, 0, 2, 1}}}; }

std::vector<std::uint64_t> ids_of(const std::vector<TaskRecord>& tasks) {
  std::vector<std::uint64_t> ids;
  std::ranges::transform(tasks, std::back_inserter(ids), &TaskRecord::id);
  return ids;
}

const Finding* finding(const Answers& answers, const std::string& text) {
  const auto found = std::ranges::find_if(answers.findings, [&](const Finding& each) {
    return each.text.find(text) != std::string::npos;
  });
  return found == answers.findings.end() ? nullptr : &*found;
}

TEST(Findings, NameTheFirstTaskThatFailed) {
  std::vector<TaskRecord> tasks = diamond();
  tasks[3].flags = TaskRecord::failed;
  EXPECT_EQ(analyse(pool_run(tasks, 100)).findings.at(0).text, "1 task failed: potrf, task 3.");
  tasks[2].flags = TaskRecord::failed | TaskRecord::spawned;
  tasks[2].id = (std::uint64_t{1} << 52U) + 7;
  EXPECT_EQ(analyse(pool_run(tasks, 100)).findings.at(0).text,
            "2 tasks failed. The first was gemm, spawned task 7.");
}

TEST(Answers, PercentilesAreByNearestRankAndAStragglerIsFound) {
  std::vector<Time> durations(199);
  std::iota(durations.begin(), durations.end(), 101);
  durations.push_back(9000);
  std::ranges::shuffle(durations, std::mt19937{1});
  std::vector<TaskRecord> tasks;
  Time time = 0;
  for (const Time duration : durations) {
    tasks.push_back(task(tasks.size(), 1, 0, 0, time, time + duration));
    time += duration;
  }
  const Answers answers = analyse(pool_run(tasks, time));
  const Distribution& gemm = answers.distributions.at(0);
  EXPECT_EQ(gemm.name, "gemm");
  EXPECT_EQ(gemm.count, 200);
  EXPECT_EQ(gemm.total, (199 * 200 + 9000) * us);
  EXPECT_EQ((std::array{gemm.shortest, gemm.median, gemm.p90, gemm.p99, gemm.longest}),
            (std::array{101 * us, 200 * us, 280 * us, 298 * us, 9000 * us}));
  // The first bin ends at 101 × (9000 / 101)^(1 / 24) = 121.8.
  EXPECT_EQ(gemm.histogram.front(), 21);
  EXPECT_EQ(gemm.histogram.back(), 1);
  EXPECT_EQ(std::reduce(gemm.histogram.begin(), gemm.histogram.end()), 200);
  EXPECT_EQ(gemm.stragglers, 1);
  ASSERT_EQ(gemm.worst.size(), 1);
  EXPECT_EQ(gemm.worst[0].range.length(), 9000 * us);
  EXPECT_NE(finding(answers, "gemm has 1 straggler"), nullptr);
}

TEST(Answers, ATaskWaitsForWhatWasSpawnedAndThePathEndsThere) {
  // A potrf spawns two gemms, and another potrf waits for all three.
  std::vector tasks{task(0, 0, 0, 0, 0, 5), task(100, 1, 0, 4, 6, 20), task(101, 1, 1, 4, 6, 80),
                    task(1, 0, 1, 81, 82, 100)};
  tasks[1].flags = tasks[2].flags = TaskRecord::spawned;
  const Answers answers = analyse(pool_run(tasks, 100, {{.period = 2, .links = {{1, 0, 1, 1}}}}));
  const CriticalPath path = answers.path.value_or(CriticalPath{});
  EXPECT_EQ(ids_of(path.tasks), (std::vector<std::uint64_t>{101, 1}));
  EXPECT_EQ(path.between, 2 * us);
  EXPECT_TRUE(path.cut_short && path.inferred);
  const TimeParts first = answers.workers.value_or(WorkersTime{}).each.at(0).parts;
  EXPECT_EQ(first.dependency, 61 * us);
  EXPECT_EQ(first.host, 19 * us);
}

TEST(Answers, ADiamondIsAccountedForWhetherItsLinksAreRecordedOrInferred) {
  for (const bool recorded : {true, false}) {
    const Answers answers = analyse(pool_run(
        diamond(), 100, recorded ? std::vector{diamond_links()} : std::vector<Dependencies>{}));
    const WorkersTime workers = answers.workers.value_or(WorkersTime{});
    const CriticalPath path = answers.path.value_or(CriticalPath{});
    EXPECT_EQ(answers.inferred, !recorded);
    EXPECT_EQ(path.inferred, !recorded);
    const auto parts = [&](std::size_t worker) {
      const TimeParts& own = workers.each.at(worker).parts;
      return std::array{own.running / us, own.dependency / us, own.host / us, own.dispatch / us};
    };
    EXPECT_EQ(parts(0), (std::array<Time, 4>{70, 11, 14, 5}));
    EXPECT_EQ(parts(1), (std::array<Time, 4>{20, 42, 35, 3}));
    EXPECT_EQ(ids_of(path.tasks), (std::vector<std::uint64_t>{0, 2, 3}));
    EXPECT_EQ(path.between, 5 * us);
    EXPECT_EQ(path.work_bound, 45 * us);
    EXPECT_EQ(path.lower_bound(), 80 * us);

    const Finding* idle = finding(answers, "idle for 30% of the run while potrf ran");
    ASSERT_NE(idle, nullptr);
    EXPECT_EQ(std::get<TaskRecord>(idle->evidence.item).id, 0);
  }
}

TEST(Answers, TheBoundIsTheLongestChainEvenIfAnotherEndedLast) {
  const Answers answers = analyse(
      pool_run({task(0, 0, 0, 0, 0, 30), task(1, 0, 0, 30, 30, 60), task(2, 1, 1, 0, 65, 70)}, 70,
               {{.period = 3, .links = {{1, 0}}}}));
  const CriticalPath path = answers.path.value_or(CriticalPath{});
  EXPECT_EQ(ids_of(path.tasks), (std::vector<std::uint64_t>{2}));
  EXPECT_EQ(path.lower_bound(), 60 * us);
}

TEST(Answers, WithoutDependenciesTheBoundIsAtLeastTheLongestTask) {
  const Answers answers =
      analyse(pool_run({task(0, 0, 0, 0, 0, 60), task(1, 1, 1, 0, 65, 70)}, 70));
  EXPECT_EQ(answers.path.value_or(CriticalPath{}).lower_bound(), 60 * us);
}

TEST(Answers, RoundsFollowOneAnotherUntilTheNextPlan) {
  const RunIndex run = pool_run(
      {task(7, 0, 0, 0, 0, 10), task(8, 0, 1, 0, 0, 20), task(9, 0, 0, 21, 22, 40),
       task(10, 0, 1, 21, 22, 30), task(11, 1, 1, 0, 30, 35)},
      40, {{.first = 7, .period = 2, .rounds = 4'000'000'000}, {.first = 11, .period = 1}});
  const CriticalPath path = analyse(run).path.value_or(CriticalPath{});
  EXPECT_EQ(ids_of(path.tasks), (std::vector<std::uint64_t>{8, 9}));
  EXPECT_EQ(path.chain_bound, 38 * us);
  EXPECT_EQ(ids_of(awaited_by(run, task(10, 0, 1, 21, 22, 30), 9).tasks),
            (std::vector<std::uint64_t>{8, 7}));
  EXPECT_TRUE(awaited_by(run, task(11, 1, 1, 0, 30, 35), 9).tasks.empty());
}

TEST(Answers, ATaskNamesWhatItWaitedFor) {
  const Awaited recorded = awaited_by(pool_run(diamond(), 100, {diamond_links()}), diamond()[3], 9);
  EXPECT_EQ(ids_of(recorded.tasks), (std::vector<std::uint64_t>{2, 1}));
  EXPECT_FALSE(recorded.inferred);
  const Awaited inferred = awaited_by(pool_run(diamond(), 100), diamond()[3], 9);
  EXPECT_EQ(ids_of(inferred.tasks), (std::vector<std::uint64_t>{2}));
  EXPECT_TRUE(inferred.inferred);
  EXPECT_TRUE(awaited_by(pool_run(diamond(), 100), diamond()[0], 9).tasks.empty());
}

TEST(Answers, ASlowHostStarvesTheWorkers) {
  std::vector<TaskRecord> tasks;
  for (Time time = 0; time < 1000; time += 100) {
    tasks.push_back(task(tasks.size(), 0, 0, time + 89, time + 90, time + 100));
  }
  const Answers answers = analyse(pool_run(tasks, 1000, {}, 1));
  const TimeParts total = answers.workers.value_or(WorkersTime{}).total;
  EXPECT_EQ(total.host, 890 * us);
  EXPECT_EQ(total.dependency, 0);
  EXPECT_NE(finding(answers, "starved by the host for 89%"), nullptr);
}

TEST(Answers, ThePartsOfEveryWorkerAddUpToAnyRange) {
  std::mt19937 random{3};
  const auto below = [&](unsigned limit) { return static_cast<Time>(random() % limit); };
  RunIndex run{{.time = origin, .pool = true, .devices = {{.sms = 4, .workers_per_sm = 2}}}};
  Tasks tasks;
  for (std::uint16_t worker = 0; worker < 4; ++worker) {
    for (Time time = -20; time < 2000; time = (tasks.records.back().ended - origin) / us) {
      const Time started = time + below(30);
      tasks.records.push_back(
          task(random() % 500, 0, worker, started - below(40), started, started + below(20)));
    }
  }
  run.add(tasks);
  run.add(Gap{.from = origin + 500 * us, .to = origin + 700 * us, .dropped = 5});
  run.add(Gap{.from = origin + 650 * us, .to = origin + 800 * us, .dropped = 5});
  for (int trial = 0; trial < 40; ++trial) {
    if (trial == 20) {
      run.add(Dependencies{.period = 50, .rounds = 10, .links = {{3, 9, 4, 4}, {9, 3, 4, 4}}});
    }
    const Time from = below(1000) * us;
    const Range range{from, from + (1 + below(1000)) * us};
    const WorkersTime workers = analyse(run, {range}).workers.value_or(WorkersTime{});
    Time running = 0;
    for (const TaskRecord& each : tasks.records) {
      running += std::max<Time>(
          std::min(each.ended - origin, range.to) - std::max(each.started - origin, range.from), 0);
    }
    EXPECT_EQ(workers.total.running, running);
    EXPECT_EQ(workers.total.whole(), 8 * range.length());
    for (const WorkerTime& worker : workers.each) {
      EXPECT_EQ(worker.parts.whole(), range.length());
      for (const PartName& name : part_names) {
        EXPECT_GE(worker.parts.*name.part, 0);
      }
    }
  }
}

TEST(Answers, IdleTimeInAGapIsNotRecorded) {
  RunIndex run = pool_run(diamond(), 100, {diamond_links()});
  for (const auto& [from, to] : {std::pair{2, 5}, {20, 30}, {50, 53}}) {
    run.add(Gap{.from = origin + from * us, .to = origin + to * us, .dropped = 1});
  }
  const WorkersTime workers = analyse(run).workers.value_or(WorkersTime{});
  const TimeParts& parts = workers.each.at(1).parts;
  EXPECT_EQ((std::array{parts.dependency, parts.host, parts.dispatch, parts.unrecorded}),
            (std::array{(42 - 11) * us, (35 - 3) * us, (3 - 2) * us, 16 * us}));
  EXPECT_EQ(workers.idle_behind.at(0), (60 - 11) * us);
}

TEST(Answers, ARangeAndAUnitNarrowTheTasks) {
  const RunIndex run = pool_run(diamond(), 100);
  const Answers ranged = analyse(run, {Range{51 * us, 76 * us}});
  ASSERT_EQ(ranged.distributions.size(), 1);
  EXPECT_EQ(ranged.distributions[0].total, 30 * us);
  EXPECT_EQ(analyse(run, {.unit = {{0, 1}}}).distributions.at(0).total, 20 * us);
}

TEST(Answers, LaunchGapsAreToldFromALateHost) {
  const auto span = [](Category category, std::uint32_t correlation, Time started, Time ended) {
    return Span{origin + started * us, origin + ended * us, 0,       0,
                correlation,           correlation,         category};
  };
  RunIndex run{{.time = origin}};
  run.add(Spans{.names = {"k"},
                .spans = {span(Category::kernel, 1, 10, 30), span(Category::kernel, 2, 20, 25),
                          span(Category::api, 3, 5, 8), span(Category::kernel, 3, 35, 45),
                          span(Category::copy, 4, 45, 55), span(Category::api, 5, 85, 90),
                          span(Category::kernel, 5, 100, 110)}});
  const Answers answers = analyse(run);
  const LaunchGaps gaps = answers.launches.value_or(LaunchGaps{});
  EXPECT_EQ((std::array{gaps.span, gaps.busy, gaps.launching, gaps.host}),
            (std::array{100 * us, 50 * us, 20 * us, 30 * us}));
  EXPECT_EQ(gaps.longest.range, (Range{85 * us, 100 * us}));
  EXPECT_NE(finding(answers, "at most 1.25× as fast"), nullptr);
  EXPECT_DOUBLE_EQ(gaps.speedup_with_host(), 2);
}

TEST(Answers, ASimulatedRunReadsInCyclesAndNamesItsStalls) {
  RunIndex run{{.cycles = true}};
  run.add(Lanes{.names = {{Category::stage, 0, 3, "distance"}}});
  run.add(Spans{.names = {"busy", "stalled: output full"},
                .spans = {{0, 3000, 0, 0, 0, 3, Category::stage},
                          {3000, 4000, 0, 1, 0, 3, Category::stage}}});
  const Answers answers = analyse(run);
  EXPECT_NE(finding(answers, "distance was stalled for 25%"), nullptr);
  EXPECT_EQ(time_text(answers.distributions.at(0).total, answers.cycles), "3,000 cycles");
  EXPECT_FALSE(difference(answers, Answers{}).has_value());
}

TEST(Answers, TwoRunsDifferByKind) {
  const Difference result = difference(analyse(pool_run(diamond(), 100)),
                                       analyse(pool_run({task(0, 1, 0, 0, 0, 100)}, 120)))
                                .value_or(Difference{});
  EXPECT_EQ(result.duration - result.baseline_duration, -20 * us);
  ASSERT_EQ(result.rows.size(), 2);
  EXPECT_EQ(result.rows[0].name, "gemm");
  EXPECT_EQ(result.rows[0].change(), -70 * us);
  EXPECT_EQ(result.rows[1].baseline.count, 0);
  EXPECT_EQ(result.rows[1].change(), 60 * us);
}

}  // namespace
}  // namespace cagtp::trace
