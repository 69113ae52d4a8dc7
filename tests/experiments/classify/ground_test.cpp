#include <fmt/core.h>

#include "tests/experiments/classify/scene_scores.hpp"

namespace cagtp::experiments {
namespace {

/// In UTM zone 18, whose northern and southern systems differ by 10,000 km of northing.
Dataset lying_at(Dataset dataset, double x, double y, double side, bool south = false) {
  dataset.split.clear();
  dataset.scene.georeference = {
      {x, side, 0, y + (south ? 1e7 : 0), 0, -side},
      fmt::format(R"(PROJCS["UTM 18",GEOGCS["WGS 84",DATUM["WGS_1984",SPHEROID["WGS 84",6378137,)"
                  R"(298.257223563]],PRIMEM["Greenwich",0],UNIT["degree",0.0174532925199433]],)"
                  R"(PROJECTION["Transverse_Mercator"],PARAMETER["central_meridian",-75],)"
                  R"(PARAMETER["scale_factor",0.9996],PARAMETER["false_easting",500000],)"
                  R"(PARAMETER["false_northing",{}],UNIT["metre",1]])",
                  south ? 10'000'000 : 0)};
  return dataset;
}

TEST_F(SceneScores, TrainingPixelsAreFoundByTheirPlaceOnTheGround) {
  Dataset dataset = lying_at(masked_fields(), 400'000, 9000, 20);
  dataset.split = masked_fields().split;
  run({}, dataset);
  const test::Values load = saved();
  const auto counts = [&](const Dataset& other) {
    const Metrics metrics = run(load, other);
    return std::pair<int, int>(metrics.at("training_pixels"), metrics.at("test_pixels"));
  };
  // Other noise stands for a cut that was resampled. Rows 6 to 11 are the guard band.
  const Dataset again = test::fields(4, 30);
  EXPECT_EQ(counts(lying_at(cut(again, 4, 3), 400'060, 8920, 20)), std::pair(2 * 15, 18 * 15));
  EXPECT_EQ(counts(lying_at(cut(again, 4, 3), 400'060, 8920, 20, true)),
            std::pair(2 * 15, 18 * 15));
  EXPECT_EQ(counts(lying_at(cut(again, 8, 0), 400'000, 8840, 20)), std::pair(0, 18 * 18));
  // Of these 8 coarse rows, the first holds training pixels and the next 6 are kept clear.
  EXPECT_EQ(counts(lying_at(cut(again, 5, 0, 3), 400'000, 8900, 60)), std::pair(6, 6));
  EXPECT_EQ(counts(lying_at(again, 430'000, 9000, 20)), std::pair(0, 29 * 18));
}

TEST_F(SceneScores, PolygonsTrainAndOthersOfAnotherNumberingTest) {
  const Dataset dataset = test::fields(1, 12);
  const std::vector<float>& values = dataset.scene.values;
  test::write_bytes(at("s.img"), {reinterpret_cast<const char*>(values.data()), 4 * values.size()});
  test::write_bytes(
      at("s.hdr"),
      "ENVI\nsamples = 18\nlines = 12\nbands = 8\ndata type = 4\ninterleave = bip\n"
      "byte order = 0\nmap info = {Geographic Lat/Lon, 1, 1, 20, 52, 1, 1, WGS-84}\n");
  const auto field = [](const char* name, int west, int south) {
    return fmt::format(
        R"({{"type":"Feature","properties":{{"area":1,"cover":"{0}"}},"geometry":{{"type":)"
        R"("Polygon","coordinates":[[[{1},{2}],[{3},{2}],[{3},{4}],[{1},{4}],[{1},{2}]]]}}}})",
        name, west, south, west + 6, south + 3);
  };
  const std::string head = R"({"type":"FeatureCollection","features":[)";
  test::write_bytes(at("a.geojson"), head + field("ash", 20, 49) + ',' + field("elm", 26, 49) +
                                         ',' + field("yew", 32, 49) + "]}");
  test::write_bytes(at("b.geojson"),
                    head + field("elm", 26, 40) + ',' + field("yew", 32, 40) + "]}");
  for (const std::string experiment : {"classify", "svm"}) {
    trace::Settings settings{.experiment = experiment,
                             .device = "cpu:2",
                             .input = at("s.hdr"),
                             .labels = at("a.geojson"),
                             .parameters = {{"label-field", "cover"}},
                             .test = at("b.geojson")};
    if (experiment == "classify") {
      settings.parameters["model"] = "svm";
    }
    test::Rig trained{settings};
    EXPECT_EQ(trained.run("queue", false).at("accuracy"), 1) << experiment;
    if (experiment == "svm") {
      continue;
    }
    trained.trial.save(at(experiment + ".model"));

    settings.labels = std::exchange(settings.test, "");
    settings.parameters["load"] = at(experiment + ".model");
    EXPECT_EQ(test::Rig{settings}.run("queue", false).at("accuracy"), 1) << experiment;
  }
}

}  // namespace
}  // namespace cagtp::experiments
