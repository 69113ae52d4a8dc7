#include "engine/runtime/recorder.hpp"

#include "engine/runtime/cupti_merge.hpp"
#include "engine/trace/file.hpp"
#include "tests/pool/fixture.hpp"
#include "tests/support/files.hpp"

namespace cagtp::test {
namespace {

using trace::Span;

using TracedPool = PoolTest;
INSTANTIATE_TEST_SUITE_P(On, TracedPool,
                         every_variant_on({"cpu:2", "cpu:1,cpu:1", "cuda:0", "cuda:0,cuda:0"}),
                         PoolTest::name);

TEST_P(TracedPool, FileCanBeReadWhileItGrows) {
  const TemporaryFolder folder;
  const auto path = folder.path() / "own.cagtp";
  const auto read = [&](Events& events) {
    trace::read_file(path, [&](trace::Event event) { events.send(std::move(event)); });
    return events.tasks().size();
  };
  const Cells visits{on(), 2000};
  {
    auto pool = open({.policy = Policy::round_robin});
    pool.trace_to(path);
    pool.wait(pool.submit(Tree{visits.data(), 0, 2000, 8, false}));
    std::size_t seen = 0;
    for (int tries = 0; tries < 1000 && seen < 2000; ++tries) {
      std::this_thread::sleep_for(20ms);
      Events so_far;
      seen = read(so_far);
      EXPECT_TRUE(so_far.of<trace::RunEnd>().empty());
    }
    EXPECT_EQ(seen, 2000);
    // Tasks that a device queue spawns stay on their processor, but a batch goes to all.
    Plan plan;
    plan.add(1000, Fail{0});
    pool.submit(plan);
  }
  Events events;
  ASSERT_EQ(read(events), 3000);
  EXPECT_EQ(events.of<trace::RunEnd>().at(0).tasks, 3000);
  const auto tasks = events.tasks();
  EXPECT_EQ(std::ranges::count(tasks, trace::TaskRecord::spawned, &trace::TaskRecord::flags), 1999);
  EXPECT_EQ(std::ranges::count(tasks, trace::TaskRecord::failed, &trace::TaskRecord::flags), 1);
  const auto devices = events.of<trace::RunBegin>().at(0).devices;
  ASSERT_EQ(devices.size(), on().processors().size());
  for (std::size_t d = 0; d < devices.size(); ++d) {
    EXPECT_GT(std::ranges::count(tasks, d, &trace::TaskRecord::device), 0) << "no lane on " << d;
  }
}

TEST_P(TracedPool, ARunEndsWithItsWorkAndNotWithTheTracer) {
  const Cells cell{on(), 1};
  auto pool = open();
  pool.rest();
  Events events;
  Recorder recorder{events, pool.describe(), on(), {.cupti = false}};
  pool.record_to(&recorder);
  recorder.begin();
  pool.wait(pool.submit(Add{cell.data(), 1}));
  pool.record_to(nullptr);
  const trace::Time let_go = trace::now();
  recorder.finish();
  EXPECT_LT(events.of<trace::RunEnd>().at(0).time, let_go);
}

TEST(Recorder, RunThatEndedLongBeforeItIsFinishedKeepsItsRecords) {
  Events events;
  Recorder recorder{events, {.run = 4}, cpu(), {.records_per_second = 1000}};
  recorder.begin();
  recorder.mark_end();
  std::this_thread::sleep_for(500ms);
  recorder.add(std::vector<trace::TaskRecord>(3));
  recorder.finish();
  EXPECT_EQ(events.tasks().size(), 3);
}

TEST(Recorder, TotalsStayExactWhenRecordsAreLeftOut) {
  Events events;
  Recorder recorder{events, {.run = 4}, cpu(), {.records_per_second = 1000}};
  recorder.begin();
  std::vector<trace::TaskRecord> records(5000);
  for (std::size_t i = 0; i < records.size(); ++i) {
    const auto started = static_cast<trace::Time>(100 * i);
    records[i] = {
        .started = started, .ended = started + 40, .worker = static_cast<std::uint16_t>(i % 2)};
  }
  recorder.add(records);
  recorder.finish();

  EXPECT_EQ(events.tasks().size(), 300);
  EXPECT_EQ(events.of<trace::Gap>(), (std::vector{trace::Gap{4, 30'000, 499'940, 4700}}));
  EXPECT_EQ(events.of<trace::RunEnd>().at(0).tasks, 5000);
  trace::Time busy = 0;
  for (const auto& occupancy : events.of<trace::Occupancy>()) {
    for (const auto& load : occupancy.workers) {
      busy += load.busy;
    }
  }
  EXPECT_EQ(busy, 5000 * 40);
}

TEST(CuptiMerge, FitsOffsetAndDriftAndCountsUnknownTimes) {
  // CUPTI's clock is 67 µs ahead of the GPU's timer and gains 3 µs per second; the host's is 5 s
  // behind.
  constexpr trace::Time second = 1'000'000'000;
  constexpr trace::Time origin = 1'700'000'000 * second;
  const auto cupti = [&](trace::Time timer) {
    return timer + 67'000 + (timer - origin) * 3 / 1'000'000;
  };
  const auto kernel = [&](std::uint32_t name, trace::Time from, trace::Time to) {
    return Span{.started = cupti(origin + from),
                .ended = cupti(origin + to),
                .name = name,
                .lane = name,
                .category = Span::Category::kernel};
  };
  const auto sample = [&](trace::Time at) {
    return detail::ClockSample{.kernel_began = static_cast<std::uint64_t>(origin + at),
                               .kernel_ended = static_cast<std::uint64_t>(origin + at + 50'000)};
  };
  const trace::Activities activities{
      .names = {detail::clock_kernel_name, "ours"},
      .spans = {kernel(1, second, second + 8000), kernel(0, -500, 50'500),
                kernel(0, 2 * second - 500, 2 * second + 50'500),
                Span{.name = 1, .category = Span::Category::kernel},
                Span{.started = 10, .ended = 20, .name = 1, .category = Span::Category::api}},
      .to_host = 7,
      .lost = 2};
  detail::CuptiMerge merge{Device{{{.gpu = true}}}};
  merge.note_sample(0, sample(0));
  merge.note_sample(0, sample(2 * second));
  const auto spans = merge.place(activities, {{origin, 5 * second}}, {}).spans;
  ASSERT_EQ(spans.size(), 2);
  EXPECT_EQ(spans[0].started, 17);
  EXPECT_LE(std::abs(spans[1].started - 6 * second), 2);
  EXPECT_LE(std::abs(spans[1].ended - (6 * second + 8000)), 2);
  EXPECT_EQ(merge.error(), 500);
  EXPECT_EQ(merge.unknown(), 3);

  // While the run goes on, only the offset is known, and the error says what that has cost. The
  // resident kernel's record has no end, and the copy is the tracer's own.
  detail::CuptiMerge live{Device{{{.gpu = true}}}};
  live.note_sample(0, sample(0));
  Span copy = kernel(0, second, second + 10);
  copy.category = Span::Category::copy;
  const auto early = live.place({.names = {detail::clock_kernel_name, "ours", "queue_kernel<A>"},
                                 .spans = {activities.spans[0], activities.spans[1], copy,
                                           Span{.name = 2, .category = Span::Category::kernel}},
                                 .taken = 6 * second},
                                {{origin, 5 * second}}, {});
  ASSERT_EQ(early.spans.size(), 1);
  EXPECT_LE(std::abs(early.spans[0].started - (6 * second + 3000)), 2);
  live.note_residency(0, origin + 100, origin + 200);
  live.note_residency(0, origin + 300, origin + second + 400);
  live.note_sample(0, sample(2 * second));
  const auto late = live.place({.names = activities.names, .spans = {activities.spans[2]}},
                               {{origin, 5 * second}}, {});
  ASSERT_EQ(late.spans.size(), 1);
  EXPECT_EQ(late.names.at(late.spans[0].name), "queue_kernel<A>");
  EXPECT_EQ(late.spans[0].started, 5 * second + 300);
  EXPECT_EQ(late.spans[0].ended, 6 * second + 400);
  EXPECT_LE(std::abs(live.error() - 6000), 2);
  EXPECT_EQ(live.unknown(), 0);
}

}  // namespace
}  // namespace cagtp::test
