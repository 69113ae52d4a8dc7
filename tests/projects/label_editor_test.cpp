#include "engine/datasets/project/label_editor.hpp"

#include <gtest/gtest.h>

#include "engine/base/errors.hpp"
#include "tests/support/files.hpp"

namespace cagtp::project {
namespace {

const data::Scene four_by_six{.name = "scene", .rows = 4, .columns = 6, .bands = 1};

/// A digit per pixel, and a space after each row.
std::string drawing(const auto& values) {
  std::string text;
  for (std::size_t p = 0; p < values.size(); ++p) {
    text += std::to_string(values[p]) + (p % 6 == 5 ? " " : "");
  }
  return text;
}

class Editing : public testing::Test {
 protected:
  [[nodiscard]] std::string classes() const { return drawing(editor.labels().map.classes); }

  LabelEditor editor{editable_labels({four_by_six})};
};

TEST_F(Editing, APolygonTakesTheCentresThatItHoldsAlsoFromOutside) {
  editor.polygon(std::array<Point, 3>{{{-1, -1}, {5.2, -1}, {-1, 5.2}}}, {editor.add_class("a")});
  EXPECT_EQ(classes(), "111100 111000 110000 100000 ");
  EXPECT_EQ(editor.pixels_of(1), 10);
}

TEST_F(Editing, ABrushLeavesNoGapAndAThinOneStillMarksItsPixel) {
  editor.brush({0.5, 1.5}, {40, 1.5}, 0.6, {1});
  editor.brush({2.1, 3.9}, {2.1, 3.9}, 0.05, {2});
  editor.brush({4.5, 1.5}, {4.5, 1.5}, 0.4, {0});
  editor.brush({-3, -3}, {-1, 9}, 0.4, {3});
  EXPECT_EQ(classes(), "000000 111101 000000 002000 ");
}

TEST_F(Editing, ATestRegionLeavesClassesAloneAndOutlastsStrokes) {
  editor.brush({0, 0.5}, {6, 0.5}, 0.4, {1});
  editor.polygon(std::array<Point, 4>{{{3, 0}, {6, 0}, {6, 2}, {3, 2}}},
                 {.use = learning::testing});
  editor.brush({0, 1.5}, {6, 1.5}, 0.4, {2});
  EXPECT_EQ(classes(), "111111 222222 000000 000000 ");
  EXPECT_EQ(drawing(editor.labels().uses), "111222 111222 111111 111111 ");
}

TEST_F(Editing, EveryStepIsUndoneAndRedone) {
  const auto state = [&] {
    return std::tuple{classes(), editor.labels().map.names, editor.labels().map.colors,
                      editor.pixels_of(1)};
  };
  std::vector states{state()};
  const auto step = [&](const auto& change) {
    change();
    EXPECT_TRUE(editor.end_step());
    states.push_back(state());
  };
  step([&] { editor.brush({0, 1}, {6, 1}, 1, {editor.add_class("water")}); });
  step([&] {
    editor.brush({1, 0}, {1, 4}, 1, {editor.add_class("road")});
    editor.brush({0.5, 0}, {0.5, 4}, 0.4, {0});
  });
  step([&] { editor.rename(1, "lake"); });
  step([&] { editor.recolour(2, 0x123456); });
  step([&] { editor.merge(2, 1); });
  EXPECT_EQ(classes(), "011111 011111 010000 010000 ");
  EXPECT_FALSE(editor.end_step());
  for (std::size_t at = states.size() - 1; at-- > 0;) {
    ASSERT_TRUE(editor.undo());
    EXPECT_EQ(state(), states[at]);
  }
  EXPECT_FALSE(editor.undo());
  for (std::size_t at = 1; at < states.size(); ++at) {
    ASSERT_TRUE(editor.redo());
    EXPECT_EQ(state(), states[at]);
  }
  EXPECT_THROW(editor.add_class("lake"), InputError);
}

TEST_F(Editing, AFileThatIsCutChangedOrOfAnotherSceneIsNeverMisread) {
  editor.brush({0, 1}, {6, 3}, 1, {editor.add_class("Über \"dem\"\nSee")});
  const test::TemporaryFolder folder;
  const auto path = folder.path() / "labels.cagtp-map";
  data::write_class_layers(path, editor.labels());
  EXPECT_EQ(data::read_class_layers(path, four_by_six).map.names, editor.labels().map.names);
  EXPECT_THROW(data::read_class_layers(path, {.rows = 6, .columns = 4}), InputError);
  const std::string whole = test::read_bytes(path);
  for (std::size_t at = 0; at < whole.size(); ++at) {
    test::write_bytes(path, whole.substr(0, at));
    EXPECT_THROW(data::read_class_layers(path, four_by_six), InputError) << at;
    std::string changed = whole;
    changed[at] ^= 1;
    test::write_bytes(path, changed);
    try {
      EXPECT_EQ(drawing(data::read_class_layers(path, four_by_six).map.classes), classes());
    } catch (const InputError& error) {
      EXPECT_NE(std::string{error.what()}.find("labels.cagtp-map"), std::string::npos);
    }
  }
}

}  // namespace
}  // namespace cagtp::project
