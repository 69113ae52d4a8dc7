#include <array>

#include "engine/data/matrix.hpp"
#include "engine/data/table.hpp"
#include "tests/support/errors.hpp"
#include "tests/support/files.hpp"

namespace cagtp::data {
namespace {

class TableForms : public testing::Test {
 protected:
  using Cells = std::vector<double>;
  using Names = std::vector<std::string>;
  using Places = std::vector<std::size_t>;

  std::filesystem::path file(std::string_view text, const char* name = "t.csv") {
    test::write_bytes(folder_.path() / name, text);
    return folder_.path() / name;
  }

  Table read(std::string_view text, const TableChoices& choices = {},
             const std::string& label = "last") {
    return read_table(file(text), label, choices);
  }

  testing::AssertionResult is_refused(std::string_view text,
                                      std::initializer_list<std::string_view> words,
                                      const TableChoices& choices = {}) {
    return test::refuses([&] { read(text, choices); }, words);
  }

 private:
  test::TemporaryFolder folder_;
};

TEST_F(TableForms, TheAdviceForTextColumnsWorks) {
  const char* text = "plot,h,taken on,w,kind\nA1,3,2021-04-01,8,fir\nB7,9,2021-05-11,2,yew\n";
  EXPECT_TRUE(is_refused(text, {"\"A1\"", "drop-columns=plot,3`"}));
  EXPECT_TRUE(is_refused(text, {"drop-columns=plot,3`"}, {.drop_columns = "plot"}));
  for (const char* list : {"plot,3", "Plot, taken on", "1,3,"}) {
    const Table table = read(text, {.drop_columns = list});
    EXPECT_EQ(table.values, (Cells{3, 8, 9, 2})) << list;
    EXPECT_EQ(table.column_names, (Names{"h", "w"})) << list;
  }
  EXPECT_EQ(read("\"a,b\",x,kind,note\n1,2,fir,\n3,4,yew,tall\n", {.drop_columns = "\"a,b\",note"})
                .label_name,
            "kind");
  EXPECT_TRUE(is_refused(text, {"\"site\"", "drop-columns"}, {.drop_columns = "plot,site"}));
  EXPECT_TRUE(test::refuses([&] { read(text, {.drop_columns = "kind"}, "kind"); }, {"names too"}));
}

TEST_F(TableForms, RowsThatLackAValueAreLeftOutOnlyIfAsked) {
  const char* text = "x,y,kind\n5,1,0\nNA,2,0\n7,,1\n9,4,1\n3,6,?\n2,8,nan\n";
  EXPECT_TRUE(is_refused(text, {"\"NA\"", "row 3", "missing=drop"}));
  EXPECT_TRUE(is_refused("5,1,0\n4,4,1\n3,6,NaN\n", {"\"NaN\"", "missing=drop"}));
  const Table table = read(text, {.drop_missing = true});
  EXPECT_EQ(table.values, (Cells{5, 1, 9, 4}));
  EXPECT_EQ(rows_in_file(table), (std::vector<std::uint32_t>{0, 3}));
  EXPECT_EQ(read(text, {.drop_columns = "y", .drop_missing = true}).values, (Cells{5, 7, 9}));
  EXPECT_EQ(read("1 1:3\n2 1:nan\n2 1:8\n", {.drop_missing = true}).values, (Cells{3, 8}));
  EXPECT_TRUE(is_refused("1,2,0\n3,x,1\n5,6,0\n", {"\"x\""}, {.drop_missing = true}));

  Table features = read("4,1\n?,2\n6,9\n8,3\n", {.drop_missing = true}, "none");
  read_labels_into(features, file("1\n2\nnan\n4\n"), true);
  EXPECT_EQ(features.values, (Cells{4, 1, 8, 3}));
  EXPECT_EQ(features.classes, (Names{"1", "4"}));
}

TEST_F(TableForms, AColumnThatCountsTheRowsIsNoFeature) {
  const char* text = "x,No,kind\n4,101,a\n?,102,a\n2,103,b\n7,104,b\n";
  const Table table = read(text, {.drop_missing = true});
  EXPECT_EQ(table.unused, Places{1});
  EXPECT_NE(table.notes.back().find("keep-columns=No"), std::string::npos);
  EXPECT_EQ(read(text, {.keep_columns = "no", .drop_missing = true}).unused, Places{});
  EXPECT_EQ(read(text, {.drop_columns = "x"}).unused, Places{});
  EXPECT_EQ(read("1 1:7 2:5\n1 1:8 2:3\n2 1:9 2:4\n").unused, Places{0});
  EXPECT_EQ(read("1,5,a\n2,3,a\n4,4,b\n").unused, Places{});
}

TEST_F(TableForms, OneStrayDecimalMarkDoesNotMultiplyAColumn) {
  EXPECT_TRUE(is_refused("9.125|2.500|a\n3.750|0,25|b\n1.875|4.125|a\n", {"\"0,25\" in row 2"}));
  EXPECT_TRUE(is_refused("1,200\t0.5\ta\n3,400\t0.7\tb\n5,600\t0,9\ta\n", {"\"0,9\" in row 3"}));
  EXPECT_EQ(read("9.125;2,5;a\n3.750;3;b\n1.875;0,1;a\n").values,
            (Cells{9125, 2.5, 3750, 3, 1875, 0.1}));
}

TEST_F(TableForms, TheNumbersThatPandasWritesAsAHeaderAreNoSample) {
  for (const char* text :
       {"0,1,2,3\n9,0,4,1\n2,7,1,0\n", "0,1,2\n9,0,oak\n2,7,elm\n", "0,1\n0.5,2.5\n1.5,3.5\n",
        ",0,1\n0,8,1\n1,6,0\n", "0,1,2,sort\n9,0,4,1\n2,7,1,0\n"}) {
    EXPECT_EQ(read(text).rows, 2) << text;
  }
  std::string narrow = "0,1,2\n";
  for (int row = 0; row < 12; ++row) {
    narrow += std::to_string(row * 7 % 5) + ",1," + std::to_string(row % 2) + '\n';
  }
  EXPECT_EQ(read(narrow).rows, 12);
  EXPECT_EQ(read("0,1,2,3\n4,5,6,7\n8,9,10,11\n").rows, 3);
}

TEST_F(TableForms, ASavedSeriesGivesTheLabels) {
  for (const char* series : {"0\n0\n5\n0\n", ",0\n0,0\n1,5\n2,0\n", "0,0\n1,5\n2,0\n",
                             ",target\n0,0\n1,5\n2,0\n", "0\n5\n0\n"}) {
    Table table = read("4,1\n6,9\n8,3\n", {}, "none");
    read_labels_into(table, file(series));
    EXPECT_EQ(table.classes, (Names{"0", "5"})) << series;
    EXPECT_EQ(table.labels, (std::vector<std::uint32_t>{0, 1, 0})) << series;
  }
  Table table = read("4,1\n6,9\n", {}, "none");
  read_labels_into(table, file("0\nyew\nfir\n"));
  EXPECT_EQ(table.classes, (Names{"yew", "fir"}));
}

TEST_F(TableForms, LabelsAreTheirTextUnlessTheyAreWholeNumbers) {
  EXPECT_EQ(read("5,2.5\n1,2.50\n3,3E1\n9,30\n2,004\n").classes,
            (Names{"2.5", "2.50", "004", "3E1", "30"}));
  EXPECT_EQ(read("5,+2\n1,2.0\n3,2.000e+00\n9,-0\n4,0\n").classes, (Names{"0", "2"}));
  EXPECT_EQ(read("5,9007199254740993\n1,9007199254740992\n").classes.size(), 2);
  EXPECT_EQ(read("5,Mo\u0308hre\n1,M\u00F6hre\n").classes, Names{"M\u00F6hre"});
  EXPECT_TRUE(is_refused("4 1:1\n3,7 1:2\n", {"\"3,7\" in row 2", "multi-label"}));
  EXPECT_TRUE(is_refused("0.5,4\n0.7,\"3,7\"\n", {"\"3,7\" in row 2", "multi-label"}));
}

TEST_F(TableForms, ArffIsRead) {
  const std::string header =
      "% about\n\n@RELATION 'a b'\n@attribute 'leaf width' NUMERIC\n@attribute\tn integer\n"
      "@attribute sort{'red fir', yew}\n@DATA\n";
  const Table table = read(header + "1.5, 7,'red fir'\n% between\n2,4,\"yew\"\n");
  EXPECT_EQ(table.values, (Cells{1.5, 7, 2, 4}));
  EXPECT_EQ(table.column_names, (Names{"leaf width", "n"}));
  EXPECT_EQ(table.classes, (Names{"red fir", "yew"}));
  EXPECT_TRUE(is_refused(header + "?,1,yew\n", {"row 8", "missing=drop"}));
  EXPECT_TRUE(is_refused(header + "{0 1, 2 yew}\n", {"sparse ARFF"}));
  EXPECT_TRUE(is_refused(header, {"no row of data"}));
}

TEST_F(TableForms, AFormatThatIsNotReadIsNamed) {
  using namespace std::string_literals;
  for (const auto& [bytes, name] : {std::pair{"BZh51AY&SY\0\1"s, "bzip2"},
                                    {"\xFD"
                                     "7zXZ\0\0"s,
                                     "xz"},
                                    {"PK\3\4\0"s, "ZIP"},
                                    {"Title\n 3 1 1 1\nRUA   2 2 2 0\n(3I4)\n"s, "Harwell"}}) {
    const auto path = file(bytes, "rows.packed");
    EXPECT_TRUE(test::refuses([&] { read_table(path); }, {name}));
    EXPECT_TRUE(test::refuses([&] { read_matrix(path); }, {name}));
  }
  EXPECT_TRUE(is_refused("1 1:2 2:3\n1 1:0.252:4\n", {"LIBSVM", "space"}));
}

TEST_F(TableForms, MatrixMarketAsOtherProgramsWriteIt) {
  for (const char* rest : {"float general\n2 2 2\n1 1 6\n2 1 3\n",
                           "real general\n% made here\n% 2 2 2\n1 1 6\n2 1 3\n"}) {
    const Matrix matrix =
        read_matrix(file(std::string{"%%MatrixMarket matrix coordinate "} + rest, "a.mtx"));
    EXPECT_EQ(matrix.values, (Cells{6, 3})) << rest;
    EXPECT_EQ(matrix.rows, 2) << rest;
  }
}

TEST_F(TableForms, ATestTableFollowsTheTrainingTable) {
  Table training =
      read("n,site,a,b,kind\n1,s,4,2,x\n2,t,6,1,y\n3,u,5,9,x\n", {.drop_columns = "site"});
  const auto followed = [&](const char* text) {
    Table test = read(text, {.follows = columns_of(training)});
    follow(test, columns_of(training));
    return Cells{test.values.at(1), test.values.at(2), static_cast<double>(test.labels.size())};
  };
  for (const char* text : {"kind,B,note,a\ny,8,new,7\n", "n,a,b,kind,extra\nk9,7,8,y,\n",
                           "44,s,7,8,y\n", "7,8,y\n", "0,1,2\n7.0,8,y\n", "1 1:7 2:8\n"}) {
    EXPECT_EQ(followed(text), (Cells{7, 8, 1})) << text;
  }
  EXPECT_EQ(followed("b,a\n8,7\n"), (Cells{7, 8, 0}));
  EXPECT_TRUE(test::refuses([&] { followed("a,c,kind\n7,8,y\n"); }, {"lacks the column \"b\""}));
  EXPECT_TRUE(test::refuses([&] { followed("p,q,kind\n7,8,y\n"); }, {"none of the columns"}));
}

}  // namespace
}  // namespace cagtp::data
