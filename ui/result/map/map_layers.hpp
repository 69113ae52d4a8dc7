#pragma once

#include <QImage>
#include <QObject>
#include <QTransform>

#include "ui/model/scene/scene_work.hpp"

namespace cagtp::ui {

/// What lies over the scene, beneath the labels.
enum class Overlay : std::uint8_t { none, map, confidence, errors, split, differences };

/// What the map shows, and how each of its pixels looks.
class MapLayers : public QObject {
  Q_OBJECT

 public:
  struct Look {
    Overlay overlay = Overlay::map;
    double opacity = 0.6;
    bool labels = true;
    bool doubts = true;
  };

  MapLayers(SceneWork& work, QObject* parent);

  [[nodiscard]] const Look& look() const { return look_; }
  void setLook(const Look& look);
  [[nodiscard]] bool has(Overlay overlay) const;
  /// What the overlay is of, and what its colours mean.
  [[nodiscard]] QString caption() const;

  /// These need a scene. `toScene` scales and shifts the picture's pixels into the scene's. Its
  /// cost follows from the picture's size alone.
  [[nodiscard]] QImage picture(QSize size, const QTransform& toScene) const;
  /// The place on the ground, and all that is known of its pixel.
  [[nodiscard]] QString describe(QPointF place) const;
  /// The few unlabelled squares of this part where the model is least sure, the least first.
  [[nodiscard]] std::vector<QRect> doubts(const QRect& part) const;

 signals:
  void changed();

 private:
  struct Mapped {
    std::uint16_t id = 0;
    int confidence = -1;
  };

  /// Null while a draft is in its place.
  [[nodiscard]] const data::ClassLayers* runMap() const;
  /// The names and colours of the map's classes.
  [[nodiscard]] const data::GroundTruth& legend() const;
  [[nodiscard]] Mapped mappedAt(QPoint pixel, std::size_t index) const;
  /// Transparent where it has nothing.
  [[nodiscard]] QRgb overlayAt(QPoint pixel, std::size_t index,
                               const std::vector<QRgb>& colors) const;

  SceneWork& work_;
  Look look_;
};

}  // namespace cagtp::ui
