#include "engine/data/scene.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

#include <gtest/gtest.h>
#include <matio.h>
#include <nlohmann/json.hpp>

#include "engine/base/output_plan.hpp"
#include "engine/data/class_map.hpp"
#include "tests/support/errors.hpp"
#include "tests/support/files.hpp"

namespace cagtp::data {
namespace {

namespace fs = std::filesystem;
using test::refuses;
using Shape = std::vector<std::size_t>;
using Values = std::vector<float>;

Shape shape_of(const Scene& scene) { return {scene.rows, scene.columns, scene.bands}; }

template <class T>
std::string bytes_of(const std::vector<T>& values, bool big_endian = false) {
  std::string bytes;
  for (const T& value : values) {
    std::string one(reinterpret_cast<const char*>(&value), sizeof value);
    bytes += big_endian ? std::string(one.rbegin(), one.rend()) : one;
  }
  return bytes;
}

template <class T>
std::vector<T> counting(std::size_t count) {
  std::vector<T> values(count);
  std::iota(values.begin(), values.end(), T{0});
  return values;
}

/// numpy.arange(24).reshape(2, 3, 4, order='F').ravel()
const Values column_major_cube{0, 6, 12, 18, 2, 8, 14, 20, 4, 10, 16, 22,
                               1, 7, 13, 19, 3, 9, 15, 21, 5, 11, 17, 23};

class Folder : public testing::Test {
 protected:
  fs::path npy(const std::string& descr, const std::string& shape, const std::string& values,
               const std::string& fortran = "False", char version = 1) {
    const std::string header =
        "{'descr': '" + descr + "', 'fortran_order': " + fortran + ", 'shape': " + shape + ", }\n";
    const std::string length = bytes_of(std::vector{header.size()}).substr(0, version == 1 ? 2 : 4);
    fs::path path = folder.path() / "a.NPY";
    test::write_bytes(path, std::string("\x93NUMPY") + version + '\0' + length + header + values);
    return path;
  }

  struct Variable {
    const char* name;
    Shape shape;
    std::string values = bytes_of(counting<double>(24));
    matio_classes kind = MAT_C_DOUBLE;
    matio_types type = MAT_T_DOUBLE;
    bool complex = false;
  };

  fs::path mat(std::vector<Variable> variables, mat_ft version = MAT_FT_MAT5,
               matio_compression compression = MAT_COMPRESSION_ZLIB) {
    fs::path path = folder.path() / "a.Mat";
    mat_t* file = Mat_CreateVer(path.c_str(), nullptr, version);
    for (Variable& each : variables) {
      mat_complex_split_t parts{each.values.data(), each.values.data()};
      matvar_t* variable = Mat_VarCreate(
          each.name, each.kind, each.type, static_cast<int>(each.shape.size()), each.shape.data(),
          each.complex ? static_cast<void*>(&parts) : parts.Re, each.complex ? MAT_F_COMPLEX : 0);
      EXPECT_EQ(Mat_VarWrite(file, variable, compression), 0);
      Mat_VarFree(variable);
    }
    Mat_Close(file);
    return path;
  }

  template <class T>
  void expect_type_is_read(const std::string& code, matio_classes kind, matio_types type) {
    const std::vector<T> stored{static_cast<T>(-2), 100};
    const Values expected{static_cast<float>(stored[0]), 100};
    EXPECT_EQ(read_scene(npy("<" + code, "(1, 2)", bytes_of(stored))).values, expected) << code;
    EXPECT_EQ(read_scene(npy(">" + code, "(1, 2)", bytes_of(stored, true))).values, expected)
        << code;
    EXPECT_EQ(read_scene(mat({{"a", {1, 2}, bytes_of(stored), kind, type}})).values, expected)
        << code;
  }

  static bool is_refused(const fs::path& path, std::initializer_list<std::string_view> words) {
    const auto result = refuses([&] { read_scene(path); }, words);
    EXPECT_TRUE(result);
    return result;
  }

