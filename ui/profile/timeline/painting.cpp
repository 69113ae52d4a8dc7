#include "ui/profile/timeline/painting.hpp"

#include <QPainter>
#include <cmath>

#include "engine/profiler/analysis/answers.hpp"
#include "engine/profiler/index/block_cells.hpp"
#include "ui/common/run_text.hpp"
#include "ui/common/theme.hpp"
#include "ui/common/widgets.hpp"
#include "ui/profile/timeline/labels.hpp"
#include "ui/profile/timeline/overlays.hpp"
#include "ui/profile/timeline/task_marks.hpp"

namespace cagtp::ui {
namespace {

constexpr int scaleWidth = 70;
constexpr std::size_t mostOverlaidCounters = 4;

QString titleOf(const Pane& pane, const Cursor& cursor) {
  const trace::RunBegin& begin = pane.run->begin();
  const QString& name = cursor.baseline().name;
  const QString baseline = pane.run != cursor.baseline().run ? ""
                           : name == text(begin.experiment)  ? "Baseline · "
                                                             : "Baseline, " + name + " · ";
  const bool launched = !pane.run->lanes().empty() || begin.mode == libraryMode;
  return baseline +
         (begin.pool && !begin.cycles ? "Pool: "
          : launched && !begin.cycles ? "Standard: "
          : begin.experiment.empty()  ? ""
                                      : text(trace::short_name(begin.experiment)) + ": ") +
         modeText(*pane.run);
}

/// Whatever is `taken` at its right is left alone.
void paintHeader(QPainter& painter, const Pane& pane, int taken, const Session& session,
                 const Cursor& cursor) {
  const trace::RunBegin& begin = pane.run->begin();
  painter.fillRect(QRect{pane.header.topLeft(), QSize{3, pane.header.height()}},
                   modeColor(begin.mode, 0));
  const QFont regular = painter.font();
  QFont bold = regular;
  bold.setBold(true);
  painter.setFont(bold);
  painter.setPen(theme().text);
  QRect title;
  painter.drawText(pane.header.adjusted(8, 0, 0, 0), Qt::AlignVCenter | Qt::TextSingleLine,
                   titleOf(pane, cursor), &title);
  painter.setFont(regular);
  QRect rest = pane.header.adjusted(title.right() + 12, 0, -6 - taken, 0);
  rest.setRight(rest.right() - paintMarkLegend(painter, rest, *pane.run));
  painter.setPen(theme().muted);
  painter.drawText(rest, Qt::AlignVCenter | Qt::TextSingleLine,
                   painter.fontMetrics().elidedText(runSummary(*pane.run, session), Qt::ElideRight,
                                                    rest.width()));
}

/// What the colours of a wait or a duration stand for, at the right of the first heading. Returns
/// the width that it takes.
int paintScale(QPainter& painter, const Pane& pane, Coloring coloring, const Cursor& cursor) {
  const auto [low, high] = scaleOf(cursor.runs(), coloring);
  const QString first = durationText(*pane.run, low) + ' ';
  const QString last = ' ' + durationText(*pane.run, high);
  const QFontMetrics metrics = painter.fontMetrics();
  QRect box = pane.header.adjusted(0, 0, -6, 0);
  const int ramp = box.right() - metrics.horizontalAdvance(last) - scaleWidth;
  box.setLeft(ramp - metrics.horizontalAdvance(first));
  painter.setPen(theme().text);
  painter.drawText(box, Qt::AlignVCenter, first);
  painter.drawText(box, Qt::AlignVCenter | Qt::AlignRight, last);
  for (int x = 0; x < scaleWidth; ++x) {
    painter.fillRect(ramp + x, box.top() + 4, 1, box.height() - 8,
                     rampColor(x / (scaleWidth - 1.0)));
  }
  return box.width() + 12;
}

/// Each counter fills the band's height. The first is an area, and any others are lines over it.
void paintCounters(QImage& image, const TimelineLayout& layout, const Pane& pane,
                   const Band& band) {
  const double ratio = image.devicePixelRatio();
  const QRect box =
      QRect{qRound(layout.tracks.left() * ratio), qRound(band.top * ratio),
            qRound(layout.tracks.width() * ratio), qRound((band.height - 1) * ratio)} &
      image.rect();
  const trace::Window window = layout.windowOf(*pane.run, box.width());
  const trace::Time end = pane.run->origin() + pane.run->last();
  const double shown =
      static_cast<double>(end - window.from) / static_cast<double>(window.to - window.from);
  for (std::size_t index = 0;
       index < std::min(band.counters.size(), mostOverlaidCounters) && !box.isEmpty(); ++index) {
    const CounterLine& counter = band.counters[index];
    const trace::Steps& steps = *counter.steps;
    const double scale = box.height() / std::max(steps.highest() - steps.lowest(), 1e-300);
    std::vector<int> tops;
    for (const double mean :
         steps.means(window.from, window.to, static_cast<std::size_t>(box.width()))) {
      const double level = static_cast<double>(tops.size()) < shown * box.width()
                               ? (mean - steps.lowest()) * scale
                               : 0;
      tops.push_back(
          box.height() -
          (level > 1e-6 ? static_cast<int>(std::clamp<double>(level + 0.5, 1, box.height())) : 0));
    }
    const QColor color = counter.number == 0   ? theme().good
                         : counter.number == 1 ? theme().muted
                                               : kindColor(counter.number - 2);
    const QRgb line = color.rgb();
    const QRgb area = mix(color, theme().sunken, 0.6).rgb();
    const QRgb background = theme().sunken.rgb();
    for (int y = 0; y < box.height(); ++y) {
      QRgb* pixel = reinterpret_cast<QRgb*>(image.scanLine(box.top() + y)) + box.left();
      int before = tops.front();
      for (const int top : tops) {
        const bool edge = y >= std::min(top, before) && y <= std::max(top, before);
        *pixel = index > 0 ? (edge ? line : *pixel) : y == top ? line : y > top ? area : background;
        ++pixel;
        before = top;
      }
    }
  }
}

void paintPeaks(QPainter& painter, const TimelineLayout& layout, const Pane& pane) {
  painter.setPen(theme().muted);
  for (const Band& band : pane.topBands) {
    if (band.key.type == LaneKey::Type::counter && band.height >= layout.lineHeight) {
      const double peak = band.counters.front().steps->highest();
      painter.drawText(QRectF{layout.tracks.left() * 1.0, band.top, layout.tracks.width() - 2.0,
                              layout.lineHeight * 1.0},
                       Qt::AlignRight,
                       "≤ " + text(units::compact(peak >= 1 ? std::ceil(peak - 1e-6) : peak)));
    }
  }
}

void paintHatched(QPainter& painter, const QRectF& rect, const QString& label) {
  painter.fillRect(rect, QBrush{theme().warning, Qt::BDiagPattern});
  const QRectF box = painter.boundingRect(rect, Qt::AlignCenter, label).adjusted(-4, -1, 4, 1);
  if (box.width() < rect.width()) {
    painter.fillRect(box, theme().surface);
    painter.setPen(theme().warning);
    painter.drawText(box, Qt::AlignCenter, label);
  }
}

void paintGaps(QPainter& painter, const TimelineLayout& layout, const Pane& pane) {
  const QRect& area = pane.unitArea;
  double painted = area.left();
  if (const trace::Forgotten& forgotten = pane.run->forgotten(); forgotten.records > 0) {
    painted = std::clamp<double>(layout.xOf(forgotten.until - pane.run->origin(), pane.run.get()),
                                 painted, area.right() + 1);
    paintHatched(painter, {QPointF{pane.topArea.topLeft()}, QPointF{painted, area.bottom() + 1.0}},
                 countText(forgotten.records, "older record") + " let go");
  }
  for (const trace::Gap& gap : pane.run->gaps()) {
    const double left =
        std::max(layout.xOf(gap.from - pane.run->origin(), pane.run.get()), painted);
    const double right =
        std::min(layout.xOf(gap.to - pane.run->origin(), pane.run.get()), area.right() + 1.0);
    if (right < left) {
      continue;
    }
    const QRectF rect{left, area.top() * 1.0, std::max(right - left, 1.0), area.height() * 1.0};
    painted = rect.right();
    paintHatched(
        painter, rect,
        countText(gap.dropped, trace::has_blocks(*pane.run) ? "block" : "task") + " not recorded");
  }
}

void paintScrollMark(QPainter& painter, const Pane& pane, const Viewport& viewport) {
  if (const double views = pane.views(); views > 1.001) {
    const QRect& area = pane.scrolledArea();
    const double length = std::max(8.0, area.height() / views);
    const double share = std::min(1.0, viewport.laneScroll / (1 - 1 / views));
    painter.fillRect(
        QRectF{area.right() + 3.0, area.top() + share * (area.height() - length), 4, length},
        theme().muted);
  }
}

}  // namespace

QString runSummary(const trace::RunIndex& run, const Session& session) {
  QStringList parts;
  const std::optional<trace::RunEnd>& end = run.end();
  if (session.isCarried(run)) {
    parts << "from an earlier pass";
  }
  const bool whole = end && !session.wasInterrupted(run);
  const char* state = whole ? " traced" : session.isArriving(run) ? " so far" : ", cut short";
  parts << durationText(run, trace::length_of(run)) + state;
  // What a recording has dropped is blocks.
  const std::uint64_t droppedTasks = trace::has_blocks(run) ? 0 : run.dropped();
  const std::uint64_t tasks = end ? end->tasks : run.task_count() + droppedTasks;
  if (tasks > 0 || run.begin().pool) {
    parts << countText(tasks, "task");
  } else {
    std::uint64_t spans = 0;
    for (const trace::SpanName& name : run.span_names()) {
      spans += name.spans;
    }
    parts << countText(spans, "span");
  }
  if (run.dropped() > 0) {
    parts << countText(run.dropped()) + " not recorded";
  }
  if (end && end->clock_error > 0) {
    parts << "clock error ±" + durationText(run, end->clock_error);
  }
  if (run.unknown_spans() > 0) {
    parts << countText(run.unknown_spans(), "span") + " lost";
  }
  for (std::size_t device = 0; device < run.begin().devices.size(); ++device) {
    parts << deviceText(run, device);
  }
  return parts.join("  ·  ");
}

void paintTracks(QImage& image, const QFont& font, const TimelineLayout& layout,
                 const Viewport& viewport, const Session& session, const Cursor& cursor) {
  image.fill(theme().surface);
  for (const Pane& pane : layout.panes) {
    const trace::RunIndex& run = *pane.run;
    const Palette palette{run, viewport.coloring, session, cursor};
    const auto topCaptions = rasterize(image, layout, run, palette, pane.topBands, pane.topArea);
    const auto spanCaptions = rasterize(image, layout, run, palette, pane.spanBands, pane.spanArea);
    const auto unitCaptions = rasterize(image, layout, run, palette, pane.unitBands, pane.unitArea);
    for (const Band& band : pane.topBands) {
      paintCounters(image, layout, pane, band);
    }

    QPainter painter{&image};
    painter.setFont(font);
    paintCaptions(painter, run, topCaptions, pane.topArea);
    paintCaptions(painter, run, spanCaptions, pane.spanArea);
    paintCaptions(painter, run, unitCaptions, pane.unitArea);
    paintPeaks(painter, layout, pane);
    if (const std::vector<trace::TaskRecord>* path = cursor.pathOf(run)) {
      paintPath(painter, layout, pane, *path, session);
    }
    paintGaps(painter, layout, pane);
    if (!pane.ruler.isEmpty()) {
      paintRuler(painter, layout, pane);
    }
    painter.fillRect(pane.header, theme().window);
    const bool scaled = viewport.coloring != Coloring::kind && &pane == &layout.panes.front();
    paintHeader(painter, pane, scaled ? paintScale(painter, pane, viewport.coloring, cursor) : 0,
                session, cursor);
    paintBandLabels(painter, layout, pane.topBands, pane.topArea);
    paintBandLabels(painter, layout, pane.spanBands, pane.spanArea);
    paintUnitLabels(painter, layout, pane);
    paintScrollMark(painter, pane, viewport);
    if (run.begin().mode == libraryMode && pane.unitArea.height() >= layout.lineHeight) {
      paintHint(painter, pane.unitArea, tasklessText(run));
    } else if (run.end() && pane.topBands.empty() && pane.spanBands.empty() && pane.units.empty()) {
      paintHint(painter, pane.unitArea,
                "Nothing was recorded: no task, kernel, copy, call or range.");
    }
  }
}

}  // namespace cagtp::ui
