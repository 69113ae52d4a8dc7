#include <fstream>
#include <map>
#include <numeric>

#include <cuda_occupancy.h>
#include <fmt/core.h>

#include "engine/profiler/import/occupancy_limits.hpp"
#include "engine/profiler/index/steps.hpp"
#include "engine/trace/cupti/launch_shape.hpp"
#include "tests/profiler/recorded.hpp"

namespace cagtp::test {
namespace {

using Kind = trace::Span::Category;

TEST(LaunchShape, SaysWhatLimitsItsOccupancy) {
  const trace::SmLimits h100{90, 64, 32, 233472};
  const auto limit = [&](std::uint32_t threads, std::uint32_t registers, std::uint32_t bytes) {
    const trace::Arguments all = describe({{2, 66, 1}, {threads, 1, 1}, registers, bytes}, h100);
    EXPECT_EQ(trace::detail::text_argument(all, "grid"), "[2, 66, 1]");
    return fmt::format("{} {}% {}",
                       trace::detail::integer_argument(all, "resident blocks per SM").value_or(0),
                       trace::detail::integer_argument(all, "occupancy %").value_or(0),
                       trace::detail::text_argument(all, "occupancy limited by"));
  };
  EXPECT_EQ(limit(256, 128, 0), "2 25% registers");
  EXPECT_EQ(limit(128, 16, 100'000), "2 13% shared memory");
  EXPECT_EQ(limit(1024, 16, 0), "2 100% threads per SM");
  EXPECT_EQ(limit(32, 16, 0), "32 50% blocks per SM");
}

int blocks_by_nvidia(const trace::BlockNeeds& needs, const trace::SmLimits& sm) {
  cudaOccDeviceProp device;
  device.computeMajor = static_cast<int>(sm.capability / 10);
  device.computeMinor = static_cast<int>(sm.capability % 10);
  device.maxThreadsPerBlock = 1024;
  device.maxThreadsPerMultiprocessor = static_cast<int>(32 * sm.warps);
  device.regsPerBlock = device.regsPerMultiprocessor = 65'536;
  device.warpSize = 32;
  device.sharedMemPerBlock = std::size_t{48} << 10U;
  device.sharedMemPerMultiprocessor = sm.shared_memory;
  device.reservedSharedMemPerBlock = sm.capability >= 80 ? 1024 : 0;
  device.sharedMemPerBlockOptin = sm.shared_memory - device.reservedSharedMemPerBlock;
  device.numSms = 1;
  cudaOccFuncAttributes function;
  function.maxThreadsPerBlock = 1024;
  function.numRegs = static_cast<int>(needs.registers);
  function.shmemLimitConfig = FUNC_SHMEM_LIMIT_OPTIN;
  function.maxDynamicSharedSizeBytes = needs.shared_memory;
  const cudaOccDeviceState state;
  cudaOccResult result{};
  EXPECT_EQ(
      cudaOccMaxActiveBlocksPerMultiprocessor(&result, &device, &function, &state,
                                              static_cast<int>(needs.threads), needs.shared_memory),
      CUDA_OCC_SUCCESS);
  return result.activeBlocksPerMultiprocessor;
}

TEST(LaunchShape, OccupancyIsThatOfNvidiasCalculator) {
  for (const int capability : {75, 80, 86, 87, 89, 90}) {
    const trace::SmLimits sm = trace::detail::tabulated_limits(capability);
    for (const int threads : {1, 33, 96, 256, 640, 1024}) {
      for (const int registers : {8, 33, 64, 72, 168, 255}) {
        for (const int bytes : {0, 1, 6400, 30'000, 49'152, 64'000}) {
          const trace::BlockNeeds needs{threads, registers, bytes};
          ASSERT_EQ(trace::detail::integer_argument(occupancy_arguments(needs, sm),
                                                    "resident blocks per SM")
                        .value_or(0),
                    blocks_by_nvidia(needs, sm))
              << fmt::format("{}: {}, {}, {}", capability, threads, registers, bytes);
        }
      }
    }
  }
}

class RecordedOnAGpu : public Recorded {
 protected:
  void SetUp() override {
    record({beside("watched")}, {});
    if (status != 0) {
      GTEST_SKIP() << "There is no GPU";
    }
  }

  /// What `watched graph` launches, whichever way it is recorded.
  void expect_replays(const Gathered& trace) const {
    EXPECT_EQ(status, 0);
    std::map<std::string, int> kernels;
    for (const NamedSpan& kernel : trace.spans(Kind::kernel)) {
      ++kernels[text_of(kernel, "grid") + text_of(kernel, "ranges")];
      EXPECT_TRUE(text_of(kernel, "stack").starts_with("watched.cu:")) << text_of(kernel, "stack");
    }
    EXPECT_EQ(kernels, (decltype(kernels){{"[5, 1, 1]", 1},
                                          {"[50000, 1, 1]", 1},
                                          {"[7, 1, 1]first", 4},
                                          {"[9, 1, 1]second", 4},
                                          {"[7, 1, 1]third", 4}}));
    const auto calls = trace.spans(Kind::api);
    const auto allocation = std::ranges::find(calls, "cudaMalloc", &NamedSpan::text);
    ASSERT_NE(allocation, calls.end());
    EXPECT_GE(trace::detail::integer_argument(allocation->facts, "bytes"), 4);
    EXPECT_EQ(trace.all<trace::Counter>().at(0).name, "GPU memory in use");
  }
};

TEST_F(RecordedOnAGpu, AReplayKeepsWhatCapturedIt) {
  expect_replays(record({beside("watched"), "graph"}, {.stacks = true}));
}

TEST_F(RecordedOnAGpu, ACopyToTheStackIsToPageableMemory) {
  const auto copies = record({beside("watched"), "graph"}, {}).spans(Kind::copy);
  EXPECT_EQ(std::ranges::count(copies, "destination",
                               [](const NamedSpan& copy) { return text_of(copy, "pageable"); }),
            1);
}

TEST_F(RecordedOnAGpu, EveryBlockOfLaunchesAndReplaysLiesInItsKernel) {
  const Gathered trace = record({beside("watched"), "graph"}, {.blocks = true, .stacks = true});
  expect_replays(trace);
  const auto id = [](const NamedSpan& span) {
    return std::pair{span.correlation, trace::detail::integer_argument(span.facts, "node")};
  };
  const auto kernels = trace.spans(Kind::kernel);
  const auto blocks = trace.spans(Kind::block);
  EXPECT_EQ(blocks.size(), 5U + 4 * 23 + 50'000);
  EXPECT_TRUE(std::ranges::all_of(blocks, [&](const NamedSpan& block) {
    const auto kernel = std::ranges::find(kernels, id(block), id);
    return kernel != kernels.end() && kernel->started <= block.started &&
           block.ended <= kernel->ended;
  }));
}

TEST_F(RecordedOnAGpu, OnlyWhatIsChosenHasBlocks) {
  const trace::RecordOptions part{.blocks = true,
                                  .trigger = trace::RecordOptions::Trigger::profiler};
  EXPECT_EQ(record({beside("watched"), "part"}, part).stats().blocks, 3U + 4 + 5);
  EXPECT_EQ(record({beside("watched"), "part"}, {.trigger = part.trigger}).stats().kernels, 3U);
  const auto others =
      record({beside("watched"), "part"}, {.blocks = true, .kernels = "gemm|softmax"}).stats();
  EXPECT_EQ(others.kernels, 7U);
  EXPECT_EQ(others.blocks, 0U);
}

TEST_F(RecordedOnAGpu, InferredEndsAgreeWithAKernelsOwnStamps) {
  const std::string path = folder.path() / "stamps";
  for (const auto& [threads, warps, least_inferred] : {std::tuple{"256", "together", 0.9},
                                                       {"1024", "together", 0.9},
                                                       {"256", "ragged", 0.1},
                                                       {"1024", "ragged", 0.1}}) {
    const auto blocks = record({beside("watched"), "stamps", path, threads, warps},
                               {.blocks = true, .ends = trace::RecordOptions::Ends::inferred})
                            .spans(Kind::block);
    Times own;
    std::ifstream file{path};
    for (trace::Time started = 0, ended = 0; file >> started >> ended;) {
      own.emplace_back(started, ended);
    }
    ASSERT_EQ(blocks.size(), own.size());
    trace::Time offset = INT64_MAX;
    trace::Time tick = 0;
    for (const NamedSpan& block : blocks) {
      offset = std::min(offset, own.at(block.bytes).first - block.started);
      tick = std::gcd(tick, own.at(block.bytes).first - own.front().first);
    }
    std::vector<trace::Time> errors;
    for (const NamedSpan& block : blocks) {
      if (text_of(block, "end") == "inferred") {
        errors.push_back(std::abs(block.ended + offset - own.at(block.bytes).second));
      }
    }
    const double inferred = static_cast<double>(errors.size()) / static_cast<double>(own.size());
    ASSERT_GT(inferred, least_inferred) << threads << ' ' << warps;
    std::ranges::sort(errors);
    const trace::Time error = errors[errors.size() * 99 / 100];
    fmt::print("{} threads, {}: {:.1f}% of the ends are inferred, 99% of those within {} ns.\n",
               threads, warps, 100 * inferred, error);
    // The timer of a GPU before Hopper steps by a microsecond.
    EXPECT_LE(error, std::max<trace::Time>(500, 2 * tick)) << threads << ' ' << warps;
  }
}

TEST_F(RecordedOnAGpu, CountersTellTwoPhasesOfOneKernelApart) {
  const Gathered trace =
      record({beside("watched"), "phases"},
             {.counter_interval = 5000, .trigger = trace::RecordOptions::Trigger::profiler});
  EXPECT_EQ(status, 0);
  if (says(trace, "Counters are not recorded")) {
    GTEST_SKIP() << "This GPU's counters cannot be read";
  }
  trace::Steps reads;
  for (const trace::Counter& counter : trace.all<trace::Counter>()) {
    if (counter.name == "DRAM reads") {
      reads.add(counter.times, counter.values);
    }
  }
  const trace::Time change = trace.spans(Kind::kernel).at(0).started + 500'000;
  EXPECT_LT(reads.at(change - 10'000), 5);
  EXPECT_GT(reads.at(change + 10'000), 20);
}

}  // namespace
}  // namespace cagtp::test
