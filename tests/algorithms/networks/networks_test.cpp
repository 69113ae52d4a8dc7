#include <algorithm>
#include <cmath>
#include <numbers>
#include <numeric>
#include <random>
#include <set>

#include <gtest/gtest.h>

#include "engine/algorithms/networks/network.hpp"
#include "engine/launches/launches.hpp"
#include "engine/pool/pool_executor.hpp"
#include "kernels/scene/batches.hpp"
#include "tests/support/errors.hpp"

namespace cagtp::networks {
namespace {

constexpr Architecture small_cube{Model::cube_cnn, 31, 4, 3};
constexpr Architecture small_residual{Model::residual, 10, 4, 3};

/// Sizes that are no multiple of a tile or a vector, and the smallest that can be.
constexpr Architecture odd_shapes[] = {{Model::cube_cnn, 200, 16, 3}, {Model::cube_cnn, 231, 3, 3},
                                       {Model::cube_cnn, 5, 300, 3},  {Model::cube_cnn, 1, 2, 3},
                                       {Model::residual, 70, 5, 5},   {Model::residual, 1, 130, 1}};

struct Examples {
  Windows windows;
  std::vector<std::uint16_t> labels;
};

/// Noise, on which each class adds a wave of its own.
Examples examples(const Architecture& architecture, int count, unsigned seed = 1) {
  std::mt19937 random{seed};
  std::normal_distribution<float> noise;
  Examples made;
  for (int i = 0; i < count * architecture.area(); ++i) {
    const int label = i / architecture.area() % architecture.classes;
    if (i % architecture.area() == 0) {
      made.labels.push_back(static_cast<std::uint16_t>(label));
    }
    made.windows.pixels.push_back(static_cast<std::uint32_t>(i));
    for (int band = 0; band < architecture.bands; ++band) {
      made.windows.spectra.push_back(noise(random) +
                                     std::sin(static_cast<float>((label + 1) * band) / 2));
    }
  }
  return made;
}

double reference_loss(const Architecture& architecture, const std::vector<float>& weights,
                      const Examples& given) {
  double total = 0;
  for (std::size_t i = 0; i < given.labels.size(); ++i) {
    const auto probabilities = reference(architecture, weights, given.windows, i).probabilities;
    total -= 0.9 * std::log(probabilities[given.labels[i]]);
    for (const double probability : probabilities) {
      total -= 0.1 / architecture.classes * std::log(probability);
    }
  }
  return total / static_cast<double>(given.labels.size());
}

/// The first and the end of each layer's weights, and of its biases.
std::vector<std::pair<std::size_t, std::size_t>> groups_of(const Architecture& architecture) {
  std::vector<std::pair<std::size_t, std::size_t>> groups;
  for (const Layer& layer : architecture.layers()) {
    groups.emplace_back(layer.first, layer.bias(0));
    groups.emplace_back(layer.bias(0), layer.first + layer.size());
  }
  return groups;
}

std::unique_ptr<Executor> pool_for(const Device& device, Model model) {
  return std::make_unique<PoolExecutor>(device, tasks_of(model),
                                        PoolOptions{.variant = Variant::device_queue});
}

class Networks : public testing::TestWithParam<std::string> {
 protected:
  void SetUp() override {
    if (GetParam().starts_with("cuda") && gpus().empty()) {
      GTEST_SKIP() << no_gpu_reason();
    }
  }

  static Device where() { return device(GetParam()); }

