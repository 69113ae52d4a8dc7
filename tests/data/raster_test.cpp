#include "engine/data/class_map.hpp"
#include "engine/data/strips.hpp"
#include "tests/support/errors.hpp"
#include "tests/support/files.hpp"

namespace cagtp::data {
namespace {

using test::refuses;
using Floats = std::vector<float>;

/// 2 rows, 3 columns and 2 bands of bytes, band by band.
constexpr std::string_view sizes =
    "samples = 3\nlines = 2\nbands = 2\ndata type = 1\ninterleave = bsq\n";
constexpr std::string_view bytes = "\1\2\3\4\5\6\13\14\15\16\17\20";
const Floats by_pixel{1, 11, 2, 12, 3, 13, 4, 14, 5, 15, 6, 16};

class Rasters : public testing::Test {
 protected:
  std::filesystem::path file(const char* name, std::string_view text) {
    test::write_bytes(folder.path() / name, text);
    return folder.path() / name;
  }

  std::filesystem::path envi(const std::string& more = {}) {
    file("a.img", bytes);
    return file("a.hdr", "ENVI\n" + std::string{sizes} + more);
  }

  test::TemporaryFolder folder;
};

TEST_F(Rasters, HeaderOpensHoweverItWasTyped) {
  file("a.img", bytes);
  for (const char* header :
       {"ENVI\n; samples = 9\nSAMPLES = 3\nLines=2\nsensor type =\nbands = 2\ndata type = 1\n"
        "interleave=bsq\n",
        "\xEF\xBB\xBF\r\nENVI\r\n  samples = 3\r\nlines\t= 2\r\n\r\nbands = 2\r\ndata type = 1\r\n"
        "interleave = BSQ",
        "envi\rsamples = 3\rlines = 2\rbands = 2\rdata type = 1\rinterleave = bsq\r"}) {
    EXPECT_EQ(read_scene(file("a.hdr", header)).values, by_pixel) << header;
  }
}

TEST_F(Rasters, EitherFileMayBeChosenUnderAnyUsualName) {
  for (const auto& [data, header] :
       {std::pair{"a", "a.hdr"}, {"b.dat", "b.hdr"}, {"c.img", "c.img.hdr"}, {"D.BIL", "D.HDR"}}) {
    const auto values = file(data, bytes);
    EXPECT_EQ(read_scene(file(header, "ENVI\n" + std::string{sizes})).values, by_pixel) << header;
    EXPECT_EQ(read_scene(values).values, by_pixel) << data;
  }
}

TEST_F(Rasters, WhatIsMissingIsNamed) {
  const auto header = envi();
  file("a.img", bytes.substr(0, 9));
  EXPECT_TRUE(refuses([&] { read_scene(header); }, {"a.img holds 9 bytes", "a.hdr describes 12"}));
  file("a.hdr", "ENVI\nsamples = 90000\nlines = 40000\nbands = 200\ndata type = 4\n");
  EXPECT_TRUE(refuses([&] { open_scene(header); }, {"holds 9 bytes", "2,880,000,000,000"}));
  file("a.hdr", "ENVI\nsamples = 1\nlines = 1\nbands = 2\n");
  EXPECT_TRUE(refuses([&] { read_scene(header); }, {"no `data type`"}));
  EXPECT_TRUE(refuses([&] { read_scene(envi("byte order = big\n")); }, {"\"big\"", "0, 1"}));
  EXPECT_TRUE(refuses([&] { read_scene(file("b.hdr", "ENVI\n")); }, {"no data file", "b.img"}));
  EXPECT_TRUE(refuses([&] { read_scene(file("c.img", bytes)); }, {"no ENVI header"}));
  EXPECT_TRUE(refuses([&] { read_scene(file("d.csv", "1,2\n")); }, {"text, not a scene"}));
}

TEST_F(Rasters, HeaderOfTooManyKeysOrLinesIsRefused) {
  std::string keys;
  for (int key = 0; key < 2048; ++key) {
    keys += "a = 1\n";
  }
  for (const std::string& more : {keys, std::string(32768, '\n')}) {
    EXPECT_TRUE(refuses([&] { read_scene(envi(more)); }, {"32,768 lines and 2,048 keys"}));
  }
}

TEST_F(Rasters, FileThatNamesAnotherDatasetIsNotFollowed) {
  envi();
  const auto pointer = file("b.tif", R"(<VRTDataset rasterXSize="3" rasterYSize="2">
<VRTRasterBand dataType="Byte" band="1"><SimpleSource>
<SourceFilename relativeToVRT="1">a.img</SourceFilename></SimpleSource></VRTRasterBand></VRTDataset>)");
  EXPECT_TRUE(refuses([&] { read_scene(pointer); }, {"not a scene in a format that is read"}));
}

TEST_F(Rasters, BandsAreDescribed) {
  const Scene scene = read_scene(
      envi("wavelength = {0.45,\n 0.86}\nwavelength units = Micrometers\nbbl = {1.0, 0.0}\n"
           "data ignore value = 5\n"));
  EXPECT_EQ(scene.wavelengths, (std::vector{0.45, 0.86}));
  EXPECT_EQ(scene.wavelength_unit, "µm");
  EXPECT_EQ(scene.bad_bands, std::vector<std::size_t>{1});
  EXPECT_EQ(scene.no_data, 5);
  EXPECT_EQ(scene.sum, 102);
}

TEST_F(Rasters, SceneOnDiskGivesTheSameValues) {
  const auto npy = [&](const char* name, const std::string& order, std::string_view values) {
    std::string text = "{'descr': '|u1', 'fortran_order': " + order + ", 'shape': (2, 3, 2)}";
    text.resize(64, ' ');
    return file(name, std::string{"\x93NUMPY\1\0\100\0", 10} + text + std::string{values});
  };
  for (const auto& path : {envi(), npy("c.npy", "False", "\1\13\2\14\3\15\4\16\5\17\6\20"),
                           npy("f.npy", "True", "\1\4\2\5\3\6\13\16\14\17\15\20")}) {
    const Scene scene = open_scene(path, {}, 0);
    EXPECT_TRUE(scene.values.empty());
    Floats values(12);
    scene.read_rows(1, 1, &values[6]);
    scene.read_rows(0, 1, values.data());
    EXPECT_EQ(values, by_pixel) << path;
    EXPECT_EQ(scan(scene, [](auto /*rows*/) {}), 102);
    EXPECT_EQ(sample_bands(scene, std::vector<std::size_t>{1, 0, 1}, 2,
                           {0, 0, static_cast<std::uint32_t>(scene.rows),
                            static_cast<std::uint32_t>(scene.columns)}),
              (Floats{11, 1, 11, 13, 3, 13}));
  }
}

TEST_F(Rasters, ExportKeepsThePlaceTheNamesAndTheColours) {
  const Scene scene =
      read_scene(envi("map info = {UTM, 1, 1, 440720, 3751320, 60, 60, 11, North, WGS-84}\n"));
  EXPECT_EQ(scene.georeference.transform, (std::vector<double>{440720, 60, 0, 3751320, 0, -60}));
  for (const std::uint16_t last : {std::uint16_t{14}, std::uint16_t{300}}) {
    const GroundTruth map{2, 3, {0, 1, 10, 10, last, 1}, {{1, "Größe <&>"}}, {{10, 0x123456}}};
    for (const char* name : {"map.tif", "map.hdr", "other.img"}) {
      const auto path = folder.path() / name;
      write_class_map(path, map, scene.georeference);
      const Scene written = read_scene(path);
      EXPECT_EQ(written.georeference.transform, scene.georeference.transform) << name;
      EXPECT_NE(written.georeference.projection.find("-117"), std::string::npos) << name;
      EXPECT_EQ(written.no_data, 0) << name;
      const GroundTruth back = read_ground_truth(path, scene);
      EXPECT_EQ(back.classes, map.classes) << name;
      EXPECT_EQ(back.names,
                (decltype(back.names){
                    {1, "Größe <&>"}, {10, "Class 10"}, {last, "Class " + std::to_string(last)}}));
      EXPECT_EQ(back.colors.at(1), 0xee3377) << name;
      EXPECT_EQ(back.colors.at(10), 0x123456) << name;
    }
  }
  EXPECT_NE(test::read_bytes(folder.path() / "map.hdr").find("ENVI Classification"),
            std::string::npos);
}

TEST_F(Rasters, PictureShowsTheMapBesideItsLegend) {
  write_class_map(folder.path() / "map.png", {1, 2, {1, 2}, {{1, "Corn"}}, {{2, 0x102030}}});
  const Scene picture = read_scene(folder.path() / "map.png");
  const auto red = [&](std::size_t row, std::size_t column) {
    return picture.values[(row * picture.columns + column) * 3];
  };
  EXPECT_EQ(red(100, 100), 0xee);
  EXPECT_EQ(red(100, 600), 0x10);
  EXPECT_EQ(red(24, 760), 0xee);
  int ink = 0;
  for (std::size_t column = 776; column < picture.columns; ++column) {
    ink += red(25, column) < 128 ? 1 : 0;
  }
  EXPECT_GT(ink, 4);
}

TEST_F(Rasters, PixelsWithoutDataAreUnlabelledAndAMaskHasThreeValues) {
  const Scene scene = read_scene(envi());
  file("m.img", "\1\2\377\1\2\2");
  const std::string header = "ENVI\nsamples = 3\nlines = 2\nbands = 1\ndata type = 1\n";
  EXPECT_TRUE(refuses([&] { read_split(file("m.hdr", header), scene); },
                      {"255 at row 0, column 2", "2 for test"}));
  EXPECT_EQ(read_split(file("m.hdr", header + "data ignore value = 255\n"), scene),
            (std::vector<std::uint8_t>{1, 2, 0, 1, 2, 2}));
}

}  // namespace
}  // namespace cagtp::data
