#pragma once

#include <QImage>
#include <QObject>
#include <map>
#include <optional>
#include <set>
#include <vector>

#include "engine/profiler/index/history.hpp"

namespace cagtp::ui {

/// In the order in which they stand side by side.
enum class Layer : std::uint8_t { scene, kept, map, differences, truth, errors, confidence, split };

/// Any may be null.
struct ScenePictures {
  trace::ImagePtr scene;
  trace::ImagePtr map;
  trace::ImagePtr truth;
  trace::ImagePtr confidence;
  trace::ImagePtr split;
  trace::ImagePtr kept;  // the map of an earlier result
  bool operator==(const ScenePictures&) const = default;

  /// Without those whose pixels do not fit their shape, or whose shape is not the first one's.
  [[nodiscard]] ScenePictures congruent() const;
  /// Of congruent pictures: whether a pixel has a label and, if there is a split, is for testing.
  [[nodiscard]] bool isScored(std::size_t pixel) const {
    return truth && truth->pixels[pixel] != 0 && (!split || split->pixels[pixel] == 2);
  }
};

/// A cell of a confusion matrix, as values of the maps.
struct ClassPair {
  int truth = 0;
  int predicted = 0;
  bool operator==(const ClassPair&) const = default;
};

/// A scene's pictures and those that follow from them, each made when it is first needed.
class SceneLayers : public QObject {
  Q_OBJECT

 public:
  struct Picture {
    QImage image;  // null if there is nothing to make it from
    std::vector<std::pair<QColor, QString>> key;
  };

  /// The scored pixels of one pair of classes.
  struct Light {
    QImage veil;  // dims the others; null if no pair is lit
    std::size_t count = 0;
    std::vector<QPoint> few;  // all of them, or none if they are many enough to be seen
  };

  static QString nameOf(Layer layer);

  void setPictures(const ScenePictures& pictures);
  void setHidden(std::set<int> classes);
  /// Leaves a map blank where the ground truth has no label.
  void setLabelledOnly(bool only);
  void setLit(std::optional<ClassPair> pair);
  /// How many of the scene's pixels, along each side, one pixel of a picture stands for.
  void setStep(int step) { step_ = step; }

  [[nodiscard]] const ScenePictures& pictures() const { return pictures_; }
  [[nodiscard]] QSize shape() const;
  [[nodiscard]] int step() const { return step_; }
  [[nodiscard]] bool has(Layer layer) const;
  [[nodiscard]] const Picture& picture(Layer layer) const;
  [[nodiscard]] const std::optional<ClassPair>& lit() const { return lit_; }
  [[nodiscard]] const Light& light() const;
  /// By value. Where several pictures name one, the ground truth's name is taken.
  [[nodiscard]] std::map<std::uint8_t, std::string> classes() const;
  [[nodiscard]] QString className(int value) const;
  [[nodiscard]] QColor color(int value) const;
  /// What all the pictures hold at a pixel.
  [[nodiscard]] QString describe(QPoint pixel) const;

 signals:
  void changed();

 private:
  [[nodiscard]] Picture make(Layer layer) const;
  [[nodiscard]] Picture classPicture(const trace::Image& source) const;
  [[nodiscard]] Picture disagreement(const trace::Image& other, bool scoredOnly) const;
  void redraw();

  ScenePictures given_;
  ScenePictures pictures_;
  std::set<int> hidden_;
  bool labelledOnly_ = false;
  std::optional<ClassPair> lit_;
  int step_ = 1;
  mutable std::map<Layer, Picture> made_;
  mutable std::optional<Light> light_;
};

}  // namespace cagtp::ui