  /// TF32 also flips a few ReLUs that are near 0.
  static double tolerance(const Architecture& architecture) {
    return where().has_gpu() && architecture.model == Model::residual ? 5e-2 : 1e-3;
  }
};

INSTANTIATE_TEST_SUITE_P(On, Networks, testing::Values("cpu:2", "cuda:0"), [](const auto& tested) {
  return tested.param.substr(0, tested.param.find(':'));
});

TEST_P(Networks, GradientsMatchFiniteDifferences) {
  std::mt19937 random{7};
  for (const Architecture& architecture : odd_shapes) {
    SCOPED_TRACE(testing::Message{} << architecture.bands << " bands, " << architecture.classes);
    const Examples given = examples(architecture, 5);
    Trainer trainer{where(),
                    architecture,
                    given.windows,
                    given.labels,
                    {.steps = 1, .batch = 5, .flips_and_turns = false}};
    const std::vector<float> weights = trainer.weights();
    trainer.train(*pool_for(where(), architecture.model), 1);
    EXPECT_NEAR(trainer.history().at(0).loss, reference_loss(architecture, weights, given), 1e-3);
    const std::vector<float> gradient = trainer.gradient();
    // Along a random direction, a wrong element shows wherever it is.
    for (const auto& [first, end] : groups_of(architecture)) {
      constexpr float nudge = 0x1p-24F;  // too small to cross the kink of a ReLU or a maximum
      std::vector<float> up = weights;
      std::vector<float> down = weights;
      double rise = 0;
      double squares = 0;
      for (std::size_t i = first; i < end; ++i) {
        const float change = random() % 2 == 0 ? nudge : -nudge;
        up[i] += change;
        down[i] -= change;
        rise += gradient[i] * (double{up[i]} - down[i]);
        squares += gradient[i] * gradient[i];
      }
      ASSERT_GT(squares, 0);
      EXPECT_NEAR(
          rise, reference_loss(architecture, up, given) - reference_loss(architecture, down, given),
          tolerance(architecture) * 2 * nudge * std::sqrt(squares))
          << "weights from " << first;
    }
  }
}

TEST_P(Networks, GradientOfALargeBatchIsTheMeanOfItsWindows) {
  for (const Architecture& architecture :
       {Architecture{Model::cube_cnn, 200, 16, 3}, Architecture{Model::residual, 200, 16, 7}}) {
    const auto gradient = [&](const Device& device, int batch) {
      const Examples given = examples(architecture, 5);
      Trainer trainer{device,
                      architecture,
                      given.windows,
                      given.labels,
                      {.steps = 1, .batch = batch, .flips_and_turns = false}};
      trainer.train(*pool_for(device, architecture.model), 1);
      return trainer.gradient();
    };
    const std::vector<float> expected = gradient(cpu(1), 5);
    for (const int batch : {100, 335}) {
      const std::vector<float> found = gradient(where(), batch);
      for (const auto& [first, end] : groups_of(architecture)) {
        double error = 0;
        double size = 0;
        for (std::size_t i = first; i < end; ++i) {
          error += std::pow(found[i] - expected[i], 2);
          size += std::pow(expected[i], 2);
        }
        EXPECT_LT(std::sqrt(error / size), tolerance(architecture)) << batch << ", from " << first;
      }
    }
  }
}

TEST_P(Networks, WeightsFollowAdamWWithCosineDecay) {
  for (const Architecture& architecture : {small_cube, small_residual}) {
    const Examples given = examples(architecture, 50);
    constexpr int steps = 3;
    Trainer trainer{where(),
                    architecture,
                    given.windows,
                    given.labels,
                    {.steps = steps, .batch = 40, .weight_decay = 2}};
    const auto executor = pool_for(where(), architecture.model);
    std::vector<double> first(architecture.weight_count());
    std::vector<double> second(first.size());
    for (int step = 1; step <= steps; ++step) {
      const std::vector<float> before = trainer.weights();
      trainer.train(*executor, 1);
      const std::vector<float> gradient = trainer.gradient();
      const std::vector<float> after = trainer.weights();
      const double rate = 0.001 * (1 + std::cos(std::numbers::pi * (step - 1) / steps));
      double worst = 0;
      for (std::size_t i = 0; i < first.size(); ++i) {
        first[i] = 0.9 * first[i] + 0.1 * gradient[i];
        second[i] = 0.999 * second[i] + 0.001 * gradient[i] * gradient[i];
        const double move = first[i] / (1 - std::pow(0.9, step)) /
                            (std::sqrt(second[i] / (1 - std::pow(0.999, step))) + 1e-8);
        worst = std::max(worst, std::abs(before[i] * (1 - 2 * rate) - rate * move - after[i]));
      }
      EXPECT_LT(worst, 5e-6) << "step " << step;
    }
  }
}

TEST_P(Networks, PredictionsMatchTheReference) {
  for (const Architecture& architecture : odd_shapes) {
    SCOPED_TRACE(testing::Message{} << architecture.bands << " bands, " << architecture.classes);
    const std::vector<float> weights = initial_weights(architecture, 3);
    Predictor predictor{where(), architecture, true};
    predictor.set_weights(weights);
    const auto executor = pool_for(where(), architecture.model);
    // The second strip is longer than a lot, and the third fits in its buffers.
    for (const std::size_t columns : {1, where().has_gpu() ? 1501 : 101, 7}) {
      Architecture one_pixel = architecture;
      one_pixel.window = 1;
      Windows strip{examples(one_pixel, static_cast<int>(3 * columns)).windows.spectra, {}};
      for (std::size_t pixel = 0; pixel < 3 * columns; ++pixel) {
        append_window(strip.pixels, architecture.window, 3, columns, pixel / columns,
                      pixel % columns);
      }
      predictor.load(strip);
      const Prediction prediction = predictor.predict(*executor);
      ASSERT_EQ(prediction.classes.size(), 3 * columns);
      EXPECT_EQ(verify(architecture, weights, strip, prediction), "");
      const auto features = reference(architecture, weights, strip, 3 * columns - 1).features;
      for (std::size_t i = 0; i < features.size(); ++i) {
        EXPECT_NEAR(prediction.features[prediction.features.size() - features.size() + i],
                    features[i], tolerance(architecture) / 20);
      }
    }
  }
}

TEST_P(Networks, LearnsClassesThatItCanTellInNewWindows) {
  for (const Architecture& architecture : {small_cube, small_residual}) {
    const Examples given = examples(architecture, 400);
    Trainer trainer{where(), architecture, given.windows, given.labels, {.steps = 60, .batch = 32}};
    const auto executor = pool_for(where(), architecture.model);
    trainer.train(*executor, 1000);
    ASSERT_EQ(trainer.steps_done(), 60);
    EXPECT_LT(trainer.history(59).at(0).loss, trainer.history().at(0).loss / 2);
    EXPECT_GT(trainer.history(59).at(0).accuracy, 0.9);
    const Examples fresh = examples(architecture, 40, 2);
    Predictor predictor{where(), architecture};
    predictor.set_weights(trainer.weights());
    predictor.load(fresh.windows);
    Prediction prediction = predictor.predict(*executor);
    EXPECT_EQ(prediction.classes, fresh.labels);
    EXPECT_EQ(verify(architecture, trainer.weights(), fresh.windows, prediction), "");
    std::ranges::reverse(prediction.classes);
    EXPECT_NE(verify(architecture, trainer.weights(), fresh.windows, prediction), "");
  }
}

TEST_P(Networks, EveryModeAndAnyPausesGiveTheSameBits) {
  for (const Architecture& architecture : {small_cube, small_residual}) {
    const Examples given = examples(architecture, 30);
    Trainer trainer{where(), architecture, given.windows, given.labels, {.steps = 5, .batch = 20}};
    const TaskSet tasks = tasks_of(architecture.model);
    trainer.train(*pool_for(where(), architecture.model), 5);
    const std::vector<float> expected = trainer.weights();
    const auto agrees = [&](Executor& executor) {
      trainer.reset();
      trainer.train(executor, 2);
      trainer.train(executor, 3);
      return trainer.weights() == expected;
    };
    for (const Variant variant : variants) {
      PoolExecutor pool{where(), tasks, {.variant = variant}};
      EXPECT_TRUE(agrees(pool)) << name_of(variant);
    }
    for (const Standard mode : standards) {
      EXPECT_TRUE(!unavailable(mode, where()).empty() ||
                  agrees(*open_launches(mode, where(), tasks)))
          << name_of(mode);
    }
  }
}

TEST(Batches, AnEpochHasEachWindowOnceInOneOfEightSymmetries) {
  constexpr std::uint32_t windows = 75;
  constexpr int slots = 25;
  std::vector<std::uint32_t> all_pixels(std::size_t{9} * windows);
  std::vector<std::uint16_t> all_labels(windows);
  std::iota(all_pixels.begin(), all_pixels.end(), 0);
  std::iota(all_labels.begin(), all_labels.end(), 0);
  std::vector<std::uint32_t> pixels(std::size_t{9} * slots);
  std::vector<std::uint16_t> labels(slots);
  const kernels::scene::Batches batches{all_pixels.data(),
                                        all_labels.data(),
                                        pixels.data(),
                                        labels.data(),
                                        0,
                                        windows,
                                        slots,
                                        3,
                                        true};
  std::vector<std::uint16_t> orders[2];
  std::set<std::string> seen;
  for (std::uint32_t step = 0; step < 6; ++step) {
    for (int slot = 0; slot < slots; ++slot) {
      batches.draw(step, slot, 0, 1);
      orders[step / 3].push_back(labels[slot]);
      std::string symmetry;
      for (int pixel = 0; pixel < 9; ++pixel) {
        symmetry += std::to_string(pixels[9 * slot + pixel] - 9 * labels[slot]);
      }
      seen.insert(symmetry);
    }
  }
  EXPECT_TRUE(std::ranges::is_permutation(orders[0], all_labels));
  EXPECT_TRUE(std::ranges::is_permutation(orders[1], all_labels));
  EXPECT_NE(orders[0], orders[1]);
  EXPECT_EQ(seen, (std::set<std::string>{"012345678", "210543876", "678345012", "876543210",
                                         "036147258", "630741852", "258147036", "852741630"}));
}

TEST(Shapes, HaveThePublishedSizes) {
  const Architecture cube{Model::cube_cnn, 200, 16, 3};
  EXPECT_EQ(cube.positions(), 91);
  EXPECT_EQ(cube.pooled(), 46);
  EXPECT_EQ(cube.weight_count(), 3440 + 92'100 + 1616);
  EXPECT_EQ((Architecture{Model::residual, 200, 16, 7}.weight_count()), 12'864 + 3 * 36'928 + 1040);
}

TEST(Shapes, AWindowIsMirroredAtTheEdges) {
  std::vector<std::uint32_t> pixels;
  append_window(pixels, 3, 2, 4, 0, 3);
  EXPECT_EQ(pixels, (std::vector<std::uint32_t>{6, 7, 6, 2, 3, 2, 6, 7, 6}));
  EXPECT_EQ(mirrored(-5, 3), 1);
  EXPECT_EQ(mirrored(4, 1), 0);
}

TEST(Trainer, RefusesWhatDoesNotFit) {
  const Examples given = examples(small_cube, 8);
  const auto refuses = [&](const Architecture& architecture, const Examples& tried,
                           const Training& training, std::string_view words) {
    return test::refuses(
        [&] { Trainer{cpu(1), architecture, tried.windows, tried.labels, training}.reset(); },
        {words});
  };
  EXPECT_TRUE(refuses({Model::cube_cnn, 31, 4, 5}, given, {}, "window of 3"));
  EXPECT_TRUE(refuses({Model::residual, 31, 4, 4}, given, {}, "odd"));
  EXPECT_TRUE(refuses({Model::cube_cnn, 31, 3, 3}, given, {}, "A label is 3"));
  EXPECT_TRUE(refuses({Model::cube_cnn, 29, 4, 3}, given, {}, "29 bands"));
  EXPECT_TRUE(refuses(small_cube, given, {.batch = 0}, "batch"));
  EXPECT_TRUE(refuses(small_cube, {}, {}, "0 windows"));
  Examples beyond = given;
  beyond.windows.pixels.back() += 1;
  EXPECT_TRUE(refuses(small_cube, beyond, {}, "beyond"));
  EXPECT_TRUE(test::refuses([] { Predictor{cpu(1), small_cube}.set_weights({}); }, {"weights"}));
}

}  // namespace
}  // namespace cagtp::networks
