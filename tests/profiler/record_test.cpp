#include "engine/profiler/record/record.hpp"

#include <algorithm>
#include <csignal>
#include <memory>
#include <set>
#include <string>
#include <vector>

#include <gtest/gtest.h>
#include <unistd.h>

#include "engine/profiler/record/mark_placer.hpp"
#include "engine/profiler/record/run_writer.hpp"
#include "engine/profiler/record/trace_file.hpp"
#include "engine/trace/privacy.hpp"
#include "tests/profiler/gathered.hpp"
#include "tests/profiler/mock_gpu.hpp"
#include "tests/profiler/recorded.hpp"
#include "tests/support/errors.hpp"
#include "tests/support/files.hpp"

namespace cagtp::test {
namespace {

using namespace trace::detail;
using Category = trace::Span::Category;
using Words = std::vector<std::string>;
using trace::Time;

class Board : public ::testing::Test {
 protected:
  Board() {
    MockGpu::block_index = 3;
    MockGpu::grid_size = 4;
  }

  /// The names that each running block has open.
  std::vector<std::vector<int>> open_names() {
    std::vector<std::vector<int>> blocks;
    for (const RunningBlock& block : reader.take().running) {
      blocks.emplace_back();
      for (const RawMark& mark : block.open) {
        blocks.back().push_back(mark.name);
      }
    }
    return blocks;
  }

  MockBoard gpu;
  Marks marks = gpu.with_pointers({.launch = 9, .first_name = 10, .names = 3});
  BoardReader reader{SharedBoard{Descriptor{dup(gpu.shared.descriptor())}}};
};

TEST_F(Board, AMarkComesBackWithItsTimesBlockAndSm) {
  const Time before = trace::now() + MockGpu::ahead;
  Marker marker{marks};
  {
    const Mark mark{marker, 2};
  }
  {
    const Mark beyond_the_list{marker, 70};
  }
  const BoardNews news = reader.take();
  ASSERT_EQ(news.ended.size(), 2U);
  const RawMark& mark = news.ended[0];
  EXPECT_EQ(mark.name, 12);
  EXPECT_EQ(news.ended[1].name, 13);
  EXPECT_EQ(mark.owner.block, 3U);
  EXPECT_EQ(mark.owner.sm, 103);
  EXPECT_EQ(mark.owner.launch, 9U);
  EXPECT_LE(before, mark.started);
  EXPECT_LE(mark.started, mark.ended);
  EXPECT_LE(mark.ended, trace::now() + MockGpu::ahead);
  EXPECT_GE(news.offset, -MockGpu::ahead);
  EXPECT_LE(mark.ended + news.offset, trace::now());
}

TEST_F(Board, WithoutARecorderMarksAreEmptyAndDoNothing) {
  const Marks none = cagtp::marks({"a"});
  EXPECT_EQ(none.cells, nullptr);
  Marker idle{none};
  const Mark mark{idle, 0};
  const Marker other_thread{marks, false};
  EXPECT_TRUE(reader.take().running.empty());
}

TEST_F(Board, OnlyWhatHasNotEndedIsOpen) {
  using Open = std::vector<std::vector<int>>;
  {
    Marker marker{marks};
    {
      const Mark outer{marker, 0};
      const Mark inner{marker, 1};
      EXPECT_EQ(open_names(), (Open{{0, 10, 11}}));
    }
    EXPECT_EQ(open_names(), (Open{{0}}));
    const Mark next{marker, 2};
    EXPECT_EQ(open_names(), (Open{{0, 12}}));
  }
  EXPECT_EQ(open_names(), Open{});
  const Marker same_lane{marks};
  const Marker another_lane{marks};
  EXPECT_EQ(open_names(), (Open{{0}, {0}}));
}

TEST_F(Board, AnOverrunIsCountedAndKeepsTheNewestAndTheOpenMarks) {
  MockGpu::grid_size = 100'000;
  Marker marker{marks};
  const Mark outer{marker, 0};
  reader.poll();
  for (int i = 0; i < 1000; ++i) {
    const Mark mark{marker, i < 999 ? 1U : 2U};
  }
  const BoardNews news = reader.take();
  EXPECT_EQ(news.lost, 768U);
  ASSERT_EQ(news.ended.size(), 232U);
  EXPECT_EQ(news.ended.back().name, 12);
  EXPECT_EQ(news.running.at(0).open.size(), 2U);
}

TEST_F(Board, ALaneServesBlockAfterBlockAsItsRingGoesRound) {
  MockGpu::grid_size = 100'000;
  for (int i = 0; i < 300; ++i) {
    Marker marker{marks};
    {
      const Mark mark{marker, 1};
    }
    reader.poll();
  }
  const BoardNews news = reader.take();
  EXPECT_EQ(news.lost, 0U);
  EXPECT_EQ(std::ranges::count(news.ended, 11, &RawMark::name), 300);
  EXPECT_TRUE(news.running.empty());
}

TEST(Placer, ReplaysThatShareAGridIdEachGetTheirOwnMarks) {
  MarkLabels labels{.names = {{1, "a"}}};
  MarkPlacer placer{0, labels};
  Round round;
  placer.add({.ended = {{5200, 5280, {.grid = 4}, 1}, {5000, 5080, {.grid = 4}, 1}}}, round);
  for (const std::uint32_t replay : {1, 2}) {
    trace::Span kernel{.started = Time{200} * replay, .correlation = replay};
    kernel.ended = kernel.started + 100;
    placer.fit(kernel, 4, round);
  }
  ASSERT_EQ(round.spans.size(), 2U);
  EXPECT_EQ(round.spans[0], (trace::Span{210, 290, 0, 0, 1, 0, Category::mark}));
  EXPECT_EQ(round.spans[1], (trace::Span{410, 490, 0, 0, 2, 0, Category::mark}));
  EXPECT_EQ(round.clock_error, 10);
}

class Record : public ::testing::Test {
 protected:
  int record(Words command, const std::function<void(const trace::Event&)>& observe = {}) {
    return trace::record(
        {std::move(command), path, beside("libcagtp_record.so")},
        observe ? observe : [](const trace::Event&) {});
  }

