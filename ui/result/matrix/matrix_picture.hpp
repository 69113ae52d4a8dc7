#pragma once

#include <QWidget>
#include <optional>

namespace cagtp::ui {

/// A grid of cells under a title, as large as fits. Painting asks for at most one cell per pixel.
class MatrixPicture : public QWidget {
 public:
  MatrixPicture();

  /// Where the grid is drawn, and one cell of it. A cell's x is its column.
  [[nodiscard]] QRect gridRect() const;
  [[nodiscard]] QRectF cellRect(QPoint cell) const;
  [[nodiscard]] virtual QString describe(QPoint cell) const = 0;

 protected:
  [[nodiscard]] virtual QSize cells() const = 0;
  /// Of the whole grid, whose cells need not be square.
  [[nodiscard]] virtual QSizeF proportions() const { return cells(); }
  [[nodiscard]] virtual QString title() const = 0;
  /// One colour for a block of cells that share a pixel.
  [[nodiscard]] virtual QRgb colorOf(const QRect& block) const = 0;
  virtual void paintMarks(QPainter& /*painter*/) const {}

  [[nodiscard]] std::optional<QPoint> cellAt(QPoint point) const;

  void paintEvent(QPaintEvent* event) override;
  void mouseMoveEvent(QMouseEvent* event) override;
};

}  // namespace cagtp::ui
