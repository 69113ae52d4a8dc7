#include <numeric>

#include "engine/launches/executors.hpp"
#include "engine/runtime/recorder.hpp"
#include "tests/pool/fixture.hpp"

namespace cagtp::test {
namespace {

/// For a device and a mode. Only the device queue's lanes can keep anything.
class OnChip : public testing::TestWithParam<std::tuple<std::string, std::string>> {
 protected:
  static constexpr std::uint32_t tasks = 3;

  void SetUp() override { CAGTP_NEED_DEVICE(std::get<0>(GetParam())) }
  static Device on() { return device(std::get<0>(GetParam())); }
  static bool has_lanes() { return std::get<1>(GetParam()) == "device-queue"; }
  static std::unique_ptr<Executor> open(PoolOptions options = {}) {
    options.lockstep = true;
    return open_executor(std::get<1>(GetParam()), on(), all_tasks(), options);
  }
};

std::string name_of_case(const testing::TestParamInfo<OnChip::ParamType>& info) {
  return test_name(std::get<0>(info.param) + "_" + std::get<1>(info.param));
}
INSTANTIATE_TEST_SUITE_P(Cpu, OnChip,
                         testing::Combine(testing::Values("cpu:3"),
                                          testing::Values("device-queue", "queue", "grid")),
                         name_of_case);
INSTANTIATE_TEST_SUITE_P(Gpu, OnChip,
                         testing::Combine(testing::Values("cuda:0"),
                                          testing::Values("device-queue", "queue", "streams",
                                                          "grid", "graph")),
                         name_of_case);

std::uint32_t sum_of(const Cells& cells) {
  const auto values = cells.read();
  return std::accumulate(values.begin(), values.end(), 0U);
}

TEST_P(OnChip, DataIsFoundInLaterRoundsIfItFitsButNeverInALaterRun) {
  const auto executor = open();
  // Odd counts begin and end between the places that a wide copy can.
  for (const std::uint32_t count : {1U, 3U, 1001U, 5000U}) {
    Cells words{on(), std::size_t{tasks} * count};
    const Cells finds{on(), tasks};
    Plan plan;
    plan.add(tasks, Bump{words.data(), finds.data(), count}, {.keeps = true});
    plan.repeat(50);
    executor->run(plan);
    words.write(std::vector<std::uint32_t>(words.size(), 1000));
    executor->run(plan);
    EXPECT_EQ(words.read(), std::vector<std::uint32_t>(words.size(), 1050));
    EXPECT_LE(sum_of(finds), 2 * tasks * 49);
    EXPECT_EQ(sum_of(finds) > 0, has_lanes() && count * 4 <= Bump::kept_bytes) << count;
  }
}

TEST_P(OnChip, AnotherBatchsWriteIsSeen) {
  const auto executor = open();
  const Cells words{on(), tasks};
  const Cells finds{on(), tasks};
  const Bump bump{words.data(), finds.data(), 1};
  Plan plan;
  const Step first = plan.add(tasks, bump, {.keeps = true});
  const Step second = plan.add(tasks, bump, {.after = {first}, .keeps = true});
  plan.add(tasks, Add{words.data(), 0}, {.after = {second}, .overwrites_kept = true});
  plan.repeat(4);
  executor->run(plan);
  EXPECT_EQ(words.read(), std::vector<std::uint32_t>(tasks, 240));  // four times (x + 2) × 3
  EXPECT_LE(sum_of(finds), tasks * 4);
}

TEST_P(OnChip, NothingIsFoundUnlessTheBatchSaysSo) {
  const Cells words{on(), tasks};
  const Cells finds{on(), tasks};
  Plan plan;
  plan.add(tasks, Bump{words.data(), finds.data(), 1});
  plan.repeat(20);
  open()->run(plan);
  EXPECT_EQ(sum_of(words), tasks * 20);
  EXPECT_EQ(sum_of(finds), 0);
}

TEST_P(OnChip, TimeSlicesAndFewerWorkersLoseNothing) {
  for (const PoolOptions& options : {PoolOptions{.time_slice = 100us}, PoolOptions{.sms = 2}}) {
    const Cells words{on(), std::size_t{tasks} * 100};
    const Cells finds{on(), tasks};
    Plan plan;
    plan.add(tasks, Bump{words.data(), finds.data(), 100}, {.keeps = true});
    plan.repeat(500);
    open(options)->run(plan);
    EXPECT_EQ(words.read(), std::vector<std::uint32_t>(words.size(), 500));
  }
}

TEST_P(OnChip, DependantsReadTheTotalOfTheBatchBefore) {
  const std::uint32_t count = on().has_gpu() ? 128 : 2;
  std::vector<double> values(count);
  std::iota(values.begin(), values.end(), 1);
  const Buffer<double> constants{on(), values};
  for (const bool spawns : {false, true}) {
    const Buffer<Sums> parts{on(), std::size_t{2} * count};
    const Cells cells{on(), std::size_t{4} * count};
    Plan plan;
    std::optional<Step> before;
    for (std::size_t b = 0; b < 4; ++b) {
      before = plan.add(count,
                        Relay{parts.data() + b % 2 * count, parts.data() + (1 - b % 2) * count,
                              constants.data(), cells.data() + b * count, count, spawns},
                        {.sums_from = before});
    }
    plan.repeat(3);
    open({.time_slice = 200us})->run(plan);
    const double mean = (count + 1) / 2.0;
    const Sums last = parts.at(count - 1);
    EXPECT_EQ(last.at[0], 11 * mean + count);
    EXPECT_EQ(last.at[1], 12);
    EXPECT_EQ(last.at[2], count);
    EXPECT_EQ(sum_of(cells), spawns ? 4 * count * 13 : 0);
  }
}

TEST_P(OnChip, AFailedTaskSkipsThoseThatWaitForItsSums) {
  const Buffer<Sums> parts{on(), 4};
  const Buffer<double> constants{on(), std::vector{1.0, 1.0}};
  Plan plan;
  plan.add(2, Relay{parts.data(), parts.data() + 2, constants.data(), nullptr, 2, false},
           {.sums_from = plan.add(2, Fail{1})});
  EXPECT_THROW(open()->run(plan), TaskFailed);
  EXPECT_EQ(parts.at(2).at[2] + parts.at(3).at[2], 0);
}

TEST_P(OnChip, TheTraceMarksTheTasksThatFoundTheirData) {
  const auto executor = open();
  const Cells words{on(), tasks};
  const Cells finds{on(), tasks};
  Plan plan;
  plan.add(tasks, Bump{words.data(), finds.data(), 1}, {.keeps = true});
  plan.repeat(20);
  executor->rest();
  Events events;
  Recorder recorder{events, executor->describe(), on(), {.cupti = false}};
  executor->record_to(&recorder);
  recorder.begin();
  executor->run(plan);
  executor->rest();
  executor->record_to(nullptr);
  recorder.finish();
  const auto records = events.tasks();
  EXPECT_EQ(records.size(), tasks * 20);
  EXPECT_EQ(
      std::ranges::count_if(
          records, [](const auto& task) { return (task.flags & trace::TaskRecord::kept) != 0; }),
      sum_of(finds));
}

}  // namespace
}  // namespace cagtp::test
