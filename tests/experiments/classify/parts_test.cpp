#include <algorithm>
#include <numeric>

#include <gtest/gtest.h>

#include "engine/algorithms/learning/options.hpp"
#include "engine/experiments/classify/report.hpp"
#include "engine/experiments/registry.hpp"
#include "engine/harness/modes.hpp"
#include "tests/support/errors.hpp"
#include "tests/support/fields.hpp"
#include "tests/support/files.hpp"

namespace cagtp::experiments::classification {
namespace {

const std::string stored_model = CAGTP_HERE "/version1.model";

Parameters parameters_of(const test::Values& values) {
  return {experiments::built_in().find("classify").info.parameters, values};
}

TEST(Bands, AreListedAsPeopleWriteThem) {
  const std::vector<std::size_t> expected{0, 1, 2, 6};
  for (const char* text : {"1-3,7", " 7; 1 - 3 ", "[1–3], 7", "[1:3 7]", "3-1,2,7,"}) {
    EXPECT_EQ(parse_bands(text, 8), expected) << text;
  }
  for (const char* text : {"0", "9", "1-", "-3", "1.5", "water"}) {
    EXPECT_TRUE(test::refuses([&] { parse_bands(text, 8); }, {text, "from 1 to 8"}));
  }
}

TEST(Preprocessing, NeverSeesTestPixels) {
  Dataset dataset = test::fields();
  const Parameters parameters = parameters_of({{"components", "3"}, {"drop-bands", "2"}});
  learning::Split split = learning::split_of(dataset, parameters);
  const auto before = gather_training_set(dataset, parameters, split).untrained.preprocessing;
  EXPECT_EQ(before.kept.size(), 7U);
  EXPECT_EQ(before.features(), 3U);
  for (std::size_t at = 0; at < dataset.scene.values.size(); ++at) {
    dataset.scene.values[at] *= split.uses[at / 8] == learning::training ? 1.0F : 5.0F;
  }
  EXPECT_EQ(gather_training_set(dataset, parameters, split).untrained.preprocessing, before);
}

TEST(TrainingSet, IsSampledToFitItsMemory) {
  const Dataset dataset = test::fields(0, 400);
  const Parameters parameters = parameters_of({{"split-by", "none"}, {"training-memory", "1"}});
  learning::Split split = learning::split_of(dataset, parameters);
  const TrainingSet set = gather_training_set(dataset, parameters, split);
  const std::size_t bytes = 4 * (set.windows.spectra.size() + set.windows.pixels.size());
  EXPECT_LE(bytes, 1U << 20U);
  EXPECT_GT(bytes, 1U << 19U);
  EXPECT_EQ(std::ranges::count(split.uses, learning::training), std::ssize(set.labels));
  EXPECT_NE(set.remarks.at(0).find("of the 7,182 training pixels"), std::string::npos);
}

TEST(Windows, AreMirroredAtEdgesAndFilledWhereValuesLack) {
  const data::Scene scene{
      .rows = 2, .columns = 3, .bands = 1, .values = {1, 2, -9, 4, 14, 6}, .no_data = -9.0F};
  const Strip strip = read_strip(scene, 0, 1, {1, {0}, 3, true});
  EXPECT_EQ(strip.pixels, (std::vector<std::uint32_t>{0, 1}));
  EXPECT_FLOAT_EQ(strip.windows.spectra[0], (4 * 1 + 2 * 2 + 2 * 4 + 14) / 9.0F);
  EXPECT_FLOAT_EQ(strip.windows.spectra[1], (2 * (1 + 2 + 2) + 4 + 14 + 6) / 9.0F);
}

TEST(Mapper, ReadsAFewRowsAtATimeAndGivesTheSameMap) {
  struct Source final : data::SceneSource {
    data::Scene scene = test::fields().scene;
    mutable std::size_t most_rows = 0;
    void read_rows(std::size_t first, std::size_t count, float* values) const override {
      most_rows = std::max(most_rows, count);
      scene.read_rows(first, count, values);
    }
  };
  const auto source = std::make_shared<Source>();
  Dataset dataset = test::fields();
  dataset.scene.values = {};
  dataset.scene.source = source;
  const Parameters parameters = parameters_of({});
  test::Events events;
  Interrupt interrupt;
  const Device two = device("cpu:2");
  const cagtp::Setup setup{two,    parameters, &dataset,
                           events, interrupt,  built_in().find("classify")};
  const Model model = read_model(stored_model);
  const auto executor = open_mode("queue", two, tasks_for(model.kind()), parameters, {});

  Map map = Mapper{setup, model.preprocessing, 1}.map(*executor, model);
  EXPECT_EQ(source->most_rows, 3U);
  const Mapper at_once{setup, model.preprocessing};
  const Map whole = at_once.map(*executor, model);
  EXPECT_EQ(map.classes, whole.classes);
  EXPECT_EQ(map.confidence, whole.confidence);
  EXPECT_EQ(at_once.verify(map, model), "");
  map.classes.back() = 1;
  EXPECT_NE(at_once.verify(map, model), "");
}

TEST(Baseline, EqualsASearchOfAllTrainingPixels) {
  std::mt19937 random;
  for (const unsigned rarity : {3U, 20U, 150U}) {
    constexpr int rows = 19;
    constexpr int columns = 31;
    data::GroundTruth truth{rows, columns};
    learning::Split split;
    for (int p = 0; p < rows * columns; ++p) {
      truth.classes.push_back(static_cast<ClassId>(p + 1));
      split.uses.push_back(random() % rarity == 0 ? learning::training : learning::testing);
    }
    const Baseline baseline = baseline_of(split, truth, truth.classes, 5);
    double overlapping = 0;
    for (int p = 0; p < rows * columns; ++p) {
      std::tuple best{INT32_MAX, 0, 0};
      bool in_window = false;
      for (int q = 0; q < rows * columns && split.uses[p] == learning::testing; ++q) {
        const int down = std::abs(p / columns - q / columns);
        const int across = std::abs(p % columns - q % columns);
        if (split.uses[q] == learning::training) {
          best = std::min(best, {down * down + across * across, q % columns, q});
          in_window |= down <= 2 && across <= 2;
        }
      }
      ASSERT_EQ(baseline.nearest.count(truth.classes[p], truth.classes[std::get<2>(best)]),
                split.uses[p] == learning::testing ? 1U : 0U);
      overlapping += in_window ? 1 : 0;
    }
    EXPECT_DOUBLE_EQ(baseline.overlap, overlapping / static_cast<double>(baseline.nearest.total()));
  }
}

TEST(ModelFile, IsRefusedWithTheCause) {
  const test::TemporaryFolder folder;
  const auto path = folder.path() / "damaged.model";
  const std::string good = test::read_bytes(stored_model);
  const auto refused = [&](const std::string& text, std::string_view cause) {
    test::write_bytes(path, text);
    return test::refuses([&] { read_model(path); }, {"damaged.model", cause});
  };
  const auto with = [&](const std::string& from, const std::string& to) {
    return std::string{good}.replace(good.find(from), from.size(), to);
  };
  EXPECT_TRUE(refused(good.substr(0, good.size() / 2), "cut short"));
  EXPECT_TRUE(refused("svm_type c_svc\n", "cagtp run svm"));
  EXPECT_TRUE(refused(std::string(100'000, '['), "nest"));
  EXPECT_TRUE(refused(with("\"version\":1", "\"version\":3"), "version 3"));
  EXPECT_TRUE(refused(with("\"version\":1", "\"version\":2"), "'units'"));
  EXPECT_TRUE(refused(with("\"weights\":[", "\"weights\":[1,"), "'weights'"));
  EXPECT_TRUE(refused(with("\"bands\":8", "\"bands\":2"), "'kept'"));
  EXPECT_TRUE(refused(with("\"window\"", "\"door\""), "'window'"));
  EXPECT_TRUE(test::refuses([&] { read_model(folder.path() / "none"); }, {"No such file"}));
}

TEST(Model, NeedsTheSameBands) {
  Model model{.preprocessing = {2, {0, 1}}, .wavelengths = {500, 900}};
  const auto check = [&](const data::Scene& scene) {
    return [&model, scene] { require_same_bands(model, scene); };
  };
  EXPECT_NO_THROW(check({.bands = 2, .wavelengths = {0.501, 0.9}})());
  EXPECT_TRUE(test::refuses(check({.bands = 3}), {"has 3 bands", "the 2"}));
  EXPECT_TRUE(test::refuses(check({.bands = 2, .wavelengths = {600, 900}}), {"Band 1", "600"}));
  EXPECT_TRUE(test::refuses(check({.bands = 2, .bad_bands = {1}}), {"band 2 as bad"}));
}

}  // namespace
}  // namespace cagtp::experiments::classification
