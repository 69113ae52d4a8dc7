#include <array>

#include <fmt/core.h>
#include <zlib.h>

#include "engine/data/companions.hpp"
#include "engine/data/detail/gdal.hpp"
#include "tests/data/scene_files.hpp"

namespace cagtp::data::cubes {
namespace {

class TiffScenes : public SceneFiles {
 protected:
  /// The usual cube, from band `first` on, as a new file or as another page of one.
  detail::GdalDataset tiff(const std::string& name, const Sides& shape, bool append = false,
                           std::size_t first = 0) {
    std::string option = "APPEND_SUBDATASET=YES";
    std::array<char*, 2> options{append ? option.data() : nullptr};
    detail::GdalDataset dataset{GDAL(GDALCreate)(
        GDAL(GDALGetDriverByName)("GTiff"), at(name).c_str(), static_cast<int>(shape[1]),
        static_cast<int>(shape[0]), static_cast<int>(shape[2]), GDT_UInt16, options.data())};
    for (std::size_t b = 0; b < shape[2]; ++b) {
      fill(band(dataset, b),
           [&](auto row, auto column) { return value_at(row, column, first + b); });
    }
    return dataset;
  }

  static GDALRasterBandH band(const detail::GdalDataset& dataset, std::size_t index) {
    return GDAL(GDALGetRasterBand)(dataset.get(), static_cast<int>(index + 1));
  }

  static void fill(GDALRasterBandH into,
                   const std::function<double(std::size_t, std::size_t)>& with) {
    const int rows = GDAL(GDALGetRasterBandYSize)(into);
    const int columns = GDAL(GDALGetRasterBandXSize)(into);
    Numbers values;
    for (int at = 0; at < rows * columns; ++at) {
      values.push_back(
          with(static_cast<std::size_t>(at / columns), static_cast<std::size_t>(at % columns)));
    }
    EXPECT_EQ(GDAL(GDALRasterIO)(into, GF_Write, 0, 0, columns, rows, values.data(), columns, rows,
                                 GDT_Float64, 0, 0),
              CE_None);
  }

