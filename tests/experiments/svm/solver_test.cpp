#include <algorithm>
#include <cmath>
#include <random>

#include "engine/algorithms/svm/reference.hpp"
#include "engine/experiments/svm/instance.hpp"
#include "engine/experiments/svm/search.hpp"
#include "engine/harness/modes.hpp"
#include "tests/support/rig.hpp"

namespace cagtp::test {
namespace {

using namespace svm;
using Type = Kernel::Type;

struct Data {
  std::size_t features;
  std::vector<float> values = {};
  std::vector<int> labels = {};
};

/// Overlapping clouds, dealt in turn, with the labels 10, 20 …
Data clouds(std::size_t count, int classes, std::size_t features = 5, float offset = 0) {
  std::mt19937 random{7};
  std::normal_distribution<float> normal;
  std::vector<float> centres(static_cast<std::size_t>(classes) * features);
  std::ranges::generate(centres, [&] { return offset + normal(random); });
  Data data{features};
  for (std::size_t s = 0; s < count; ++s) {
    const std::size_t own = s % static_cast<std::size_t>(classes);
    data.labels.push_back(10 * static_cast<int>(own + 1));
    for (std::size_t f = 0; f < features; ++f) {
      data.values.push_back(centres[own * features + f] + normal(random));
    }
  }
  return data;
}

class Solver : public OnEachDevice {
 protected:
  static Device on() { return device(GetParam()); }

  static std::unique_ptr<Executor> open(const std::string& mode, const Device& where = on()) {
    return open_mode(mode, where, experiment_tasks(), {pool_parameters(), {}},
                     {.partitions = {{where.processors().front().sms}}});
  }

  Executor& executor() {
    executor_ = executor_ ? std::move(executor_) : open("device-queue");
    return *executor_;
  }

  /// The model, which must pass the check in double precision.
  static Model finish(Trainer& trainer, Executor& on, const Data& data, const Options& options,
                      std::uint32_t piece = Trainer::longest_piece) {
    trainer.reset();
    while (trainer.advance(on, piece)) {
    }
    EXPECT_EQ(verify_training(trainer, data.values, data.labels, options), "");
    return trainer.model();
  }

  Model train(const Data& data, const Options& options) {
    Trainer trainer{on(), data.values, data.features, data.labels, options};
    return finish(trainer, executor(), data, options);
  }

  std::vector<int> predict(const Model& model, const Data& data) {
    auto labels = Predictor{on(), model}.predict(executor(), data.values).labels;
    EXPECT_EQ(verify_prediction(model, data.values, labels), "");
    return labels;
  }

