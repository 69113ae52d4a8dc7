#include <QKeyEvent>
#include <QMenu>
#include <cmath>

#include "ui/profile/timeline/timeline_canvas.hpp"

namespace cagtp::ui {
namespace {

constexpr double scrollStep = 0.2;
constexpr double dragThreshold = 4;

bool canBePinned(const Band& band) {
  return band.unit || band.key.type == LaneKey::Type::track ||
         band.key.type == LaneKey::Type::counter;
}

}  // namespace

void TimelineCanvas::wheelEvent(QWheelEvent* event) {
  const QPointF notches = QPointF{event->angleDelta()} / 120;
  const QPointF point = event->position();
  const TimelineLayout layout = arrange();
  const Pane* pane = layout.paneAt(point.y());
  if (point.x() < layout.tracks.left() && pane != nullptr && !pane->units.empty()) {
    const double anchor = (point.y() - pane->unitArea.top()) / pane->unitArea.height();
    zoomLanes(std::pow(zoomStep, notches.y()), std::clamp(anchor, 0.0, 1.0));
  } else if (std::abs(notches.x()) > std::abs(notches.y())) {
    pan(-notches.x() * panStep);
  } else if (event->modifiers().testFlag(Qt::ShiftModifier)) {
    pan(-notches.y() * panStep);
  } else if (!event->modifiers().testFlag(Qt::ControlModifier) && pane != nullptr &&
             pane->views() > 1.001) {
    scrollLanes(-notches.y() * scrollStep);
  } else {
    zoomAt(std::pow(zoomStep, notches.y()), point.x());
  }
}

void TimelineCanvas::keyPressEvent(QKeyEvent* event) {
  const bool shift = event->modifiers().testFlag(Qt::ShiftModifier);
  switch (event->key()) {
    case Qt::Key_Plus:
    case Qt::Key_Equal:
      return zoom(zoomStep);
    case Qt::Key_Minus:
      return zoom(1 / zoomStep);
    case Qt::Key_Left:
      return pan(-panStep);
    case Qt::Key_Right:
      return pan(panStep);
    case Qt::Key_Up:
      return shift ? zoomLanes(zoomStep, 0.5) : scrollLanes(-0.25);
    case Qt::Key_Down:
      return shift ? zoomLanes(1 / zoomStep, 0.5) : scrollLanes(0.25);
    case Qt::Key_PageUp:
      return scrollLanes(-0.9);
    case Qt::Key_PageDown:
      return scrollLanes(0.9);
    default:
      QWidget::keyPressEvent(event);
  }
}

void TimelineCanvas::mousePressEvent(QMouseEvent* event) {
  const TimelineLayout layout = arrange();
  if (layout.panes.empty() ||
      (event->button() != Qt::LeftButton && event->button() != Qt::MiddleButton)) {
    return;
  }
  const QPoint point = event->pos();
  const bool pans = event->button() == Qt::MiddleButton ||
                    event->modifiers().testFlag(Qt::ShiftModifier) ||
                    point.x() < layout.tracks.left();
  const Pane* under = layout.paneAt(point.y());
  const Pane& pane = under != nullptr ? *under : layout.panes.front();
  drag_ = Drag{.kind = pans                                ? Drag::pans
                       : pane.ruler.contains(point)        ? Drag::seeks
                       : point.x() > layout.tracks.right() ? Drag::scrolls
                                                           : Drag::selects,
               .last = event->position(),
               .run = pane.run,
               .anchor = layout.timeAt(event->position().x(), pane.run.get())};
  if (drag_->kind == Drag::seeks) {
    cursor_.setPlaying(false);
    mouseMoveEvent(event);
  }
}

void TimelineCanvas::mouseMoveEvent(QMouseEvent* event) {
  if (!drag_) {
    return;
  }
  Drag& drag = *drag_;
  const TimelineLayout layout = arrange();
  const QPointF moved = event->position() - drag.last;
  drag.moved = drag.moved || drag.kind == Drag::seeks || moved.manhattanLength() > dragThreshold;
  if (layout.panes.empty() || !drag.moved) {
    return;
  }
  drag.last = event->position();
  const trace::Time time = layout.timeAt(
      std::clamp<double>(event->position().x(), layout.tracks.left(), layout.tracks.right()),
      drag.run.get());
  const double views = moved.y() / std::max(1, layout.panes.front().scrolledArea().height());
  switch (drag.kind) {
    case Drag::seeks:
      return cursor_.seek(std::max(time, static_cast<trace::Time>(firstTime())));
    case Drag::selects:
      drag.range = {std::min(time, drag.anchor), std::max(time, drag.anchor)};
      return update();
    case Drag::scrolls:
      return scrollLanes(views * layout.views());
    case Drag::pans:
      setCursor(Qt::ClosedHandCursor);
      pan(-moved.x() / layout.tracks.width());
      return scrollLanes(-views);
  }
}

void TimelineCanvas::mouseReleaseEvent(QMouseEvent* event) {
  const std::optional<Drag> drag = std::exchange(drag_, std::nullopt);
  unsetCursor();
  if (drag && drag->range) {
    cursor_.select({});
    cursor_.setRange(drag->range);
  } else if (drag && !drag->moved) {
    click(event->position());
  }
}

void TimelineCanvas::mouseDoubleClickEvent(QMouseEvent* event) {
  if (arrange().tracks.contains(event->pos())) {
    focusSelection();
  } else {
    mousePressEvent(event);
  }
}

void TimelineCanvas::contextMenuEvent(QContextMenuEvent* event) {
  auto* menu = new QMenu(this);
  menu->setAttribute(Qt::WA_DeleteOnClose);
  const TimelineLayout layout = arrange();
  const Band* band = layout.bandAt(event->pos().y());
  if (band != nullptr && canBePinned(*band)) {
    const QString name = QString{band->label}.replace('&', "&&");
    menu->addAction(
        viewport_.pinned.contains(band->key) ? tr("Unpin %1").arg(name) : tr("Pin %1").arg(name),
        this, [this, key = band->key] { togglePin(key); });
  }
  menu->addAction(tr("Zoom to the Selection"), this, &TimelineCanvas::focusSelection);
  menu->addAction(tr("Fit"), this, &TimelineCanvas::fit);
  menu->popup(event->globalPos());
}

void TimelineCanvas::pinSelection() {
  const auto* span = std::get_if<SpanPick>(&cursor_.selection());
  const TimelineLayout layout = arrange();
  const Band* band = underMouse() ? layout.bandAt(mapFromGlobal(QCursor::pos()).y()) : nullptr;
  if (const std::optional<UnitPick> unit = cursor_.selectedUnit()) {
    togglePin(unitKey(unit->device, unit->sm));
  } else if (span != nullptr) {
    togglePin({LaneKey::Type::track, trace::track_key(span->span)});
  } else if (band != nullptr && canBePinned(*band)) {
    togglePin(band->key);
  }
}

void TimelineCanvas::click(QPointF point) {
  const TimelineLayout layout = arrange();
  const Band* band = layout.bandAt(point.y());
  if (point.x() >= layout.tracks.left() || band == nullptr) {
    const Selection item = layout.itemAt(point);
    if (std::holds_alternative<std::monostate>(item)) {
      cursor_.setRange({});
    }
    cursor_.select(item);
  } else if (band->unit) {
    cursor_.select(*band->unit);
  } else if (band->open) {
    viewport_.opened[band->key] = !*band->open;
    redraw();
  }
}

}  // namespace cagtp::ui