  static double below_diagonal(std::size_t row, std::size_t column) {
    return row > column ? 255 : 0;
  }
  static double masked(std::size_t row, std::size_t column, std::size_t index) {
    return row > column ? value_at(row, column, index) : NAN;
  }
};

TEST_F(TiffScenes, AMaskBandOrAlphaLeavesPixelsOut) {
  {
    const auto with_mask = tiff("mask.tif", {6, 5, 3});
    GDAL(GDALCreateDatasetMaskBand)(with_mask.get(), GMF_PER_DATASET);
    fill(GDAL(GDALGetMaskBand)(band(with_mask, 0)), below_diagonal);
  }
  EXPECT_TRUE(holds(on_disk(at("mask.tif")), {6, 5, 3}, masked));
  for (const std::size_t bands : {3U, 6U}) {
    {
      const auto with_alpha = tiff("alpha.tif", {6, 5, bands + 1});
      GDAL(GDALSetRasterColorInterpretation)(band(with_alpha, bands), GCI_AlphaBand);
      fill(band(with_alpha, bands), below_diagonal);
    }
    EXPECT_TRUE(holds(on_disk(at("alpha.tif")), {6, 5, bands}, masked));
  }
}

TEST_F(TiffScenes, AMeasuredBandThatIsCalledAlphaIsKept) {
  GDAL(GDALSetRasterColorInterpretation)(band(tiff("a.tif", {6, 5, 4}), 3), GCI_AlphaBand);
  EXPECT_TRUE(holds(on_disk(at("a.tif")), {6, 5, 4}));
}

TEST_F(TiffScenes, PagesAreBands) {
  for (std::size_t page = 0; page < 5; ++page) {
    tiff("a.tif", {4, 9, 1}, page != 0, page);
  }
  EXPECT_TRUE(holds(on_disk(at("a.tif")), {4, 9, 5}));
  EXPECT_TRUE(holds(on_disk(at("a.tif"), {}, "rows,columns,bands"), {5, 4, 9},
                    [](auto page, auto row, auto column) { return value_at(row, column, page); }));
  std::filesystem::resize_file(at("a.tif"), std::filesystem::file_size(at("a.tif")) / 2);
  EXPECT_TRUE(refused(at("a.tif"), {"incomplete"}));
}

TEST_F(TiffScenes, AFileThatLacksItsLastTagsIsRefused) {
  tiff("a.tif", {2, 3, 1});
  {
    // Tags that are added later go to the end.
    const detail::GdalDataset again{GDAL(GDALOpen)(at("a.tif").c_str(), GA_Update)};
    GDAL(GDALSetProjection)(again.get(), "EPSG:32633");
  }
  std::filesystem::resize_file(at("a.tif"), std::filesystem::file_size(at("a.tif")) - 12);
  EXPECT_TRUE(refused(at("a.tif"), {"is cut"}));
}

TEST_F(TiffScenes, UnlikePagesAreChosenByNumber) {
  tiff("a.tif", {2, 3, 1});
  EXPECT_TRUE(refused(at("a.tif"), {"one array", "`variable`"}, "2"));
  tiff("a.tif", {4, 6, 2}, true);
  EXPECT_TRUE(refused(at("a.tif"), {"page 2 is 4 × 6 × 2", "variable=N"}));
  EXPECT_TRUE(holds(on_disk(at("a.tif"), "2"), {4, 6, 2}));
  EXPECT_TRUE(refused(at("a.tif"), {"pages 1 to 2"}, "3"));
}

TEST_F(TiffScenes, AnArrayThatPythonCutIntoPagesIsAskedAbout) {
  GDAL(GDALSetMetadataItem)(tiff("a.tif", {7, 2, 1}).get(), "TIFFTAG_IMAGEDESCRIPTION",
                            R"({"shape": [3, 7, 2]})", nullptr);
  tiff("a.tif", {7, 2, 1}, true);
  tiff("a.tif", {7, 2, 1}, true);
  EXPECT_TRUE(refused(at("a.tif"), {"3 × 7 × 2", "axes="}));
}

TEST_F(TiffScenes, BandsDeclareTheirWavelengthsScalesAndNoData) {
  {
    const auto dataset = tiff("a.tif", {2, 3, 2});
    GDAL(GDALSetMetadataItem)(band(dataset, 0), "CENTRAL_WAVELENGTH_UM", "0.665", "IMAGERY");
    GDAL(GDALSetMetadataItem)(band(dataset, 1), "CENTRAL_WAVELENGTH_UM", "1.61", "IMAGERY");
    GDAL(GDALSetRasterScale)(band(dataset, 1), 0.5);
    GDAL(GDALSetRasterOffset)(band(dataset, 1), -3);
    GDAL(GDALSetMetadataItem)(band(dataset, 0), "data_ignore_value", "2", nullptr);
    GDAL(GDALSetMetadataItem)(band(dataset, 1), "data_ignore_value", "1003", nullptr);
  }
  const Scene scene = on_disk(at("a.tif"));
  EXPECT_EQ(scene.wavelengths, (Numbers{0.665, 1.61}));
  EXPECT_EQ(scene.wavelength_unit, "µm");
  EXPECT_EQ(scene.scale, (Numbers{1, 0.5}));
  EXPECT_EQ(scene.offset, (Numbers{0, -3}));
  EXPECT_TRUE(holds(scene, {2, 3, 2}, [](std::size_t row, std::size_t column, std::size_t index) {
    return row == 0 && column == index + 1 ? NAN : value_at(row, column, index);
  }));
  tiff("plain.tif", {2, 3, 2});
  EXPECT_TRUE(on_disk(at("plain.tif")).scale.empty());
}

TEST_F(TiffScenes, WhatGdalConvertsToNetcdfOrHdf4IsTheSameScene) {
  for (const bool placed : {false, true}) {
    const auto dataset = tiff("a.tif", {4, 5, 11});
    Numbers transform{400000, 20, 0, 5000000, 0, -20};
    if (placed) {
      GDAL(GDALSetGeoTransform)(dataset.get(), transform.data());
      GDAL(GDALSetProjection)(dataset.get(), "EPSG:32633");
    }
    for (const auto& [driver, name] : {std::pair{"netCDF", "a.nc"}, {"HDF4Image", "a.hdf"}}) {
      const detail::GdalMessages quiet;
      GDAL(GDALClose)(GDAL(GDALCreateCopy)(GDAL(GDALGetDriverByName)(driver), at(name).c_str(),
                                           dataset.get(), 0, nullptr, nullptr, nullptr));
      const Scene scene = on_disk(at(name));
      EXPECT_TRUE(holds(scene, {4, 5, 11})) << name << placed;
      EXPECT_EQ(scene.georeference.transform, placed ? transform : Numbers{}) << name;
      EXPECT_EQ(scene.georeference.projection.find("33N") != std::string::npos, placed) << name;
    }
  }
}

TEST_F(TiffScenes, EnmapIsReadWithItsMetadataFromEitherFile) {
  const auto image = at("ENMAP01-L2A-SPECTRAL_IMAGE.TIF");
  tiff(image.filename(), {3, 4, 2});
  const auto band_text = [](int centre) {
    return fmt::format(
        "<bandID number=\"1\"><wavelengthCenterOfBand>{}</wavelengthCenterOfBand>"
        "<GainOfBand>0.0002</GainOfBand><OffsetOfBand>0.5</OffsetOfBand></bandID>",
        centre);
  };
  const std::string text =
      "<?xml version=\"1.0\"?>\n<level_X><specific><backgroundValue>-32768</backgroundValue>"
      "<bandCharacterisation>" +
      band_text(418) + band_text(1390) +
      "</bandCharacterisation></specific><product><bandStatistics>"
      "<bandID><mean>700</mean><stdDeviation>12</stdDeviation></bandID>"
      "<bandID><mean>-1000000</mean><stdDeviation>0</stdDeviation></bandID>"
      "</bandStatistics></product></level_X>";
  const auto metadata = file("ENMAP01-L2A-METADATA.XML", text);
  for (const auto& path : {image, metadata}) {
    const Scene scene = on_disk(path);
    EXPECT_TRUE(holds(scene, {3, 4, 2}));
    EXPECT_EQ(scene.wavelengths, (Numbers{418, 1390}));
    EXPECT_EQ(scene.bad_bands, Sides{1});
    EXPECT_EQ(scene.scale, Numbers(2, 0.0002));
    EXPECT_EQ(scene.offset, Numbers(2, 0.5));
    EXPECT_EQ(scene.no_data, -32768);
    EXPECT_EQ(files_read_for(path).size(), 2U);
  }
  tiff(image.filename(), {3, 4, 3});
  EXPECT_TRUE(refused(image, {"describes 2 bands", "has 3"}));
  file(metadata.filename(), text.substr(0, 200));
  EXPECT_TRUE(refused(image, {"METADATA.XML is cut"}));
}

class EnviScenes : public SceneFiles {
 protected:
  /// 9 rows, 14 columns and 3 bands.
  std::filesystem::path envi(const std::string& keys, std::string_view bytes,
                             const char* data = "a.img") {
    file(data, bytes);
    return file(std::filesystem::path{data}.replace_extension(".hdr"),
                "ENVI\nsamples = 14\nlines = 9\nbands = 3\n" + keys);
  }

