#include <algorithm>
#include <array>
#include <cmath>
#include <map>
#include <numeric>
#include <random>
#include <set>
#include <tuple>

#include <gtest/gtest.h>

#include "engine/profiler/analysis/answers.hpp"
#include "engine/profiler/index/history.hpp"
#include "engine/profiler/index/occupancy.hpp"
#include "engine/profiler/index/search.hpp"
#include "tests/support/constructed.hpp"

namespace cagtp::trace {
namespace {

using testing::constructed_origin;

/// Durations and pauses over four decades, and some of no length at all.
std::vector<TaskRecord> random_lane(unsigned seed, std::size_t count) {
  std::mt19937 random{seed};
  const auto length = [&] {
    return static_cast<Time>(std::pow(10, std::uniform_real_distribution{-0.3, 4.0}(random)));
  };
  std::vector<TaskRecord> tasks;
  Time time = constructed_origin;
  for (std::uint64_t id = 0; id < count; ++id) {
    const Time started = time + length();
    time = started + length();
    tasks.push_back({.id = id, .submitted = started, .started = started, .ended = time});
  }
  return tasks;
}

Lane<TaskRecord> lane_of(const std::vector<TaskRecord>& tasks) {
  Lane<TaskRecord> lane;
  for (const TaskRecord& task : tasks) {
    lane.insert(task);
  }
  return lane;
}

History history_of(const std::vector<Event>& events, History::Bound bound = {}) {
  History history{bound};
  for (const Event& event : events) {
    history.add(event);
  }
  return history;
}

std::vector<TaskRecord> tasks_of(const RunIndex& run) {
  std::vector<TaskRecord> tasks;
  for (const WorkerLane& lane : run.lanes()) {
    tasks.insert(tasks.end(), lane.tasks.items().begin(), lane.tasks.items().end());
  }
  std::ranges::sort(tasks, {}, [](const auto& task) { return std::tuple{task.started, task.id}; });
  return tasks;
}

std::vector<Event> replayed(const History& history) {
  std::vector<Pass> passes;
  for (const auto& pass : history.passes()) {
    passes.push_back(*pass);
  }
  std::vector<Event> events;
  replay(passes, [&](const Event& event) { events.push_back(event); });
  return events;
}

TEST(Lane, SlicesHoldEveryItemInViewOnceAndAreBoundedByThePixels) {
  const std::vector<TaskRecord> tasks = random_lane(1, 20'000);
  const Lane<TaskRecord> lane = lane_of(tasks);
  std::mt19937 random{2};
  for (Time span = 20; span < 200'000'000; span *= 3) {
    const Time from = tasks[random() % tasks.size()].started - span / 3;
    const Window window{from, from + span, 300};
    std::size_t expected = 0;
    double covered = 0;
    for (const TaskRecord& task : tasks) {
      if (task.ended >= window.from && task.started < window.to) {
        ++expected;
        covered += static_cast<double>(task.ended - task.started) * 300 / static_cast<double>(span);
      }
    }

    std::vector<Slice> slices;
    lane.sample(window, [&](const Slice& slice) { slices.push_back(slice); });
    std::size_t count = 0;
    double busy = 0;
    for (const Slice& slice : slices) {
      count += slice.count;
      busy += slice.busy;
      const double x =
          static_cast<double>(tasks[slice.item].started - from) * 300 / static_cast<double>(span);
      EXPECT_TRUE(x >= slice.left - 1e-6 && x <= slice.right + 1e-6);
      EXPECT_TRUE(slice.count == 1 || slice.right - slice.left < 2);
    }
    EXPECT_EQ(count, expected) << span;
    EXPECT_NEAR(busy, covered, 1e-6 * covered + 1e-9) << span;
    EXPECT_LE(slices.size(), 2 * 300 + 2) << span;
  }
}

TEST(Lane, NearestAgreesWithAScan) {
  const std::vector<TaskRecord> tasks = random_lane(3, 300);
  const Lane<TaskRecord> lane = lane_of(tasks);
  for (Time time = constructed_origin - 500; time < tasks.back().ended + 500; time += 97) {
    const auto distance = [time](const TaskRecord& task) {
      return std::max({task.started - time, time - task.ended, Time{0}});
    };
    const Time least = distance(std::ranges::min(tasks, {}, distance));
    const TaskRecord* found = lane.nearest(time, 200);
    ASSERT_EQ(found != nullptr ? distance(*found) : -1, least <= 200 ? least : -1) << time;
  }
}

TEST(Lane, ItemsThatComeOutOfOrderAreSorted) {
  std::vector<TaskRecord> tasks = random_lane(4, 200);
  const Time busy = lane_of(tasks).busy();
  std::ranges::shuffle(tasks, std::mt19937{5});
  const Lane<TaskRecord> lane = lane_of(tasks);
  EXPECT_EQ(lane.items().size(), 200);
  EXPECT_TRUE(std::ranges::is_sorted(lane.items(), {}, &TaskRecord::started));
  EXPECT_EQ(lane.busy(), busy);
}

TEST(Lane, BusyTimeInAWindowAgreesWithAScan) {
  const std::vector<TaskRecord> tasks = random_lane(8, 500);
  const Lane<TaskRecord> lane = lane_of(tasks);
  for (Time from = constructed_origin - 9000; from < tasks.back().ended; from += 7919) {
    Time busy = 0;
    for (const TaskRecord& task : tasks) {
      busy += std::max<Time>(std::min(task.ended, from + 90'000) - std::max(task.started, from), 0);
    }
    ASSERT_EQ(lane.busy_within(from, from + 90'000), busy);
  }
}

TEST(Summary, BinsAndLoneTasksHoldTheBusyTimeOnceAndAFailureShows) {
  // A burst, then a stretch that is a hundred times as sparse.
  std::vector<TaskRecord> tasks = random_lane(9, 6000);
  for (TaskRecord& task : std::span{tasks}.subspan(3000)) {
    const Time delay = 100 * (task.started - tasks[2999].ended);
    task.started += delay;
    task.ended += delay;
  }
  tasks[700].flags = TaskRecord::failed;
  Summary summary;
  summary.extend(std::span{tasks}.first(1000));
  summary.finish(tasks);

  for (const int shift : {5, 12, 15, 19, 24}) {
    std::map<Time, double> expected;
    std::map<Time, double> found;
    const auto spread = [shift](std::map<Time, double>& bins, const TaskRecord& task) {
      for (Time bin = task.started >> shift; bin <= task.ended >> shift; ++bin) {
        bins[bin] += std::ldexp(
            std::min(task.ended, (bin + 1) << shift) - std::max(task.started, bin << shift),
            -shift);
      }
    };
    std::size_t lone = 0;
    std::size_t failures = 0;
    summary.visit(
        shift, 0, tasks.size(),
        [&](Time number, std::span<const Bin> bins) {
          for (const Bin bin : bins) {
            failures += bin.failed;
            found[number++] += static_cast<double>(bin.busy) / Bin::full;
          }
        },
        [&](std::size_t first, std::size_t end) {
          lone += end - first;
          for (; first < end && shift > 5; ++first) {
            spread(found, tasks[first]);
          }
        });
    if (shift == 5) {
      EXPECT_EQ(lone, tasks.size());
      continue;
    }
    EXPECT_EQ(lone > 2000, shift < 18) << shift;
    EXPECT_LT(lone, 3300) << shift;
    EXPECT_GT(failures, 0) << shift;
    std::ranges::for_each(tasks, [&](const TaskRecord& task) { spread(expected, task); });
    for (const auto& [bin, share] : found) {
      ASSERT_NEAR(share, expected[bin], 0.02) << shift;
    }
    for (const auto& [bin, share] : expected) {
      ASSERT_TRUE(share == 0 || found[bin] > 0) << shift;
    }
  }
}

TEST(Store, KeepsItsRecordsAsItGrowsLargeAndShrinksAgain) {
  std::vector<Time> expected(100'000);
  std::iota(expected.begin(), expected.end(), 7);
  Store<Time> store;
  for (const Time value : expected) {
    store.push_back(value);
  }
  for (const std::size_t size : {100'000U, 50'000U, 10U, 0U}) {
    store.truncate(size);
    store.shrink_to_fit();
    EXPECT_TRUE(std::ranges::equal(Store{store}.all(), std::span{expected}.first(size)));
  }
}

TEST(Steps, SamplesHoldUntilTheNextInWhateverOrderTheyCame) {
  Steps steps;
  steps.add(std::array<Time, 2>{30, 10}, std::array{1.0, 4.0});
  steps.add(std::array<Time, 2>{15, 20}, std::array{2.0, std::nan("")});
  EXPECT_EQ(steps.means(0, 40, 4), (std::vector{0.0, 3.0, 2.0, 1.0}));
  EXPECT_EQ(steps.at(29), 2);
}

TEST(Curve, MeansAgreeWithSummedOverlapsAfterWidening) {
  constexpr Time part = 1 << 14;
  std::mt19937 random{6};
  Curve curve;
  std::vector<double> expected(64);
  for (Time reach = 100; reach < 64 * part; reach += 1009) {
    const Time from = static_cast<Time>(random()) % reach;
    curve.add(from, reach);
    for (std::size_t index = 0; index < expected.size(); ++index) {
      const Time begin = static_cast<Time>(index) * part;
      const Time overlap = std::min(reach, begin + part) - std::max(from, begin);
      expected[index] += static_cast<double>(std::max<Time>(overlap, 0)) / part;
    }
  }
  const std::vector<double> means = curve.means(64 * part, 64);
  for (std::size_t index = 0; index < expected.size(); ++index) {
    EXPECT_NEAR(means[index], expected[index], 1e-6) << index;
  }
}

TEST(RunIndex, OverlappingSpansOfOneThreadAllGetARow) {
  std::mt19937 random{7};
  RunIndex run{{}};
  std::vector<Span> all;
  for (int batch = 0; batch < 20; ++batch) {
    Spans spans{.names = {"name"}};
    for (int index = 0; index < 25; ++index) {
      const Time started = 1 + static_cast<Time>(random() % 10'000);
      spans.spans.push_back({started, started + 1 + static_cast<Time>(random() % 200)});
    }
    run.add(spans);
    all.insert(all.end(), spans.spans.begin(), spans.spans.end());
  }
  std::ptrdiff_t deepest = 0;
  for (const Span& span : all) {
    deepest = std::max(deepest, std::ranges::count_if(all, [&](const Span& other) {
                         return other.started <= span.started && span.started < other.ended;
                       }));
  }

  const Track& rows = run.tracks().at({});
  std::size_t count = 0;
  for (const Lane<Span>& row : rows) {
    count += row.items().size();
    const auto overlap = [](const Span& a, const Span& b) { return a.ended > b.started; };
    EXPECT_TRUE(std::ranges::adjacent_find(row.items(), overlap) == row.items().end());
  }
  EXPECT_EQ(count, all.size());
  EXPECT_EQ(std::ssize(rows), deepest);
}

TEST(RunIndex, RecordsThatComeInReverseAreAllPlaced) {
  constexpr Time count = 3000;
  RunIndex run{{}};
  for (Time time = count; time > 0; --time) {
    run.add(Tasks{.records = {{.started = time, .ended = time + 1}}});
    run.add(Spans{.names = {"a"}, .spans = {{time, 2 * count + 1 - time}}});
    run.add(Counter{.times = {time}, .values = {1}});
  }
  // Placing each as it came would have cost the square of their number.
  EXPECT_LT(run.lanes().at(0).tasks.items().size(), count);
  RunIndex copy{{}};
  run.replay(
      0, 0,
      [&](const Event& event) {
        if (const auto* tasks = std::get_if<Tasks>(&event)) {
          copy.add(*tasks);
        }
      },
      [] {});
  EXPECT_EQ(copy.task_count(), count);

  run.add(RunEnd{});
  EXPECT_EQ(run.lanes()[0].tasks.items().size(), count);
  EXPECT_TRUE(std::ranges::is_sorted(run.lanes()[0].tasks.items(), {}, &TaskRecord::started));
  EXPECT_EQ(run.counters().at({}).samples().size(), count);
  const Track& rows = run.tracks().at({});
  ASSERT_EQ(rows.size(), count);
  EXPECT_EQ(rows.front().items()[0].started, 1);
  EXPECT_EQ(rows.back().items()[0].started, count);
}

TEST(RunIndex, ALargeEventIsPlacedOnTwoThreadsAsSmallOnesAreOnOne) {
  Tasks all;
  RunIndex piecemeal{{}};
  for (Time time = 0; time < 40'000; ++time) {
    const auto worker = static_cast<std::uint16_t>(time % 50);
    all.records.push_back({.started = time, .ended = time + 30, .worker = worker, .sm = worker});
    piecemeal.add(Tasks{.records = {all.records.back()}});
  }
  RunIndex whole{{}};
  whole.add(all);
  piecemeal.add(RunEnd{});
  whole.add(RunEnd{});
  ASSERT_EQ(whole.lanes().size(), 50);
  for (std::size_t lane = 0; lane < 50; ++lane) {
    EXPECT_TRUE(std::ranges::equal(whole.lanes()[lane].tasks.items(),
                                   piecemeal.lanes()[lane].tasks.items()));
  }
}

TEST(RunIndex, ASpanWithNoTimeIsCountedAndAnEarlyOneIsKept) {
  RunIndex run{{.time = constructed_origin}};
  run.add(Spans{.spans = {{0, 0}, {constructed_origin - 50, constructed_origin + 10}}});
  EXPECT_EQ(run.unknown_spans(), 1);
  EXPECT_EQ(run.first(), -50);
  EXPECT_EQ(run.last(), 10);
}

TEST(RunIndex, SmLabelsMayHaveGaps) {
  RunIndex run{{.devices = {{.gpu = true, .sms = 4, .workers_per_sm = 1}}}};
  run.add(
      Tasks{.records = {{.ended = 5, .worker = 0, .sm = 9}, {.ended = 5, .worker = 1, .sm = 2}}});
  std::vector<int> labels;
  for (const Unit& unit : run.units()) {
    labels.push_back(unit.sm ? *unit.sm : -1);
  }
  EXPECT_EQ(labels, (std::vector{2, 9, -1, -1}));
}

TEST(RunIndex, SteppingVisitsEveryTaskOnceInBothDirections) {
  const History history = history_of(testing::gpu_pass({.sms = 3, .batches = 2}));
  const RunIndex& run = *history.passes().front()->runs.front();
  const std::vector<TaskRecord> tasks = tasks_of(run);
  ASSERT_GT(tasks.size(), 20);
  for (std::size_t index = 1; index < tasks.size(); ++index) {
    ASSERT_EQ(*run.task_after(tasks[index - 1]), tasks[index]);
    ASSERT_EQ(*run.task_before(tasks[index]), tasks[index - 1]);
  }
  EXPECT_EQ(run.task_after(tasks.back()), nullptr);
  EXPECT_EQ(run.task_before(tasks.front()), nullptr);
}

TEST(RunIndex, BusySmsAndQueueDepthAgreeWithAScan) {
  const History history = history_of(testing::gpu_pass({.sms = 5, .batches = 3}));
  const RunIndex& run = *history.passes().front()->runs.front();
  const std::vector<TaskRecord> tasks = tasks_of(run);
  ASSERT_NE(run.load(), nullptr);
  // Counters are means over bins, and at this size a bin is 64 ns.
  for (Time time = run.origin(); time < run.origin() + run.last(); time += 64 * Time{23}) {
    std::set<std::pair<Time, int>> busy;
    Time queued = 0;
    for (const TaskRecord& task : tasks) {
      for (Time at = std::max(time, task.started); at < std::min(time + 64, task.ended); ++at) {
        busy.emplace(at, task.sm);
      }
      queued += std::max<Time>(std::min(task.ended, time + 64) - std::max(task.submitted, time), 0);
    }
    ASSERT_NEAR(run.load()->busy.means(time, time + 64, 1)[0] * 64, busy.size(), 1e-6);
    ASSERT_NEAR(run.load()->queued.means(time, time + 64, 1)[0] * 64, queued, 1e-6);
  }
}

TEST(Search, StepsThroughEveryMatchOfTasksAndSpans) {
  const History history = history_of(testing::gpu_pass({.sms = 2, .batches = 2}));
  const RunIndex& run = *history.passes().front()->runs.back();
  const Search search{run, "ASSIGN"};
  EXPECT_EQ(search.count(), 48 + 2);
  for (const bool forward : {true, false}) {
    std::size_t visited = 0;
    for (Item item = search.next({}, forward); item.index() != 0 && visited < 99; ++visited) {
      item = search.next(item, forward);
    }
    EXPECT_EQ(visited, 50);
  }
  EXPECT_EQ(std::get<TaskRecord>(Search{run, "#17"}.next({}, true)).id, 17);
  const auto kernel = std::get<Span>(Search{run, "_kernel"}.next({}, false));
  EXPECT_EQ(run.name_of(correlated(run, kernel, 9).at(0)), "cudaLaunchKernel");
  EXPECT_EQ(correlated(run, correlated(run, kernel, 9).at(0), 9), std::vector{kernel});
}

TEST(Occupancy, RunningMarksAgreeWithAScan) {
  const History history = history_of(testing::gpu_pass({.sms = 5, .batches = 3}));
  const RunIndex& run = *history.passes().front()->runs.front();
  const std::vector<TaskRecord> tasks = tasks_of(run);
  for (Time time = 0; time < run.last(); time += 317) {
    for (const Cell& cell : cells_at(run, time)) {
      const auto expected = std::ranges::count_if(tasks, [&](const TaskRecord& task) {
        return task.sm == cell.sm && task.started <= run.origin() + time &&
               run.origin() + time < task.ended;
      });
      ASSERT_EQ(std::ranges::count(cell.marks, Mark::State::running, &Mark::state), expected);
    }
  }
}

TEST(Occupancy, ASlotGoesFromReadyToIdle) {
  RunIndex run{{.pool = true, .devices = {{.sms = 1, .workers_per_sm = 1, .slots_per_worker = 2}}}};
  run.add(Tasks{.records = {{.submitted = 10,
                             .started = 20,
                             .ended = 30,
                             .filling = {10, 20},
                             .collection = {40, 30},
                             .slot = 1}}});
  using State = Mark::State;
  for (const auto& [time, state] : {std::pair{5, State::idle},
                                    {15, State::ready},
                                    {25, State::running},
                                    {35, State::finished},
                                    {45, State::idle}}) {
    EXPECT_EQ(cells_at(run, time).at(0).marks.at(1).state, state) << time;
    EXPECT_EQ(cells_at(run, time).at(0).marks.at(0).state, State::idle) << time;
  }
}

TEST(Occupancy, ARunningTaskShowsItsKindAndAgeAndALongOneStandsOut) {
  constexpr Time second = 1'000'000'000;
  RunIndex run{{.time = second,
                .pool = true,
                .devices = {{.sms = 2, .workers_per_sm = 1}},
                .kinds = {"a", "b"}}};
  run.add(Tasks{.records = {{.started = second, .ended = 2 * second, .kind = 1}}});
  const auto running = [](std::uint16_t worker, std::uint8_t kind) {
    return WorkerLoad{second / 10, 0, worker, worker, 0, kind, kind, 2 * second};
  };
  run.add(Occupancy{
      .from = 39 * second / 10, .to = 4 * second, .workers = {running(0, 0), running(1, 1)}});
  const std::vector<Cell> cells = cells_lately(run);
  ASSERT_EQ(cells.size(), 2);
  for (const Cell& cell : cells) {
    EXPECT_EQ(cell.busy_workers, 1);
    EXPECT_EQ(cell.marks.at(0).kind, cell.sm);
    EXPECT_EQ(cell.marks.at(0).age, 2 * second);
    EXPECT_EQ(cell.marks.at(0).overdue, cell.sm == 0);  // another of kind b has taken a second
  }
  EXPECT_EQ(activity(run, 3 * second, 3).busy.at(0), (std::vector{0.0, 0.5, 0.5}));
}

TEST(Occupancy, TotalsStandInForDroppedRecords) {
  RunIndex run{{.pool = true, .devices = {{.sms = 1, .workers_per_sm = 1}}}};
  run.add(Tasks{.records = {{.started = 0, .ended = 1000}}});
  run.add(Occupancy{.from = 0, .to = 1000, .queued = 47, .workers = {{.busy = 1000}}});
  run.add(Gap{.from = 1000, .to = 2000, .dropped = 40});
  run.add(Occupancy{.from = 1000, .to = 2000, .queued = 7, .workers = {{.busy = 250}}});
  const Activity result = activity(run, 2000, 2);
  EXPECT_NEAR(result.busy.at(0).at(0), 1, 1e-9);
  EXPECT_NEAR(result.busy.at(0).at(1), 0.25, 1e-9);
  EXPECT_NEAR(result.queued.at(0), 47, 1e-9);
  EXPECT_NEAR(result.queued.at(1), 7, 1e-9);
  EXPECT_DOUBLE_EQ(cells_overall(run).at(0).busy_workers, 0.625);
  EXPECT_DOUBLE_EQ(cells_lately(run).at(0).busy_workers, 0.25);
}

TEST(History, IsBoundedByPassesAndByRecords) {
  std::vector<Event> events;
  for (std::uint32_t pass = 1; pass <= 6; ++pass) {
    const std::vector<Event> more = testing::gpu_pass({.pass = pass, .sms = 2, .batches = 2});
    events.insert(events.end(), more.begin(), more.end());
  }
  const History by_passes = history_of(events, {.passes = 4});
  ASSERT_EQ(by_passes.passes().size(), 4);
  EXPECT_EQ(by_passes.passes().front()->number, 3);
  EXPECT_EQ(history_of(events, {.records = 1}).passes().size(), 2);
}

TEST(History, ARunThatNeverEndsForgetsItsOldestRecordsAndCountsThem) {
  History history{{.run_records = 1000}};
  history.add(RunBegin{});
  for (Time time = 1; time < 50'000; time += 10) {
    history.add(Tasks{.records = {{.started = time, .ended = time + 5}}});
    history.add(Spans{.names = {"k"}, .spans = {{time, time + 5}}});
    history.add(Counter{.times = {time}, .values = {1}});
  }
  const RunIndex& run = *history.passes().front()->runs.front();
  EXPECT_LE(run.records(), 1000);
  EXPECT_GT(run.task_count(), 100);
  EXPECT_EQ(run.records() + run.forgotten().records, 15'000);
  ASSERT_EQ(run.gaps().size(), 1);
  EXPECT_EQ(run.gaps()[0].dropped + run.task_count(), 5000);
  EXPECT_EQ(run.lanes()[0].tasks.items().back().started, 49'991);
}

TEST(History, NamesOfForgottenSpansAreLetGo) {
  History history{{.run_records = 100}};
  history.add(RunBegin{});
  for (Time time = 1; time < 5000; ++time) {
    history.add(Spans{.names = {std::to_string(time)}, .spans = {{time, time + 1}}});
  }
  const RunIndex& run = *history.passes().front()->runs.front();
  EXPECT_LE(run.span_names().size(), 101);
  for (const Span& span : run.tracks().at({}).at(0).items()) {
    EXPECT_EQ(run.name_of(span), std::to_string(span.started));
  }
}

TEST(History, AnUnfinishedRunGoesWithItsPass) {
  History history{{.passes = 2}};
  history.add(RunBegin{});
  const std::weak_ptr<const RunIndex> first = history.passes().front()->runs.front();
  for (const std::uint32_t number : {1U, 2U}) {
    history.add(RunBegin{.run = number, .pass = number});
  }
  EXPECT_TRUE(first.expired());
}

TEST(History, LaneNamesDependenciesAndCountersAreReplayed) {
  const Lanes lanes{1, {{Span::Category::stage, 0, 2, "distance"}}};
  const Dependencies plan{1, 5, 3, 2, {{1, 0, 2, 1}}};
  const Counter counter{1, "memory", {10, 20}, {1.5, 0}};
  const std::vector<Event> events{RunBegin{.run = 1, .pass = 1}, lanes, plan, counter};
  EXPECT_TRUE(replayed(history_of(events)) == events);
}

TEST(History, ArgumentsProcessesAndUnitsAreReplayed) {
  const std::vector<Event> events{
      RunBegin{.run = 1, .pass = 1},
      Lanes{1, {{Span::Category::host, 0, 2, "main", 1}}, {{1, 42, "python3", "node7", 3}}},
      Spans{1,
            {"op"},
            {{1, 2}, {.started = 1, .ended = 2, .process = 1, .arguments = 1}},
            {{{"shape", "[2, 3]"}, {"flops", 12}}}},
      Counter{1, "memory", {10}, {1}, "B", 0, 1}, Counter{1, "memory", {10}, {2}, "B", 1, 1}};
  EXPECT_TRUE(replayed(history_of(events)) == events);
}

TEST(Arguments, EqualListsOfAnyEventsShareOneEntry) {
  RunIndex run{RunBegin{}};
  for (Time time = 1; time < 100; ++time) {
    run.add(Spans{0,
                  {"k"},
                  {{.started = time, .ended = time + 1, .arguments = 1}},
                  {{{"grid", 120}, {"loss", std::nan("")}}}});
  }
  EXPECT_EQ(run.arguments().size(), 1);
  run.add(Spans{0, {"k"}, {{.started = 200, .ended = 201, .arguments = 1}}, {{{"grid", 120.0}}}});
  const Span last = run.tracks().begin()->second.at(0).items().back();
  EXPECT_TRUE(run.arguments()[last.arguments] == (Arguments{{"grid", 120.0}}));
}

TEST(Arguments, ThoseOfForgottenSpansMakeRoomForOthers) {
  History history{{.run_records = 100}};
  history.add(RunBegin{});
  for (Time time = 1; time < 2000; ++time) {
    history.add(Spans{
        0, {"k"}, {{.started = time, .ended = time + 1, .arguments = 1}}, {{{"step", time}}}});
  }
  const RunIndex& run = *history.passes().at(0)->runs.at(0);
  EXPECT_LE(run.arguments().size(), 101);
  for (const Span& span : run.tracks().begin()->second.at(0).items()) {
    EXPECT_TRUE(run.arguments()[span.arguments] == (Arguments{{"step", span.started}}));
  }
}

TEST(Processes, LanesAndCorrelationIdsCountWithinTheirProcess) {
  using enum Span::Category;
  const Span call{10, 12, 0, 0, 1, 7, api, 0, 0};
  const Span work{20, 30, 0, 0, 1, 7, Span::Category::kernel, 0, 0};
  const Span other_call{45, 47, 0, 0, 1, 7, api, 0, 1};
  const Span other_work{50, 60, 0, 0, 1, 7, Span::Category::kernel, 0, 1};
  RunIndex run{RunBegin{}};
  run.add(Spans{0, {"k"}, {call, work, other_call, other_work}});
  EXPECT_EQ(run.tracks().size(), 4);
  EXPECT_EQ(correlated(run, call, 9), std::vector{work});
  EXPECT_EQ(correlated(run, other_work, 9), std::vector{other_call});
  const LaunchGaps gaps = analyse(run).launches.value_or(LaunchGaps{});
  EXPECT_EQ(gaps.host, 15);
  EXPECT_EQ(gaps.launching, 5);
}

TEST(Processes, AreNamedInTitlesOnlyWhereThereMayBeSeveral) {
  Processes processes;
  processes.add({{0, 41, "python3"}});
  EXPECT_EQ(processes.suffix(0), "");
  processes.add({{1, 42, "", "node7", 3}});
  EXPECT_EQ(processes.suffix(0), " · process 41, python3");
  EXPECT_EQ(processes.suffix(1), " · rank 3 on node7");
  EXPECT_EQ(processes.suffix(2), " · process #2");
  EXPECT_EQ(counter_title({"Reads", "B/s", 0, 1}, {.devices = {{.id = "cuda:4"}}}, processes),
            "cuda:4 · Reads (B/s) · rank 3 on node7");
}

TEST(History, ANewStreamMayUseTheSameNumbers) {
  History history;
  for (int stream = 0; stream < 2; ++stream) {
    history.add(RunBegin{.run = 1, .pass = 1});
    history.add(Tasks{.run = 1, .records = {{.ended = 5}}});
    history.end_stream();
  }
  ASSERT_EQ(history.passes().size(), 2);
  EXPECT_EQ(history.passes().front()->runs.at(0)->task_count(), 1);
}

TEST(History, PlotsThatLeadAnotherExperimentOutliveTheEarlierOnes) {
  History history = history_of(testing::gpu_pass({.sms = 1, .batches = 1}));
  history.add(Plot{.title = "Efficiency"});
  history.add(RunBegin{.run = 9, .pass = 9, .experiment = "granularity"});
  ASSERT_EQ(history.results().plots.size(), 1);
  EXPECT_EQ(history.results().plots[0]->title, "Efficiency");
  EXPECT_EQ(history.results().comparison, nullptr);
  EXPECT_EQ(history.passes().front()->results.plots.at(0)->title, "Inertia");
}

TEST(History, AReplayBuildsTheSameHistory) {
  const History first = history_of(testing::gpu_pass({.sms = 4, .batches = 3}));
  const History second = history_of(replayed(first));
  const Pass& before = *first.passes().at(0);
  const Pass& after = *second.passes().at(0);
  ASSERT_EQ(after.runs.size(), 2);
  for (std::size_t run = 0; run < 2; ++run) {
    EXPECT_EQ(tasks_of(*after.runs[run]), tasks_of(*before.runs[run]));
    EXPECT_EQ(after.runs[run]->records(), before.runs[run]->records());
    EXPECT_EQ(after.runs[run]->end(), before.runs[run]->end());
  }
  ASSERT_EQ(after.maps.size(), 3);
  EXPECT_EQ(*after.maps.back(), *before.maps.back());
  EXPECT_EQ(*after.results.scene, *before.results.scene);
  EXPECT_EQ(*after.results.truth, *before.results.truth);
  EXPECT_EQ(*after.results.plots.at(0), *before.results.plots.at(0));
  EXPECT_EQ(*after.results.comparison, *before.results.comparison);
}

}  // namespace
}  // namespace cagtp::trace