  /// Whether each mark lies within the kernel whose correlation it has.
  static void expect_marks_within_kernels(const Gathered& trace, std::size_t count) {
    const auto kernels = trace.spans(Category::kernel);
    const auto marks = trace.spans(Category::mark);
    EXPECT_EQ(marks.size(), count);
    for (const NamedSpan& mark : marks) {
      const auto kernel = std::ranges::find(
          kernels, std::pair{mark.process, mark.correlation},
          [](const NamedSpan& each) { return std::pair{each.process, each.correlation}; });
      ASSERT_NE(kernel, kernels.end());
      EXPECT_LE(kernel->started, mark.started);
      EXPECT_LE(mark.ended, kernel->ended);
    }
  }

  TemporaryFolder folder;
  std::filesystem::path path = folder.path() / "a.cagtp";
};

TEST_F(Record, TheExitStatusIsPassedOnAndTheFileIsARun) {
  EXPECT_EQ(record({"sh", "-c", "exit 7"}), 7);
  EXPECT_TRUE(Gathered{path}.stats().runs.at(0).ended);
  EXPECT_EQ(record({"sh", "-c", "kill -KILL $$"}), 128 + SIGKILL);
  EXPECT_EQ(record({"sh", "-c", "kill -TERM $PPID; exec sleep 20"}), 128 + SIGTERM);
}

TEST_F(Record, WhatCannotBeginLeavesTheEarlierFileAndRunsNothing) {
  write_bytes(path, "earlier");
  EXPECT_TRUE(refuses([&] { record({"./no such program"}); }, {"no such program", "path"}));
  EXPECT_EQ(read_bytes(path), "earlier");
  const auto witness = folder.path() / "ran";
  path = folder.path() / "missing" / "a.cagtp";
  EXPECT_TRUE(refuses([&] { record({"touch", witness}); }, {"folder"}));
  EXPECT_FALSE(exists(witness));
}

TEST_F(Record, AProgramThatCannotBeginLeavesNoEmptyFile) {
  EXPECT_TRUE(refuses([&] { record({"./no such program"}); }, {"no such program"}));
  EXPECT_TRUE(is_empty(folder.path()));
}

TEST_F(Record, ArgumentsGoInOnlyWhenAskedFor) {
  const auto begin = [&](bool with_data) {
    EXPECT_EQ(trace::record({{"true", "--key", "hunter2"}, path, "none", with_data},
                            [](const trace::Event&) {}),
              0);
    return Gathered{path}.all<trace::RunBegin>().at(0);
  };
  EXPECT_EQ(begin(false).parameters.at("command"), "true");
  EXPECT_TRUE(trace::lacks_data(begin(false)));
  EXPECT_EQ(begin(true).parameters.at("command"), "true --key hunter2");
  EXPECT_TRUE(refuses([&] { record({"cat", path}); }, {"is an input"}));
}

TEST_F(Record, ASecondRecordingOfOneFileIsRefusedAndRunsNothing) {
  const auto witness = folder.path() / "ran";
  int tried = 0;
  record({"true"}, [&](const trace::Event& /*event*/) {
    ++tried;
    EXPECT_TRUE(refuses([&] { record({"touch", witness}); }, {"another program is writing it"}));
  });
  EXPECT_GT(tried, 0);
  EXPECT_FALSE(exists(witness));
  EXPECT_TRUE(Gathered{path}.stats().runs.at(0).ended);
}

TEST_F(Record, RangesAreOnDiskBeforeAnyGpuIsKnownAndOnceAfter) {
  TraceFile file{path};
  file.start();
  RunWriter run{{.run = 1}, file, [&](const trace::Event& event) { file.draft(event); }};
  const auto add_range = [&](Time time) {
    Round round{.time = time, .notices = {{.text = "noted"}}};
    round.add({.started = time, .ended = time + 4, .category = Category::range}, "loading");
    run.write(std::move(round));
  };
  add_range(10);
  add_range(20);
  EXPECT_EQ(Gathered{path}.stats().slices, 2U);
  run.device_number({.id = "uuid", .name = "Late", .gpu = true});
  add_range(30);
  const Gathered trace{path};
  EXPECT_EQ(trace.times(), (Times{{10, 14}, {20, 24}, {30, 34}}));
  EXPECT_EQ(trace.all<trace::Notice>().size(), 3U);
  ASSERT_EQ(trace.all<trace::RunBegin>().size(), 1U);
  EXPECT_EQ(trace.all<trace::RunBegin>()[0].devices.at(0).name, "Late");
}

TEST_F(Record, GpusHaveTheMachinesNumbersWheneverAProcessAnnouncesThem) {
  const trace::RunDevice first{.id = "aa", .name = "Twin", .gpu = true, .sms = 40};
  const trace::RunDevice second{.id = "bb", .name = "Twin", .gpu = true, .sms = 40};
  TraceFile file{path};
  file.start();
  RunWriter run{
      {.run = 1},
      file,
      [](const trace::Event&) {},
      [] { return std::vector<trace::RunDevice>{{"aa", "Twin", true}, {"bb", "Twin", true}}; }};
  EXPECT_EQ(run.device_number(second), 1);
  run.write({.time = 10});
  EXPECT_EQ(run.device_number(first), 0);
  run.finish(20);
  EXPECT_EQ(
      Gathered{path}.all<trace::RunBegin>().at(0).devices,
      (std::vector<trace::RunDevice>{{"cuda:0", "Twin", true, 40}, {"cuda:1", "Twin", true, 40}}));
}

TEST_F(Record, OnlyAKernelThatNothingHasOvertakenIsSaidToHaveHung) {
  EXPECT_EQ(record({beside("mock_program"), "lose"}), 3);
  const Gathered trace{path};
  EXPECT_EQ(trace.stats().kernels, 1U);
  EXPECT_EQ(trace.all<trace::RunEnd>().at(0).unknown_spans, 3U);
  const auto notices = trace.all<trace::Notice>();
  const auto naming = [&](const std::string& kernel) {
    return std::ranges::count_if(notices, [&](const trace::Notice& notice) {
      return notice.text.ends_with("is " + kernel + '.');
    });
  };
  EXPECT_EQ(naming("running"), 1);
  EXPECT_EQ(naming("lost") + naming("overtaken"), 0);
}

TEST_F(Record, ChildProcessesShareADeviceButNotStreamsOrCorrelations) {
  EXPECT_EQ(record({"sh", "-c", R"("$0" & "$0"; wait)", beside("mock_program")}), 0);
  const Gathered trace{path};
  EXPECT_EQ(trace.all<trace::RunBegin>().at(0).devices,
            (std::vector<trace::RunDevice>{{"cuda:0", "Mock", true, 132}}));
  const auto kernels = trace.spans(Category::kernel);
  ASSERT_EQ(kernels.size(), 2U);
  EXPECT_NE(kernels[0].process, kernels[1].process);
  expect_marks_within_kernels(trace, 8);
}

TEST_F(Record, EachProcessHasTheRankThatItsInnermostLauncherGaveIt) {
  // The mock would have gone before the recorder looks, unless it is slow.
  EXPECT_EQ(record({"sh", "-c", R"(
      export SLURM_PROCID=1 SLURM_STEP_NUM_TASKS=2 SLURM_LOCALID=0
      "$0" long &
      RANK=5 WORLD_SIZE=8 LOCAL_RANK=1 "$0" long &
      OMPI_COMM_WORLD_RANK=3 OMPI_COMM_WORLD_SIZE=4 OMPI_COMM_WORLD_LOCAL_RANK=0 "$0" long &
      wait)",
                    beside("mock_program")}),
            0);
  std::set<int> ranks;
  for (const trace::Lanes& lanes : Gathered{path}.all<trace::Lanes>()) {
    for (const trace::ProcessInfo& process : lanes.processes) {
      EXPECT_EQ(process.name, "mock_program");
      ranks.insert(process.rank);
    }
  }
  EXPECT_EQ(ranks, (std::set{1, 3, 5}));
}

TEST_F(Record, ALongKernelIsShownWhileItRunsAndCountedOnce) {
  EXPECT_EQ(record({beside("mock_program"), "long"}), 3);
  const Gathered trace{path};
  const auto spans = trace.spans();
  const auto kernel = std::ranges::find(spans, Category::kernel, &NamedSpan::category);
  EXPECT_LT(std::ranges::find(spans, Category::mark, &NamedSpan::category), kernel);
  EXPECT_LT(std::ranges::find(spans, "megakernel", &NamedSpan::text), kernel);
  EXPECT_EQ(trace.stats().kernels, 1U);
  expect_marks_within_kernels(trace, 4);
  EXPECT_TRUE(trace.all<trace::Table>().back().rows.empty());
}

TEST_F(Record, AHungKernelShowsWhatEachBlockIsDoingAndAKillKeepsIt) {
  int pid = 0;
  const int status = record({beside("mock_program"), "hang"}, [&](const trace::Event& event) {
    const auto* notice = std::get_if<trace::Notice>(&event);
    if (notice != nullptr && notice->text.starts_with("pid ")) {
      pid = std::stoi(notice->text.substr(4));
    }
    // Only once the growing file shows the hang.
    if (pid != 0 && !Gathered{path}.all<trace::Table>().empty()) {
      kill(std::exchange(pid, 0), SIGKILL);
    }
  });
  EXPECT_EQ(status, 128 + SIGKILL);
  const Gathered trace{path};
  const trace::Table table = trace.all<trace::Table>().back();
  EXPECT_EQ(table.title, "What each block is doing");
  EXPECT_TRUE(table.note.starts_with("When the program ended")) << table.note;
  ASSERT_EQ(table.rows.size(), 2U);
  EXPECT_EQ(Words(table.rows[0].begin(), table.rows[0].end() - 1),
            (Words{"megakernel", "1", "101", "after load"}));
  EXPECT_EQ(table.rows[1].at(3), "compute › load");
  expect_marks_within_kernels(trace, 3);
}

#ifdef CAGTP_HAS_NVTX
TEST_F(Record, NvtxRangesSurviveAForkAndASignal) {
  EXPECT_EQ(record({beside("mock_program"), "ranges"}), 128 + SIGTERM);
  const Gathered trace{path};
  std::multiset<std::string> names;
  for (const NamedSpan& range : trace.spans(Category::range)) {
    names.insert(range.text);
  }
  EXPECT_EQ(names, (std::multiset<std::string>{"never popped", "wide µ", "library: registered",
                                               "by payload", "in a fork"}));
  const auto ranges = trace.spans(Category::range);
  const auto end_of = [&](const char* name) {
    return std::ranges::find(ranges, name, &NamedSpan::text)->ended;
  };
  EXPECT_LT(end_of("wide µ"), end_of("library: registered"));
  EXPECT_GT(end_of("never popped"), end_of("library: registered"));
  EXPECT_TRUE(std::ranges::any_of(trace.all<trace::Lanes>(), [](const trace::Lanes& lanes) {
    return std::ranges::count(lanes.names, "Ranges · main", &trace::LaneName::name) > 0;
  }));
}

TEST_F(Record, AStreamKeepsItsNameAndMigrationsAreCopiesOnAGpu) {
  const Time before = trace::now();
  const int status = record({beside("named_stream")});
  if (status == 77) {
    GTEST_SKIP() << "There is no GPU";
  }
  EXPECT_EQ(status, 0);
  const Gathered trace{path};
  const NamedSpan kernel = trace.spans(Category::kernel).at(0);
  EXPECT_LT(before, kernel.started);
  EXPECT_LT(kernel.ended, trace::now());
  std::string lane;
  for (const trace::Lanes& lanes : trace.all<trace::Lanes>()) {
    for (const trace::LaneName& each : lanes.names) {
      lane = each.category == Category::kernel && each.lane == kernel.lane ? each.name : lane;
    }
  }
  EXPECT_NE(lane.find("loader"), std::string::npos) << lane;
  // Some machines keep these records from their users, and the trace must then say so.
  EXPECT_TRUE(std::ranges::count(trace.spans(Category::copy), "migration to device",
                                 &NamedSpan::text) > 0 ||
              std::ranges::any_of(trace.all<trace::Notice>(), [](const trace::Notice& notice) {
                return notice.text.starts_with("Migrations of unified memory are not recorded");
              }));
}

TEST_F(Record, TheExampleHasEveryMarkWithinItsKernelOnAGpu) {
  const int status = record({beside("example_marks")});
  if (status == 77) {
    GTEST_SKIP() << "There is no GPU";
  }
  EXPECT_EQ(status, 0);
  const Gathered trace{path};
  const std::size_t blocks = trace.all<trace::RunBegin>().at(0).devices.at(0).sms;
  EXPECT_EQ(trace.stats().kernels, 1U);
  expect_marks_within_kernels(trace, std::size_t{4} * 16384 + 2 * blocks);
}
#endif

}  // namespace
}  // namespace cagtp::test
