#include "ui/profile/timeline/timeline_canvas.hpp"

#include <QEvent>
#include <QPainter>
#include <cmath>

#include "engine/profiler/index/block_cells.hpp"
#include "ui/common/theme.hpp"
#include "ui/common/widgets.hpp"
#include "ui/profile/timeline/overlays.hpp"
#include "ui/profile/timeline/painting.hpp"
#include "ui/profile/timeline/tips.hpp"

namespace cagtp::ui {
namespace {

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
  setMinimumSize(240, 110);
  setAccessibleName(tr("Timeline"));
  setTipAt(this, [this](QPoint point) { return tipAt(arrange(), point, session_); });
  connect(&session, &Session::changed, this, &TimelineCanvas::followRuns);
  connect(&session, &Session::subjectChanged, this, &TimelineCanvas::followSubject);
  connect(&cursor, &Cursor::baselineChanged, this, &TimelineCanvas::followRuns);
  connect(&cursor, &Cursor::highlightChanged, this, &TimelineCanvas::redraw);
  connect(&cursor, &Cursor::rangeChanged, this, qOverload<>(&QWidget::update));
  connect(&cursor, &Cursor::revealed, this, [this](const trace::RunPtr& run, trace::Range range) {
    showRangeOf(*run, {range.from - range.length() / 4, range.to + range.length() / 4});
  });
  connect(&cursor, &Cursor::selectionChanged, this, &TimelineCanvas::followSelection);
  connect(&cursor, &Cursor::playheadChanged, this, &TimelineCanvas::followPlayhead);
}

TimelineLayout TimelineCanvas::arrange() const {
  return {cursor_.runs(), viewport_, size(), QFontMetrics{smallFont(*this)}};
}

void TimelineCanvas::fit() {
  history_.note(viewport_, false);
  viewport_ = {.span = Viewport::shortestSpan,
               .ownAxes = viewport_.ownAxes,
               .opened = viewport_.opened,
               .pinned = viewport_.pinned,
               .coloring = viewport_.coloring};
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

void TimelineCanvas::showRange(trace::Time from, trace::Time to, bool step) {
  history_.note(viewport_, step);
  viewport_.from = static_cast<double>(from);
  viewport_.span = std::max(static_cast<double>(to - from), Viewport::shortestSpan);
  viewport_.fitted = false;
  redraw();
}

void TimelineCanvas::showRangeOf(const trace::RunIndex& run, trace::Range range) {
  const double scale = arrange().scaleOf(&run);
  showRange(std::llround(static_cast<double>(range.from) / scale),
            std::llround(static_cast<double>(range.to) / scale));
}

void TimelineCanvas::setOwnAxes(bool own) {
  if (std::exchange(viewport_.ownAxes, own) != own) {
    fit();
  }
}

trace::Time TimelineCanvas::lastTime() const {
  const std::vector<trace::RunPtr>& runs = session_.shown().runs;
  return viewport_.ownAxes && !runs.empty() ? runs.front()->last() : cursor_.duration();
}

void TimelineCanvas::selectShownRange() {
  cursor_.select({});
  cursor_.setRange(
      trace::Range{std::llround(std::max(viewport_.from, firstTime())),
                   std::min<trace::Time>(std::llround(viewport_.to()), cursor_.duration())});
}

void TimelineCanvas::retrace(bool forward) {
  history_.go(forward, viewport_);
  followRuns();
}

void TimelineCanvas::setColoring(Coloring coloring) {
  viewport_.coloring = coloring;
  redraw();
}

void TimelineCanvas::togglePin(const LaneKey& key) {
  if (!viewport_.pinned.insert(key).second) {
    viewport_.pinned.erase(key);
  }
  redraw();
}

void TimelineCanvas::expandLanes(bool expanded) {
  viewport_.allOpen = expanded;
  const TimelineLayout layout = arrange();
  const bool possible = expanded && !layout.panes.empty();
  viewport_.zoomLanes(possible ? laneZoomFor(layout.panes.front(), readableLines) : 1, 0);
  if (const std::optional<UnitPick> unit = cursor_.selectedUnit()) {
    centerOn(*unit);
  }
  redraw();
}

bool TimelineCanvas::event(QEvent* event) {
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
    paintHint(painter, rect(),
              session_.showsFile()
                  ? tr("This file holds no run yet.")
                  : tr("Run (F5) or Loop (F6) shows here every task on its worker,\nwith the pool "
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
    paintTracks(tracks_, smallFont(*this), layout, viewport_, session_, cursor_);
  }
  painter.drawImage(0, 0, tracks_);
  painter.setFont(smallFont(*this));
  paintCursor(painter, layout, cursor_, drag_ && drag_->range ? drag_->range : cursor_.range());
}

void TimelineCanvas::redraw() {
  stale_ = true;
  update();
  emit viewportChanged();
}

void TimelineCanvas::followSubject() {
  leftViews_[std::exchange(file_, session_.file())] = {viewport_, history_};
  std::erase_if(leftViews_, [](const auto& left) { return left.first.expired(); });
  const Viewport fresh{.ownAxes = viewport_.ownAxes};
  const Coloring coloring = viewport_.coloring;
  const auto left = leftViews_.extract(file_);
  std::tie(viewport_, history_) = left ? left.mapped() : std::pair{fresh, ZoomHistory{}};
  viewport_.coloring = coloring;
  viewport_.fitted ? tighten() : redraw();
}

void TimelineCanvas::followRuns() {
  if (viewport_.fitted) {
    const bool growing =
        !session_.showsFile() && std::ranges::any_of(session_.shown().runs, [&](const auto& run) {
          return session_.isArriving(*run);
        });
    // A recorded program may take seconds to reach its first kernel.
    const std::vector<trace::RunPtr> runs = cursor_.runs();
    const auto work = runs.size() == 1 && runs.front()->begin().mode == "recorded"
                          ? trace::kernel_extent(*runs.front())
                          : std::nullopt;
    const auto [first, last] = work.value_or(std::pair{0, lastTime()});
    viewport_.fit(static_cast<double>(first), static_cast<double>(last), growing);
  }
  redraw();
}

void TimelineCanvas::followSelection() {
  const Selection& selection = cursor_.selection();
  const TimelineLayout layout = arrange();
  const std::optional<UnitPick> unit = cursor_.selectedUnit();
  const auto* span = std::get_if<SpanPick>(&selection);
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
  } else if (span != nullptr && layout.rectOf(selection).isEmpty()) {
    if (const std::optional<double> share = layout.shareAbove(*span)) {
      viewport_.scrollLanesTo(*share - 0.5 / layout.views(), layout.views());
      redraw();
    }
  }
  update();
}

void TimelineCanvas::followPlayhead() {
  const std::optional<trace::Time> playhead = cursor_.playhead();
  const double time = static_cast<double>(playhead.value_or(0));
  if (playhead && *playhead <= lastTime() && !drag_ && !viewport_.fitted &&
      (time < viewport_.from || time > viewport_.to())) {
    viewport_.from = time - viewport_.span * (time < viewport_.from ? 0.5 : 0.1);
    redraw();
  }
  update();
}

void TimelineCanvas::focusSelection() {
  const auto frame = [this](const trace::RunPtr& run, const auto& item) {
    const trace::Time margin = 3 * (item.ended - item.started);
    showRangeOf(*run, {item.started - run->origin() - margin, item.ended - run->origin() + margin});
  };
  if (const auto* task = std::get_if<TaskPick>(&cursor_.selection())) {
    frame(task->run, task->task);
    expandLanes(true);
  } else if (const auto* span = std::get_if<SpanPick>(&cursor_.selection())) {
    frame(span->run, span->span);
  } else if (const std::optional<trace::Range> chosen = cursor_.range()) {
    showRange(chosen->from - chosen->length() / 20, chosen->to + chosen->length() / 20);
  } else if (const auto range = timesOfTile(session_.shown().runs, cursor_.selectedTile())) {
    const trace::Time margin = (range->second - range->first) / 10;
    showRange(range->first - margin, range->second + margin);
  } else {
    fit();
  }
}

void TimelineCanvas::zoomAt(double factor, double x) {
  if (session_.shown().runs.empty()) {
    return;
  }
  const QRect tracks = arrange().tracks;
  history_.note(viewport_, true);
  viewport_.zoom(factor, (x - tracks.left()) / tracks.width(),
                 1.5 * (static_cast<double>(lastTime()) - firstTime()));
  pan(0);
}

void TimelineCanvas::pan(double views) {
  if (!session_.shown().runs.empty()) {
    history_.note(viewport_, true);
    viewport_.pan(views, firstTime(), static_cast<double>(lastTime()));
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
  const double all = arrange().views();
  viewport_.scrollLanesTo(viewport_.laneScroll + views / all, all);
  redraw();
}

void TimelineCanvas::centerOn(UnitPick unit) {
  const TimelineLayout layout = arrange();
  for (const Pane& pane : layout.panes) {
    const auto found = std::ranges::find(pane.units, unitKey(unit.device, unit.sm));
    if (found != pane.units.end()) {
      const double middle = static_cast<double>(found - pane.units.begin()) + 0.5;
      viewport_.scrollLanesTo(
          middle / static_cast<double>(pane.units.size()) - 0.5 / layout.views(), layout.views());
      return;
    }
  }
}

double TimelineCanvas::firstTime() const {
  trace::Time first = 0;
  for (const trace::RunPtr& run : cursor_.runs()) {
    first = std::min(first, run->first());
  }
  return static_cast<double>(first);
}

double TimelineCanvas::laneZoomFor(const Pane& pane, double lines) const {
  const auto rows = static_cast<double>(pane.units.size() * pane.mostRows);
  return rows * lines * QFontMetrics{smallFont(*this)}.height() /
         std::max(1, pane.unitArea.height());
}

}  // namespace cagtp::ui
