// The answers for ordinary programs: their steps, their idle time, their blocks and their counters.

#include <gtest/gtest.h>

#include "engine/profiler/analysis/caveats.hpp"
#include "engine/profiler/analysis/explanation.hpp"
#include "engine/profiler/analysis/parts.hpp"
#include "engine/profiler/analysis/wording.hpp"
#include "engine/profiler/detail/names.hpp"
#include "engine/profiler/detail/operators.hpp"
#include "engine/profiler/export/part.hpp"
#include "engine/profiler/index/block_cells.hpp"
#include "tests/profiler/trace_texts.hpp"
#include "tests/support/errors.hpp"

namespace cagtp::trace {
namespace {

/// A program on a GPU of four SMs, written down in microseconds.
class Program : public ::testing::Test {
 protected:
  using enum Span::Category;

  Span add(Span::Category category, const std::string& name, Time from, Time to,
           const Arguments& arguments = {}, std::uint32_t lane = 1) {
    const bool launched = category != range;
    return spans_.emplace_back(Span{.started = (from + 1) * 1000,
                                    .ended = (to + 1) * 1000,
                                    .name = names_.number(name),
                                    .correlation = launched ? calls_ : 0,
                                    .lane = lane,
                                    .category = category,
                                    .arguments = arguments_.number(arguments)});
  }

  /// Its call takes 2 µs, and it starts 3 µs after that began. Returns its end.
  Time launch(const std::string& name, Time called, Time length, const Arguments& arguments = {},
              std::uint32_t thread = 1) {
    ++calls_;
    add(api, "cudaLaunchKernel", called, called + 2, {}, thread);
    add(kernel, name, called + 3, called + 3 + length, arguments);
    return called + 3 + length;
  }

  Time step(Time time) {
    for (const char* name : {"embed", "gemm", "norm", "gemm", "norm", "gemm", "norm", "loss"}) {
      time = launch(name, time, 997);
    }
    return time;
  }

  /// Five steps of 2 ms, in each of which the host reads so many results back.
  void read_back(Time results) {
    for (Time begun = 0; begun < 10'000; begun += 2000) {
      launch("loss", launch("gemm", begun, 100), 50);
      for (Time at = 0; at < results; ++at) {
        const Time ended = launch("norm", begun + 200 + 50 * at, 5, {{"stack", "train.py:28 f"}});
        ++calls_;
        add(range, "aten::item", ended - 4, ended + 3, {{"category", "cpu_op"}});
        add(api, "cudaStreamSynchronize", ended - 3, ended + 2);
      }
      launch("update", begun + 200 + 50 * results, 100);
    }
  }

  /// The first finding that holds these words, or nothing.
  [[nodiscard]] std::string finding_with(const std::string& words) const {
    for (const Finding& finding : analyse(index()).findings) {
      if (finding.text.find(words) != std::string::npos) {
        return finding.text;
      }
    }
    return "";
  }

  [[nodiscard]] std::vector<Event> events() const {
    return {begin, lanes, Spans{0, names_.all(), spans_, arguments_.all()}};
  }

  [[nodiscard]] RunIndex index() const {
    RunIndex run{begin};
    run.add(lanes);
    run.add(std::get<Spans>(events().back()));
    run.place_waiting();
    return run;
  }

  static Arguments shape(const char* grid) {
    return {{"grid", grid}, {"resident blocks per SM", std::int64_t{1}}};
  }

  RunBegin begin{.time = 1000, .mode = "recorded", .devices = {{.gpu = true, .sms = 4}}};
  Lanes lanes;

