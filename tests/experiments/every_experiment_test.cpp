#include <map>
#include <set>

#include "engine/harness/comparison.hpp"
#include "engine/profiler/analysis/stats.hpp"
#include "tests/support/fields.hpp"
#include "tests/support/rig.hpp"

namespace cagtp::test {
namespace {

struct Small {
  Values parameters;
  std::uint64_t tasks = 0;  // 0 where the data or the device decides
  bool exact = true;        // every mode gives the same tasks and the same metrics, to the bit
  bool draws = false;       // a traced run has further tasks, which draw the result as it goes
};

/// An experiment that is added to the registry fails here until it has a row.
const Small& small_run_of(const std::string& experiment) {
  static const std::map<std::string, Small> all{
      {"round-trip", {{{"tasks", "30"}}, 30}},
      {"dispatch", {{{"tasks", "999"}, {"task-us", "1"}}, 999}},
      {"chain", {{{"tasks", "70"}}, 70}},
      {"stencil", {{{"tasks", "200"}, {"width", "7"}}, 196}},
      {"granularity", {{{"tasks", "99"}, {"task-us", "1"}}, 99}},
      {"gemm", {{{"n", "130"}}}},
      {"batched-gemm", {{{"products", "50"}}, 50}},
      {"cholesky", {{{"n", "200"}}}},
      {"mixed", {{{"jobs", "20"}, {"n", "200"}}, 20, false}},
      {"cg", {{{"n", "256"}}}},
      {"quadrature", {{{"from", "1e-3"}}, 0, false}},
      {"fft", {{{"transforms", "40"}, {"shortest", "0"}, {"longest", "13"}}, 0, false}},
      {"match", {{{"texts", "12"}, {"pattern-count", "50"}}}},
      {"spectral", {{{"k", "3"}, {"starts", "1"}}}},
      {"svm", {{{"train-share", "0.5"}}}},
      {"kmeans", {{{"k", "5"}, {"starts", "2"}, {"iterations", "6"}}}},
      {"classify", {{{"model", "cube-cnn"}, {"steps", "4"}, {"batch", "16"}}, 0, true, true}}};
  return all.at(experiment);
}

std::vector<std::string> experiment_names() {
  std::vector<std::string> names;
  for (const Experiment& experiment : experiments::built_in().experiments()) {
    names.push_back(experiment.info.name);
  }
  return names;
}

class EveryExperiment : public testing::TestWithParam<std::tuple<std::string, std::string>> {
 protected:
  void SetUp() override { CAGTP_NEED_DEVICE(std::get<0>(GetParam())) }
};
INSTANTIATE_TEST_SUITE_P(On, EveryExperiment,
                         testing::Combine(testing::Values("cpu:2", "cpu:2,cpu:2", "cuda:0",
                                                          "cuda:0,cuda:0", "cuda:0,cpu:4"),
                                          testing::ValuesIn(experiment_names())),
                         [](const auto& own) {
                           return test_name(std::get<0>(own.param) + "_" + std::get<1>(own.param));
                         });

TEST_P(EveryExperiment, IsRightAndFullyTracedInEveryMode) {
  const auto& [device, name] = GetParam();
  const Small& small = small_run_of(name);
  const trace::ExperimentInfo& info = experiments::built_in().find(name).info;
  // The featured experiment keeps the built-in scene, which is what a new user first runs.
  const bool small_scene = info.takes(DatasetKind::scene) && !info.featured;
  Rig rig{name, device, small.parameters, small_scene ? std::optional{fields()} : std::nullopt};
  std::uint32_t run = 0;
  std::vector<trace::ModeResult> results;
  for (const std::string& mode : rig.modes()) {
    SCOPED_TRACE(mode);
    rig.run(mode);
    rig.trial.trace(mode, {++run, 1}, {});
    const auto& result = results.emplace_back(rig.trial.result(mode));
    for (const auto& [metric, value] : result.metrics) {
      EXPECT_TRUE(info.metric(metric)) << metric << " is not declared";
    }
    if (mode == library_mode) {
      continue;
    }
    EXPECT_GE(rig.traced_tasks(), result.tasks);
    EXPECT_TRUE(small.draws || rig.traced_tasks() == result.tasks);
    EXPECT_EQ(result.tasks, small.tasks > 0 ? small.tasks : results.front().tasks);
    // A GPU and a CPU round differently, and either may get any task.
    if (small.exact && device != "cuda:0,cpu:4") {
      EXPECT_EQ(result.metrics, results.front().metrics);
    }
  }
  EXPECT_GE(results.size(), variants.size());

  trace::StatsBuilder stats;
  rig.events.replay([&](const trace::Event& event) { stats.add(event); });
  for (const auto& traced : stats.stats().runs) {
    if (device == "cuda:0") {
      EXPECT_EQ(traced.tasks_outside_kernels, 0) << traced.mode;
    }
    EXPECT_EQ(traced.dropped, 0);
  }
}

TEST(Declarations, ConditionsNameParametersAndValuesThatExist) {
  int conditions = 0;
  for (const Experiment& experiment : experiments::built_in().experiments()) {
    const auto& all = experiment.info.parameters;
    for (const ParameterInfo& info : all) {
      SCOPED_TRACE(experiment.info.name + " " + info.name);
      EXPECT_TRUE(!info.zero_is_automatic || (info.minimum == 0 && info.default_value == "0"));
      for (const trace::Condition& condition : info.applies) {
        if (condition.subject == trace::Condition::Subject::parameter) {
          for (const std::string& value : condition.values) {
            EXPECT_NO_THROW((Parameters{all, {{condition.name, value}}}));
            ++conditions;
          }
        }
      }
    }
  }
  EXPECT_GT(conditions, 0);
}

TEST(Declarations, AGroupsParametersStandTogether) {
  for (const Experiment& experiment : experiments::built_in().experiments()) {
    std::set<std::string> seen{""};
    std::string group;
    for (const ParameterInfo& info : experiment.info.parameters) {
      if (std::exchange(group, info.group) != info.group) {
        EXPECT_TRUE(seen.insert(group).second) << experiment.info.name << " " << info.name;
      }
    }
  }
}

TEST(Declarations, AnOutputIsChosenByItsLongestEndingInAnyCase) {
  const trace::ExperimentInfo& svm = experiments::built_in().find("svm").info;
  const auto role = [&](const char* path) { return svm.output_for(path)->role; };
  EXPECT_EQ(role("a.csv"), FileInfo::Role::labels);
  EXPECT_EQ(role("a.Scores.CSV"), FileInfo::Role::scores);
  EXPECT_EQ(role("a.tiff"), FileInfo::Role::map);
  EXPECT_EQ(svm.output_for("a.model")->companions,
            (std::vector<std::string>{".range", ".labels", ".training"}));
  EXPECT_EQ(svm.output_for("a.txt"), nullptr);
}

TEST(Declarations, AComparisonCarriesTheLabelsAndUnitsOfItsMetrics) {
  Rig rig{"mixed", "cpu:2", small_run_of("mixed").parameters};
  rig.run();
  const auto metrics = compare(rig.trial, {"device-queue"}).metrics;
  EXPECT_EQ(
      std::ranges::count(metrics, MetricInfo{"spmv_p99_us", "SpMV latency, percentile 99", "µs"}),
      1);
}

}  // namespace
}  // namespace cagtp::test
