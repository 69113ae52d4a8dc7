#pragma once

#include <QImage>
#include <QWidget>
#include <array>
#include <optional>

#include "engine/trace/index/history.hpp"
#include "engine/trace/requests.hpp"

namespace cagtp::ui {

/// The scene, the map and the ground truth side by side, with one pointer and one region in all.
class PictureStrip : public QWidget {
  Q_OBJECT

 public:
  using Role = trace::Image::Role;

  PictureStrip();

  void setPicture(Role role, const trace::ImagePtr& picture);
  [[nodiscard]] const trace::ImagePtr& picture(Role role) const { return panel(role).source; }
  [[nodiscard]] bool isEmpty() const { return shape().isEmpty(); }
  /// Where a picture is drawn.
  [[nodiscard]] QRect pictureRect(Role role) const;
  /// What all three pictures hold at a pixel.
  [[nodiscard]] QString describe(QPoint pixel) const;
  /// The height at which the pictures fill the width.
  [[nodiscard]] int fullHeight() const;

 signals:
  void regionChosen(const cagtp::trace::Region& region);

 protected:
  void paintEvent(QPaintEvent* event) override;
  void mousePressEvent(QMouseEvent* event) override;
  void mouseMoveEvent(QMouseEvent* event) override;
  void mouseReleaseEvent(QMouseEvent* event) override;
  void leaveEvent(QEvent* event) override;

 private:
  struct Panel {
    trace::ImagePtr source;
    QImage image;
  };

  [[nodiscard]] const Panel& panel(Role role) const {
    return panels_[static_cast<std::size_t>(role)];
  }
  [[nodiscard]] QSize shape() const;
  [[nodiscard]] std::vector<Role> roles() const;
  [[nodiscard]] std::optional<Role> roleAt(QPoint point) const;
  [[nodiscard]] QPoint pixelAt(Role role, QPoint point) const;
  void paintMarks(QPainter& painter, const QRect& place) const;

  std::array<Panel, 3> panels_;
  std::optional<QPoint> hovered_;
  std::optional<Role> dragged_;
  QPoint dragStart_;
  QRect region_;
};

}  // namespace cagtp::ui
