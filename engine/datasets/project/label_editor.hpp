#pragma once

#include <cstdint>
#include <deque>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "engine/data/class_layers.hpp"
#include "engine/datasets/split.hpp"

namespace cagtp::project {

/// A scene's labels as they can be edited: every pixel has a use, and every class a name and a
/// colour. Without ground truth, they are blank.
data::ClassLayers editable_labels(const Dataset& dataset);

/// In pixels from the scene's corner, so the first pixel's centre is at 0.5, 0.5.
struct Point {
  double x = 0;
  double y = 0;
};

/// What a stroke changes. Class 0 erases.
struct Paint {
  std::optional<learning::ClassId> id = {};
  std::optional<learning::Use> use = {};
};

/// Labels, and the steps that led to them. A step is all that was done since the last `end_step`.
class LabelEditor {
 public:
  /// Of `editable_labels`, or of an earlier editor.
  explicit LabelEditor(data::ClassLayers labels);

  [[nodiscard]] const data::ClassLayers& labels() const { return labels_; }
  [[nodiscard]] std::uint64_t pixels_of(learning::ClassId id) const { return counts_[id]; }

  /// The pixels that the line runs through, and those whose centres lie within `radius` of it.
  void brush(Point from, Point to, double radius, Paint paint);
  /// The pixels whose centres it holds, by the even-odd rule.
  void polygon(std::span<const Point> corners, Paint paint);

  /// These two throw InputError if the name is empty or another class's.
  learning::ClassId add_class(const std::string& name);
  void rename(learning::ClassId id, const std::string& name);
  void recolour(learning::ClassId id, std::uint32_t color);
  /// Removes a class, whose pixels go to another, or to 0.
  void merge(learning::ClassId id, learning::ClassId into);
  /// Takes other labels of the same scene.
  void replace(const data::ClassLayers& labels);

  /// Each returns whether anything has changed.
  bool end_step();
  bool undo() { return move_step(done_, undone_); }
  bool redo() { return move_step(undone_, done_); }
  [[nodiscard]] bool can_undo() const { return !done_.empty(); }
  [[nodiscard]] bool can_redo() const { return !undone_.empty(); }

 private:
  struct Pixel {
    std::uint32_t at;
    learning::ClassId id;
    std::uint8_t use;
  };

  /// What was there before. Applying a step, last pixel first, turns it into its opposite.
  struct Step {
    std::vector<Pixel> pixels;
    learning::ClassNames names;
    std::map<learning::ClassId, std::uint32_t> colors;
    bool by_name = false;
  };

  void begin_step();
  bool move_step(std::deque<Step>& from, std::deque<Step>& to);
  void fill_row(std::size_t row, double from, double to, Paint paint);
  void change(Pixel pixel);
  void exchange(Pixel& pixel);

  data::ClassLayers labels_;
  std::vector<std::uint64_t> counts_;
  Step open_;
  std::deque<Step> done_;
  std::deque<Step> undone_;
};

}  // namespace cagtp::project
