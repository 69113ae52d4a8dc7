#include "ui/profile/timeline/overlays.hpp"

#include <QPainter>
#include <QPainterPath>
#include <cmath>

#include "ui/common/run_text.hpp"
#include "ui/common/theme.hpp"
#include "ui/profile/timeline/labels.hpp"

namespace cagtp::ui {
namespace {

constexpr int mostMarkedTasks = 1000;
constexpr double thinnestPathTask = 4;

void paintTag(QPainter& painter, QRectF box, const QString& label) {
  painter.fillRect(box, theme().text);
  painter.setPen(theme().surface);
  painter.drawText(box, Qt::AlignCenter, label);
}

/// What would show of a ruler's label beside a tag reads as another time.
void clearLabelsUnder(QPainter& painter, const TimelineLayout& layout, const Pane& pane,
                      const QRectF& tag) {
  for (const RulerTick& tick : rulerTicks(layout, pane, painter.fontMetrics())) {
    if (tick.box.intersects(tag)) {
      painter.fillRect(tick.box.adjusted(0, 3, 0, -3), theme().surface);
    }
  }
}

void paintSelectedUnit(QPainter& painter, const TimelineLayout& layout, UnitPick unit) {
  for (const Pane& pane : layout.panes) {
    const auto band = std::ranges::find(pane.unitBands, std::optional{unit}, &Band::unit);
    if (band != pane.unitBands.end()) {
      painter.setClipRect(pane.unitArea.adjusted(-pane.unitArea.left(), -1, 1, 1));
      painter.setPen(QPen{theme().text, 1});
      painter.drawRect(QRectF{1, std::floor(band->top) - 1, pane.unitArea.right() * 1.0,
                              std::max(std::ceil(band->height), 2.0)});
      if (band->height < layout.lineHeight) {
        const double top =
            std::min(band->top - 1, pane.unitArea.bottom() + 1.0 - layout.lineHeight);
        paintTag(painter, {1, top, layout.tracks.left() - 3.0, layout.lineHeight * 1.0},
                 band->label);
      }
      painter.setClipping(false);
    }
  }
}

void paintOutline(QPainter& painter, const QRectF& item) {
  painter.setPen(QPen{theme().surface, 1});
  painter.drawRect(item);
  painter.setPen(QPen{theme().text, 2, Qt::SolidLine, Qt::SquareCap, Qt::MiterJoin});
  painter.drawRect(item.adjusted(-1, -1, 1, 1));
}

void paintTasksOfTile(QPainter& painter, const TimelineLayout& layout, std::uint32_t tile) {
  for (const Pane& pane : layout.panes) {
    const trace::TileIndex* index = pane.run->tiles();
    if (index == nullptr) {
      continue;
    }
    const trace::Window window = layout.windowOf(*pane.run, layout.tracks.width());
    int marked = 0;
    for (const trace::TaskRecord& task : index->tasks_of(tile)) {
      if (task.ended >= window.from && task.started <= window.to && ++marked <= mostMarkedTasks) {
        if (const QRectF item = layout.rectOf(TaskPick{pane.run, task}); !item.isEmpty()) {
          paintOutline(painter, item);
        }
      }
    }
  }
}

/// It leaves and arrives heading right, as time does.
void paintArrow(QPainter& painter, QPointF from, QPointF to, bool inferred) {
  const QPointF bend{std::clamp(std::abs(to.x() - from.x()) / 2, 14.0, 60.0), 0};
  QPainterPath curve{from};
  curve.cubicTo(from + bend, to - bend, to - QPointF{4, 0});
  painter.strokePath(curve, QPen{theme().surface, 3});
  painter.strokePath(curve, QPen{theme().text, 1.2, inferred ? Qt::DashLine : Qt::SolidLine});
  QPainterPath head;
  head.addPolygon({{to, to + QPointF{-7, -3.5}, to + QPointF{-7, 3.5}}});
  painter.fillPath(head, theme().text);
}

void paintArrows(QPainter& painter, const TimelineLayout& layout, const Cursor& cursor) {
  const QRectF own = layout.rectOf(cursor.selection());
  const auto* span = std::get_if<SpanPick>(&cursor.selection());
  const bool call = span != nullptr && span->span.category == trace::Span::Category::api;
  const double beyond = layout.tracks.right() + 100;
  painter.setRenderHint(QPainter::Antialiasing);
  const auto join = [&](const std::vector<Selection>& others, bool effects) {
    for (const Selection& related : others) {
      const QRectF other = layout.rectOf(related);
      if (!own.isEmpty() && !other.isEmpty()) {
        const QRectF& cause = effects ? own : other;
        const QRectF& effect = effects ? other : own;
        paintArrow(
            painter,
            {std::min(span != nullptr ? cause.left() : cause.right(), beyond), cause.center().y()},
            {std::min(effect.left(), beyond), effect.center().y()}, cursor.related().inferred);
      }
    }
  };
  join(cursor.related().items, call);
  join(cursor.related().flowsFrom, false);
  join(cursor.related().flowsTo, true);
  painter.setRenderHint(QPainter::Antialiasing, false);
}

/// A pane's share of the height, with its ruler if it has one.
QRectF columnOf(const TimelineLayout& layout, const Pane& pane) {
  const bool last = &pane == &layout.panes.back();
  const auto topOf = [](const Pane& each) { return each.header.top() - each.ruler.height(); };
  return QRect{
      QPoint{layout.tracks.left(), topOf(pane)},
      QPoint{layout.tracks.right(), last ? layout.tracks.bottom() : topOf(*std::next(&pane)) - 1}};
}

void paintRange(QPainter& painter, const TimelineLayout& layout, const Pane& pane,
                trace::Range range, const QString& lead = {}) {
  const auto x = [&](trace::Time time) {
    return std::round(std::clamp<double>(layout.xOf(time, pane.run.get()), layout.tracks.left() - 9,
                                         layout.tracks.right() + 9));
  };
  const QRectF column = columnOf(layout, pane);
  const QRectF box{QPointF{x(range.from), column.top()}, QPointF{x(range.to), column.bottom()}};
  QColor veil = theme().surface;
  veil.setAlpha(130);
  const QRectF body = pane.topArea.united(pane.spanArea).united(pane.unitArea);
  painter.fillRect(
      QRectF{body.topLeft(), QPointF{std::max(box.left(), body.left()), body.bottom()}}, veil);
  painter.fillRect(
      QRectF{QPointF{std::min(box.right(), body.right()), body.top()}, body.bottomRight()}, veil);
  painter.fillRect(QRectF{box.left(), box.top(), 1, box.height()}, theme().accent);
  painter.fillRect(QRectF{box.right(), box.top(), 1, box.height()}, theme().accent);
  if (!pane.ruler.isEmpty() && box.right() >= column.left() && box.left() <= column.right()) {
    painter.fillRect(QRectF{box.left(), pane.ruler.bottom() - 2.0, box.width(), 3}, theme().accent);
    const QString label = lead + durationText(*pane.run, range.length());
    const double width = painter.fontMetrics().horizontalAdvance(label) + 8;
    const QRectF tag{box.center().x() - width / 2, box.top() + 2, width, pane.ruler.height() - 4.0};
    clearLabelsUnder(painter, layout, pane, tag);
    painter.fillRect(tag, theme().accent);
    painter.setPen(inkOn(theme().accent));
    painter.drawText(tag, Qt::AlignCenter, label);
  }
}

void paintPlayhead(QPainter& painter, const TimelineLayout& layout, const Pane& pane,
                   trace::Time playhead) {
  const trace::RunIndex* run = pane.run.get();
  const QRectF column = columnOf(layout, pane);
  const double x = std::round(layout.xOf(playhead, run));
  if (x < column.left() || x > column.right()) {
    return;
  }
  painter.fillRect(QRectF{x, column.top(), 1, column.height()}, theme().text);
  if (!pane.ruler.isEmpty()) {
    const trace::Time perPixel = layout.timeAt(x + 1, run) - layout.timeAt(x, run);
    const QString label = instantText(*run, playhead, playhead, perPixel);
    const double width = painter.fontMetrics().horizontalAdvance(label) + 8;
    const QRectF tag{std::min(x, column.right() - width), column.top() + 2, width,
                     pane.ruler.height() - 4.0};
    clearLabelsUnder(painter, layout, pane, tag);
    paintTag(painter, tag, label);
  }
}

}  // namespace

void paintCursor(QPainter& painter, const TimelineLayout& layout, const Cursor& cursor,
                 std::optional<trace::Range> range) {
  if (const auto* unit = std::get_if<UnitPick>(&cursor.selection())) {
    paintSelectedUnit(painter, layout, *unit);
  }
  painter.setClipRect(layout.tracks.united(layout.ruler).adjusted(-2, 0, 2, 0));
  if (range) {
    for (const Pane& pane : layout.panes) {
      paintRange(painter, layout, pane, *range);
    }
  }
  for (const Pane& pane : layout.panes) {
    if (const std::optional<IdleTime>& gap = cursor.related().gap;
        gap && pane.run == itemOf(cursor.selection()).first) {
      paintRange(painter, layout, pane, gap->range, "idle for ");
    }
  }
  paintArrows(painter, layout, cursor);
  if (const QRectF item = layout.rectOf(cursor.selection()); !item.isEmpty()) {
    paintOutline(painter, item);
  } else if (const auto* pick = std::get_if<TilePick>(&cursor.selection())) {
    paintTasksOfTile(painter, layout, pick->tile);
  }
  if (const std::optional<trace::Time> playhead = cursor.playhead()) {
    for (const Pane& pane : layout.panes) {
      paintPlayhead(painter, layout, pane, *playhead);
    }
  }
  painter.setClipping(false);
}

void paintPath(QPainter& painter, const TimelineLayout& layout, const Pane& pane,
               const std::vector<trace::TaskRecord>& path, const Session& session) {
  const trace::RunIndex& run = *pane.run;
  const trace::Window window = layout.windowOf(run, layout.tracks.width());
  const trace::Time pixel = (window.to - window.from) / window.pixels;
  const auto endingAfter = [&](auto from, trace::Time time) {
    return std::ranges::upper_bound(from, path.end(), time, {}, &trace::TaskRecord::ended);
  };
  auto task = endingAfter(path.begin(), window.from);
  task -= task == path.begin() ? 0 : 1;
  painter.setClipRect(pane.topArea.united(pane.unitArea));
  std::optional<QPointF> before;
  for (bool past = false; task != path.end() && !past;
       task = endingAfter(task + 1, task->ended + pixel)) {
    past = task->started > window.to;
    QRectF box = layout.rectOf(TaskPick{pane.run, *task});
    if (box.isEmpty()) {
      before.reset();
      continue;
    }
    const double grow = std::max(0.0, thinnestPathTask - box.height()) / 2;
    box.adjust(0, -grow, 0, grow);
    if (before) {
      painter.setPen(theme().muted);
      painter.drawLine(*before,
                       {std::min(box.left(), layout.tracks.right() + 100.0), box.center().y()});
    }
    const QColor color = kindColor(session.colorIndex(run, task->kind));
    painter.fillRect(box, color);
    if (box.width() >= thinnestPathTask) {
      painter.setPen(theme().text);
      painter.drawRect(box);
    }
    const QRectF inside = box.intersected(layout.tracks).adjusted(3, 0, -3, 0);
    if (box.height() >= layout.lineHeight - 2 && inside.width() > 2 * layout.lineHeight) {
      painter.setPen(inkOn(color));
      painter.drawText(inside, Qt::AlignVCenter | Qt::TextSingleLine,
                       text(run.kind_name(task->kind)));
    }
    before = {box.right(), box.center().y()};
  }
  painter.setClipping(false);
}

}  // namespace cagtp::ui
