#include "engine/algorithms/fpga/accelerator.hpp"

#include <cstdlib>
#include <random>

#include <gtest/gtest.h>

#include "engine/algorithms/fpga/synthesis.hpp"
#include "engine/algorithms/networks/network.hpp"
#include "tests/support/errors.hpp"

namespace cagtp::fpga {
namespace {

networks::Architecture cube(int bands, int classes) {
  return {networks::Model::cube_cnn, bands, classes, 3};
}

/// Each value is random, or with `extreme` one of the two ends of its range.
std::int8_t draw(std::mt19937& random, bool extreme) {
  return static_cast<std::int8_t>(extreme ? 127 + random() % 2 : random());
}

IntegerNetwork random_network(const networks::Architecture& architecture, std::mt19937& random,
                              bool extreme) {
  IntegerNetwork network{architecture};
  const auto layers = architecture.layers();
  for (std::size_t l = 0; l < layers.size(); ++l) {
    IntegerLayer& layer = network.layers.at(l);
    for (std::size_t at = 0; at < layers[l].inputs * layers[l].outputs; ++at) {
      // The first two outputs have one weight throughout, for the largest sums of either sign.
      const std::size_t output = at % layers[l].outputs;
      layer.weights.push_back(extreme && output < 2 ? static_cast<std::int8_t>(127 + output)
                                                    : draw(random, extreme));
    }
    for (std::size_t output = 0; output < layers[l].outputs; ++output) {
      const bool huge = extreme && output % 3 == 0;
      layer.biases.push_back(draw(random, huge) * (huge ? 1 << 23 : 100));
      layer.shifts.push_back(static_cast<std::uint8_t>(extreme ? random() % 32 : 7 + random() % 4));
    }
  }
  for (std::int8_t& entry : network.tanh) {
    entry = draw(random, extreme);
  }
  return network;
}

class Rtl : public testing::TestWithParam<Width> {
 protected:
  void SetUp() override {
    if (!no_simulator_reason().empty()) {
      GTEST_SKIP() << no_simulator_reason();
    }
  }

  void expect_exact(Accelerator& accelerator, const IntegerNetwork& network, std::size_t count,
                    bool extreme, Host host) {
    std::size_t seen = 0;
    host.pixel = [&](std::size_t p) {
      Pixel pixel(static_cast<std::size_t>(network.architecture.bands) * neighbours);
      for (std::int8_t& value : pixel) {
        value = extreme && p < 2 ? static_cast<std::int8_t>(127 + p) : draw(random, extreme);
      }
      return pixel;
    };
    host.done = [&](std::size_t p, const Pixel& pixel, const Activations& found) {
      const Activations expected = evaluate(network, pixel);
      EXPECT_EQ(p, seen++);
      for (const auto layer :
           {&Activations::filtered, &Activations::activated, &Activations::pooled,
            &Activations::summed, &Activations::features, &Activations::scores}) {
        ASSERT_EQ(found.*layer, expected.*layer) << network.architecture.bands << " bands";
      }
    };
    accelerator.stream(count, host);
    EXPECT_EQ(seen, count);
  }

