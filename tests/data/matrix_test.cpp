#include "engine/data/matrix.hpp"

#include <clocale>
#include <cmath>

#include <gtest/gtest.h>
#include <nlohmann/json.hpp>
#include <zlib.h>

#include "engine/data/file_kind.hpp"
#include "engine/data/scene.hpp"
#include "tests/support/errors.hpp"
#include "tests/support/files.hpp"

namespace cagtp::data {
namespace {

namespace fs = std::filesystem;
using test::refuses;
using Rows = std::vector<std::vector<double>>;

const std::string general = "%%MatrixMarket matrix coordinate real general\n";
const std::string symmetric = "%%MatrixMarket matrix coordinate real symmetric\n";

Rows dense(const Matrix& matrix) {
  Rows rows(matrix.rows, std::vector<double>(matrix.columns));
  for (std::size_t row = 0; row < matrix.rows; ++row) {
    for (std::size_t at = matrix.row_starts.at(row); at < matrix.row_starts.at(row + 1); ++at) {
      rows[row].at(matrix.column_of.at(at)) = matrix.values.at(at);
    }
  }
  return rows;
}

class MatrixFile : public testing::Test {
 protected:
  fs::path write(const std::string& bytes, const char* name = "a.mtx") {
    test::write_bytes(folder.path() / name, bytes);
    return folder.path() / name;
  }
  Matrix read(const std::string& bytes) { return read_matrix(write(bytes)); }

  testing::AssertionResult rejects(const std::string& bytes,
                                   std::initializer_list<std::string_view> words) {
    return refuses([&] { read(bytes); }, words);
  }

  fs::path gzipped(const std::string& bytes) {
    fs::path path = folder.path() / "a.MTX.gz";
    gzFile file = gzopen(path.c_str(), "wb");
    gzwrite(file, bytes.data(), static_cast<unsigned>(bytes.size()));
    gzclose(file);
    return path;
  }

  fs::path npy(const std::string& fields, const std::vector<double>& values) {
    const std::string header = "{'descr': '<f8', " + fields + "}\n";
    return write(std::string("\x93NUMPY\1") + '\0' + static_cast<char>(header.size()) + '\0' +
                     header +
                     std::string(reinterpret_cast<const char*>(values.data()), values.size() * 8),
                 "a.npy");
  }