 private:
  std::unique_ptr<Executor> executor_;
};

void expect_same_solution(const Model& a, const Model& b) {
  EXPECT_NEAR(static_cast<double>(a.support_vectors()), static_cast<double>(b.support_vectors()),
              1 + 0.01 * static_cast<double>(b.support_vectors()));
  ASSERT_EQ(a.rho.size(), b.rho.size());
  for (std::size_t pair = 0; pair < a.rho.size(); ++pair) {
    EXPECT_NEAR(a.rho[pair], b.rho[pair], 0.01);
  }
}

TEST_P(Solver, FindsTheWidestMarginOnALine) {
  // Between 1 and 3 it is 2 − x, which takes alphas of 1/2.
  const Data data{1, {0, 1, 3, 7}, {-1, -1, 1, 1}};
  const Model model = train(data, {.kernel = {Type::linear}, .c = 100});
  EXPECT_EQ(model.vectors, (std::vector<float>{1, 3}));
  EXPECT_NEAR(model.coefficients.at(0), 0.5, 1e-3);
  EXPECT_NEAR(model.coefficients.at(1), -0.5, 1e-3);
  EXPECT_NEAR(model.rho.at(0), -2, 2e-3);

  const auto prediction = Predictor{on(), model}.predict(executor(), std::vector{1.0F, 2.01F});
  EXPECT_EQ(prediction.labels, (std::vector{-1, 1}));
  EXPECT_NEAR(prediction.confidence.at(0), 0.881, 2e-3);
  EXPECT_NEAR(prediction.confidence.at(1), 0.505, 2e-3);
}

TEST_P(Solver, GivesTheSameBitsInEveryModeAndInAnyPieces) {
  const Data data = clouds(300, 3);
  for (const bool sets : {false, true}) {
    const Options options{
        .kernel = {.gamma = 0.2}, .c = 5, .working_set = 64, .always_working_sets = sets};
    Trainer trainer{on(), data.values, data.features, data.labels, options};
    const Model first = finish(trainer, *open("queue"), data, options, 7);
    const auto labels = Predictor{on(), first}.predict(*open("queue"), data.values).labels;
    for (const auto& mode : modes_of(on())) {
      if (mode.unavailable.empty() && mode.name != library_mode) {
        const auto own = open(mode.name);
        EXPECT_TRUE(finish(trainer, *own, data, options) == first) << mode.name;
        EXPECT_EQ(Predictor(on(), first).predict(*own, data.values).labels, labels) << mode.name;
      }
    }
  }
}

TEST_P(Solver, WorkingSetsAndWholePairsAgreeForEveryKernel) {
  const Data data = clouds(700, 4, 19);
  for (const Kernel kernel :
       {Kernel{Type::rbf, 0.05}, {Type::linear}, {Type::polynomial, 0.05, 3, 1}}) {
    const Model whole = train(data, {.kernel = kernel, .c = 0.5});
    const Model sets =
        train(data, {.kernel = kernel, .c = 0.5, .working_set = 51, .always_working_sets = true});
    expect_same_solution(sets, whole);
    EXPECT_EQ(predict(sets, data), predict(whole, data));
  }
}

TEST_P(Solver, KeepsWithinItsKernelMemory) {
  const Data data = clouds(600, 4);
  const Model roomy = train(data, {});
  // Room for two pairs at a time, and then for a part of one.
  for (const std::size_t bytes : {800'000, 50'000}) {
    const Options options{.kernel_bytes = bytes};
    Trainer trainer{on(), data.values, data.features, data.labels, options};
    EXPECT_LE(trainer.kernel_bytes(), bytes);
    EXPECT_EQ(trainer.progress().front().working_sets, bytes == 50'000);
    expect_same_solution(finish(trainer, executor(), data, options), roomy);
  }
  EXPECT_EQ(Predictor(on(), roomy, 50'000).predict(executor(), data.values).labels,
            predict(roomy, data));
  EXPECT_TRUE(refuses([&] { train(data, {.kernel_bytes = 1000}); }, {"300 samples", "memory"}));
}

TEST_P(Solver, TakesAPairTooLargeForOneTaskBesideSmallOnes) {
  Data data = clouds(4300, 2);
  std::fill_n(data.labels.begin(), 30, 5);
  const Options options{.kernel = {.gamma = 0.2}};
  Trainer trainer{on(), data.values, data.features, data.labels, options};
  EXPECT_FALSE(trainer.progress().front().working_sets);
  EXPECT_TRUE(trainer.progress().back().working_sets);
  predict(finish(trainer, executor(), data, options), data);
}

TEST_P(Solver, VotesAmongManyClasses) {
  const Data data = clouds(400, 35, 30);
  const auto labels = predict(train(data, {.kernel = {.gamma = 0.02}, .c = 10}), data);
  EXPECT_EQ(labels, data.labels);
}

TEST_P(Solver, StaysExactForCloseSamplesFarFromTheCentre) {
  // In FP32 the dot products of these lose all of a distance.
  Data data = clouds(100, 2, 3, 1e4F);
  const Data far = clouds(100, 2, 3, -1e4F);
  data.values.insert(data.values.end(), far.values.begin(), far.values.end());
  data.labels.insert(data.labels.end(), far.labels.begin(), far.labels.end());
  predict(train(data, {.kernel = {.gamma = 0.5}}), data);
}

TEST_P(Solver, SolvesEqualSamplesWithOppositeLabels) {
  const Model model = train({1, {2, 2, 2, 2}, {1, 2, 1, 2}}, {.c = 3});
  EXPECT_EQ(model.coefficients, (std::vector<double>{3, 3, -3, -3}));
}

TEST_P(Solver, SharesItsWorkAmongProcessors) {
  const Data data = clouds(300, 3);
  const Device both = device(GetParam() + ",cpu:1");
  const auto pool = open("queue", both);
  Trainer trainer{both, data.values, data.features, data.labels, {}};
  const Model model = finish(trainer, *pool, data, {});
  EXPECT_EQ(verify_prediction(model, data.values,
                              Predictor(both, model).predict(*pool, data.values).labels),
            "");
}

TEST_P(Solver, CheckNoticesAWrongSolutionAndAWrongLabel) {
  const Data data = clouds(120, 3);
  Trainer trainer{on(), data.values, data.features, data.labels, {}};
  trainer.advance(executor(), 20);
  EXPECT_NE(verify_training(trainer, data.values, data.labels, {}), "");
  const Model model = finish(trainer, executor(), data, {});
  auto labels = predict(model, data);
  labels[0] = labels[0] == 10 ? 20 : 10;
  EXPECT_NE(verify_prediction(model, data.values, labels), "");
}

TEST_P(Solver, SearchScoresWhatSeparateTrainingsDo) {
  Data data = clouds(150, 3);
  data.labels[0] = 5;  // a class that one fold has never seen
  // One matrix at a time, so the gammas take turns with it.
  Search search{on(),
                data.values,
                data.features,
                data.labels,
                {.kernel_bytes = 100'000},
                {{0.1, 10}, {0.01, 0.3, 5}, 3}};
  EXPECT_FALSE(search.advance(executor()));
  const trace::HeatMap map = search.heat_map();
  ASSERT_EQ(map.values.size(), 6);
  for (std::size_t cell = 0; cell < 6; ++cell) {
    const Options options{.kernel = {.gamma = std::stod(map.columns[cell % 3])},
                          .c = std::stod(map.rows[cell / 3])};
    double right = 0;
    for (std::size_t fold = 0; fold < 3; ++fold) {
      std::array<Data, 2> parts{Data{data.features}, Data{data.features}};
      for (std::uint32_t s = 0; s < 150; ++s) {
        Data& part = parts.at(std::ranges::count(search.held_out(fold), s));
        part.labels.push_back(data.labels[s]);
        std::copy_n(&data.values[s * data.features], data.features,
                    std::back_inserter(part.values));
      }
      const auto labels = predict(train(parts[0], options), parts[1]);
      for (std::size_t s = 0; s < labels.size(); ++s) {
        right += labels[s] == parts[1].labels[s] ? 1 : 0;
      }
    }
    EXPECT_NEAR(map.values[cell], right / 1.5, 0.7) << cell;
  }
  EXPECT_DOUBLE_EQ(100 * search.best_accuracy(), std::ranges::max(map.values));
}

TEST_P(Solver, SearchSaysWhenItUsesAPartOfTheSamples) {
  const Data data = clouds(400, 2);
  Search search{on(),      data.values, data.features, data.labels, {.kernel_bytes = 70'000},
                {{1}, {1}}};
  search.advance(executor());
  EXPECT_NE(search.heat_map().note.find("128 training samples, drawn from 400"), std::string::npos)
      << search.heat_map().note;
}

TEST_P(Solver, RefusesWhatItCannotSolve) {
  EXPECT_TRUE(refuses([&] { train({1, {1, 2}, {4, 4}}, {}); }, {"two classes", "only one"}));
  EXPECT_TRUE(refuses([&] { train(clouds(300, 300), {}); }, {"300 classes", "256"}));
  EXPECT_TRUE(refuses([&] { train(clouds(10, 2, 3, 1e6F), {.kernel = {Type::polynomial}}); },
                      {"too large", "scale"}));
}

INSTANTIATE_TEST_SUITE_P(Svm, Solver, both_devices, named_by_device);

TEST(Axis, IsReadWithAnySeparator) {
  for (const char* text : {"0.5,2,8", "8 2 .5", " 0.5, 2, 8 ", "5e-1;2;8;8"}) {
    EXPECT_EQ(parse_axis("c-grid", text), (std::vector{0.5, 2.0, 8.0})) << text;
  }
  EXPECT_TRUE(refuses([] { parse_axis("c-grid", "1,5; 2,5"); }, {"c-grid", "1,5"}));
  EXPECT_TRUE(refuses([] { parse_axis("c-grid", "0 1"); }, {"above 0"}));
  EXPECT_TRUE(refuses([] { parse_axis("c-grid", ""); }, {"0 values"}));
}

const std::string small_model =
    "svm_type c_svc\nkernel_type polynomial\ndegree 2\ngamma 0.5\ncoef0 1\nnr_class 2\n"
    "total_sv 2\nrho -0.25\nlabel 1 -1\nnr_sv 1 1\nSV\n0.75 1:0.1 3:-2\n-0.75 2:4\n";

std::string with(const std::string& from, const std::string& to) {
  return std::string{small_model}.replace(small_model.find(from), from.size(), to);
}

TEST(ModelText, IsReadAndWrittenAsLibsvmHasIt) {
  const Model model{{Type::polynomial, 0.5, 2, 1},
                    3,
                    {1, -1},
                    {1, 1},
                    {0.1F, 0, -2, 0, 4, 0},
                    {0.75, -0.75},
                    {-0.25}};
  EXPECT_EQ(to_text(model), small_model);
  for (const std::string& text :
       {small_model, with("c_svc\n", "NU_SVC \r\n\r\n"), with("label 1", "probA 1\nLabel\t+1")}) {
    EXPECT_TRUE(from_text(text, "a.model") == model) << text;
  }
  EXPECT_EQ(from_text(small_model, "a.model", 5).vectors.size(), 10);
  EXPECT_TRUE(from_text(to_text(model, 0), "a.model", 1, 0) == model);
}

TEST(ModelText, IsRefusedWithItsCause) {
  for (const auto& [text, cause] : std::vector<std::pair<std::string, std::string>>{
           {"", "no line SV"},
           {"1 1:0.5\n", "no field"},
           {with("c_svc", "epsilon_svr"), "not a classifier"},
           {with("polynomial", "sigmoid"), "sigmoid"},
           {with("gamma 0.5\n", ""), "no line gamma"},
           {with("gamma 0.5", "gamma 0,5"), "line 4"},
           {with("label 1 -1", "label 1 1"), "same label"},
           {with("nr_class 2", "nr_class 3"), "3 classes need 3"},
           {with("nr_class 2", "nr_class 99999"), "2 to 256"},
           {with("total_sv 2", "total_sv 2000000000"), "add up to 2"},
           {with("-0.75 2:4\n", ""), "1 support vectors, but its header says 2"},
           {with("-0.75 2:4", "2:4"), "0 coefficients"},
           {with("2:4", "2:nan"), "finite"},
           {with("2:4", "2:4 1:1"), "ascend"},
           {with("2:4", "200000000:4"), "may hold"}}) {
    EXPECT_TRUE(refuses([&text = text] { from_text(text, "a.model"); }, {"a.model", cause}));
  }
}

}  // namespace
}  // namespace cagtp::test