 private:
  detail::Names names_;
  ArgumentLists arguments_;
  std::vector<Span> spans_;
  std::uint32_t calls_ = 0;
};

TEST_F(Program, StartUpAndAutotuningAreLeftOutAndALoadersStallComesFirst) {
  Time time = launch("fill", 0, 5) + 2'000'000;
  for (int trial = 0; trial < 500; ++trial) {
    time = launch("gemm", launch("fill", time + 40, 5), 20);
  }
  for (int steps = 0; steps < 10; ++steps) {
    const Time stall = steps == 1 ? 900'000 : 8000;
    add(range, "load", time, time + stall);
    time = step(time + stall);
  }
  const Answers answers = analyse(index());
  const Repetition steps = answers.repetition.value_or(Repetition{});
  EXPECT_EQ((std::array<std::uint64_t, 2>{steps.steps, steps.kernels}),
            (std::array<std::uint64_t, 2>{9, 8}));
  EXPECT_EQ(steps.median, 16'000'000);
  EXPECT_EQ(answers.findings.at(0).text,
            "The GPU stood idle 8 times, for 8.00 ms each, while the host was in load. That is 47% "
            "of the steps' time.");
  EXPECT_EQ(std::get<Span>(answers.findings.at(0).evidence.item).category, range);
  const std::vector<IdleGap> idle = answers.launches.value_or(LaunchGaps{}).idle;
  EXPECT_GT(idle.at(0).range.length(), 2'000'000'000);
  EXPECT_EQ(cause_text(idle.at(1)), "host, in load");
}

TEST_F(Program, AStallInAnOperatorNamesTheRangeAroundIt) {
  Time time = 0;
  for (int steps = 0; steps < 10; ++steps) {
    add(range, "load", time, time + 8000);
    add(range, "aten::copy_", time + 500, time + 7500, {{"category", "cpu_op"}});
    time = step(time + 8000);
  }
  EXPECT_NE(finding_with("the host was in aten::copy_, within load. That is"), "");
}

TEST_F(Program, ASmallLoopInsideOneStepIsNotTheStep) {
  Time time = 0;
  for (int layer = 0; layer < 12; ++layer) {
    time = launch("layer " + std::to_string(layer), time, 997);
  }
  time += 5000;
  for (int part = 0; part < 5; ++part) {
    time = launch("scatter", time, 10);
  }
  const Answers answers = analyse(index());
  EXPECT_FALSE(answers.repetition);
  EXPECT_EQ(answers.launches.value_or(LaunchGaps{}).idle.at(0).range.length(), 5'003'000);
}

TEST_F(Program, CopiesThatKeepKernelsWaitingAreTheFirstFinding) {
  const Time first = launch("gemm", 0, 50);
  add(copy, "copy to device", first, first + 900);
  launch("norm", first + 897, 50);
  EXPECT_EQ(
      analyse(index()).findings.at(0).text,
      "For at least 900 µs, 90% of the time from the first kernel to the last, copies ran and "
      "no kernel did. The largest in all is copy to device.");
}

TEST_F(Program, CopiesFromAndToPageableMemoryAreNamed) {
  add(copy, "Memcpy HtoD (Pageable -> Device)", 0, 900);
  launch("gemm", 997, 100);
  add(copy, "Memcpy HtoD (Pinned -> Device)", 1100, 1500);
  launch("norm", 1897, 100);
  EXPECT_EQ(finding_with("pageable"), "");

  add(copy, "Memcpy HtoD (Pageable -> Device)", 1500, 1600);
  EXPECT_TRUE(finding_with("pageable").starts_with("1 copy from pageable memory took 100 µs, 10%"));

  const Span back = add(copy, "copy to host", 1550, 1800, {{"pageable", "destination"}}, 2);
  RunIndex lean{begin};
  lean.add(for_analysis(std::get<Spans>(events().back())));
  lean.place_waiting();
  const Finding finding = analyse(lean).findings.at(1);
  EXPECT_TRUE(finding.text.starts_with("2 copies from or to pageable memory took 300 µs, 30%"))
      << finding.text;
  EXPECT_EQ(std::get<Span>(finding.evidence.item).started, back.started);
}

TEST_F(Program, TheBoundOnAPoolLeavesOutWhatRecordingAdded) {
  for (Time time = 0, launches = 0; launches < 101; ++launches) {
    time = launch("k", time, 2);
  }
  const LaunchGaps gaps = analyse(index()).launches.value_or(LaunchGaps{});
  EXPECT_EQ(gaps.launching, 300'000);
  EXPECT_NEAR(gaps.speedup(), (202 + 100 * (3 - 1.8)) / 202, 1e-9);
}

TEST_F(Program, TheTimeBetweenCapturedPartsIsNotIdle) {
  add(range, "captured", 0, 9000, detail::capture_arguments(), detail::capture_lane);
  add(range, "captured", 500'000, 509'000, detail::capture_arguments(), detail::capture_lane);
  step(0);
  step(500'000);
  EXPECT_EQ(analyse(index()).launches.value_or(LaunchGaps{}).idle.at(0).range.length(), 3000);
}

TEST_F(Program, OneBlockTooManyForAWaveIsTheFirstFinding) {
  launch("gemm", 0, 200, shape("[5, 1, 1]"));
  EXPECT_NE(analyse(index()).findings.at(0).text.find("38% of its time, going by its launch"),
            std::string::npos);

  for (const std::uint32_t sm : {0, 1, 2, 3}) {
    add(block, "gemm", 3, 83, {}, sm);
  }
  add(block, "gemm", 83, 203, {{"end", "estimated"}}, 2);
  const Answers answers = analyse(index());
  EXPECT_EQ(
      answers.findings.at(0).text,
      "gemm leaves SMs idle for 45% of its time, as inferred: 5 blocks on 4 SMs, in 1.25 waves; "
      "the "
      "tail takes 120 µs of 200 µs. An even spread would win at most 45% of the time from the "
      "first kernel to the last.");
  const BlockSpread& spread = answers.blocks.at(0).sum;
  EXPECT_EQ(spread.idle(), 3 * 120'000);
  EXPECT_DOUBLE_EQ(spread.imbalance(), 120.0 / 88);
  EXPECT_EQ(block_cells(index(), 50'000, 50'000).busy_sms, 4);
  EXPECT_EQ(block_cells(index(), 100'000, 100'000).busy_sms, 1);
}

TEST_F(Program, SmsThatAnotherKernelUsesAreNotWasted) {
  launch("left", 0, 100, shape("[2, 1, 1]"));
  launch("right", 0, 100, shape("[2, 1, 1]"));
  EXPECT_EQ(analyse(index()).blocks.at(0).waste, 0);
}

TEST_F(Program, AKernelSaysHowItLayOnTheSmsAndWhoLaunchedIt) {
  const Arguments op{{"category", "cpu_op"}};
  add(range, "aten::conv2d", 0, 9, op);
  add(range, "aten::cudnn_convolution", 1, 8, op);
  launch("conv", 2, 26, {{"stack", "model.py:41 forward\ntrain.py:7 main"}});
  for (const std::uint32_t sm : {0, 1, 1}) {
    add(block, "conv", 5, 31, {}, sm);
  }
  const RunIndex run = index();
  const Span* conv = kernel_of(run, run.tracks().at({block, 0, 1}).at(1).items()[0]);
  ASSERT_NE(conv, nullptr);
  EXPECT_EQ(spread_text(spread_of(run, *conv).value_or(BlockSpread{})),
            "3 blocks on 4 SMs; 2 SMs idle for all 26.0 µs.");
  EXPECT_EQ(origin_text(origin_of(run, *conv)), "Launched by aten::conv2d, in model.py:41.");
}

TEST_F(Program, AKernelWhoseEndIsOnlyBoundedWastesNothing) {
  Arguments bounded = shape("[1, 1, 1]");
  bounded.push_back({"end", "estimated"});
  launch("fill", 0, 40, bounded);
  add(block, "fill", 3, 43, {}, 0);
  add(range, "aten::sum", 49, 53, {{"category", "cpu_op"}});
  launch("sum", 50, 8, {{"stack", "model.py:9 forward"}});
  add(block, "sum", 53, 61, {}, 0);
  const std::vector<KernelBlocks> rows = analyse(index()).blocks;
  EXPECT_EQ(rows.at(0).operator_name + " " + rows.at(0).line, "aten::sum model.py:9");
  EXPECT_EQ(rows.at(0).waste, 6000);
  EXPECT_EQ(rows.at(1).waste, 0);
}

TEST_F(Program, EveryRowOfBlocksHasItsOperatorAndLine) {
  constexpr Time count = 50;
  for (Time at = 0; at < count; ++at) {
    const std::string name = std::to_string(at);
    add(range, "aten::op" + name, 20 * at, 20 * at + 2, {{"category", "cpu_op"}});
    const Time ended = launch(name, 20 * at, 8, {{"stack", "m.py:" + name}});
    add(block, name, ended - 8, ended, {}, 0);
  }
  const std::vector<KernelBlocks> rows = analyse(index()).blocks;
  ASSERT_EQ(std::ssize(rows), count);
  for (const KernelBlocks& row : rows) {
    EXPECT_EQ(row.operator_name, "aten::op" + row.name);
    EXPECT_EQ(row.line, "m.py:" + row.name);
  }
}

TEST_F(Program, ASlowHostHasItsOwnBoundAndPointsAtItsLongestGap) {
  begin.mode = "imported";
  launch("a", 0, 50);
  launch("b", 150, 50);
  launch("c", 400, 50);
  const Finding first = analyse(index()).findings.at(0);
  EXPECT_TRUE(first.text.ends_with(
      "as in a replayed graph, it could be at most 3.00× as fast. Recording slows the host's "
      "calls, so the share and the gain are less without it."))
      << first.text;
  EXPECT_EQ(first.evidence.range.length(), 200'000);
}

TEST_F(Program, ReplaysAndBackwardPassesCountForTheirOperatorsAndRanges) {
  lanes.names = {{api, 0, 2, "API calls · pt_autograd_0"}};
  add(range, "step", 0, 500);
  launch("gemm", 10, 30, {{"operator", "aten::mm"}, {"ranges", "block\nmlp"}});
  launch("gradient", 100, 50, {}, 2);
  const Launchers launchers = analyse(index()).launchers;
  std::map<std::string, Time> ranges;
  for (const KernelsOf& each : launchers.ranges) {
    ranges[each.name] = each.time / 1000;
  }
  EXPECT_EQ(ranges, (decltype(ranges){{"step", 80}, {"block", 30}, {"mlp", 30}}));
  EXPECT_EQ(launchers.operators.at(0).name, "aten::mm");
  EXPECT_EQ(launchers.time_without_operator, 50'000);
}

TEST_F(Program, CountersHaveMeansByKernelAndByKindOfTask) {
  launch("k", 7, 40);
  RunIndex run = index();
  run.add(Tasks{.records = {{.started = 31'000, .ended = 71'000}}});
  run.add(Counter{
      .name = "DRAM reads", .times = {1000, 21'000}, .values = {20, 80}, .unit = "%", .device = 0});
  run.add(Counter{.name = "memory", .times = {1000}, .values = {5}, .unit = "B", .device = 0});
  const CounterMeans means = analyse(run).counters;
  ASSERT_EQ(means.columns.size(), 1U);
  EXPECT_EQ(means.rows.at(0).means[0], 80);
  EXPECT_EQ(means.rows.at(1).means[0], 65);
}

TEST_F(Program, AKernelShorterThanTwoSamplesHasNoMeans) {
  launch("long", 97, 300);
  launch("short", 527, 20);
  RunIndex run = index();
  run.add(Counter{.name = "SMs active",
                  .times = {1000, 101'000, 401'000, 501'000, 601'000},
                  .values = {0, 90, 0, 20, 0},
                  .unit = "%",
                  .device = 0});
  EXPECT_EQ(shortest_sampled(run, 0), 200'000);
  const CounterMeans means = analyse(run).counters;
  EXPECT_EQ(means.rows.at(0).means[0], 90);
  EXPECT_TRUE(is_too_short(means.rows.at(1)));
}

TEST_F(Program, AKindOfTaskShorterThanTwoSamplesHasNoMeans) {
  begin.kinds = {"long", "short"};
  RunIndex run = index();
  run.add(Tasks{.records = {{.started = 101'000, .ended = 401'000},
                            {.started = 531'000, .ended = 533'000, .kind = 1},
                            {.started = 541'000, .ended = 543'000, .kind = 1}}});
  run.add(Counter{.name = "SMs active",
                  .times = {1000, 101'000, 401'000, 501'000, 601'000},
                  .values = {0, 90, 0, 20, 0},
                  .unit = "%",
                  .device = 0});
  const CounterMeans means = analyse(run).counters;
  EXPECT_EQ(means.rows.at(0).means[0], 90);
  EXPECT_EQ(means.rows.at(1).name, "short");
  EXPECT_EQ(means.rows.at(1).time, 4000);
  EXPECT_TRUE(is_too_short(means.rows.at(1)));
}

TEST_F(Program, ManySynchronisationsInAStepAreCountedAndPlaced) {
  read_back(20);
  const std::string text = finding_with("synchronised");
  EXPECT_TRUE(text.starts_with(
      "The host synchronised with the GPU 20 times per step, mostly in aten::item, after a kernel "
      "of train.py:28. After those calls the GPU stood idle for 860 µs per step,"))
      << text;
}

TEST_F(Program, AFewSynchronisationsInAStepAreNoFinding) {
  read_back(4);
  EXPECT_EQ(finding_with("synchronised"), "");
}

TEST_F(Program, WithBlocksTheTopKernelIsNotAShortOne) {
  const Time time = launch("fill", launch("fill", launch("gemm", 0, 12), 8), 8);
  EXPECT_FALSE(blocks_were_watched(analyse(index())));
  EXPECT_TRUE(finding_with("of them").starts_with("fill"));
  add(block, "fill", time - 8, time, {}, 0);
  EXPECT_TRUE(blocks_were_watched(analyse(index())));
  EXPECT_TRUE(finding_with("of them").starts_with("Of the kernels of 10.0 µs or more, gemm takes"));
}

TEST_F(Program, ExportsGiveEachKernelItsOperator) {
  const Arguments op{{"category", "cpu_op"}};
  add(range, "aten::linear", 0, 9, op);
  add(range, "aten::addmm", 2, 4, op);
  launch("gemm", 2, 26);
  launch("of another thread", 6, 5, {}, 2);
  add(range, "replay", 39, 45, op);
  launch("node", 40, 5, {{"operator", "aten::mm"}});
  launch("outside", 60, 5);
  const test::TemporaryFolder folder;
  const auto exported = [&](const char* name, const ExportRange& part = {}) {
    export_trace([&](const auto& consume) { std::ranges::for_each(events(), consume); },
                 folder.path() / name, part);
    return folder.path() / name;
  };
  const auto kernels_of = [](const std::filesystem::path& path) {
    RunIndex run{RunBegin{}};
    for (const Spans& spans : test::Gathered{path}.all<Spans>()) {
      run.add(spans);
    }
    run.place_waiting();
    std::map<std::string, std::string> found;  // the argument, and what Details says
    detail::for_each_span(run, kernel, {}, [&](const Span& span) {
      found[run.name_of(span)] =
          std::string{detail::text_argument(run.arguments()[span.arguments], "operator")} + '/' +
          origin_of(run, span).operator_name;
    });
    return found;
  };
  for (const char* name : {"all.json", "all.pftrace"}) {
    EXPECT_EQ(kernels_of(exported(name)),
              (std::map<std::string, std::string>{{"gemm", "aten::addmm/aten::linear"},
                                                  {"of another thread", "/"},
                                                  {"node", "aten::mm/aten::mm"},
                                                  {"outside", "/"}}));
  }
  // The call and its operators lie before this part.
  const std::string table = test::read_bytes(exported("part.csv", {20'000, 30'000}));
  EXPECT_EQ(std::ranges::count(table, '\n'), 2);
  EXPECT_TRUE(table.ends_with(",\"aten::addmm\"\n")) << table;
}

TEST_F(Program, ARangeKeepsWhatItLaunchedWhereverThatRan) {
  launch("before", 0, 20);
  add(range, "step", 10, 30);
  launch("inside", 29, 20);
  const auto source = [&](const auto& consume) { std::ranges::for_each(events(), consume); };
  PartFilter filter{source, "step"};
  test::Gathered part;
  source([&](const Event& event) {
    filter.apply(event, [&](const Event& kept) { part.send(kept); });
  });
  EXPECT_EQ(part.all<Spans>().at(0).names,
            (std::vector<std::string>{"step", "cudaLaunchKernel", "inside"}));
  EXPECT_TRUE(test::refuses([&] { PartFilter(source, "ste"); }, {"no range named ste"}));
}

// Both are of tests/peers/small_gpt2.py on an H200: `loader`, and a part of `wave` with --blocks.
TEST(Recordings, WhatWasPlantedIsTheFirstFinding) {
  const Answers loader = test::answers_of(test::Gathered{CAGTP_RECORDINGS "/loader.cagtp"});
  EXPECT_TRUE(loader.findings.at(0).text.starts_with("The GPU stood idle 7 times, for 8."));
  const Answers wave = test::answers_of(test::Gathered{CAGTP_RECORDINGS "/wave.cagtp"});
  EXPECT_TRUE(wave.findings.at(0).text.starts_with("tiled_gemm leaves SMs idle"));
  EXPECT_EQ(wave.blocks.at(0).sum.blocks, 133 * wave.blocks.at(0).launches);
}

TEST(KernelNames, ThePartThatTellsThemApartStays) {
  const std::string start = "void at::native::vectorized_elementwise_kernel<4, at::native::";
  EXPECT_EQ(short_name(start + "CUDAFunctor_add<float>, std::array<char*, 3ul> >(int, float)"),
            "vectorized_elementwise_kernel<CUDAFunctor_add, float>");
  EXPECT_EQ(
      short_name(
          start + "AUnaryFunctor<float, float, at::native::binary_internal::MulFunctor<float> > >",
          32),
      "vectorized_element…<MulFunctor,…");
}

TEST(KernelNames, AReturnTypeIsNotTheName) {
  const std::string function = "vllm::fused_add_rms_norm_kernel<c10::BFloat16, 8>(long, float)";
  for (const char* type :
       {"std::enable_if<(((8)>(0)))&&vllm::_typeConvert<c10::BFloat16>::exists, void>::type ",
        "std::enable_if<T2>(int)0&&vllm::_typeConvert<T1>::exists, void>::type ",
        "std::enable_if_t<(1)<(8), void> ", "void "}) {
    EXPECT_EQ(short_name(type + function), "fused_add_rms_norm_kernel<BFloat16>") << type;
  }
  EXPECT_EQ(kernel_label("cub::scan<pair<int, float> >(pair<int, float> const*, list<int>)", 60),
            "scan<pair, float>");
}

}  // namespace
}  // namespace cagtp::trace