  test::TemporaryFolder folder;
};
using Npy = Folder;
using Mat = Folder;
using Scenes = Folder;
using Labels = Folder;

TEST_F(Scenes, EveryNumericTypeIsReadInBothFormats) {
  expect_type_is_read<std::uint8_t>("u1", MAT_C_UINT8, MAT_T_UINT8);
  expect_type_is_read<std::int8_t>("i1", MAT_C_INT8, MAT_T_INT8);
  expect_type_is_read<std::uint16_t>("u2", MAT_C_UINT16, MAT_T_UINT16);
  expect_type_is_read<std::int16_t>("i2", MAT_C_INT16, MAT_T_INT16);
  expect_type_is_read<std::uint32_t>("u4", MAT_C_UINT32, MAT_T_UINT32);
  expect_type_is_read<std::int32_t>("i4", MAT_C_INT32, MAT_T_INT32);
  expect_type_is_read<std::uint64_t>("u8", MAT_C_UINT64, MAT_T_UINT64);
  expect_type_is_read<std::int64_t>("i8", MAT_C_INT64, MAT_T_INT64);
  expect_type_is_read<float>("f4", MAT_C_SINGLE, MAT_T_SINGLE);
  expect_type_is_read<double>("f8", MAT_C_DOUBLE, MAT_T_DOUBLE);
}

TEST_F(Scenes, NansAreKeptAndTheSumIsOfFiniteValuesAsStored) {
  const Scene scene = read_scene(npy("<f8", "(1, 3)", bytes_of<double>({16777217, NAN, 2})));
  EXPECT_TRUE(std::isnan(scene.values.at(1)));
  EXPECT_EQ(scene.sum, 16777219);
}

TEST_F(Scenes, AMissingEmptyOrForeignFileIsNamed) {
  EXPECT_TRUE(is_refused(folder.path() / "b.mat", {"b.mat", "No such file"}));
  EXPECT_TRUE(is_refused(folder.path(), {"Is a directory"}));
  for (const auto& [name, cause] : {std::pair{"b.mat", "not a MATLAB file"},
                                    {"b.npy", "not a .npy file"},
                                    {"b.txt", "(.npy)"}}) {
    test::write_bytes(folder.path() / name, "hello, world");
    EXPECT_TRUE(is_refused(folder.path() / name, {name, cause}));
    test::write_bytes(folder.path() / name, "");
    EXPECT_TRUE(is_refused(folder.path() / name, {name, "is empty"}));
  }
}

TEST_F(Npy, BothOrdersGiveRowsColumnsAndBandsInEveryVersion) {
  const std::string values = bytes_of(counting<float>(24));
  for (char version = 1; version <= 3; ++version) {
    const Scene fortran = read_scene(npy("<f4", "(2, 3, 4)", values, "True", version));
    EXPECT_EQ(shape_of(fortran), (Shape{2, 3, 4}));
    EXPECT_EQ(fortran.values, column_major_cube);
    EXPECT_EQ(read_scene(npy("<f4", "(2, 3, 4)", values, "False", version)).values,
              counting<float>(24));
  }
}

TEST_F(Npy, ManyShortRowsOrColumnsAreReadInOrder) {
  constexpr std::size_t half = 50'000;
  const Values stored = counting<float>(2 * half);
  EXPECT_TRUE(read_scene(npy("<f4", "(50000, 2)", bytes_of(stored))).values == stored);
  const Scene flat = read_scene(npy("<f4", "(2, 50000)", bytes_of(stored), "True"));
  for (std::size_t at = 0; at < 2 * half; ++at) {
    ASSERT_EQ(flat.values.at(at), stored[at % half * 2 + at / half]);
  }
}

TEST_F(Npy, BoolAndFloat16AreRead) {
  EXPECT_EQ(read_scene(npy("|b1", "(1, 2)", {'\1', '\0'})).values, (Values{1, 0}));
  const std::string halves = bytes_of<std::uint16_t>({0x3c00, 0xc000, 0x7bff, 0x0001, 0x7c00});
  EXPECT_EQ(read_scene(npy("<f2", "(1, 5)", halves)).values,
            (Values{1, -2, 65504, 0x1p-24F, INFINITY}));
}

TEST_F(Npy, AHeaderThatClaimsTooMuchIsRefusedWithBothSizes) {
  const std::string values(1000, '\0');
  EXPECT_TRUE(is_refused(npy("<u2", "(100000, 100000, 200)", values),
                         {"1,000 bytes", "4,000,000,000,000"}));
  EXPECT_TRUE(is_refused(npy("<u2", "(4294967296, 4294967296)", values), {"1,000 bytes"}));
}

TEST_F(Npy, WhatIsNotASceneIsRefusedByName) {
  const std::string values(64, '\0');
  EXPECT_TRUE(is_refused(npy("<c8", "(2, 2)", values), {"complex"}));
  EXPECT_TRUE(is_refused(npy("<U3", "(2, 2)", values), {"'<U3'"}));
  EXPECT_TRUE(is_refused(npy("<f4", "(4,)", values), {"1-dimensional"}));
  EXPECT_TRUE(is_refused(npy("<f4", "(0, 4)", values), {"empty array"}));
  EXPECT_TRUE(is_refused(npy("<f4", "(-1, 4)", values), {"damaged"}));
}

TEST_F(Mat, TheOneCubeIsTakenInEveryVersion) {
  for (const mat_ft version : {MAT_FT_MAT5, MAT_FT_MAT73}) {
    const Scene scene =
        read_scene(mat({{"map", {2, 3}}, {"cube", {2, 3, 4}}, {"w", {1, 4}}}, version));
    EXPECT_EQ(shape_of(scene), (Shape{2, 3, 4}));
    EXPECT_EQ(scene.values, column_major_cube);
  }
}

TEST_F(Mat, SeveralCubesAreListedAndOneCanBeChosen) {
  const fs::path path = mat({{"day", {2, 3, 4}}, {"night", {3, 2, 2}}});
  EXPECT_TRUE(is_refused(path, {"day (2 × 3 × 4)", "night (3 × 2 × 2)", "--set variable=NAME"}));
  EXPECT_EQ(shape_of(read_scene(path, "night")), (Shape{3, 2, 2}));
  EXPECT_TRUE(refuses([&] { read_scene(path, "noon"); }, {"`noon`", "day", "night"}));
}

TEST_F(Mat, BandsByPixelsIsFoldedByNRowAndNCol) {
  const Scene scene = read_scene(mat({{"Y", {2, 6}},
                                      {"nRow", {1, 1}, bytes_of<double>({2})},
                                      {"nCol", {1, 1}, bytes_of<double>({3})}}));
  EXPECT_EQ(shape_of(scene), (Shape{2, 3, 2}));
  EXPECT_EQ(scene.values, (Values{0, 1, 4, 5, 8, 9, 2, 3, 6, 7, 10, 11}));
}

TEST_F(Mat, ComplexIsRefusedByName) {
  EXPECT_TRUE(
      is_refused(mat({{.name = "z", .shape = {2, 3, 4}, .complex = true}}), {"complex", "`z`"}));
}

TEST_F(Mat, ACutFileIsNamedAsCut) {
  for (const mat_ft version : {MAT_FT_MAT5, MAT_FT_MAT73}) {
    for (const matio_compression compression : {MAT_COMPRESSION_NONE, MAT_COMPRESSION_ZLIB}) {
      const fs::path path = mat({{"cube", {2, 3, 4}}}, version, compression);
      for (const std::uintmax_t size : Shape{fs::file_size(path) - 1, 130, 60}) {
        fs::resize_file(path, size);
        EXPECT_TRUE(is_refused(path, {"is cut", "incomplete"})) << size;
      }
    }
  }
}

TEST_F(Mat, AShapeLargerThanItsValuesIsRefused) {
  const fs::path path = mat({{"cube", {2, 3, 4}}}, MAT_FT_MAT5, MAT_COMPRESSION_NONE);
  std::string bytes = test::read_bytes(path);
  bytes.replace(bytes.find(bytes_of<int>({2, 3, 4})), 12, bytes_of<int>({1000, 1000, 1000}));
  test::write_bytes(path, bytes);
  EXPECT_TRUE(is_refused(path, {"1000 × 1000 × 1000", "room for"}));
}

TEST_F(Labels, IdsStoredAsFloatsAreKept) {
  const GroundTruth truth = read_ground_truth(npy("<f4", "(2, 2)", bytes_of<float>({0, 1, 10, 14})),
                                              {.rows = 2, .columns = 2});
  EXPECT_EQ(truth.classes, (std::vector<std::uint16_t>{0, 1, 10, 14}));
}

TEST_F(Labels, TheMapIsTakenFromBesideItsCube) {
  const fs::path path = mat({{"cube", {2, 3, 4}}, {"map", {2, 3}}});
  EXPECT_EQ(read_ground_truth(path, read_scene(path)).classes,
            (std::vector<std::uint16_t>{0, 2, 4, 1, 3, 5}));
}

TEST_F(Labels, AnotherShapeOrAValueThatIsNoClassIsRefused) {
  const auto read = [&](const char* shape, float second) {
    read_ground_truth(npy("<f4", shape, bytes_of<float>({0, second})), {.rows = 1, .columns = 2});
  };
  EXPECT_TRUE(refuses([&] { read("(2, 1)", 1); }, {"2 × 1", "1 × 2"}));
  for (const float value : {0.5F, -1.5F, 65536.0F, INFINITY}) {
    EXPECT_TRUE(refuses([&] { read("(1, 2)", value); }, {"row 0, column 1"})) << value;
  }
}

TEST_F(Labels, AClassMapIsWrittenAsNumPyWritesItAndAsCsv) {
  const GroundTruth map{2, 3, {1, 2, 3, 4, 5, 600}};
  write_class_map(folder.path() / "a.CSV", map);
  EXPECT_EQ(test::read_bytes(folder.path() / "a.CSV"), "1,2,3\n4,5,600\n");

  std::string expected("\x93NUMPY\1\0v\0", 10);
  expected += "{'descr': '<u2', 'fortran_order': False, 'shape': (2, 3), }";
  expected.resize(127, ' ');
  write_class_map(folder.path() / "a.npy", map);
  EXPECT_EQ(test::read_bytes(folder.path() / "a.npy"), expected + '\n' + bytes_of(map.classes));
}

TEST_F(Labels, CheckingAnOutputPathRefusesEarlyAndLeavesNothing) {
  EXPECT_TRUE(
      refuses([&] { check_class_map_format(folder.path() / "a.doc", {}); }, {".npy or .csv"}));
  OutputPlan plan;
  EXPECT_TRUE(refuses([&] { plan.add(folder.path() / "no/a.npy"); }, {"folder"}));
  plan.add(folder.path() / "a.npy");
  EXPECT_TRUE(fs::is_empty(folder.path()));
}

TEST(Sample, IndianPinesHasItsPublishedShapeAndClasses) {
  const Scene scene = sample_scene();
  EXPECT_EQ(shape_of(scene), (Shape{145, 145, 200}));
  EXPECT_EQ(scene.sum, 11153296207);
  const GroundTruth truth = sample_ground_truth();
  EXPECT_EQ(std::ranges::count(truth.classes, 0), 145 * 145 - 10249);
  EXPECT_EQ(std::ranges::count(truth.classes, 9), 20);
  EXPECT_EQ(truth.names.at(9), "Oats");
  EXPECT_EQ(truth.names.size(), 16U);
}

constexpr bool has_gdal = CAGTP_HAS_GDAL;

class PublicData : public testing::Test {
 protected:
  void SetUp() override {
    if (data.empty()) {
      GTEST_SKIP() << "CAGTP_TEST_DATA is not set";
    }
  }
  fs::path data = test::shared_data().value_or("");
};

TEST_F(PublicData, ScenesHoldWhatOtherSoftwareReads) {
  const auto expected = nlohmann::json::parse(test::read_bytes(data / "expected.json"));
  int checked = 0;
  for (const auto& [name, facts] : expected.at("rasters").items()) {
    if (!has_gdal && !name.ends_with(".mat")) {
      continue;
    }
    SCOPED_TRACE(name);
    const Scene scene = read_scene(data / name);
    ASSERT_EQ(shape_of(scene), facts.at("shape").get<Shape>());
    EXPECT_EQ(scene.sum, facts.at("sum").get<double>());
    if (facts.contains("at")) {
      const auto at = facts.at("at").get<Shape>();
      const auto bands = facts.at("bands").get<Values>();
      const float* pixel = &scene.values.at((at[0] * scene.columns + at[1]) * scene.bands);
      EXPECT_EQ(Values(pixel, pixel + bands.size()), bands);
    }
    ++checked;
  }
  EXPECT_GE(checked, has_gdal ? 14 : 7);
}

TEST_F(PublicData, TheBuiltInSceneEqualsTheMatlabOne) {
  const Scene scene = read_scene(data / "scenes/Indian_pines_corrected.mat");
  EXPECT_TRUE(sample_scene().values == scene.values);
  EXPECT_EQ(sample_ground_truth().classes,
            read_ground_truth(data / "scenes/Indian_pines_gt.mat", scene).classes);
}

}  // namespace
}  // namespace cagtp::data
