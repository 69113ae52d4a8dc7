#include <numeric>

#include "engine/data/class_map.hpp"
#include "engine/data/companions.hpp"
#include "tests/app/user.hpp"

namespace cagtp::test {
namespace {

class MapOutputs : public User {
 protected:
  static constexpr auto degrees =
      R"(GEOGCS["WGS 84",DATUM["WGS_1984",SPHEROID["WGS 84",6378137,298.257223563]],)"
      R"(PRIMEM["Greenwich",0],UNIT["degree",0.0174532925199433],AUTHORITY["EPSG","4326"]])";

  MapOutputs() { write_scene("plot.tif", {}); }

  /// 5 × 7 pixels of one band.
  void write_scene(const std::string& name, const data::Georeference& georeference) const {
    data::GroundTruth values{5, 7, std::vector<std::uint16_t>(35)};
    std::iota(values.classes.begin(), values.classes.end(), std::uint16_t{1});
    data::write_class_map(at(name), values, georeference);
  }

  /// Somebody's scene of 2 × 3 pixels.
  void write_envi(const std::string& data, const std::string& header) const {
    write_bytes(at(data), "\1\2\3\7\10\11");
    write_bytes(at(header), "ENVI\nsamples = 3\nlines = 2\nbands = 1\ndata type = 1\n");
  }

  static Command map(const std::string& output, const std::string& input = "plot.tif") {
    return run("kmeans",
               {"--input", input, "--set", "k=2", "--set", "starts=1", "--output", output});
  }
};

TEST_F(MapOutputs, AnotherSceneIsNotReplacedAsACompanion) {
  write_envi("plot.img", "plot.img.hdr");
  EXPECT_TRUE(is_refused(map("plot.hdr"), "would replace or remove plot.img"));
  write_envi("farm.bil", "farm.hdr");
  EXPECT_TRUE(is_refused(map("farm.dat"), "would replace or remove farm.hdr"));
  EXPECT_TRUE(is_refused(map("farm.img", "farm.bil"), "farm.hdr is an input"));
}

TEST_F(MapOutputs, OurOwnEarlierMapIsReplacedUnderEitherName) {
  for (const char* name : {"m.hdr", "m.img", "m.hdr"}) {
    EXPECT_EQ(cagtp(map(name)), 0) << said();
  }
  EXPECT_TRUE(is_refused(map("m.dat"), "m.hdr"));
  Command both = map("m.hdr");
  both.insert(both.end(), {"--output", "m.img"});
  EXPECT_TRUE(is_refused(both, "Two outputs"));
  write_bytes(at("m.img"), "since replaced by something else");
  EXPECT_TRUE(is_refused(map("m.hdr"), "m.img"));
}

TEST_F(MapOutputs, SidecarsOfTheReplacedRasterGoWithIt) {
  ASSERT_EQ(cagtp(map("m.tif")), 0) << said();
  auto expected = files();
  write_bytes(at("m.tif.ovr"), expected["plot.tif"]);
  write_bytes(at("m.tif.msk"), expected["plot.tif"]);
  write_bytes(at("m.tfw"), "3\n0\n0\n-3\n10\n20\n");
  write_bytes(at("m.pgw"), expected["m.pgw"] = "4\n0\n0\n-4\n10\n20\n");
  ASSERT_EQ(cagtp(map("m.tif")), 0) << said();
  EXPECT_EQ(files(), expected);

  write_envi("old.dat", "old.dat.hdr");
  write_bytes(at("old.dat.aux.xml"), "<PAMDataset/>");
  ASSERT_EQ(cagtp(map("old.dat")), 0) << said();
  EXPECT_EQ(data::read_scene(at("old.dat")).pixels(), 35);
  EXPECT_FALSE(exists(at("old.dat.aux.xml")));
}

TEST_F(MapOutputs, WhatGdalListsForASceneIsAnInput) {
  write_bytes(at("plot.tif.ovr"), read_bytes(at("plot.tif")));
  write_bytes(at("plot.TFW"), "3\n0\n0\n-3\n10\n20\n");
  const auto listed = data::files_listed_for(at("plot.tif"));
  EXPECT_EQ(std::set(listed.begin(), listed.end()),
            (std::set{at("plot.tif"), at("plot.tif.aux.xml"), at("plot.tif.ovr"), at("plot.TFW")}));
  std::filesystem::create_symlink("plot.TFW", at("link.csv"));
  EXPECT_TRUE(is_refused(map("link.csv"), "is an input"));
}

TEST_F(MapOutputs, ControlPointsAndRpcsReachTheMap) {
  data::Georeference place{
      .control_points = {{0, 0, 8.5, 47.25, 410}, {7, 0, 8.75, 47.5, 415}, {0.5, 5, 8.25, 47, 420}},
      .control_projection = degrees};
  for (const std::string axis : {"LINE", "SAMP", "LAT", "LONG", "HEIGHT"}) {
    place.rpc.insert(place.rpc.end(), {axis + "_OFF=6", axis + "_SCALE=9"});
  }
  for (const std::string part : {"LINE_NUM", "LINE_DEN", "SAMP_NUM", "SAMP_DEN"}) {
    place.rpc.push_back(part + "_COEFF=1 2 3 4 5 6 7 8 9 10 11 12 13 14 15 16 17 18 19 20");
  }
  write_scene("swath.tif", place);
  for (const char* name : {"m.tif", "m.hdr"}) {
    ASSERT_EQ(cagtp(map(name, "swath.tif")), 0) << said();
    const data::Georeference found = data::read_scene(at(name)).georeference;
    EXPECT_EQ(found.control_points, place.control_points) << name;
    EXPECT_NE(found.control_projection.find("WGS 84"), std::string::npos) << name;
    EXPECT_EQ(std::ranges::count(found.rpc, "LAT_SCALE=9"), 1) << name;
  }
}

TEST_F(MapOutputs, AGridThatTheFormatCannotHoldIsRefused) {
  const std::vector<double> sheared{12, 0.04, 0.01, 55, 0.02, -0.03};
  write_scene("sheared.tif", {sheared, degrees});
  EXPECT_TRUE(is_refused(map("m.hdr", "sheared.tif"), "Save it as .tif"));
  ASSERT_EQ(cagtp(map("m.tif", "sheared.tif")), 0) << said();
  EXPECT_EQ(data::read_scene(at("m.tif")).georeference.transform, sheared);

  const std::vector<double> turned{12, 0.04, 0.03, 55, 0.03, -0.04};
  write_scene("turned.tif", {turned, degrees});
  ASSERT_EQ(cagtp(map("m.hdr", "turned.tif")), 0) << said();
  EXPECT_NEAR(data::read_scene(at("m.hdr")).georeference.transform.at(2), 0.03, 1e-12);
}

}  // namespace
}  // namespace cagtp::test
