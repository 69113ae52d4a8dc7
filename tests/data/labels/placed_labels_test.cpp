#include <algorithm>
#include <array>
#include <cmath>
#include <cstring>

#include <fmt/core.h>
#include <gdal_utils.h>
#include <gtest/gtest.h>
#include <netinet/in.h>
#include <sys/socket.h>
#include <unistd.h>
#include <zlib.h>

#include "engine/data/class_map.hpp"
#include "engine/data/detail/gdal.hpp"
#include "engine/data/label_map.hpp"
#include "tests/support/errors.hpp"
#include "tests/support/files.hpp"

namespace cagtp::data {
namespace {

using Ids = std::vector<std::uint16_t>;
using Names = std::map<std::uint16_t, std::string>;

/// The scene has 4 × 6 pixels of 10 m. Its middle is where UTM zone 31's meridian, 3° east, crosses
/// the equator, so places in degrees are known without a library.
class PlacedLabels : public testing::Test {
 protected:
  static std::string utm(double x, double y, double side) {
    return fmt::format("map info = {{UTM, 1, 1, {}, {}, {}, {}, 31, North, WGS-84}}\n", x, y, side,
                       side);
  }

  std::filesystem::path write(const std::string& name, std::string_view bytes) {
    test::write_bytes(folder.path() / name, bytes);
    return folder.path() / name;
  }

  std::filesystem::path raster(const std::string& name, std::size_t rows, std::size_t columns,
                               const std::string& place, const auto& value_at) {
    std::vector<float> values;
    values.reserve(rows * columns);
    for (std::size_t p = 0; p < rows * columns; ++p) {
      values.push_back(static_cast<float>(value_at(p / columns, p % columns)));
    }
    write(name + ".img", {reinterpret_cast<const char*>(values.data()), 4 * values.size()});
    return write(name + ".hdr", fmt::format("ENVI\nsamples = {}\nlines = {}\nbands = 1\ndata type "
                                            "= 4\ninterleave = bsq\nbyte order = 0\n{}",
                                            columns, rows, place));
  }

  /// `pixels` are the bytes of 4 rows.
  std::filesystem::path png(char colour_type, const std::string& pixels,
                            const std::string& palette = {}) {
    const auto word = [](std::size_t value) {
      const std::uint32_t big = htonl(static_cast<std::uint32_t>(value));
      return std::string{reinterpret_cast<const char*>(&big), 4};
    };
    const auto chunk = [&](const std::string& body) {
      return word(body.size() - 4) + body +
             word(crc32_z(0, reinterpret_cast<const Bytef*>(body.data()), body.size()));
    };
    std::string lines;
    for (std::size_t row = 0; row < 4; ++row) {
      lines += '\0' + pixels.substr(row * pixels.size() / 4, pixels.size() / 4);
    }
    uLongf size = compressBound(lines.size());
    std::string packed(size, 0);
    compress(reinterpret_cast<Bytef*>(packed.data()), &size,
             reinterpret_cast<const Bytef*>(lines.data()), lines.size());
    return write("labels.png",
                 "\x89PNG\r\n\x1a\n" +
                     chunk("IHDR" + word(6) + word(4) + '\10' + colour_type + std::string(3, 0)) +
                     (palette.empty() ? "" : chunk("PLTE" + palette)) +
                     chunk("IDAT" + packed.substr(0, size)) + chunk("IEND"));
  }

  /// The bytes of a picture whose columns have these colours.
  static std::string columns_of(const std::array<std::uint32_t, 6>& colours, int channels = 3) {
    std::string bytes;
    for (std::size_t p = 0; p < 24; ++p) {
      for (int shift = 8 * (channels - 1); shift >= 0; shift -= 8) {
        bytes += static_cast<char>(colours[p % 6] >> shift);
      }
    }
    return bytes;
  }

  static Ids every_row(const Ids& row) {
    Ids ids;
    for (int r = 0; r < 4; ++r) {
      ids.insert(ids.end(), row.begin(), row.end());
    }
    return ids;
  }

