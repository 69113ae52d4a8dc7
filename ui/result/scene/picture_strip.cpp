#include "ui/result/scene/picture_strip.hpp"

#include <QApplication>
#include <QMouseEvent>
#include <QPainter>
#include <algorithm>
#include <cmath>
#include <utility>

#include "ui/common/text.hpp"
#include "ui/common/theme.hpp"
#include "ui/common/widgets.hpp"

namespace cagtp::ui {
namespace {

using Role = trace::Image::Role;

constexpr int spacing = 6;
constexpr int swatch = 8;
constexpr double readableSide = 175;  // of a square as large as the picture
constexpr double zoomStep = 1.4;
constexpr double largestPixel = 64;

}  // namespace

PictureStrip::PictureStrip(const SceneLayers& layers) : layers_(layers) {
  setMouseTracking(true);
  setFocusPolicy(Qt::StrongFocus);
  setMinimumSize(200, 80);
  setAccessibleName(tr("Scene and maps"));
  connect(&layers, &SceneLayers::changed, this, [this] {
    if (std::exchange(shape_, layers_.shape()) != layers_.shape()) {
      region_ = {};
      drag_.reset();
      fit();
    }
    update();
  });
}

void PictureStrip::setPanes(std::vector<Layer> panes, std::optional<double> opacity) {
  panes_ = std::move(panes);
  opacity_ = opacity;
  update();
}

int PictureStrip::roomForPanes() const {
  const double side = std::sqrt(1.0 * shape_.width() * shape_.height());
  int panes = 1;
  while (panes < 8 && gridOf(panes + 1).scale * side >= readableSide) {
    ++panes;
  }
  return panes;
}

void PictureStrip::setBounds(const QRect& pixels) {
  bounds_ = pixels;
  update();
}

trace::ImagePtr PictureStrip::picture(Role role) const {
  const ScenePictures& all = layers_.pictures();
  return role == Role::scene ? all.scene : role == Role::map ? all.map : all.truth;
}

QRect PictureStrip::pictureRect(Role role) const {
  return pictureRect(role == Role::scene ? Layer::scene
                     : role == Role::map ? Layer::map
                                         : Layer::truth);
}

QRect PictureStrip::pictureRect(Layer layer) const {
  const Grid grid = gridOf(static_cast<int>(panes_.size()));
  const int index = static_cast<int>(std::ranges::find(panes_, layer) - panes_.begin());
  const QSize size = (QSizeF{shape_} * scale()).toSize().boundedTo(grid.cell).expandedTo({1, 1});
  return {QPoint{index % grid.columns * (grid.cell.width() + spacing) +
                     (grid.cell.width() - size.width()) / 2,
                 index / grid.columns * (size.height() + captionHeight() + 2) + captionHeight()},
          size};
}

QRectF PictureStrip::placeOf(Layer layer, const QRect& pixels) const {
  return {QRectF{pictureRect(layer)}.center() + (QPointF{pixels.topLeft()} - centre()) * scale(),
          QSizeF{pixels.size()} * scale()};
}

int PictureStrip::fullHeight(int width) const {
  const int count = std::max(1, static_cast<int>(panes_.size()));
  return captionHeight() + 2 +
         (width - (count - 1) * spacing) / count * shape_.height() / std::max(1, shape_.width());
}

void PictureStrip::zoomBy(double steps) {
  const double fitted = gridOf(static_cast<int>(panes_.size())).scale;
  if (fitted > 0) {
    centre_ = centre();
    zoom_ =
        std::clamp(zoom_ * std::pow(zoomStep, steps), 1.0, std::max(1.0, largestPixel / fitted));
    zoom_ = zoom_ < 1.01 ? 1 : zoom_;
  }
  update();
  emit zoomChanged();
}

void PictureStrip::fit() {
  zoom_ = 1;
  zoomBy(0);
}

int PictureStrip::captionHeight() const { return QFontMetrics{smallFont(*this)}.height() + 2; }

PictureStrip::Grid PictureStrip::gridOf(int panes) const {
  Grid best;
  for (int columns = panes; columns > 0 && !shape_.isEmpty(); --columns) {
    const int rows = (panes + columns - 1) / columns;
    const QSize cell{(width() - (columns - 1) * spacing) / columns,
                     height() / rows - captionHeight() - 2};
    const double scale =
        std::min(1.0 * cell.width() / shape_.width(), 1.0 * cell.height() / shape_.height());
    // Of two grids that are as good, the one with fewer columns has fewer empty cells.
    if (scale >= best.scale && scale > 0) {
      best = {columns, cell, scale};
    }
  }
  return best;
}

double PictureStrip::scale() const {
  const double wanted = std::max(1e-6, gridOf(static_cast<int>(panes_.size())).scale * zoom_);
  // A whole number of the screen's pixels makes all of the scene's the same size.
  const double ratio = devicePixelRatioF();
  return isZoomed() && wanted * ratio > 1 ? std::ceil(wanted * ratio) / ratio : wanted;
}

QPointF PictureStrip::centre() const {
  const QSizeF half = QSizeF{gridOf(static_cast<int>(panes_.size())).cell} / scale() / 2;
  const auto within = [](double wanted, double margin, double side) {
    return 2 * margin >= side ? side / 2 : std::clamp(wanted, margin, side - margin);
  };
  return {within(centre_.x(), half.width(), shape_.width()),
          within(centre_.y(), half.height(), shape_.height())};
}

std::optional<Layer> PictureStrip::layerAt(QPoint point) const {
  for (const Layer layer : panes_) {
    if (!isEmpty() && pictureRect(layer).contains(point)) {
      return layer;
    }
  }
  return std::nullopt;
}

QPointF PictureStrip::scenePoint(Layer layer, QPointF point) const {
  return centre() + (point - QRectF{pictureRect(layer)}.center()) / scale();
}

QPoint PictureStrip::pixelAt(Layer layer, QPoint point) const {
  const QPointF at = scenePoint(layer, QPointF{point} + QPointF{0.5, 0.5});
  return {static_cast<int>(std::clamp(at.x(), 0.0, shape_.width() - 1.0)),
          static_cast<int>(std::clamp(at.y(), 0.0, shape_.height() - 1.0))};
}

void PictureStrip::mousePressEvent(QMouseEvent* event) {
  if (const std::optional<Layer> layer = layerAt(event->pos())) {
    const bool pans = event->button() != Qt::LeftButton ||
                      (isZoomed() && !event->modifiers().testFlag(Qt::ShiftModifier));
    drag_ = Drag{*layer, event->pos(), centre(), pans};
  }
}

void PictureStrip::mouseMoveEvent(QMouseEvent* event) {
  if (drag_) {
    const QPoint moved = event->pos() - drag_->from;
    drag_->moved = drag_->moved || moved.manhattanLength() > QApplication::startDragDistance() / 2;
    if (drag_->moved && drag_->pans) {
      centre_ = drag_->centre - QPointF{moved} / scale();
    } else if (drag_->moved) {
      region_ =
          QRect::span(pixelAt(drag_->layer, drag_->from), pixelAt(drag_->layer, event->pos()));
    }
  }
  const std::optional<Layer> layer = drag_ ? std::nullopt : layerAt(event->pos());
  hovered_ = layer ? std::optional{pixelAt(*layer, event->pos())} : std::nullopt;
  showTip(this, event->globalPosition().toPoint(), hovered_ ? describe(*hovered_) : QString{});
  update();
}

void PictureStrip::mouseReleaseEvent(QMouseEvent* event) {
  const std::optional<Drag> drag = std::exchange(drag_, std::nullopt);
  if (!drag || event->button() != Qt::LeftButton || (drag->moved && drag->pans)) {
    return;
  }
  if (!drag->moved) {
    region_ = {pixelAt(drag->layer, drag->from), QSize{1, 1}};
  }
  choose();
}

void PictureStrip::wheelEvent(QWheelEvent* event) {
  if (const std::optional<Layer> layer = layerAt(event->position().toPoint())) {
    const QPointF held = scenePoint(*layer, event->position());
    zoomBy(event->angleDelta().y() / 120.0);
    centre_ = centre() + held - scenePoint(*layer, event->position());
  }
}

void PictureStrip::keyPressEvent(QKeyEvent* event) {
  const int key = event->key();
  const QPoint move = arrowOf(*event);
  if (key == Qt::Key_Plus || key == Qt::Key_Equal || key == Qt::Key_Minus) {
    zoomBy(key == Qt::Key_Minus ? -1 : 1);
  } else if (key == Qt::Key_0) {
    fit();
  } else if (!move.isNull() && !isEmpty()) {
    const QPoint next = region_.isEmpty() ? centre().toPoint() : region_.topLeft() + move;
    if (QRect{{}, shape_}.contains(next)) {
      region_ = {next, QSize{1, 1}};
      centre_ = next;
      choose();
    }
  } else {
    QWidget::keyPressEvent(event);
  }
}

void PictureStrip::leaveEvent(QEvent*) {
  hovered_.reset();
  update();
}

void PictureStrip::choose() {
  update();
  const auto whole = [](int value) { return static_cast<std::uint32_t>(value); };
  emit regionChosen(
      {whole(region_.y()), whole(region_.x()), whole(region_.height()), whole(region_.width())});
}

void PictureStrip::paintEvent(QPaintEvent*) {
  QPainter painter{this};
  painter.setFont(smallFont(*this));
  for (const Layer layer : isEmpty() ? std::vector<Layer>{} : panes_) {
    paintCaption(painter, layer);
    painter.save();
    painter.setClipRect(pictureRect(layer));
    paintPane(painter, layer);
    paintMarks(painter, layer);
    painter.restore();
  }
}

void PictureStrip::paintCaption(QPainter& painter, Layer layer) const {
  const QRect place = pictureRect(layer);
  const int cell = gridOf(static_cast<int>(panes_.size())).cell.width();
  QRect line{place.left(), place.top() - captionHeight(), (cell + place.width()) / 2,
             captionHeight()};
  const auto write = [&](const QString& words, const QColor& color) {
    // Whole words give way first: a key's figures come before its noun.
    QString fitted = words;
    while (painter.fontMetrics().horizontalAdvance(fitted) > line.width() && fitted.contains(' ') &&
           fitted.back().isLetter() && fitted.front().isDigit()) {
      fitted = fitted.section(' ', 0, -2);
    }
    fitted = painter.fontMetrics().elidedText(fitted, Qt::ElideRight, line.width());
    painter.setPen(color);
    painter.drawText(line, Qt::AlignVCenter | Qt::TextSingleLine, fitted);
    line.setLeft(line.left() + painter.fontMetrics().horizontalAdvance(fitted) + spacing);
  };
  write(SceneLayers::nameOf(layer), theme().text);
  if (layer == Layer::scene && layers_.has(layer)) {
    if (const QString bands = text(layers_.pictures().scene->caption);
        painter.fontMetrics().horizontalAdvance(bands) <= line.width()) {
      write(bands, theme().muted);
    }
  }
  for (const auto& [color, words] : layers_.picture(layer).key) {
    if (line.width() > 2 * swatch) {
      painter.fillRect(line.left(), line.center().y() - swatch / 2 + 1, swatch, swatch, color);
      line.setLeft(line.left() + swatch + 3);
      write(words, theme().muted);
    }
  }
}

void PictureStrip::paintPane(QPainter& painter, Layer layer) const {
  const QRect place = pictureRect(layer);
  const QRect seen = QRectF{scenePoint(layer, QRectF{place}.topLeft()),
                            scenePoint(layer, QRectF{place}.bottomRight())}
                         .toAlignedRect() &
                     QRect{{}, shape_};
  const auto draw = [&](const QImage& image, double opacity) {
    painter.setOpacity(opacity);
    painter.drawImage(placeOf(layer, seen), image, seen);
    painter.setOpacity(1);
  };
  painter.fillRect(place, theme().sunken);
  if (opacity_ || layer == Layer::scene) {
    // Classes are never blended, since a blend of two colours may be a third class's.
    painter.setRenderHint(QPainter::SmoothPixmapTransform, scale() * devicePixelRatioF() < 1);
    draw(layers_.picture(Layer::scene).image, 1);
    painter.setRenderHint(QPainter::SmoothPixmapTransform, false);
  } else if (!layers_.has(layer)) {
    paintHint(painter, place.adjusted(-14, 0, 14, 0), tr("A run draws its map here."));
  }
  if (layer != Layer::scene) {
    draw(layers_.picture(layer).image, opacity_.value_or(1));
  }
  draw(layers_.light().veil, 1);
}

void PictureStrip::paintMarks(QPainter& painter, Layer layer) const {
  const auto outline = [&](const QRect& pixels, double margin, Qt::PenStyle style) {
    const QRectF box = placeOf(layer, pixels);
    painter.setPen(Qt::black);
    painter.drawRect(box.adjusted(-margin - 1, -margin - 1, margin, margin));
    painter.setPen(QPen{Qt::white, 1, style});
    painter.drawRect(box.adjusted(-margin, -margin, margin - 1, margin - 1));
  };
  if (!bounds_.isEmpty()) {
    outline(bounds_, 0, Qt::DashLine);
  }
  if (!region_.isEmpty() && region_ != bounds_) {
    outline(region_, 1, Qt::SolidLine);
  }
  if (hovered_) {
    outline({*hovered_, QSize{1, 1}}, 2, Qt::SolidLine);
  }
  painter.setRenderHint(QPainter::Antialiasing);
  painter.setPen(Qt::white);
  for (const QPoint pixel : scale() < 4 ? layers_.light().few : std::vector<QPoint>{}) {
    painter.drawEllipse(placeOf(layer, {pixel, QSize{1, 1}}).center(), 5, 5);
  }
}

}  // namespace cagtp::ui
