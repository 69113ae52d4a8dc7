#pragma once

#include <QPolygonF>
#include <QTimer>
#include <QWidget>
#include <optional>

#include "ui/result/map/map_layers.hpp"

namespace cagtp::ui {

enum class Tool : std::uint8_t { pan, polygon, brush, erase };

/// The scene with its layers, on which the mouse zooms, pans and draws.
class MapCanvas : public QWidget {
  Q_OBJECT

 public:
  /// `paint` gives what a stroke of the tool changes, and is asked as each begins.
  MapCanvas(SceneWork& work, const MapLayers& layers, std::function<project::Paint(Tool)> paint);

  void setTool(Tool tool);
  /// In pixels of the screen.
  void setBrushWidth(int width);
  void zoomBy(double steps, std::optional<QPointF> about = {});
  void fit();
  /// From places in the scene, in pixels from its corner.
  [[nodiscard]] QTransform fromScene() const;

 signals:
  void pointed(const QString& description);

 protected:
  bool event(QEvent* event) override;
  void paintEvent(QPaintEvent* event) override;
  void mousePressEvent(QMouseEvent* event) override;
  void mouseMoveEvent(QMouseEvent* event) override;
  void mouseReleaseEvent(QMouseEvent* event) override;
  void mouseDoubleClickEvent(QMouseEvent* event) override;
  void wheelEvent(QWheelEvent* event) override;
  void keyPressEvent(QKeyEvent* event) override;

 private:
  [[nodiscard]] bool hasScene() const { return work_.document.scene() != nullptr; }
  [[nodiscard]] double fittedScale() const;
  [[nodiscard]] QPointF toScene(QPointF point) const { return fromScene().inverted().map(point); }
  [[nodiscard]] QRect pixelsInView() const;
  void moveTo(QPointF centre);
  void redraw();
  void tellView();
  void brushTo(QPointF point);
  void closePolygon();
  void paintMarks(QPainter& painter) const;

  SceneWork& work_;
  const MapLayers& layers_;
  std::function<project::Paint(Tool)> paintOf_;
  Tool tool_ = Tool::pan;
  int brushWidth_ = 16;
  double zoom_ = 1;  // over the scale that fits
  QPointF centre_;
  QImage picture_;  // null when it is stale
  std::vector<QRect> doubts_;
  std::optional<QPointF> pointer_;
  std::optional<QPointF> grabbed_;  // these three are places in the scene
  std::optional<QPointF> brushed_;
  QPolygonF corners_;
  project::Paint paint_;
  QTimer settled_;
};

}  // namespace cagtp::ui
