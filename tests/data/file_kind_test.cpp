#include "engine/data/file_kind.hpp"

#include <gtest/gtest.h>

#include "engine/data/companions.hpp"
#include "tests/support/files.hpp"

namespace cagtp::data {
namespace {

class NamedFiles : public testing::Test {
 protected:
  std::filesystem::path make(const std::string& name, const std::string& bytes = "1") {
    test::write_bytes(place_.path() / name, bytes);
    return place_.path() / name;
  }

  static std::string names(const std::vector<std::filesystem::path>& files) {
    std::string text;
    for (const auto& file : files) {
      text += (text.empty() ? "" : " ") + file.filename().string();
    }
    return text;
  }

 private:
  TemporaryFolder place_{"named"};
};

TEST_F(NamedFiles, TextIsWhatItHoldsWhateverItIsCalled) {
  const auto matrix = make("a.txt", "%%MatrixMarket matrix array real general\n1 1\n1\n");
  EXPECT_EQ(expected_kind(matrix, DatasetKind::scene), DatasetKind::matrix);
  EXPECT_EQ(expected_kind(make("rows", "1 1:2\n"), DatasetKind::scene), DatasetKind::table);
}

TEST_F(NamedFiles, AnArrayOrAnAbsentFileIsWhatIsWantedUnlessItsEndingTells) {
  EXPECT_EQ(expected_kind(make("a.npy"), DatasetKind::matrix), DatasetKind::matrix);
  EXPECT_EQ(expected_kind("host:/data/rows", DatasetKind::table), DatasetKind::table);
  EXPECT_EQ(expected_kind("host:/data/a.MTX.gz", DatasetKind::scene), DatasetKind::matrix);
  EXPECT_EQ(expected_kind("host:/data/a.csv", DatasetKind::scene), DatasetKind::table);
  EXPECT_EQ(expected_kind("host:/data/a.bil", DatasetKind::table), DatasetKind::scene);
}

TEST_F(NamedFiles, CompanionsThatExistAreReadWithAFile) {
  const auto header = make("c.hdr");
  const auto cube = make("c.cube");
  make("c.cube.aux.xml");
  EXPECT_EQ(names(files_read_for(header)), "c.hdr c.cube c.cube.aux.xml");
  EXPECT_EQ(names(files_read_for(cube)), "c.cube c.hdr c.cube.aux.xml");
  make("p.pgw");
  EXPECT_EQ(names(files_read_for(make("p.png"))), "p.png p.pgw");
  make("m.model.range");
  EXPECT_EQ(names(files_read_for(make("m.model"), {".range", ".labels"})), "m.model m.model.range");
}

TEST_F(NamedFiles, ASaveMayTouchCompanionsThatDoNotExistYet) {
  EXPECT_EQ(names(files_written_for("map.hdr")), "map.img map.hdr map.img.aux.xml");
  EXPECT_EQ(names(files_written_for("m.model", {".range"})), "m.model m.model.range");
}

}  // namespace
}  // namespace cagtp::data
