#include "ui/timeline/timeline_canvas.hpp"

#include <QKeyEvent>
#include <QPainter>
#include <cmath>

#include "ui/common/text.hpp"
#include "ui/common/theme.hpp"
#include "ui/common/widgets.hpp"
#include "ui/timeline/painting.hpp"

namespace cagtp::ui {
namespace {

constexpr double zoomStep = 1.35;
constexpr double panStep = 0.15;
constexpr double dragThreshold = 4;
constexpr double readableLines = 1.1;

/// From the first start to the last end of a tile's tasks, each counted from its run's origin.
std::optional<std::pair<trace::Time, trace::Time>> timesOfTile(
    const std::vector<trace::RunPtr>& runs, std::optional<std::uint32_t> tile) {
  std::optional<std::pair<trace::Time, trace::Time>> range;
  for (const trace::RunPtr& run : runs) {
    if (!tile || run->tiles() == nullptr) {
      continue;
    }
    for (const trace::TaskRecord& task : run->tiles()->tasks_of(*tile)) {
      const std::pair own{task.started - run->origin(), task.ended - run->origin()};
      const auto before = range.value_or(own);
      range = {std::min(before.first, own.first), std::max(before.second, own.second)};
    }
  }
  return range;
}

}  // namespace

TimelineCanvas::TimelineCanvas(const Session& session, Cursor& cursor)
    : session_(session), cursor_(cursor) {
  setFocusPolicy(Qt::WheelFocus);
  setAttribute(Qt::WA_OpaquePaintEvent);
  setMinimumSize(240, 150);
  setAccessibleName(tr("Timeline"));
  connect(&session, &Session::changed, this, &TimelineCanvas::followRuns);
  connect(&session, &Session::subjectChanged, this, &TimelineCanvas::fit);
  connect(&cursor, &Cursor::selectionChanged, this, &TimelineCanvas::followSelection);
  connect(&cursor, &Cursor::playheadChanged, this, &TimelineCanvas::followPlayhead);
}

TimelineLayout TimelineCanvas::arrange() const {
  return {session_.shown().runs, viewport_, size(), QFontMetrics{smallFont(*this)}};
}

void TimelineCanvas::fit() {
  viewport_ = {.span = Viewport::shortestSpan, .expanded = viewport_.expanded};
  followRuns();
}

void TimelineCanvas::tighten() {
  if (viewport_.fitted) {
    viewport_.span = Viewport::shortestSpan;
    followRuns();
  }
}

void TimelineCanvas::zoom(double factor) {
  const TimelineLayout layout = arrange();
  const std::optional<trace::Time> playhead = cursor_.playhead();
  const double x = underMouse() ? mapFromGlobal(QCursor::pos()).x()
                   : playhead   ? layout.xOf(*playhead)
                                : -1;
  const bool inView = x >= layout.tracks.left() && x <= layout.tracks.right();
  zoomAt(factor, inView ? x : layout.tracks.center().x());
}

void TimelineCanvas::showRange(trace::Time from, trace::Time to) {
  viewport_.from = static_cast<double>(from);
  viewport_.span = std::max(static_cast<double>(to - from), Viewport::shortestSpan);
  viewport_.fitted = false;
  redraw();
}

void TimelineCanvas::expandLanes(bool expanded) {
  const TimelineLayout layout = arrange();
  const bool possible = expanded && !layout.panes.empty();
  viewport_.zoomLanes(possible ? laneZoomFor(layout.panes.front(), readableLines) : 1, 0);
  if (const std::optional<UnitPick> unit = cursor_.selectedUnit()) {
    centerOn(*unit);
  }
  redraw();
}

bool TimelineCanvas::event(QEvent* event) {
  if (event->type() == QEvent::ToolTip) {
    const auto* help = static_cast<QHelpEvent*>(event);
    showTip(this, help->globalPos(), tipAt(help->pos()));
    return true;
  }
  if (event->type() == QEvent::PaletteChange || event->type() == QEvent::FontChange ||
      event->type() == QEvent::StyleChange) {
    stale_ = true;
  }
  return QWidget::event(event);
}

void TimelineCanvas::paintEvent(QPaintEvent*) {
  QPainter painter{this};
  if (session_.shown().runs.empty()) {
    painter.fillRect(rect(), theme().surface);
    paintHint(
        painter, rect(),
        session_.showsFile()
            ? tr("This file holds no run yet.")
            : tr("Press Run (F5) or Loop (F6) to see every task on its worker,\nwith the pool "
                 "above and standard launches below.\nOr open a trace (Ctrl+O)."));
    return;
  }
  const TimelineLayout layout = arrange();
  const QSize pixels = size() * devicePixelRatioF();
  if (tracks_.size() != pixels || tracks_.devicePixelRatio() != devicePixelRatioF()) {
    tracks_ = QImage{pixels, QImage::Format_RGB32};
    tracks_.setDevicePixelRatio(devicePixelRatioF());
    tracks_.setDotsPerMeterX(qRound(logicalDpiX() / 0.0254));
    tracks_.setDotsPerMeterY(qRound(logicalDpiY() / 0.0254));
    stale_ = true;
  }
  if (std::exchange(stale_, false)) {
    paintTracks(tracks_, smallFont(*this), layout, viewport_, session_);
  }
  painter.drawImage(0, 0, tracks_);
  painter.setFont(smallFont(*this));
  paintCursor(painter, layout, cursor_);
}

void TimelineCanvas::wheelEvent(QWheelEvent* event) {
  const QPointF notches = QPointF{event->angleDelta()} / 120;
  const QPointF point = event->position();
  const TimelineLayout layout = arrange();
  const Pane* pane = layout.paneAt(point.y());
  if (point.x() < layout.tracks.left() && pane != nullptr) {
    const double anchor = (point.y() - pane->unitArea.top()) / pane->unitArea.height();
    zoomLanes(std::pow(zoomStep, notches.y()), std::clamp(anchor, 0.0, 1.0));
  } else if (std::abs(notches.x()) > std::abs(notches.y())) {
    pan(-notches.x() * panStep);
  } else if (event->modifiers().testFlag(Qt::ShiftModifier)) {
    pan(-notches.y() * panStep);
  } else {
    zoomAt(std::pow(zoomStep, notches.y()), point.x());
  }
}

void TimelineCanvas::keyPressEvent(QKeyEvent* event) {
  const bool shift = event->modifiers().testFlag(Qt::ShiftModifier);
  switch (event->key()) {
    case Qt::Key_W:
    case Qt::Key_Plus:
    case Qt::Key_Equal:
      return zoom(zoomStep);
    case Qt::Key_S:
    case Qt::Key_Minus:
      return zoom(1 / zoomStep);
    case Qt::Key_A:
    case Qt::Key_Left:
      return pan(-panStep);
    case Qt::Key_D:
    case Qt::Key_Right:
      return pan(panStep);
    case Qt::Key_Up:
      return shift ? zoomLanes(zoomStep, 0.5) : scrollLanes(-0.25);
    case Qt::Key_Down:
      return shift ? zoomLanes(1 / zoomStep, 0.5) : scrollLanes(0.25);
    case Qt::Key_F:
      return focusSelection();
    default:
      QWidget::keyPressEvent(event);
  }
}

void TimelineCanvas::mousePressEvent(QMouseEvent* event) {
  if (event->button() != Qt::LeftButton) {
    return;
  }
  const TimelineLayout layout = arrange();
  drag_ = Drag{event->position(), layout.ruler.contains(event->pos())};
  if (drag_->seeks) {
    cursor_.setPlaying(false);
    mouseMoveEvent(event);
  }
}

void TimelineCanvas::mouseMoveEvent(QMouseEvent* event) {
  if (!drag_) {
    return;
  }
  const TimelineLayout layout = arrange();
  const QPointF moved = event->position() - drag_->last;
  if (drag_->seeks) {
    const double x =
        std::clamp<double>(event->position().x(), layout.tracks.left(), layout.tracks.right());
    cursor_.seek(std::max(layout.timeAt(x), static_cast<trace::Time>(firstTime())));
  } else if (!layout.panes.empty() && (drag_->moved || moved.manhattanLength() > dragThreshold)) {
    drag_ = Drag{event->position(), false, true};
    setCursor(Qt::ClosedHandCursor);
    pan(-moved.x() / layout.tracks.width());
    scrollLanes(-moved.y() / std::max(1, layout.panes.front().unitArea.height()));
  }
}

void TimelineCanvas::mouseReleaseEvent(QMouseEvent* event) {
  const std::optional<Drag> drag = std::exchange(drag_, std::nullopt);
  unsetCursor();
  if (drag && !drag->seeks && !drag->moved) {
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

void TimelineCanvas::redraw() {
  stale_ = true;
  update();
  emit viewportChanged();
}

void TimelineCanvas::followRuns() {
  if (viewport_.fitted) {
    const bool growing =
        !session_.showsFile() && std::ranges::any_of(session_.shown().runs, [&](const auto& run) {
          return session_.isArriving(*run);
        });
    viewport_.fit(0, static_cast<double>(session_.duration()), growing);
  }
  redraw();
}

void TimelineCanvas::followSelection() {
  const Selection& selection = cursor_.selection();
  const TimelineLayout layout = arrange();
  const std::optional<UnitPick> unit = cursor_.selectedUnit();
  if (unit && !layout.panes.empty()) {
    const Pane& pane = layout.panes.front();
    const bool wholeUnit = std::holds_alternative<UnitPick>(selection);
    const bool inView =
        wholeUnit ? std::ranges::find(pane.unitBands, unit, &Band::unit) != pane.unitBands.end()
                  : !layout.rectOf(selection).isEmpty();
    if (wholeUnit && pane.unitHeight < layout.lineHeight) {
      expandLanes(true);
    } else if (!inView) {
      centerOn(*unit);
      redraw();
    }
  }
  update();
}

void TimelineCanvas::followPlayhead() {
  const std::optional<trace::Time> playhead = cursor_.playhead();
  const double time = static_cast<double>(playhead.value_or(0));
  if (playhead && !drag_ && !viewport_.fitted && (time < viewport_.from || time > viewport_.to())) {
    viewport_.from = time - viewport_.span * (time < viewport_.from ? 0.5 : 0.1);
    redraw();
  }
  update();
}

void TimelineCanvas::focusSelection() {
  const auto frame = [this](const trace::RunPtr& run, const auto& item) {
    const trace::Time margin = 3 * (item.ended - item.started);
    showRange(item.started - run->origin() - margin, item.ended - run->origin() + margin);
  };
  if (const auto* task = std::get_if<TaskPick>(&cursor_.selection())) {
    frame(task->run, task->task);
    expandLanes(true);
  } else if (const auto* span = std::get_if<SpanPick>(&cursor_.selection())) {
    frame(span->run, span->span);
  } else if (const auto range = timesOfTile(session_.shown().runs, cursor_.selectedTile())) {
    const trace::Time margin = (range->second - range->first) / 10;
    showRange(range->first - margin, range->second + margin);
  } else {
    fit();
  }
}

void TimelineCanvas::click(QPointF point) {
  const TimelineLayout layout = arrange();
  const Band* band = layout.bandAt(point.y());
  if (point.x() >= layout.tracks.left() || band == nullptr) {
    cursor_.select(layout.itemAt(point));
  } else if (band->unit) {
    cursor_.select(*band->unit);
  } else if (band->category) {
    if (!viewport_.expanded.insert(*band->category).second) {
      viewport_.expanded.erase(*band->category);
    }
    redraw();
  }
}

void TimelineCanvas::zoomAt(double factor, double x) {
  if (session_.shown().runs.empty()) {
    return;
  }
  const QRect tracks = arrange().tracks;
  viewport_.zoom(factor, (x - tracks.left()) / tracks.width(),
                 1.5 * (static_cast<double>(session_.duration()) - firstTime()));
  pan(0);
}

void TimelineCanvas::pan(double views) {
  if (!session_.shown().runs.empty()) {
    viewport_.pan(views, firstTime(), static_cast<double>(session_.duration()));
    redraw();
  }
}

void TimelineCanvas::zoomLanes(double factor, double anchor) {
  double most = 1;
  for (const Pane& pane : arrange().panes) {
    most = std::max(most, laneZoomFor(pane, 2));
  }
  viewport_.zoomLanes(std::min(viewport_.laneZoom * factor, most), anchor);
  redraw();
}

void TimelineCanvas::scrollLanes(double views) {
  viewport_.scrollLanesTo(viewport_.laneScroll + views / viewport_.laneZoom);
  redraw();
}

void TimelineCanvas::centerOn(UnitPick unit) {
  if (session_.shown().runs.empty()) {
    return;
  }
  const std::vector<trace::Unit> units = session_.shown().runs.front()->units();
  const auto found = std::ranges::find_if(units, [&](const trace::Unit& other) {
    return other.device == unit.device && other.sm == unit.sm;
  });
  if (found != units.end()) {
    const double middle = static_cast<double>(found - units.begin()) + 0.5;
    viewport_.scrollLanesTo(middle / static_cast<double>(units.size()) - 0.5 / viewport_.laneZoom);
  }
}

double TimelineCanvas::firstTime() const {
  trace::Time first = 0;
  for (const trace::RunPtr& run : session_.shown().runs) {
    first = std::min(first, run->first());
  }
  return static_cast<double>(first);
}

double TimelineCanvas::laneZoomFor(const Pane& pane, double lines) const {
  const auto rows = static_cast<double>(pane.run->units().size() * pane.mostRows);
  return rows * lines * QFontMetrics{smallFont(*this)}.height() /
         std::max(1, pane.unitArea.height());
}

QString TimelineCanvas::tipAt(QPointF point) const {
  const TimelineLayout layout = arrange();
  const Pane* pane = layout.paneAt(point.y());
  if (pane == nullptr) {
    return layout.panes.empty() ? QString{} : tr("Click or drag here to move the playhead.");
  }
  if (point.y() <= pane->header.bottom()) {
    return runSummary(*pane->run, session_).replace("  ·  ", "\n");
  }
  const Selection item = layout.itemAt(point);
  if (const auto* pick = std::get_if<TaskPick>(&item)) {
    const trace::TaskRecord& task = pick->task;
    return tr("%1, task %2\n%3 on %4, after a wait of %5")
        .arg(text(pick->run->kind_name(task.kind)), QString::number(task.id),
             durationText(task.ended - task.started), unitText(*pick->run, task.device, task.sm),
             durationText(task.started - task.submitted));
  }
  if (const auto* pick = std::get_if<SpanPick>(&item)) {
    return tr("%1\n%2, %3")
        .arg(text(pick->run->name_of(pick->span)).left(160), categoryText(pick->span.category),
             durationText(pick->span.ended - pick->span.started));
  }
  const Band* band = layout.bandAt(point.y());
  if (band == nullptr || point.x() >= layout.tracks.left()) {
    return {};
  }
  return band->label + '\n' +
         (band->category ? tr("Click to expand or collapse its rows.")
                         : tr("Click to select. Turn the wheel here to zoom the lanes."));
}

}  // namespace cagtp::ui