  static std::string box(const std::string& fields, double left, double bottom, double right,
                         double top) {
    return fmt::format(
        R"({{"type":"Feature","properties":{{{0}}},"geometry":{{"type":"Polygon","coordinates":)"
        R"([[[{1},{2}],[{3},{2}],[{3},{4}],[{1},{4}],[{1},{2}]]]}}}})",
        fields, left, bottom, right, top);
  }

  static std::string point(const std::string& fields, double x, double y) {
    return fmt::format(R"({{"type":"Feature","properties":{{{}}},"geometry":)"
                       R"({{"type":"Point","coordinates":[{},{}]}}}})",
                       fields, x, y);
  }

  std::filesystem::path geojson(const std::string& features, const std::string& crs = in_utm) {
    return write("fields.geojson",
                 R"({"type":"FeatureCollection",)" + crs + R"("features":[)" + features + "]}");
  }

  /// As ogr2ogr does, once a file of shapes has been read and the drivers are there.
  std::filesystem::path convert(const std::filesystem::path& from, const std::string& name,
                                std::vector<std::string> words) {
    std::vector<char*> arguments(words.size() + 1);
    std::ranges::transform(words, arguments.begin(), [](std::string& word) { return word.data(); });
    auto* options = GDAL(GDALVectorTranslateOptionsNew)(arguments.data(), nullptr);
    const detail::GdalDataset source{
        GDAL(GDALOpenEx)(from.c_str(), GDAL_OF_VECTOR, nullptr, nullptr, nullptr)};
    GDALDatasetH handle = source.get();
    const detail::GdalDataset made{GDAL(GDALVectorTranslate)(
        (folder.path() / name).c_str(), nullptr, 1, &handle, options, nullptr)};
    GDAL(GDALVectorTranslateOptionsFree)(options);
    EXPECT_TRUE(made);
    return folder.path() / name;
  }

  Ids ids(const std::filesystem::path& path, const LabelChoice& choice = {}) {
    return read_labels(path, scene, choice).truth.classes;
  }

