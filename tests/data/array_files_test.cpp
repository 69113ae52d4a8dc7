#include <array>

#include <fmt/format.h>
#include <matio.h>

#include "engine/data/file_kind.hpp"
#include "engine/data/table.hpp"
#include "tests/data/scene_files.hpp"

namespace cagtp::data::cubes {
namespace {

class ArrayFiles : public SceneFiles {
 protected:
  static matvar_t* numbers(const char* name, Sides shape, Numbers values) {
    return Mat_VarCreate(name, MAT_C_DOUBLE, MAT_T_DOUBLE, static_cast<int>(shape.size()),
                         shape.data(), values.data(), 0);
  }

  /// 4 × 6 × `bands`, in MATLAB's order.
  static matvar_t* cube(const char* name, std::size_t bands) {
    return numbers(name, {4, 6, bands}, stored({bands, 6, 4}, "bcr"));
  }

  static matvar_t* holder(const char* name, std::vector<matvar_t*> members,
                          matio_classes kind = MAT_C_STRUCT) {
    const bool cell = kind == MAT_C_CELL;
    std::array<std::size_t, 2> shape{1, cell ? members.size() : 1};
    members.push_back(nullptr);
    return Mat_VarCreate(name, kind, cell ? MAT_T_CELL : MAT_T_STRUCT, 2, shape.data(),
                         static_cast<void*>(members.data()), 0);
  }

  std::filesystem::path matlab(const std::vector<matvar_t*>& variables,
                               mat_ft version = MAT_FT_MAT5) {
    mat_t* out = Mat_CreateVer(at("a.mat").c_str(), nullptr, version);
    for (matvar_t* variable : variables) {
      EXPECT_EQ(Mat_VarWrite(out, variable, MAT_COMPRESSION_ZLIB), 0);
      Mat_VarFree(variable);
    }
    Mat_Close(out);
    return at("a.mat");
  }
};

TEST_F(ArrayFiles, ACubeInsideStructuresIsFoundWithItsWavelengthsAndLabels) {
  for (const mat_ft version : {MAT_FT_MAT5, MAT_FT_MAT73}) {
    const auto path = matlab(
        {numbers("wavelengths", {1, 3}, {1, 2, 3}),
         holder("site",
                {numbers("map", {4, 6}, Numbers(24, 5)),
                 holder("day", {cube("rad", 3), numbers("Wavelength", {3, 1}, {7, 8, 9})})})},
        version);
    const Scene scene = read_scene(path);
    EXPECT_TRUE(holds(scene, {4, 6, 3}));
    EXPECT_EQ(scene.wavelengths, (Numbers{7, 8, 9}));
    EXPECT_EQ(read_ground_truth(path, scene).classes, std::vector<std::uint16_t>(24, 5));
  }
}

TEST_F(ArrayFiles, CubesInStructuresAndCellsAreListedAndChosenByMatlabsNames) {
  const auto path = matlab({cube("thumb", 3), holder("s", {cube("values", 5)}),
                            holder("all", {cube("", 2), cube("", 7)}, MAT_C_CELL)});
  EXPECT_TRUE(refused(path, {"thumb (4 × 6 × 3)", "s.values (4 × 6 × 5)", "all{2} (4 × 6 × 7)"}));
  EXPECT_TRUE(holds(read_scene(path, "s.values"), {4, 6, 5}));
  EXPECT_TRUE(holds(read_scene(path, "values"), {4, 6, 5}));
  EXPECT_TRUE(holds(read_scene(path, "all{2}"), {4, 6, 7}));
}

TEST_F(ArrayFiles, MatlabsBandsComeFirstIfTheWavelengthsOrTheUserSaySo) {
  const auto bands_first = [] { return numbers("c", {2, 4, 6}, stored({6, 4, 2}, "crb")); };
  EXPECT_TRUE(holds(read_scene(matlab({bands_first(), numbers("wl", {1, 2}, {4, 5})})), {4, 6, 2}));
  EXPECT_TRUE(holds(read_scene(matlab({bands_first()}), {}, "bands,rows,columns"), {4, 6, 2}));
}

TEST_F(ArrayFiles, AMatlabMatrixIsATableAndTheVectorBesideItTheLabels) {
  const auto path = matlab({numbers("fea", {3, 2}, {5, 1, 9, 2, 8, 4}),
                            numbers("gnd", {1, 3}, {7, 2, 7}), numbers("k", {1, 1}, {2})});
  EXPECT_EQ(array_shape(path), (std::vector<std::size_t>{3, 2}));
  EXPECT_TRUE(holds_a_column(path, 3));
  EXPECT_FALSE(holds_a_column(path, 6));
  Table table = read_table(path, "none");
  EXPECT_EQ(table.values, (Numbers{5, 2, 1, 8, 9, 4}));
  read_labels_into(table, path);
  EXPECT_EQ(table.labels, (std::vector<std::uint32_t>{1, 0, 1}));
  EXPECT_EQ(read_table(path, "none", {.variable = "gnd"}).rows, 3U);
}

TEST_F(ArrayFiles, ANumPyArrayTakesAxesInBothOrdersButNoVariable) {
  const auto npy = [&](const char* fortran, const Numbers& values) {
    std::string header =
        fmt::format("{{'descr': '<f4', 'fortran_order': {}, 'shape': (3, 900, 31)}}", fortran);
    header.resize(80, ' ');
    return file("a.npy", std::string{"\x93NUMPY\1\0\120\0", 10} + header + as_bytes<float>(values));
  };
  const std::string axes = "bands, rows, columns";
  EXPECT_TRUE(holds(on_disk(npy("False", stored({3, 900, 31}, "brc")), {}, axes), {900, 31, 3}));
  EXPECT_TRUE(holds(on_disk(npy("True", stored({31, 900, 3}, "crb")), {}, axes), {900, 31, 3}));
  EXPECT_TRUE(refused(at("a.npy"), {"none named \"cube\""}, "cube"));
}

}  // namespace
}  // namespace cagtp::data::cubes