  std::mt19937 random{7};
};
INSTANTIATE_TEST_SUITE_P(Of, Rtl, testing::ValuesIn(widths), [](const auto& width) {
  return std::to_string(width.param.multipliers());
});

TEST_P(Rtl, EveryLayerIsBitExactUnderRandomStalls) {
  Accelerator accelerator{GetParam()};
  for (const auto& shape : {cube(max_bands, max_classes), cube(200, 16), cube(21, 2), cube(1, 3)}) {
    for (const bool extreme : {false, true}) {
      const IntegerNetwork network = random_network(shape, random, extreme);
      accelerator.load(network);
      // Now and then the output closes for long enough to fill every stage.
      std::uint32_t closed = 0;
      const auto takes = [&] {
        closed = closed > 0 ? closed - 1 : random() % 16'000 == 0 ? 40'000 : 0;
        return closed == 0 && random() % 3 == 0;
      };
      expect_exact(accelerator, network, 7, extreme,
                   {.offers = [&] { return random() % 4 == 0; }, .takes = takes});
    }
  }
  for (const std::uint64_t stalled : accelerator.usage().stalled) {
    EXPECT_GT(stalled, 0) << "back-pressure never reached a stage";
  }
}

TEST_P(Rtl, MultipliersAreBusyOnIndianPinesShape) {
  Accelerator accelerator{GetParam()};
  const IntegerNetwork network = random_network(cube(200, 16), random, false);
  accelerator.load(network);
  expect_exact(accelerator, network, 20, false, {});
  const double products = 91 * 171 * 20 + 920 * 100 + 100 * 16;
  EXPECT_NEAR(accelerator.busy_share(),
              products / accelerator.usage().cycles_per_pixel() / GetParam().multipliers(), 1e-9);
  EXPECT_GT(accelerator.busy_share(), 0.7);
}

TEST(Quantising, IntegersFollowTheFloatNetwork) {
  const networks::Architecture architecture = cube(60, 5);
  std::vector<float> weights = networks::initial_weights(architecture, 3);
  std::mt19937 random{1};
  networks::Windows windows{std::vector<float>(std::size_t{25} * 60)};
  std::ranges::generate(windows.spectra, [&] { return std::normal_distribution<float>{}(random); });
  networks::append_window(windows.pixels, 3, 5, 5, 2, 2);
  const IntegerNetwork network = quantise(architecture, weights, windows.spectra);
  const Activations found = evaluate(network, quantise_window(network, windows, 0));
  const networks::Reference expected = networks::reference(architecture, weights, windows, 0);
  for (std::size_t unit = 0; unit < expected.features.size(); ++unit) {
    EXPECT_NEAR(found.features[unit] / 127.0, expected.features[unit], 0.025);
  }
  for (std::size_t c = 1; c < found.scores.size(); ++c) {
    EXPECT_NEAR((found.scores[c] - found.scores[0]) * network.score_step,
                std::log(expected.probabilities[c] / expected.probabilities[0]), 0.02);
  }

  weights[0] = 1000;
  EXPECT_TRUE(test::refuses([&] { quantise(architecture, weights, windows.spectra); }, {"8-bit"}));
}

TEST(Quantising, LimitsAreNamed) {
  EXPECT_TRUE(test::refuses([] { require_fit(cube(427, 16)); }, {"426 bands", "427"}));
  EXPECT_TRUE(test::refuses([] { require_fit(cube(200, 65)); }, {"64 classes", "65"}));
  EXPECT_TRUE(
      test::refuses([] { require_fit({networks::Model::residual, 200, 16}); }, {"cube-cnn"}));
}

TEST(Synthesis, MemoryInLutsCountsAndUnknownCellsAreRefused) {
  const Resources used = resources_of({{"LUT6", 10}, {"RAM32M", 2}, {"RAMB18E1", 3}, {"FDRE", 5}});
  EXPECT_EQ(used.luts, 18);
  EXPECT_EQ(used.flip_flops, 5);
  EXPECT_EQ(used.block_rams, 1.5);
  EXPECT_THROW(resources_of({{"$mul", 1}}), Error);
}

TEST(Synthesis, DefaultWidthFitsAZynq7020WithADspAMultiplier) {
  Resources used;
  try {
    used = synthesise(widths[1], {});
  } catch (const InputError& missing) {
    GTEST_SKIP() << missing.what();
  }
  EXPECT_TRUE(used.fit(zynq_7020));
  EXPECT_EQ(used.dsps, widths[1].multipliers());
  EXPECT_GE(used.block_rams * 4608, 2040 * 100) << "the dense layer's weights must be somewhere";
}

}  // namespace
}  // namespace cagtp::fpga
