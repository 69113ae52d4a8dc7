#include <gtest/gtest.h>

#include "engine/profiler/record/block_ends.hpp"
#include "engine/profiler/record/capture_filter.hpp"
#include "engine/profiler/record/gate.hpp"
#include "engine/profiler/record/row_space.hpp"
#include "tests/profiler/recorded.hpp"
#include "tests/support/errors.hpp"

namespace cagtp::test {
namespace {

using End = trace::detail::TimedBlock::End;
using Trigger = trace::RecordOptions::Trigger;

/// The end of each block that started, by its number.
std::vector<std::pair<trace::Time, End>> ends_of(const std::vector<trace::detail::BlockRow>& rows,
                                                 trace::Time bound) {
  auto blocks = trace::detail::time_blocks(rows, 64, bound);
  std::ranges::sort(blocks, {}, &trace::detail::TimedBlock::block);
  std::vector<std::pair<trace::Time, End>> ends;
  ends.reserve(blocks.size());
  for (const auto& block : blocks) {
    ends.emplace_back(block.ended, block.end);
  }
  return ends;
}

TEST(BlockEnds, ABlockHasEndedWhenOthersStartInAllItsSlotsOnItsSm) {
  const auto ends = ends_of({{.started = 1000, .slots = 0b0011, .sm = 1},
                             {.started = 1100, .slots = 0b1100, .sm = 1},
                             {.started = 1200, .slots = 0b0011, .sm = 2},
                             {.started = 3300, .slots = 0b1010, .sm = 1},
                             {.started = 3200, .slots = 0b0101, .sm = 1}},
                            5200);
  // An SM takes 250 ns to start the next block. The others get the median, 2,050 ns.
  EXPECT_EQ(ends, (decltype(ends){{3050, End::inferred},
                                  {3050, End::inferred},
                                  {3250, End::estimated},
                                  {5200, End::estimated},
                                  {5200, End::estimated}}));
}

TEST(BlockEnds, AWarpThatLeavesEarlyDoesNotEndItsBlock) {
  const auto ends = ends_of({{.started = 1000, .slots = 0b00'0011},
                             {.started = 1000, .slots = 0b00'1100},
                             {.started = 1500, .slots = 0b01'0001},
                             {.started = 5250, .slots = 0b00'1100},
                             {.started = 9250, .slots = 0b10'0010}},
                            20'000);
  EXPECT_EQ(ends.at(0), (std::pair<trace::Time, End>{5000, End::estimated}));
  EXPECT_EQ(ends.at(1), (std::pair<trace::Time, End>{5000, End::inferred}));
}

TEST(BlockEnds, AnEndIsMeasuredOnlyOnceEveryThreadHasLeft) {
  const auto ends = ends_of({{.started = 100, .ended = 150, .slots = 1, .exited = 64},
                             {.started = 200, .ended = 210, .slots = 1, .exited = 32},
                             {}},
                            900);
  EXPECT_EQ(ends, (decltype(ends){{150, End::measured}, {900, End::estimated}}));
}

TEST(RowSpace, RowsThatAreHeldBlockNoOthersAndFreeOnesJoin) {
  using trace::detail::Rows;
  trace::detail::RowSpace space{100};
  EXPECT_EQ(space.take(10), (Rows{0, 10}));
  EXPECT_EQ(space.take(30), (Rows{10, 30}));
  EXPECT_EQ(space.take(30), (Rows{40, 30}));
  EXPECT_EQ(space.take(25, 10), std::nullopt);
  EXPECT_EQ(space.take(std::uint64_t{1} << 40U), std::nullopt);
  space.give_back({10, 30});
  EXPECT_EQ(space.take(31), std::nullopt);
  space.give_back({40, 30});
  EXPECT_EQ(space.take(90), (Rows{10, 90}));
}

TEST(RowSpace, ASpentAllowanceRefusesEvenSmallKernelsUntilItIsHalfFull) {
  constexpr trace::Time second = 1'000'000'000;
  trace::detail::BlockAllowance allowance;
  EXPECT_TRUE(allowance.spend(8'000'001, second));
  EXPECT_FALSE(allowance.spend(1, second));
  EXPECT_FALSE(allowance.spend(1, 8 * second));
  EXPECT_TRUE(allowance.spend(1, 10 * second));
}

TEST(Capture, TheDurationCountsFromTheFirstTriggerAfterTheDelay) {
  Gathered told;
  trace::detail::Gate gate{{.trigger = Trigger::range, .delay = 100, .duration = 50}, told};
  gate.enter(10);
  gate.leave(20);
  EXPECT_FALSE(gate.is_open(110));
  gate.enter(200);
  gate.enter(205);
  gate.leave(210);
  EXPECT_TRUE(gate.is_open(215));
  gate.leave(220);
  gate.enter(240);
  EXPECT_TRUE(gate.is_open(249));
  EXPECT_FALSE(gate.is_open(250));
  EXPECT_EQ(told.times().back(), (Times::value_type{240, 250}));
}

TEST(Capture, WorkGoesByItsCallAndRangesAreCut) {
  using enum trace::Span::Category;
  trace::detail::CaptureFilter filter;
  filter.set_window(100, 200);
  trace::detail::Round round{.time = 1000};
  round.spans = {{110, 120, 0, 0, 1, 0, kernel}, {90, 95, 0, 0, 1, 0, api},
                 {300, 310, 0, 0, 2, 0, kernel}, {190, 195, 0, 0, 2, 0, api},
                 {50, 150, 0, 0, 0, 0, range},   {210, 220, 0, 0, 0, 0, range}};
  filter.apply(round, 0, true);
  Times times;
  for (const trace::Span& span : round.spans) {
    times.emplace_back(span.started, span.ended);
  }
  EXPECT_EQ(times, (Times{{300, 310}, {190, 195}, {100, 150}, {100, 200}}));
  EXPECT_TRUE(trace::detail::is_capture(round.arguments[round.spans.back().arguments]));
}

TEST_F(Recorded, OptionsThatCannotBeMetRunNothing) {
  const std::string witness = folder.path() / "ran";
  EXPECT_TRUE(
      refuses([&] { record({"touch", witness}, {.blocks = true, .counter_interval = 5000}); },
              {"--blocks and --counters"}));
  EXPECT_TRUE(refuses([&] { record({"touch", witness}, {.blocks = true, .kernels = "gemm("}); },
                      {"regular expression"}));
  EXPECT_TRUE(refuses([] { trace::RecordOptions{}.set_trigger("nvtx:"); }, {"nvtx:NAME"}));
  EXPECT_FALSE(std::filesystem::exists(witness));
}

TEST_F(Recorded, PythonStillRunsItsOwnSitecustomizeAndHasItsOwnPath) {
  write_bytes(folder.path() / "sitecustomize.py", "mine = 41\n");
  const std::string script =
      "import sitecustomize, sys; sys.exit(sitecustomize.mine + sum('cagtp-python' in p for p in "
      "sys.path))";
  record({"sh", "-c", R"(PYTHONPATH="$PYTHONPATH:$0" exec python3 -c "$1")", folder.path(), script},
         {.pytorch = true});
  EXPECT_EQ(status, 41);
}

#ifdef CAGTP_HAS_NVTX
TEST_F(Recorded, ARangeStartsTheCaptureAndPytorchsRangesAreOperators) {
  const Gathered trace =
      record({beside("mock_program"), "operators"}, {.trigger = Trigger::range, .range = "step"});
  std::map<std::string, std::string> found;
  for (const NamedSpan& span : trace.spans()) {
    found[span.text] = text_of(span, "category") + text_of(span, "Input Dims");
  }
  EXPECT_EQ(found, (decltype(found){{"aten::mm", "cpu_op[[8, 4], [4, 2]]"},
                                    {"MmBackward0", "cpu_op"},
                                    {"captured", "capture"},
                                    {"step", ""}}));
  EXPECT_TRUE(says(
      record({beside("mock_program"), "operators"}, {.trigger = Trigger::range, .range = "stop"}),
      "no NVTX range named stop"));
}
#endif

}  // namespace
}  // namespace cagtp::test