  const Numbers by_band = stored({3, 9, 14}, "brc");
  const std::string shorts = as_bytes<std::int16_t>(by_band);
  const std::string whole = "data type = 2\ninterleave = bsq\nbyte order = 0\n";
};

TEST_F(EnviScenes, InterleaveIsNeededUnlessTheNameOrOneBandSettlesIt) {
  const std::string keys = "data type = 2\nbyte order = 0\n";
  EXPECT_TRUE(refused(envi(keys, shorts), {"a.hdr has no `interleave`"}));
  EXPECT_TRUE(refused(envi(whole + "interleave = bil\n", shorts), {"both", "bsq", "bil"}));
  EXPECT_TRUE(holds(on_disk(envi(keys, as_bytes<std::int16_t>(stored({9, 3, 14}, "rbc")), "b.bil")),
                    {9, 14, 3}));
  file("a.img", shorts.substr(0, shorts.size() / 3));
  EXPECT_TRUE(holds(on_disk(file("a.hdr", "ENVI\nsamples = 14\nlines = 9\nbands = 1\n" + keys)),
                    {9, 14, 1}));
}

TEST_F(EnviScenes, AMissingByteOrderIsTheClearlySmootherOne) {
  const Numbers by_pixel = stored({9, 14, 3}, "rcb");
  for (const bool big : {false, true}) {
    for (const auto& [type, bytes] : {std::pair{2, as_bytes<std::int16_t>(by_pixel, big)},
                                      {3, as_bytes<std::int32_t>(by_pixel, big)},
                                      {4, as_bytes<float>(by_pixel, big)},
                                      {5, as_bytes<double>(by_pixel, big)}}) {
      EXPECT_TRUE(
          holds(on_disk(envi(fmt::format("data type = {}\ninterleave = bip\n", type), bytes)),
                {9, 14, 3}))
          << type << big;
    }
  }
  std::string noise = shorts;
  std::uint32_t state = 1;
  for (char& byte : noise) {
    state = state * 1664525U + 1013904223U;
    byte = static_cast<char>(state >> 24U);
  }
  EXPECT_TRUE(refused(envi("data type = 12\ninterleave = bsq\n", noise), {"no `byte order`"}));
}

TEST_F(EnviScenes, ASurplusOf512BytesIsRefusedWithBothSizes) {
  EXPECT_TRUE(holds(on_disk(envi(whole, shorts + std::string(511, 'x'))), {9, 14, 3}));
  EXPECT_TRUE(
      refused(envi(whole, shorts + std::string(512, 'x')), {"1,268 bytes", "describes 756"}));
}

TEST_F(EnviScenes, GzippedDataMustUnpackToAllOfTheScene) {
  const auto packed = [&](std::string_view bytes) {
    gzFile out = gzopen(at("packed").c_str(), "wb");
    gzwrite(out, bytes.data(), static_cast<unsigned>(bytes.size()));
    gzclose(out);
    return test::read_bytes(at("packed"));
  };
  const std::string keys = whole + "file compression = 1\n";
  EXPECT_TRUE(holds(on_disk(envi(keys, packed(shorts))), {9, 14, 3}));
  EXPECT_TRUE(refused(envi(keys, packed(shorts).substr(0, 300), "b.img"), {"is cut"}));
  EXPECT_TRUE(refused(envi(keys, packed(shorts.substr(56)), "c.img"), {"unpacks to 700", "756"}));
}

TEST_F(EnviScenes, ScaleComesFromGainsOrFromTheDivisor) {
  EXPECT_TRUE(read_scene(envi(whole, shorts)).scale.empty());
  const Scene divided = read_scene(envi(whole + "reflectance scale factor = 2000.0\n", shorts));
  EXPECT_TRUE(holds(divided, {9, 14, 3}));
  EXPECT_EQ(divided.scale, Numbers(3, 0.0005));
  EXPECT_EQ(divided.offset, Numbers(3, 0));
  const Scene gained = read_scene(envi(whole + "reflectance scale factor = 4\n"
                                               "data gain values = {0.25,\n 0.25, 0.5}\n"
                                               "data offset values = {1, 2, 3}\n",
                                       shorts));
  EXPECT_EQ(gained.scale, (Numbers{0.25, 0.25, 0.5}));
  EXPECT_EQ(gained.offset, (Numbers{1, 2, 3}));
  EXPECT_TRUE(refused(envi(whole + "bbl = {1, 0}\n", shorts), {"3 bands", "2 values", "bbl"}));
}

}  // namespace
}  // namespace cagtp::data::cubes
