#include "ui/result/matrix/matrix_picture.hpp"

#include <QMouseEvent>
#include <QPainter>
#include <algorithm>

#include "ui/common/theme.hpp"
#include "ui/common/widgets.hpp"

namespace cagtp::ui {
namespace {

constexpr int margin = 2;     // leaves room for the outline of a selection
constexpr int thinnest = 12;  // a vector is drawn wider than it is, so that it can be seen

int titleHeight(const QWidget& widget) { return QFontMetrics{smallFont(widget)}.height(); }

}  // namespace

MatrixPicture::MatrixPicture() {
  setMouseTracking(true);
  setMinimumSize(48, 48);
  setSizePolicy(QSizePolicy::Expanding, QSizePolicy::Expanding);
}

QRect MatrixPicture::gridRect() const {
  const int top = titleHeight(*this) + margin;
  const QSize room{width() - 2 * margin, height() - top - margin};
  const QSize size =
      proportions().scaled(room, Qt::KeepAspectRatio).toSize().expandedTo({thinnest, thinnest});
  return {QPoint{(width() - size.width()) / 2, top + (room.height() - size.height()) / 2}, size};
}

QRectF MatrixPicture::cellRect(QPoint cell) const {
  const QRectF grid = gridRect();
  const double across = grid.width() / cells().width();
  const double down = grid.height() / cells().height();
  return {grid.left() + cell.x() * across, grid.top() + cell.y() * down, across, down};
}

std::optional<QPoint> MatrixPicture::cellAt(QPoint point) const {
  const QRect grid = gridRect();
  if (cells().isEmpty() || !grid.contains(point)) {
    return std::nullopt;
  }
  const auto along = [](int offset, int drawn, int count) {
    return static_cast<int>((offset + 0.5) * count / drawn);
  };
  return QPoint{along(point.x() - grid.left(), grid.width(), cells().width()),
                along(point.y() - grid.top(), grid.height(), cells().height())};
}

void MatrixPicture::paintEvent(QPaintEvent*) {
  const QSize all = cells();
  if (all.isEmpty()) {
    return;
  }
  const QRect grid = gridRect();
  QImage image{all.boundedTo(grid.size() * devicePixelRatioF()), QImage::Format_RGB32};
  const auto firstCell = [](qint64 pixel, int pixels, int count) {
    return static_cast<int>(pixel * count / pixels);
  };
  for (int y = 0; y < image.height(); ++y) {
    auto* line = reinterpret_cast<QRgb*>(image.scanLine(y));
    const int top = firstCell(y, image.height(), all.height());
    const int rows = firstCell(y + 1, image.height(), all.height()) - top;
    for (int x = 0; x < image.width(); ++x) {
      const int left = firstCell(x, image.width(), all.width());
      line[x] = colorOf({left, top, firstCell(x + 1, image.width(), all.width()) - left, rows});
    }
  }

  QPainter painter{this};
  painter.setFont(smallFont(*this));
  painter.setPen(theme().muted);
  painter.drawText(QRect{0, grid.top() - margin - titleHeight(*this), width(), titleHeight(*this)},
                   Qt::AlignCenter | Qt::TextSingleLine,
                   painter.fontMetrics().elidedText(title(), Qt::ElideRight, width()));
  painter.fillRect(grid.adjusted(-1, -1, 1, 1), theme().line);
  painter.drawImage(grid, image);
  paintMarks(painter);
}

void MatrixPicture::mouseMoveEvent(QMouseEvent* event) {
  const std::optional<QPoint> cell = cellAt(event->pos());
  showTip(this, event->globalPosition().toPoint(), cell ? describe(*cell) : QString{});
}

}  // namespace cagtp::ui
