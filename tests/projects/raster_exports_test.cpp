#include <cmath>

#include "engine/data/class_map.hpp"
#include "engine/data/ground_scale.hpp"
#include "engine/data/label_map.hpp"
#include "engine/datasets/map_statistics.hpp"
#include "tests/support/fields.hpp"

namespace cagtp::data {
namespace {

constexpr auto in_degrees =
    R"(GEOGCS["WGS 84",DATUM["WGS_1984",SPHEROID["WGS 84",6378137,298.257223563]],)"
    R"(PRIMEM["Greenwich",0],UNIT["degree",0.0174532925199433]])";

std::string utm_33(const std::string& unit) {
  return std::string{R"(PROJCS["UTM 33",)"} + in_degrees +
         R"(,PROJECTION["Transverse_Mercator"],PARAMETER["central_meridian",15],)"
         R"(PARAMETER["scale_factor",0.9996],PARAMETER["false_easting",500000],UNIT[)" +
         unit + "]]";
}

class Exports : public testing::Test {
 protected:
  Exports() { scene.georeference = {{500'000, 30, 0, 5'807'085, 0, -30}, utm_33(R"("metre",1)")}; }

  Scene scene = test::fields().scene;
  GroundTruth labels = test::fields().truth.value_or(GroundTruth{});
  test::TemporaryFolder folder;
};

TEST_F(Exports, AreasAreInSquareMetresWhateverTheUnits) {
  EXPECT_EQ(learning::areas_of(labels.classes, scene).at(10).square_metres, 66 * 900);
  EXPECT_NEAR(GroundScale{Grid::of(scene)}.globe_place(0, 0).value_or(std::array{0.0, 0.0})[0], 15,
              1e-9);
  scene.georeference.projection = utm_33(R"("foot",0.3048)");
  EXPECT_NEAR(learning::areas_of(labels.classes, scene).at(10).square_metres,
              66 * std::pow(30 * 0.3048 / 0.9996, 2), 0.01);
  // At 60°, a degree of longitude is 55,800 m and one of latitude 111,412 m.
  scene.georeference = {{10, 1e-4, 0, 60.0006, 0, -1e-4}, in_degrees};
  EXPECT_NEAR(learning::areas_of(labels.classes, scene).at(10).square_metres, 66 * 5.58 * 11.1412,
              0.1);
  scene.georeference = {};
  EXPECT_EQ(learning::areas_of(labels.classes, scene).at(10).square_metres, 0);
}

TEST_F(Exports, PolygonsReadBackAsTheSameLabelsAndUses) {
  labels.classes[3 * 18 + 8] = 0;  // a hole
  std::vector<std::uint8_t> uses(scene.pixels(), 1);
  std::fill(uses.end() - 36, uses.end(), 2);
  const auto path = folder.path() / "labels.gpkg";
  write_polygons(path, labels, uses, scene.georeference);
  EXPECT_EQ(read_labels(path, scene, {"class"}).truth.classes, labels.classes);
  const GroundTruth by_use = read_labels(path, scene, {"use"}).truth;
  EXPECT_EQ(by_use.names.at(by_use.classes.back()), "test");
  EXPECT_EQ(std::ranges::count(by_use.classes, by_use.classes.back()), 36);
  EXPECT_THROW(write_polygons(path, labels, uses, {}), InputError);
}

TEST_F(Exports, ConfidenceLiesOnTheSceneAndLacksWhatTheMapLacks) {
  const auto path = folder.path() / "confidence.tif";
  write_confidence(path, labels, std::vector<std::uint8_t>(scene.pixels(), 51), scene.georeference);
  const Scene read = read_scene(path);
  EXPECT_EQ(read.georeference.transform, scene.georeference.transform);
  EXPECT_TRUE(std::isnan(read.values.front()));
  EXPECT_EQ(read.values.back(), 0.2F);
}

TEST_F(Exports, AFigureHasTheMapItsLegendAndAScaleBarOfTheRightLength) {
  for (const auto& [name, start] :
       {std::pair{"a.pdf", "%PDF"}, {"a.svg", "<?xml"}, {"a.png", "\x89PNG"}}) {
    write_figure(folder.path() / name, labels, scene.georeference);
    EXPECT_TRUE(test::read_bytes(folder.path() / name).starts_with(start)) << name;
  }
  const Scene picture = read_scene(folder.path() / "a.png");
  const auto longest_run = [&](std::size_t row, std::size_t first,
                               const std::array<float, 3>& color) {
    std::size_t longest = 0;
    for (std::size_t column = first, run = 0; column < picture.columns; ++column) {
      const float* pixel = &picture.values[(row * picture.columns + column) * 3];
      run = std::equal(color.begin(), color.end(), pixel) ? run + 1 : 0;
      longest = std::max(longest, run);
    }
    return static_cast<double>(longest);
  };
  const double field = longest_run(400, 0, {255, 204, 0});  // of 180 m
  EXPECT_GT(field, 400);
  EXPECT_GT(longest_run(100, picture.columns * 7 / 8 - 100, {255, 204, 0}), 30);
  // Its black half stands for 50 m, and its outline is 2.5 dots wide.
  EXPECT_NEAR(longest_run(1086, 0, {0, 0, 0}), field * 50 / 180 + 2.5, 3);
}

}  // namespace
}  // namespace cagtp::data
