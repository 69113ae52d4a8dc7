#include "engine/data/table.hpp"

#include <array>
#include <map>

#include "engine/data/scene.hpp"
#include "tests/support/errors.hpp"
#include "tests/support/files.hpp"

namespace cagtp::data {
namespace {

using Numbers = std::vector<double>;
using Words = std::vector<std::string>;
using RowLabels = std::vector<std::uint32_t>;

class Tables : public testing::Test {
 protected:
  std::filesystem::path file(std::string_view text, const char* name = "t.csv") {
    test::write_bytes(folder.path() / name, text);
    return folder.path() / name;
  }

  Table read(std::string_view text, const std::string& label = "last") {
    return read_table(file(text), label);
  }

  testing::AssertionResult is_refused(std::string_view text,
                                      std::initializer_list<std::string_view> words,
                                      const std::string& label = "last") {
    return test::refuses([&] { read(text, label); }, words);
  }

  test::TemporaryFolder folder;
};

TEST_F(Tables, EveryWayOfSavingGivesTheCleanTable) {
  for (const char* text : {
           "x,y,kind\n1.5,-2,cat\n1234.5,4,dog\n5,0.25,cat\n",
           "\xEF\xBB\xBFx,y,kind\r\n1.5,-2,cat\r\n\r\n1234.5,4,dog\r\n,,\r\n5,0.25,cat",
           "x,y,kind\r1.5,-2,cat\r1234.5,4,dog\r5,0.25,cat\r",
           "x;y;kind\n1,5;-2;cat\n1.234,5;4;dog\n5;0,25;cat\n",
           "sep=;\nx;y;kind;\n1,5;\u22122;cat;\n1\u00A0234,5;4;dog;\n5;0,25;cat;\n",
           "x\ty\tkind\n1,5\t-2\tcat\n1234,5\t4\tdog\n5\t0,25\tcat\n",
           "Two pets\n  x      y  kind\n  1.5   -2  cat\n1234.5\t\t4  dog\n  5   .25  cat\n",
           "Pets, 2024,,\n,,\nx,y,kind\ncm,kg,\n1.5,-2,cat\n1234.5,+4,dog\n5,2.5e-1,cat\n",
           "\"x\",\"y\",\"kind\"\n\"1.5\", -2 ,\"cat\"\n\"1,234.5\",4,dog\n5,0.25, cat\n",
           "# x,y,kind\n1.5,-2,cat\n# the big one\n1.2345D+03,4,dog\n5,0.25,cat\n",
           ",x,y,kind\n7,1.5,-2,cat\n0,1234.5,4,dog\n2,5,0.25,cat\n",
           ",x,y,kind\n,1.5,-2,cat\n,1234.5,4,dog\n,5,0.25,cat\n",
       }) {
    const Table table = read(text);
    EXPECT_EQ(table.values, (Numbers{1.5, -2, 1234.5, 4, 5, 0.25})) << text;
    EXPECT_EQ(table.column_names, (Words{"x", "y"})) << text;
    EXPECT_EQ(table.classes, (Words{"cat", "dog"})) << text;
    EXPECT_EQ(table.labels, (RowLabels{0, 1, 0})) << text;
  }
}

TEST_F(Tables, LabelIsChosenByNameOrPosition) {
  const char* text = "a,Kind,b\n1,+1,2\n3,-1,4\n5,1.0,6\n";
  for (const char* label : {"Kind", "kind", "2", "-2"}) {
    const Table table = read(text, label);
    EXPECT_EQ(table.values, (Numbers{1, 2, 3, 4, 5, 6}));
    EXPECT_EQ(table.classes, (Words{"-1", "1"}));
    EXPECT_EQ(table.labels, (RowLabels{1, 0, 1}));
  }
  EXPECT_EQ(read(text, "none").columns, 3);
  EXPECT_EQ(read(text, "first").label_name, "a");
  EXPECT_EQ(read("\"a,\nb\",1\nc,2\n", "").classes, (Words{"a,\nb", "c"}));
  EXPECT_TRUE(is_refused(text, {"\"sort\"", "\"Kind\""}, "sort"));
  EXPECT_TRUE(is_refused(text, {"1 to 3"}, "0"));
}

TEST_F(Tables, HeaderOfNumbersIsToldFromData) {
  for (const char* text :
       {"2,2,setosa,virginica,other\n1,2,3,4,0\n5,6,7,8,1\n",
        "400,410,420,430,class\n1,2,3,4,a\n5,6,7,8,b\n", "0,1,2,3,4\n1.5,2,3,4,0\n5,6,7,8,1\n"}) {
    const Table table = read(text);
    EXPECT_EQ(table.rows, 2) << text;
    EXPECT_EQ(table.notes.size(), 1) << text;
  }
  EXPECT_EQ(read("0,1,2\n3,4,5\n").rows, 2);
  EXPECT_EQ(read("1,2,cat\n3,4,dog\n").rows, 2);
}

TEST_F(Tables, BadCellIsNamedByRowAndColumn) {
  EXPECT_TRUE(is_refused("a,b,c\n1,2,0\n\n3,x4,1\n", {"\"x4\"", "row 4, column 2 (\"b\")"}));
  EXPECT_TRUE(is_refused("1,oops,0\n3,4,1\n5,6,1\n", {"\"oops\"", "row 1, column 2"}));
  EXPECT_TRUE(is_refused("NA,NA,0\n3,4,1\n5,6,1\n", {"\"NA\"", "row 1, column 1"}));
  EXPECT_TRUE(is_refused("1,2,0\n3,nan,1\n", {"\"nan\"", "row 2, column 2"}));
  EXPECT_TRUE(is_refused("1\t2\t0\n3\t\t1\n5\t6\t1\n", {"no value", "row 2, column 2"}));
  EXPECT_TRUE(is_refused("1,2\n3,4,1\n5,6,1\n", {"no value", "row 1, column 3"}));
  EXPECT_TRUE(is_refused("1,2,0\n3,4,1\n5,6,1,7\n", {"\"7\"", "row 3, column 4"}));
  EXPECT_TRUE(
      is_refused("1,2,cat\n3,4,dog\n", {"row 1, column 3", "label=3", "drop-columns=3"}, "none"));
  EXPECT_TRUE(is_refused("1,2,a\n3,4,\"b\n5,6,c\n", {"quote", "row 2"}));
  EXPECT_TRUE(is_refused("1,2,0\n3,é\x1b[\xe9,1\n5,6,1\n", {R"("é\x1b[\xe9")"}));
  EXPECT_TRUE(is_refused("a,b\n", {"\"a\" in row 1, column 1"}));
  EXPECT_TRUE(is_refused(std::string_view{"\xFF\xFE"
                                          "1\0,\0",
                                          6},
                         {"UTF-16"}));
}

TEST_F(Tables, OtherNumbersSettleWhatAGroupOfThreeDigitsMeans) {
  EXPECT_EQ(read("1,234\t0.5\n", "none").values, (Numbers{1234, 0.5}));
  EXPECT_EQ(read("1,234\t0,5\n", "none").values, (Numbers{1.234, 0.5}));
  EXPECT_EQ(read("1.234;0,5\n", "none").values, (Numbers{1234, 0.5}));
  EXPECT_EQ(read("1,234;5\n", "none").values, (Numbers{1.234, 5}));
  EXPECT_TRUE(is_refused("7\t5\n1,234\t5\n", {"\"1,234\" in row 2", "thousands"}));
}

TEST_F(Tables, LibsvmRowsAreAsWideAsTheWidestOfBothFiles) {
  Table training = read_table(file("+1 3:1\n", "train"));
  Table test = read_table(file("1 2:1\n", "train.t"));
  match_tables(training, test);
  EXPECT_EQ(training.values, (Numbers{0, 0, 1}));
  EXPECT_EQ(test.values, (Numbers{0, 1, 0}));
  EXPECT_EQ(test.classes, Words{"1"});

  test = read("title\n0 4:9.8e-2 0:7 # from zero\n\n1\n");
  match_tables(training, test);
  EXPECT_EQ(training.values, (Numbers{0, 0, 0, 1, 0}));
  EXPECT_EQ(test.values, (Numbers{7, 0, 0, 0, 0.098, 0, 0, 0, 0, 0}));
  EXPECT_EQ(training.classes, (Words{"0", "1"}));
  EXPECT_EQ(training.labels, RowLabels{1});
  EXPECT_EQ(test.labels, (RowLabels{0, 1}));

  EXPECT_TRUE(is_refused("1 1:2 2:3\n1 1:2 2:x\n", {"\"x\"", "row 2, column 2"}));
  EXPECT_TRUE(is_refused("1 1:2 1:3\n", {"index 1 twice"}));
  EXPECT_TRUE(is_refused("1 4000000000:1\n", {"limits"}));
}

TEST_F(Tables, TestColumnsFollowTheirNames) {
  Table training = read("a,b,kind\n1,2,cat\n");
  Table test = read("B,A,kind\n2,1,dog\n4,3,cat\n");
  match_tables(training, test);
  EXPECT_EQ(test.values, (Numbers{1, 2, 3, 4}));
  EXPECT_EQ(test.labels, (RowLabels{1, 0}));
  test = read("1,cat\n");
  EXPECT_TRUE(test::refuses([&] { match_tables(training, test); }, {"has 1 features", "has 2"}));
}

TEST_F(Tables, ArrayIsATableAndItsLabelsMayLieBesideIt) {
  const auto path = folder.path() / "x.npy";
  write_class_map(path, {2, 3, {1, 2, 9, 3, 4, 7}});
  EXPECT_EQ(read_table(path, "last").values, (Numbers{1, 2, 3, 4}));
  EXPECT_EQ(read_table(path, "last").classes, (Words{"7", "9"}));
  Table table = read_table(path);
  read_labels_into(table, file("kind\ncat\ndog\n"));
  EXPECT_EQ(table.classes, (Words{"cat", "dog"}));
  EXPECT_TRUE(
      test::refuses([&] { read_labels_into(table, file("1\n2\n3\n")); }, {"3 × 1", "2 rows"}));
}

TEST_F(Tables, PublicFilesHaveTheirShapes) {
  const auto data = test::shared_data();
  if (!data) {
    GTEST_SKIP() << "CAGTP_TEST_DATA is not set";
  }
  using TableShape = std::array<std::size_t, 3>;
  for (const auto& [name, shape] :
       std::map<std::string, TableShape>{{"points/digits.csv", {1797, 64, 10}},
                                         {"points/iris.csv", {150, 4, 3}},
                                         {"points/jain.csv", {373, 2, 2}},
                                         {"points/spiral3.tsv", {312, 2, 3}},
                                         {"libsvm/heart_scale", {270, 13, 2}},
                                         {"libsvm/svmguide1.t", {4000, 4, 2}},
                                         {"libsvm/dna.scale", {2000, 180, 3}}}) {
    const Table table = read_table(*data / name, "last");
    EXPECT_EQ((TableShape{table.rows, table.columns, table.classes.size()}), shape) << name;
  }
}

}  // namespace
}  // namespace cagtp::data