  test::TemporaryFolder folder;
};

TEST_F(MatrixFile, ASymmetricFileIsMirrored) {
  const Matrix ones = read(
      symmetric + "4 4 10\n1 1 1\n2 1 1\n3 1 1\n4 1 1\n2 2 1\n3 2 1\n4 2 1\n3 3 1\n4 3 1\n4 4 1\n");
  EXPECT_EQ(ones.values, std::vector<double>(16, 1));
  EXPECT_EQ(ones.name, "a.mtx");
  EXPECT_TRUE(is_symmetric(ones));
  EXPECT_EQ(dense(read(symmetric + "2 2 2\n1 2 5\n2 2 1\n")), (Rows{{0, 5}, {5, 1}}));
}

TEST_F(MatrixFile, BothTrianglesInASymmetricFileAreNotDoubled) {
  EXPECT_TRUE(rejects(symmetric + "2 2 2\n1 2 5\n2 1 5\n", {"(2, 1) and (1, 2)", "general"}));
}

TEST_F(MatrixFile, SkewPatternAndIntegerFilesAreExpanded) {
  const std::string banner = "%%MatrixMarket matrix coordinate ";
  const Matrix skew = read(banner + "integer skew-symmetric\n2 2 1\n2 1 -3\n");
  EXPECT_EQ(dense(skew), (Rows{{0, 3}, {-3, 0}}));
  EXPECT_FALSE(is_symmetric(skew));
  EXPECT_EQ(dense(read(banner + "pattern general\n2 3 2\n1 3\n2 1\n")),
            (Rows{{0, 0, 1}, {1, 0, 0}}));
  EXPECT_TRUE(rejects(banner + "real skew-symmetric\n2 2 1\n1 1 4\n", {"line 3", "zero diagonal"}));
  EXPECT_TRUE(rejects(banner + "complex general\n1 1 1\n1 1 4 2\n", {"a.mtx", "complex"}));
}

TEST_F(MatrixFile, ArraysRunDownTheColumns) {
  const std::string banner = "%%MatrixMarket matrix array real ";
  EXPECT_EQ(dense(read(banner + "general\n2 3\n1\n2\n3\n4\n5\n6\n")), (Rows{{1, 3, 5}, {2, 4, 6}}));
  EXPECT_EQ(dense(read(banner + "symmetric\n3 3\n1\n2\n3\n4\n5\n6\n")),
            (Rows{{1, 2, 3}, {2, 4, 5}, {3, 5, 6}}));
  const Matrix skew = read(banner + "skew-symmetric\n3 3\n1\n2\n3\n");
  EXPECT_EQ(dense(skew), (Rows{{0, -1, -2}, {1, 0, -3}, {2, 3, 0}}));
  EXPECT_EQ(skew.entries(), 9U);
  EXPECT_EQ(dense(read(banner + "skew-symmetric\n1 1\n")), (Rows{{0}}));
  EXPECT_TRUE(rejects(banner + "general\n2 2\n1 2\n3 4\n", {"line 3", "one value"}));
}

TEST_F(MatrixFile, EntriesAreSortedAndDuplicatesSummed) {
  const Matrix matrix = read(general + "4 3 5\n3 3 1\n3 1 2\n1 3 0\n3 3 0.5\n3 2 7\n");
  EXPECT_EQ(matrix.row_starts, (std::vector<std::uint32_t>{0, 1, 1, 4, 4}));
  EXPECT_EQ(matrix.column_of, (std::vector<std::uint32_t>{2, 0, 1, 2}));
  EXPECT_EQ(matrix.values, (std::vector<double>{0, 2, 7, 1.5}));
}

TEST_F(MatrixFile, LayoutAndLetterCaseDoNotMatter) {
  for (const std::string& text : std::vector<std::string>{
           " " + general + "1 2 1\n1 2 5",
           "\n\t\n" + general + "%\n\n 1\t2  1 \n\n1 2 5 % five\n\n",
           "\xEF\xBB\xBF" + general + "1 2 1\n1.0e+00 2. +5\n",
           "%%MATRIXMARKET Matrix COORDINATE Real General\r\n1 2 1\r\n1 2 5\r\n",
           "%MatrixMarket matrix coordinate real general\r1 2 1\r1 2 5\r"}) {
    EXPECT_EQ(dense(read(text)), (Rows{{0, 5}})) << text;
  }
}

TEST_F(MatrixFile, NumbersAreReadAsCAndFortranPrintThem) {
  const Matrix matrix = read(
      "%%MatrixMarket matrix array real general\n6 1\n1.5D+02\n.5d0\n1e-400\n-1E999\n-Inf\nNaN\n");
  EXPECT_EQ(std::vector(matrix.values.begin(), matrix.values.end() - 1),
            (std::vector<double>{150, 0.5, 0, -HUGE_VAL, -HUGE_VAL}));
  EXPECT_TRUE(std::isnan(matrix.values.back()));
  EXPECT_TRUE(rejects(general + "1 1 1\n1 1 1,5\n", {"line 3", "\"1,5\" is not a number"}));
}

TEST_F(MatrixFile, ADecimalCommaLocaleChangesNothing) {
  setenv("LOCPATH", CAGTP_LOCALES, 1);
  const bool found = std::setlocale(LC_NUMERIC, "de_DE") != nullptr;
  unsetenv("LOCPATH");
  if (!found) {
    GTEST_SKIP() << "The build could not make the locale de_DE.";
  }
  EXPECT_STREQ(std::localeconv()->decimal_point, ",");
  const Matrix matrix = read(general + "1 2 2\n1 1 9.8e-2\n1 2 1.5e-400\n");
  std::setlocale(LC_NUMERIC, "C");
  EXPECT_EQ(matrix.values, (std::vector<double>{0.098, 0}));
}

TEST_F(MatrixFile, AWrongCountNamesBothCounts) {
  EXPECT_TRUE(rejects(general + "2 2 3\n1 1 1\n2 2 1\n", {"holds 2 entries", "promises 3"}));
  EXPECT_TRUE(rejects(general + "2 2 1\n1 1 1\n2 2 1\n", {"holds 2 entries", "promises 1"}));
  EXPECT_TRUE(rejects(general + "9 9 500000000\n1 1 1\n", {"1 entry", "500,000,000"}));
}

TEST_F(MatrixFile, ABadLineIsNamed) {
  EXPECT_TRUE(rejects(general + "2 2 1\r\n0 1 1\r\n", {"\"0 1 1\" on line 3", "from 1"}));
  EXPECT_TRUE(rejects(general + "2 2 1\n1 3 1\n", {"outside its 2 × 2"}));
  EXPECT_TRUE(rejects(general + "2 2 1\n1.5 1 1\n", {"\"1.5\"", "whole number"}));
  EXPECT_TRUE(rejects(general + "2 2 1\n1 1\n", {"a row, a column and a value"}));
  EXPECT_TRUE(rejects(general + "2 2\n", {"line 2", "rows, columns and entries"}));
  EXPECT_TRUE(rejects(general, {"before its size line"}));
  EXPECT_TRUE(rejects(symmetric + "2 3 0\n", {"2 × 3", "square"}));
  EXPECT_TRUE(rejects("%%MatrixMarket matrix coordinate real upper\n", {"\"upper\"", "general"}));
  EXPECT_TRUE(rejects("1 2 3\n", {"line 1", "banner"}));
  EXPECT_TRUE(rejects(std::string(257, '\0') + "ustar", {"tar archive"}));
}

TEST_F(MatrixFile, SizesBeyondTheLimitsAreRefusedBeforeAnythingIsRead) {
  EXPECT_TRUE(rejects(general + "3000000000 2 0\n", {"3,000,000,000", "134,217,728"}));
  EXPECT_TRUE(rejects("%%MatrixMarket matrix array real general\n100000 100000\n",
                      {"10,000,000,000", "536,870,912"}));
  EXPECT_TRUE(rejects(general + "0 0 0\n", {"empty matrix"}));
  EXPECT_TRUE(rejects(general + std::string(3'000'000, '1'), {"MiB", "line 2"}));
}

TEST_F(MatrixFile, AGzippedFileIsReadWholeOrRefused) {
  constexpr int count = 30'000;
  std::string text = general + "30000 1 30000\r\n";
  for (int row = 1; row <= count; ++row) {
    text += std::to_string(row) + " 1 " + std::to_string(row) + "\r\n";
  }
  const fs::path path = gzipped(text);
  EXPECT_EQ(kind_of(path), DatasetKind::matrix);
  const Matrix matrix = read_matrix(path);
  ASSERT_EQ(matrix.entries(), std::size_t{count});
  for (int row = 1; row <= count; ++row) {
    ASSERT_EQ(matrix.values[row - 1], row);
  }

  std::string bytes = test::read_bytes(path);
  EXPECT_TRUE(rejects(bytes.substr(0, bytes.size() - 4), {"is cut"}));
  bytes[bytes.size() - 6] ^= 1;
  EXPECT_TRUE(rejects(bytes, {"damaged"}));
  EXPECT_TRUE(rejects(text + "1 1 1\n", {"30,001"}));
}

TEST_F(MatrixFile, NpyKeepsDoublePrecisionInEitherOrder) {
  const std::vector<double> values{0.1, 0, 3, 4, 5, 1e300};
  EXPECT_EQ(dense(read_matrix(npy("'fortran_order': False, 'shape': (2, 3)", values))),
            (Rows{{0.1, 0, 3}, {4, 5, 1e300}}));
  EXPECT_EQ(dense(read_matrix(npy("'fortran_order': True, 'shape': (2, 3)", values))),
            (Rows{{0.1, 3, 5}, {0, 4, 1e300}}));
  EXPECT_TRUE(
      refuses([&] { read_matrix(npy("'fortran_order': False, 'shape': (1, 2, 3)", values)); },
              {"1 × 2 × 3", "rows × columns"}));
}

TEST_F(MatrixFile, ScenesAndMatricesAreNotTakenForEachOther) {
  EXPECT_TRUE(refuses([&] { read_scene(write(general)); }, {"a matrix, not a scene"}));
  EXPECT_TRUE(refuses([&] { read_matrix(write("MATLAB", "a.mat")); }, {"MATLAB", ".mtx"}));
  EXPECT_TRUE(refuses([&] { read_matrix(folder.path() / "none.mtx"); }, {"none.mtx", "No such"}));
}

TEST(PublicMatrices, AgreeWithSciPy) {
  const auto folder = test::shared_data();
  if (!folder) {
    GTEST_SKIP() << "CAGTP_TEST_DATA is not set.";
  }
  const auto all =
      nlohmann::json::parse(test::read_bytes(*folder / "expected.json")).at("matrices");
  ASSERT_FALSE(all.empty());
  for (const auto& item : all.items()) {
    SCOPED_TRACE(item.key());
    const auto& expected = item.value();
    if (expected.at("field") == "complex") {
      EXPECT_TRUE(refuses([&] { read_matrix(*folder / item.key()); }, {item.key(), "complex"}));
      continue;
    }
    const Matrix matrix = read_matrix(*folder / item.key());
    EXPECT_EQ(matrix.rows, expected.at("rows").get<std::size_t>());
    EXPECT_EQ(matrix.columns, expected.at("cols").get<std::size_t>());
    EXPECT_EQ(matrix.entries(), expected.at("expanded_nnz").get<std::size_t>());
    EXPECT_EQ(is_symmetric(matrix), expected.at("symmetry") == "symmetric");
    double sum = 0;
    double ramp_squares = 0;
    for (std::size_t row = 0; row < matrix.rows; ++row) {
      double ramp = 0;
      for (std::size_t at = matrix.row_starts[row]; at < matrix.row_starts[row + 1]; ++at) {
        sum += matrix.values[at];
        ramp += matrix.values[at] * (matrix.column_of[at] + 1);
      }
      ramp_squares += ramp * ramp;
    }
    EXPECT_NEAR(sum, expected.at("sum_A_ones").get<double>(),
                1e-12 * expected.at("sum_abs").get<double>());
    EXPECT_NEAR(std::sqrt(ramp_squares) / expected.at("norm2_A_ramp").get<double>(), 1, 1e-12);
  }
}

}  // namespace
}  // namespace cagtp::data
