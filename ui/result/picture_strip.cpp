#include "ui/result/picture_strip.hpp"

#include <QMouseEvent>
#include <QPainter>
#include <algorithm>

#include "ui/common/text.hpp"
#include "ui/common/theme.hpp"
#include "ui/common/widgets.hpp"

namespace cagtp::ui {
namespace {

using Role = trace::Image::Role;

constexpr int spacing = 6;

/// Null if the pixels do not fit the stated shape. Class 0 is transparent.
QImage toImage(const trace::Image& source) {
  const bool color = source.role == Role::scene;
  const std::size_t rowBytes = std::size_t{source.columns} * (color ? 3 : 1);
  if (source.pixels.empty() || source.pixels.size() != rowBytes * source.rows) {
    return {};
  }
  QImage image = QImage{source.pixels.data(), static_cast<int>(source.columns),
                        static_cast<int>(source.rows), static_cast<qsizetype>(rowBytes),
                        color ? QImage::Format_RGB888 : QImage::Format_Indexed8}
                     .copy();
  if (!color) {
    QList<QRgb> table{qRgba(0, 0, 0, 0)};
    for (int value = 1; value < 256; ++value) {
      table << classColor(value).rgb();
    }
    image.setColorTable(table);
  }
  return image.convertToFormat(QImage::Format_ARGB32_Premultiplied);
}

QString roleText(Role role) {
  return role == Role::scene ? "Scene" : role == Role::map ? "Map" : "Ground truth";
}

}  // namespace

PictureStrip::PictureStrip() {
  setMouseTracking(true);
  setMinimumSize(200, 80);
  setAccessibleName(tr("Scene, map and ground truth"));
}

void PictureStrip::setPicture(Role role, const trace::ImagePtr& picture) {
  Panel& target = panels_[static_cast<std::size_t>(role)];
  if (target.source != picture) {
    target = {picture, picture ? toImage(*picture) : QImage{}};
    if (role == Role::scene) {
      region_ = {};
    }
    update();
  }
}

QRect PictureStrip::pictureRect(Role role) const {
  const std::vector<Role> shown = roles();
  const int count = static_cast<int>(shown.size());
  const int index = static_cast<int>(std::ranges::find(shown, role) - shown.begin());
  const int caption = QFontMetrics{smallFont(*this)}.height() + 2;
  const QSize size = shape().scaled((width() - (count - 1) * spacing) / count,
                                    std::max(1, height() - caption), Qt::KeepAspectRatio);
  const int left = (width() - count * size.width() - (count - 1) * spacing) / 2;
  return {QPoint{left + index * (size.width() + spacing), caption}, size.expandedTo({1, 1})};
}

QString PictureStrip::describe(QPoint pixel) const {
  QStringList lines{tr("Row %1, column %2").arg(pixel.y()).arg(pixel.x())};
  for (const Role role : {Role::map, Role::truth}) {
    const Panel& shown = panel(role);
    if (!shown.image.valid(pixel)) {
      continue;
    }
    const std::uint8_t value =
        shown.source->pixels[static_cast<std::size_t>(pixel.y()) * shown.source->columns +
                             static_cast<std::size_t>(pixel.x())];
    const auto name = shown.source->classes.find(value);
    lines << roleText(role) + ": " +
                 (name != shown.source->classes.end() ? text(name->second)
                  : value == 0                        ? tr("no class")
                                                      : tr("class %1").arg(value));
  }
  return lines.join('\n');
}

int PictureStrip::fullHeight() const {
  const int count = static_cast<int>(roles().size());
  return QFontMetrics{smallFont(*this)}.height() + 2 +
         (width() - (count - 1) * spacing) / count * shape().height() /
             std::max(1, shape().width());
}

void PictureStrip::paintEvent(QPaintEvent*) {
  if (isEmpty()) {
    return;
  }
  QPainter painter{this};
  painter.setFont(smallFont(*this));
  for (const Role role : roles()) {
    const Panel& shown = panel(role);
    const QRect place = pictureRect(role);

    painter.setPen(theme().muted);
    painter.drawText(
        QRect{place.left(), 0, place.width(), place.top()}, Qt::AlignVCenter | Qt::TextSingleLine,
        painter.fontMetrics().elidedText(roleText(role), Qt::ElideRight, place.width()));
    painter.fillRect(place, theme().sunken);
    if (shown.image.isNull()) {
      paintHint(painter, place.adjusted(-14, 0, 14, 0), tr("A run draws its map here."));
    } else {
      painter.drawImage(place, shown.image);
      paintMarks(painter, place);
    }
  }
}

void PictureStrip::mousePressEvent(QMouseEvent* event) {
  dragged_ = event->button() == Qt::LeftButton ? roleAt(event->pos()) : std::nullopt;
  if (dragged_) {
    dragStart_ = pixelAt(*dragged_, event->pos());
    mouseMoveEvent(event);
  }
}

void PictureStrip::mouseMoveEvent(QMouseEvent* event) {
  const std::optional<Role> role = dragged_ ? dragged_ : roleAt(event->pos());
  hovered_.reset();
  QString tip;
  if (role && !isEmpty()) {
    const QPoint pixel = pixelAt(*role, event->pos());
    hovered_ = pixel;
    const trace::ImagePtr& source = picture(*role);
    tip =
        describe(pixel) + (source && !source->caption.empty() ? '\n' + text(source->caption) : "");
    if (dragged_) {
      region_ = QRect::span(dragStart_, pixel);
    }
  }
  showTip(this, event->globalPosition().toPoint(), tip);
  update();
}

void PictureStrip::mouseReleaseEvent(QMouseEvent*) {
  if (std::exchange(dragged_, std::nullopt) && !region_.isEmpty()) {
    const auto whole = [](int value) { return static_cast<std::uint32_t>(value); };
    emit regionChosen(
        {whole(region_.y()), whole(region_.x()), whole(region_.height()), whole(region_.width())});
  }
}

void PictureStrip::leaveEvent(QEvent*) {
  hovered_.reset();
  update();
}

QSize PictureStrip::shape() const {
  const auto* found =
      std::ranges::find_if(panels_, [](const Panel& other) { return !other.image.isNull(); });
  return found == panels_.end() ? QSize{} : found->image.size();
}

std::vector<Role> PictureStrip::roles() const {
  std::vector<Role> shown{Role::scene, Role::map, Role::truth};
  std::erase_if(shown, [&](Role role) { return role != Role::map && panel(role).image.isNull(); });
  return shown;
}

std::optional<Role> PictureStrip::roleAt(QPoint point) const {
  for (const Role role : roles()) {
    if (!isEmpty() && pictureRect(role).contains(point)) {
      return role;
    }
  }
  return std::nullopt;
}

QPoint PictureStrip::pixelAt(Role role, QPoint point) const {
  const QRect place = pictureRect(role);
  const auto along = [](int offset, int drawn, int pixels) {
    return std::clamp(static_cast<int>((offset + 0.5) * pixels / drawn), 0, pixels - 1);
  };
  return {along(point.x() - place.left(), place.width(), shape().width()),
          along(point.y() - place.top(), place.height(), shape().height())};
}

void PictureStrip::paintMarks(QPainter& painter, const QRect& place) const {
  const double scale = 1.0 * place.width() / shape().width();
  const auto outline = [&](const QRect& pixels, double margin) {
    const QRectF box{place.topLeft() + QPointF{pixels.topLeft()} * scale,
                     QSizeF{pixels.size()} * scale};
    for (const auto& [color, grown] : {std::pair{Qt::white, margin}, {Qt::black, margin + 1}}) {
      painter.setPen(color);
      painter.drawRect(box.adjusted(-grown, -grown, grown - 1, grown - 1));
    }
  };
  if (!region_.isEmpty()) {
    outline(region_, 1);
  }
  if (hovered_ && !dragged_) {
    outline({*hovered_, QSize{1, 1}}, 2);
  }
}

}  // namespace cagtp::ui
