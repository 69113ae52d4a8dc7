#include "ui/result/map/map_canvas.hpp"

#include <QMouseEvent>
#include <QPainter>
#include <QPainterPath>
#include <algorithm>
#include <cmath>

#include "ui/common/theme.hpp"
#include "ui/common/widgets.hpp"

namespace cagtp::ui {
namespace {

constexpr double zoomPerStep = 1.4;
constexpr double largestScale = 96;
constexpr int settleMs = 80;
constexpr int closingDistance = 7;
constexpr int panPerKey = 40;

project::Point pointOf(QPointF place) { return {place.x(), place.y()}; }

/// White on black, to be seen on any scene.
void strokeTwice(QPainter& painter, const QPainterPath& path) {
  painter.strokePath(path, QPen{Qt::black, 3.5});
  painter.strokePath(path, QPen{Qt::white, 1.5});
}

}  // namespace

MapCanvas::MapCanvas(SceneWork& work, const MapLayers& layers,
                     std::function<project::Paint(Tool)> paint)
    : work_(work), layers_(layers), paintOf_(std::move(paint)) {
  setMouseTracking(true);
  setFocusPolicy(Qt::StrongFocus);
  setAccessibleName(tr("Map"));
  setMinimumSize(200, 120);
  setTool(tool_);
  settled_.setSingleShot(true);
  connect(&settled_, &QTimer::timeout, this, &MapCanvas::tellView);
  connect(&layers, &MapLayers::changed, this, &MapCanvas::redraw);
  connect(&work.document, &SceneDocument::sceneChanged, this, [this] {
    corners_.clear();
    brushed_.reset();
    fit();
    tellView();
  });
}

void MapCanvas::setTool(Tool tool) {
  tool_ = tool;
  corners_.clear();
  setCursor(tool == Tool::pan ? Qt::OpenHandCursor : Qt::CrossCursor);
  update();
}

void MapCanvas::setBrushWidth(int width) {
  brushWidth_ = width;
  update();
}

double MapCanvas::fittedScale() const {
  const QSizeF scene = work_.document.bounds().size();
  return std::min(width() / scene.width(), height() / scene.height());
}

QTransform MapCanvas::fromScene() const {
  const double scale = hasScene() ? zoom_ * fittedScale() : 1;
  return {scale,
          0,
          0,
          scale,
          width() / 2.0 - centre_.x() * scale,
          height() / 2.0 - centre_.y() * scale};
}

QRect MapCanvas::pixelsInView() const {
  return fromScene().inverted().mapRect(QRectF{rect()}).toAlignedRect() & work_.document.bounds();
}

void MapCanvas::fit() {
  zoom_ = 1;
  moveTo({});
}

void MapCanvas::zoomBy(double steps, std::optional<QPointF> about) {
  if (hasScene()) {
    const QPointF point = about.value_or(QRectF{rect()}.center());
    const QPointF fixed = toScene(point);
    zoom_ = std::clamp(zoom_ * std::pow(zoomPerStep, steps), 1.0,
                       std::max(1.0, largestScale / fittedScale()));
    moveTo(centre_ + fixed - toScene(point));
  }
}

/// As far as the scene still fills the view, or lies in its middle.
void MapCanvas::moveTo(QPointF centre) {
  if (hasScene()) {
    const QSize scene = work_.document.bounds().size();
    const auto within = [scale = fromScene().m11()](double place, int room, int size) {
      const double half = std::min<double>(room / scale, size) / 2;
      return std::clamp(place, half, size - half);
    };
    centre_ = {within(centre.x(), width(), scene.width()),
               within(centre.y(), height(), scene.height())};
  }
  redraw();
}

void MapCanvas::redraw() {
  picture_ = {};
  if (!settled_.isActive()) {
    settled_.start(settleMs);
  }
  update();
}

void MapCanvas::tellView() {
  const bool seen = hasScene() && !visibleRegion().isEmpty();
  work_.live.setView(seen ? pixelsInView() : QRect{});
  if (seen) {
    work_.document.wantDetail(pixelsInView(),
                              std::max(1, qFloor(1 / (fromScene().m11() * devicePixelRatioF()))));
  }
}

bool MapCanvas::event(QEvent* event) {
  switch (event->type()) {
    case QEvent::Resize:
    case QEvent::Show:
    case QEvent::Hide:
    case QEvent::PaletteChange:
      moveTo(centre_);
      break;
    case QEvent::Leave:
      pointer_.reset();
      emit pointed({});
      update();
      break;
    case QEvent::ShortcutOverride:
      // Plain keys act on the timeline from anywhere else.
      if (const auto* key = static_cast<QKeyEvent*>(event);
          (key->modifiers() & (Qt::ControlModifier | Qt::AltModifier)) == 0 &&
          (!key->text().isEmpty() || !arrowOf(*key).isNull())) {
        event->accept();
        return true;
      }
      break;
    default:
      break;
  }
  return QWidget::event(event);
}

void MapCanvas::paintEvent(QPaintEvent*) {
  QPainter painter{this};
  if (!hasScene()) {
    paintHint(painter, rect(), work_.document.absence());
    return;
  }
  if (picture_.isNull()) {
    const double ratio = devicePixelRatioF();
    picture_ = layers_.picture(
        size() * ratio, QTransform::fromScale(1 / ratio, 1 / ratio) * fromScene().inverted());
    picture_.setDevicePixelRatio(ratio);
    doubts_ = layers_.doubts(pixelsInView());
    // A tab that comes to the front is painted, and gets no other event.
    if (!settled_.isActive()) {
      settled_.start(settleMs);
    }
  }
  painter.drawImage(0, 0, picture_);
  painter.setRenderHint(QPainter::Antialiasing);
  paintMarks(painter);
}

void MapCanvas::paintMarks(QPainter& painter) const {
  QPainterPath marks;
  for (const QRect& doubt : doubts_) {
    const QRectF place = fromScene().mapRect(QRectF{doubt});
    marks.addEllipse(place);
    QPainterPath sign;
    sign.addText({}, font(), "?");
    sign.translate(place.center() - sign.boundingRect().center());
    painter.strokePath(sign, QPen{Qt::black, 3});
    painter.fillPath(sign, Qt::white);
  }
  if (!corners_.empty()) {
    const QPolygonF shown = fromScene().map(corners_);
    marks.addEllipse(shown.front(), 3, 3);
    marks.addPolygon(shown);
    marks.lineTo(pointer_.value_or(shown.back()));
  } else if (pointer_ && (tool_ == Tool::brush || tool_ == Tool::erase)) {
    marks.addEllipse(*pointer_, brushWidth_ / 2.0, brushWidth_ / 2.0);
  }
  strokeTwice(painter, marks);
  if (const QString caption = layers_.caption(); !caption.isEmpty()) {
    painter.setFont(smallFont(*this));
    const QRect box{QPoint{4, 4}, painter.fontMetrics().size(0, caption) + QSize{10, 4}};
    painter.fillRect(box, QColor{0, 0, 0, 170});
    painter.setPen(Qt::white);
    painter.drawText(box, Qt::AlignCenter, caption);
  }
}

void MapCanvas::mousePressEvent(QMouseEvent* event) {
  if (!hasScene()) {
    return;
  }
  const QPointF point = event->position();
  if (event->button() != Qt::LeftButton || tool_ == Tool::pan) {
    grabbed_ = toScene(point);
  } else if (tool_ != Tool::polygon) {
    paint_ = paintOf_(tool_);
    brushed_ = toScene(point);
    brushTo(point);
  } else if (corners_.size() > 2 &&
             QLineF{fromScene().map(corners_.front()), point}.length() < closingDistance) {
    closePolygon();
  } else {
    corners_ << toScene(point);
    update();
  }
}

void MapCanvas::mouseMoveEvent(QMouseEvent* event) {
  if (!hasScene()) {
    return;
  }
  const QPointF point = event->position();
  pointer_ = point;
  if (grabbed_) {
    moveTo(centre_ + *grabbed_ - toScene(point));
  } else if (brushed_) {
    brushTo(point);
  }
  emit pointed(layers_.describe(toScene(point)));
  update();
}

void MapCanvas::mouseReleaseEvent(QMouseEvent* event) {
  grabbed_.reset();
  if (event->button() == Qt::LeftButton && brushed_) {
    brushTo(event->position());
    brushed_.reset();
    work_.document.edit();
  }
}

void MapCanvas::mouseDoubleClickEvent(QMouseEvent* event) {
  if (tool_ == Tool::polygon && event->button() == Qt::LeftButton) {
    closePolygon();
  } else {
    mousePressEvent(event);
  }
}

void MapCanvas::brushTo(QPointF point) {
  const QPointF to = toScene(point);
  const QPointF from = std::exchange(brushed_, to).value_or(to);
  work_.document.draw([&](project::LabelEditor& editor) {
    editor.brush(pointOf(from), pointOf(to), brushWidth_ / 2.0 / fromScene().m11(), paint_);
  });
}

void MapCanvas::closePolygon() {
  if (corners_.size() > 2) {
    std::vector<project::Point> corners;
    std::ranges::transform(std::exchange(corners_, {}), std::back_inserter(corners), pointOf);
    const project::Paint paint = paintOf_(tool_);
    work_.document.edit([&](project::LabelEditor& editor) { editor.polygon(corners, paint); });
  }
}

void MapCanvas::wheelEvent(QWheelEvent* event) {
  zoomBy(event->angleDelta().y() / 120.0, event->position());
}

void MapCanvas::keyPressEvent(QKeyEvent* event) {
  const int key = event->key();
  if (const QPoint arrow = arrowOf(*event); !arrow.isNull()) {
    moveTo(centre_ + QPointF{arrow} * panPerKey / fromScene().m11());
  } else if (key == Qt::Key_Plus || key == Qt::Key_Equal || key == Qt::Key_Minus) {
    zoomBy(key == Qt::Key_Minus ? -1 : 1);
  } else if (key == Qt::Key_0) {
    fit();
  } else if (key == Qt::Key_Return || key == Qt::Key_Enter) {
    closePolygon();
  } else if (key == Qt::Key_Escape || key == Qt::Key_Backspace) {
    corners_.resize(key == Qt::Key_Escape || corners_.empty() ? 0 : corners_.size() - 1);
    update();
  } else {
    event->ignore();
  }
}

}  // namespace cagtp::ui
