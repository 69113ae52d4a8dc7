#pragma once

#include <QWidget>
#include <optional>
#include <vector>

#include "engine/trace/protocol/requests.hpp"
#include "ui/result/scene/scene_layers.hpp"

namespace cagtp::ui {

/// Layers of a scene in panes that share one zoom, one pointer and one region.
class PictureStrip : public QWidget {
  Q_OBJECT

 public:
  using Role = trace::Image::Role;

  explicit PictureStrip(const SceneLayers& layers);

  /// A pane for each. With an `opacity`, each lies over the scene.
  void setPanes(std::vector<Layer> panes, std::optional<double> opacity);
  [[nodiscard]] const std::vector<Layer>& panes() const { return panes_; }
  /// The most panes that leave a picture large enough to be read.
  [[nodiscard]] int roomForPanes() const;
  /// Outlines the pixels that a run is confined to. An empty rectangle is none.
  void setBounds(const QRect& pixels);

  [[nodiscard]] trace::ImagePtr picture(Role role) const;
  [[nodiscard]] bool isEmpty() const { return layers_.shape().isEmpty(); }
  /// The part of a pane that its picture covers.
  [[nodiscard]] QRect pictureRect(Layer layer) const;
  [[nodiscard]] QRect pictureRect(Role role) const;
  /// Where a pane draws some pixels, which may be outside it.
  [[nodiscard]] QRectF placeOf(Layer layer, const QRect& pixels) const;
  [[nodiscard]] QString describe(QPoint pixel) const { return layers_.describe(pixel); }
  /// The height at which one row of pictures fills this width.
  [[nodiscard]] int fullHeight(int width) const;

  /// Positive steps zoom in, about the middle.
  void zoomBy(double steps);
  void fit();
  [[nodiscard]] bool isZoomed() const { return zoom_ > 1; }

 signals:
  /// In the pictures' pixels.
  void regionChosen(const cagtp::trace::Region& region);
  void zoomChanged();

 protected:
  void paintEvent(QPaintEvent* event) override;
  void mousePressEvent(QMouseEvent* event) override;
  void mouseMoveEvent(QMouseEvent* event) override;
  void mouseReleaseEvent(QMouseEvent* event) override;
  void wheelEvent(QWheelEvent* event) override;
  void keyPressEvent(QKeyEvent* event) override;
  void leaveEvent(QEvent* event) override;

 private:
  struct Grid {
    int columns = 1;
    QSize cell;        // beneath its caption
    double scale = 0;  // at which a picture fits a cell
  };
  struct Drag {
    Layer layer;
    QPoint from;
    QPointF centre;
    bool pans = false;
    bool moved = false;
  };

  [[nodiscard]] int captionHeight() const;
  [[nodiscard]] Grid gridOf(int panes) const;
  [[nodiscard]] double scale() const;
  [[nodiscard]] QPointF centre() const;
  [[nodiscard]] std::optional<Layer> layerAt(QPoint point) const;
  [[nodiscard]] QPointF scenePoint(Layer layer, QPointF point) const;
  [[nodiscard]] QPoint pixelAt(Layer layer, QPoint point) const;
  void choose();
  void paintCaption(QPainter& painter, Layer layer) const;
  void paintPane(QPainter& painter, Layer layer) const;
  void paintMarks(QPainter& painter, Layer layer) const;

  const SceneLayers& layers_;
  std::vector<Layer> panes_;
  std::optional<double> opacity_;
  QSize shape_;  // that the zoom and the region belong to
  double zoom_ = 1;
  QPointF centre_;  // in pixels of the scene, before it is kept from its edges
  std::optional<QPoint> hovered_;
  std::optional<Drag> drag_;
  QRect region_;
  QRect bounds_;
};

}  // namespace cagtp::ui