  static constexpr auto in_utm = R"("crs":{"type":"name","properties":{"name":"EPSG:32631"}},)";
  static constexpr auto ones = [](std::size_t /*row*/, std::size_t /*column*/) { return 1; };
  static constexpr auto by_column = [](std::size_t /*row*/, std::size_t c) { return c + 1; };
  const Ids quadrants{1, 1, 1, 2, 2, 2, 1, 1, 1, 2, 2, 2, 3, 3, 3, 4, 4, 4, 3, 3, 3, 4, 4, 4};
  test::TemporaryFolder folder;
  Scene scene = read_scene(raster("scene", 4, 6, utm(499'970, 20, 10), ones));
};

TEST_F(PlacedLabels, AShiftedOrLargerRasterLabelsTheGroundThatItCovers) {
  EXPECT_EQ(ids(raster("shifted", 4, 6, utm(499'990, 20, 10), by_column)),
            every_row({0, 0, 1, 2, 3, 4}));
  EXPECT_EQ(ids(raster("larger", 9, 12, utm(499'930, 50, 10), by_column)),
            every_row({5, 6, 7, 8, 9, 10}));
  EXPECT_EQ(ids(raster("coarser", 2, 3, utm(499'970, 20, 20), by_column)),
            every_row({1, 1, 2, 2, 3, 3}));
  const auto mask = read_split(raster("mask", 4, 2, utm(499'980, 20, 10), by_column), scene);
  EXPECT_EQ(Ids(mask.begin(), mask.end()), every_row({0, 1, 2, 0, 0, 0}));
}

TEST_F(PlacedLabels, FinerLabelsVote) {
  // Each scene pixel holds 5 × 5 labels, with a speck of another class at its centre.
  EXPECT_EQ(ids(raster("fine", 20, 30, utm(499'970, 20, 2),
                       [](std::size_t r, std::size_t c) {
                         return r % 5 == 2 && c % 5 == 2 ? 9 : c / 5 * 1000;
                       })),
            every_row({0, 1000, 2000, 3000, 4000, 5000}));
}

TEST_F(PlacedLabels, LabelsTooManyToHoldAreWarpedInParts) {
  std::string bytes;
  for (std::size_t row = 0; row < 2400; ++row) {
    bytes += std::string(1800, row < 1200 ? 1 : 3) + std::string(1800, row < 1200 ? 2 : 4);
  }
  write("many.img", bytes);
  EXPECT_EQ(ids(write("many.hdr", "ENVI\nsamples = 3600\nlines = 2400\nbands = 1\ndata type = 1\n" +
                                      utm(499'970, 20, 1.0 / 60))),
            quadrants);
}

TEST_F(PlacedLabels, ARasterInAnotherCoordinateSystemIsReprojected) {
  EXPECT_EQ(ids(raster("degrees", 2, 2,
                       "map info = {Geographic Lat/Lon, 1, 1, 2.5, 0.5, 0.5, 0.5, WGS-84}\n",
                       [](std::size_t r, std::size_t c) { return 2 * r + c + 1; })),
            quadrants);
}

TEST_F(PlacedLabels, ASceneWithControlPointsIsPlacedByThem) {
  scene.georeference = {.control_points = {{0, 0, 500'030, 20},
                                           {6, 0, 499'970, 20},
                                           {0, 4, 500'030, -20},
                                           {6, 4, 499'970, -20}},
                        .control_projection = scene.georeference.projection};
  EXPECT_EQ(ids(raster("labels", 4, 6, utm(499'970, 20, 10), by_column)),
            every_row({6, 5, 4, 3, 2, 1}));
}

TEST_F(PlacedLabels, LabelsFromElsewhereAreRefusedWithTheDistance) {
  EXPECT_TRUE(test::refuses([&] { ids(raster("east", 4, 6, utm(507'330, 20, 10), ones)); },
                            {"east.hdr", "7.3 km from scene.hdr"}));
  // Two degrees of a great circle are 222 km.
  EXPECT_TRUE(test::refuses([&] { ids(geojson(point(R"("c":1)", 3, 2), "")); }, {"222 km"}));
  const auto empty = [](std::size_t /*row*/, std::size_t c) { return c == 0 ? 1 : 0; };
  EXPECT_TRUE(test::refuses([&] { ids(raster("edge", 4, 6, utm(499'950, 20, 10), empty)); },
                            {"marks no pixel"}));
}

TEST_F(PlacedLabels, WithoutAPlaceTheShapeDecides) {
  EXPECT_EQ(ids(raster("plain", 4, 6, "", by_column)), every_row({1, 2, 3, 4, 5, 6}));
  EXPECT_TRUE(test::refuses([&] { ids(raster("small", 4, 5, "", ones)); },
                            {"4 × 5", "small.hdr is not georeferenced"}));
  scene.georeference = {};
  EXPECT_TRUE(test::refuses([&] { ids(geojson(point(R"("c":1)", 0, 0))); },
                            {"scene.hdr is not georeferenced"}));
}

TEST_F(PlacedLabels, PolygonsAreReadAlikeFromEveryFormat) {
  const auto path = geojson(box(R"("crop":"rye","code":30)", 2.9, -0.1, 3, 0) + ',' +
                                box(R"("crop":"barley ","code":10)", 2.9, 0, 3, 0.1) + ',' +
                                box(R"("crop":"wheat","code":400)", 3, -0.1, 3.1, 0) + ',' +
                                box(R"("crop":"oats","code":20)", 3, 0, 3.1, 0.1),
                            "");
  EXPECT_EQ(ids(path, {"crop"}), quadrants);
  for (const auto& file : {path, convert(path, "a.gpkg", {"-t_srs", "EPSG:3857"}),
                           convert(path, "a.shp", {"-t_srs", "EPSG:32631"})}) {
    SCOPED_TRACE(file);
    const LabelMap named = read_labels(file, scene, {"CROP"});
    EXPECT_EQ(named.truth.classes, quadrants);
    EXPECT_EQ(named.truth.names, (Names{{1, "barley"}, {2, "oats"}, {3, "rye"}, {4, "wheat"}}));
    EXPECT_TRUE(named.by_name);
    const LabelMap numbered = read_labels(file, scene, {"code"});
    EXPECT_EQ(ids_in(numbered.truth), (std::set<std::uint16_t>{10, 20, 30, 400}));
    EXPECT_FALSE(numbered.by_name);
    EXPECT_TRUE(test::refuses([&] { ids(file); }, {"crop", "code", "label-field=NAME"}));
    EXPECT_TRUE(test::refuses([&] { ids(file, {"kind"}); }, {"no field", "kind", "crop"}));
  }
  const auto layers = convert(path, "a.gpkg", {"-update", "-nln", "second"});
  EXPECT_TRUE(test::refuses([&] { ids(layers, {"crop"}); }, {"second", "label-layer=NAME"}));
  EXPECT_EQ(ids(layers, {"crop", "second"}), quadrants);

  std::filesystem::remove(folder.path() / "a.prj");
  EXPECT_EQ(ids(folder.path() / "a.shp", {"crop"}), quadrants);
  std::filesystem::resize_file(folder.path() / "a.shp", 400);
  EXPECT_TRUE(test::refuses([&] { ids(folder.path() / "a.shp", {"crop"}); }, {"incomplete"}));
}

TEST_F(PlacedLabels, PointsLabelTheirPixelsAndDisputedOnesStayUnlabelled) {
  const auto path =
      geojson(point(R"("c":0.0)", 499'971, 19) + ',' + point(R"("c":10.0)", 500'029, -19) + ',' +
              point(R"("c":2.0)", 499'985, 15) + ',' + point(R"("c":2.0)", 500'001, 1) + ',' +
              point(R"("c":10.0)", 500'002, 2) + ',' + point(R"("c":null)", 499'975, -5) + ',' +
              point(R"("c":7.0)", 600'000, 0));
  EXPECT_TRUE(test::refuses([&] { read_labels(path, scene); }, {"value 0", "label-zero=class"}));
  const Ids without = read_labels(path, scene, {.zero_is_class = false}).truth.classes;
  EXPECT_EQ((Ids{without[0], without[1], without[23]}), (Ids{0, 2, 10}));
  const LabelMap map = read_labels(path, scene, {.zero_is_class = true});
  Ids expected(24);
  expected[0] = 1;
  expected[1] = 2;
  expected[23] = 3;
  EXPECT_EQ(map.truth.classes, expected);
  EXPECT_EQ(map.truth.names, (Names{{1, "0"}, {2, "2"}, {3, "10"}}));
  EXPECT_EQ(map.notes.size(), 2U);
}

TEST_F(PlacedLabels, ALinkInGeoJsonIsNotFollowed) {
  const int listener = socket(AF_INET, SOCK_STREAM | SOCK_NONBLOCK, 0);
  sockaddr_in address{.sin_family = AF_INET, .sin_addr = {htonl(INADDR_LOOPBACK)}};
  socklen_t size = sizeof address;
  ASSERT_EQ(bind(listener, reinterpret_cast<sockaddr*>(&address), size), 0);
  ASSERT_EQ(listen(listener, 1), 0);
  ASSERT_EQ(getsockname(listener, reinterpret_cast<sockaddr*>(&address), &size), 0);
  const std::string link =
      fmt::format(R"("crs":{{"type":"link","properties":{{"href":"http://127.0.0.1:{}/"}}}},)",
                  ntohs(address.sin_port));
  EXPECT_THROW(ids(geojson(point(R"("c":1)", 500'001, 1), link)), InputError);
  EXPECT_EQ(accept(listener, nullptr, nullptr), -1);
  close(listener);
}

TEST_F(PlacedLabels, EachColourOfAPictureIsAClass) {
  const Ids expected = every_row({1, 1, 0, 2, 2, 3});
  const LabelMap map =
      read_labels(png(2, columns_of({0x20c040, 0x20c040, 0, 0xffffff, 0xffffff, 0x800000})), scene);
  EXPECT_EQ(map.truth.classes, expected);
  EXPECT_EQ(map.truth.names.at(1), "#20c040");
  EXPECT_EQ(map.truth.colors.at(3), 0x800000U);
  EXPECT_EQ(
      ids(png(6, columns_of(
                     {0x20c040ff, 0x20c040ff, 0x12345600, 0xffffffff, 0xffffffff, 0x800000ff}, 4))),
      expected);
  EXPECT_EQ(ids(png(3, columns_of({0, 0, 2, 1, 1, 3}, 1),
                    {"\x20\xc0\x40\xff\xff\xff\0\0\0\x80\0\0", 12})),
            expected);
  EXPECT_EQ(ids(png(2, columns_of({0x070707, 0x070707, 0, 0x030303, 0x050505, 0x070707}))),
            every_row({7, 7, 0, 3, 5, 7}));
  EXPECT_TRUE(test::refuses(
      [&] { ids(png(2, columns_of({0xc80000, 0xc80000, 0x640064, 0xc8, 0xc8, 0xc8}))); },
      {"#640064", "anti-aliasing"}));
}

TEST_F(PlacedLabels, NanOrOneNegativeNumberMeansUnlabelled) {
  const auto read = [&](const std::array<float, 6>& row) {
    return ids(raster("l", 4, 6, "", [&](std::size_t /*row*/, std::size_t c) { return row[c]; }));
  };
  EXPECT_EQ(read({-1, 4, -1, 7, NAN, 4}), every_row({0, 4, 0, 7, 0, 4}));
  EXPECT_EQ(read({-9999, 4, 0, 7, NAN, 4}), every_row({0, 4, 0, 7, 0, 4}));
  EXPECT_TRUE(test::refuses([&] { read({-1, 0, 1, 2, 2, 2}); }, {"both -1 and 0", "add 1"}));
  EXPECT_TRUE(test::refuses([&] { read({-1, -2, 1, 2, 2, 2}); }, {"-2 at row 0, column 1"}));
}

TEST(Potsdam, TheTileTakesItsLabelsFromTheCityAndItsPointsFromTheGeoPackage) {
  const auto data = test::shared_data();
  if (!data) {
    GTEST_SKIP() << "CAGTP_TEST_DATA is not set.";
  }
  const auto folder = *data / "scenes/potsdam";
  const Scene tile = read_scene(folder / "tile.tif");
  const Ids own = read_ground_truth(folder / "tile_labels.tif", tile).classes;
  EXPECT_EQ(std::ssize(own) - std::ranges::count(own, 0), 414);
  EXPECT_EQ(read_ground_truth(folder / "city_labels.tif", tile).classes, own);

  const GroundTruth points = read_labels(folder / "points.gpkg", tile, {"level_1"}).truth;
  std::map<std::pair<std::size_t, std::size_t>, std::string> found;
  for (std::size_t p = 0; p < points.classes.size(); ++p) {
    if (points.classes[p] != 0) {
      found[{p / 32, p % 32}] = points.names.at(points.classes[p]);
    }
  }
  // Worked out from the coordinates that ogrinfo lists.
  EXPECT_EQ(found, (decltype(found){{{7, 1}, "soil"},
                                    {{14, 12}, "soil"},
                                    {{17, 0}, "soil"},
                                    {{17, 15}, "soil"},
                                    {{20, 1}, "vegetation"},
                                    {{24, 31}, "impervious"}}));
}

}  // namespace
}  // namespace cagtp::data
