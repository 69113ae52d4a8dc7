#include "ui/profile/timeline/labels.hpp"

#include <QPainter>
#include <QStaticText>
#include <cmath>
#include <map>
#include <tuple>

#include "ui/common/run_text.hpp"
#include "ui/common/theme.hpp"
#include "ui/profile/timeline/task_marks.hpp"

namespace cagtp::ui {
namespace {

constexpr int tickSpacing = 96;
constexpr int captionStep = 8;  // captions are cut to a multiple of this, so that many are alike
constexpr std::size_t shortestCaption = 16;
constexpr std::size_t longestCaption = 300;
constexpr int indent = 8;

QString captionText(const trace::RunIndex& run, const Caption& caption, int letters) {
  return caption.task ? text(run.kind_name(caption.name)) + (caption.marked ? " (failed)" : "")
                      : nameText(run.span_names()[caption.name].text,
                                 std::clamp<std::size_t>(letters, shortestCaption, longestCaption));
}

}  // namespace

std::vector<RulerTick> rulerTicks(const TimelineLayout& layout, const Pane& pane,
                                  const QFontMetrics& metrics) {
  const trace::RunIndex& run = *pane.run;
  const QRect& ruler = pane.ruler;
  const trace::Time from = layout.timeAt(ruler.left(), &run);
  const trace::Time to = layout.timeAt(ruler.right() + 1, &run);
  const double rough = std::max(1.0, static_cast<double>(to - from) * tickSpacing *
                                         (run.begin().cycles ? 1.5 : 1) / ruler.width());
  const double decade = std::pow(10, std::floor(std::log10(rough)));
  const double multiple = rough <= decade       ? 1
                          : rough <= 2 * decade ? 2
                          : rough <= 5 * decade ? 5
                                                : 10;
  const trace::Time step = std::llround(decade * multiple);
  const trace::Time magnitude = std::max(-from, to);

  const trace::Time first =
      std::llround(std::ceil(static_cast<double>(from) / static_cast<double>(step)));
  std::vector<RulerTick> ticks;
  for (trace::Time time = first * step; layout.xOf(time, &run) <= ruler.right(); time += step) {
    const double x = std::round(layout.xOf(time, &run));
    const QString label = instantText(run, time, magnitude, step);
    const QRectF box{x + 4, ruler.top() * 1.0, metrics.horizontalAdvance(label) + 1.0,
                     ruler.height() * 1.0};
    ticks.push_back({x, box, box.right() <= ruler.right() + 9 ? label : QString{}});
  }
  return ticks;
}

void paintRuler(QPainter& painter, const TimelineLayout& layout, const Pane& pane) {
  painter.setPen(theme().muted);
  for (const auto& [x, box, label] : rulerTicks(layout, pane, painter.fontMetrics())) {
    painter.fillRect(QRectF{x, box.top() + 4, 1, box.height() - 4}, theme().line);
    painter.drawText(box, Qt::AlignVCenter, label);
  }
}

void paintCaptions(QPainter& painter, const trace::RunIndex& run,
                   const std::vector<Caption>& captions, const QRect& area) {
  const QFontMetrics metrics = painter.fontMetrics();
  std::map<std::tuple<bool, bool, std::uint32_t, int>, QStaticText> texts;
  QRegion taken;
  painter.setClipRect(area);
  for (const Caption& caption : captions) {
    QRectF rect = caption.rect;
    if (caption.marked && !caption.task) {
      painter.fillRect(rect, QBrush{mix(theme().bad, caption.background, 0.4), Qt::BDiagPattern});
    }
    if (caption.marks != 0) {
      rect.adjust(paintTaskMarks(painter, rect, caption.marks, inkOn(caption.background)), 0, 0, 0);
    }
    const int width = static_cast<int>(rect.width() - 4) / captionStep * captionStep;
    const QRect middle{qRound(rect.left()), qRound(rect.center().y()), width, 1};
    if (width < 3 * captionStep || rect.height() < metrics.height() - 2 ||
        taken.intersects(middle)) {
      continue;
    }
    if (caption.overlaid) {
      taken += middle;
    }
    const auto [known, added] =
        texts.try_emplace({caption.task, caption.marked, caption.name, width});
    if (added) {
      known->second.setTextFormat(Qt::PlainText);
      known->second.setText(metrics.elidedText(
          captionText(run, caption, width / std::max(metrics.averageCharWidth(), 1) + 4),
          Qt::ElideRight, width));
    }
    painter.setPen(inkOn(caption.background));
    painter.drawStaticText(middle.left() + 3, qRound(rect.center().y() - metrics.height() / 2.0),
                           known->second);
  }
  painter.setClipping(false);
}

void paintBandLabels(QPainter& painter, const TimelineLayout& layout,
                     const std::vector<Band>& bands, const QRect& area) {
  painter.setClipRect(area.adjusted(-area.left(), -2, 0, 2));
  for (const Band& band : bands) {
    const double top = std::max<double>(band.top, area.top());
    const double height = std::min<double>(band.top + band.height - top, layout.lineHeight + 2);
    if (band.pinned) {
      painter.fillRect(QRectF{0, band.top, 3, band.height - 1}, theme().accent);
    }
    if (height < layout.lineHeight - 4) {
      continue;
    }
    const QRectF place{6.0 + (band.indented ? indent : 0), top,
                       layout.tracks.left() - 10.0 - (band.indented ? indent : 0), height};
    const bool heading = band.rows.empty() && band.counters.empty();
    painter.setPen(heading || band.pinned ? theme().text : theme().muted);
    painter.drawText(place, Qt::AlignVCenter | Qt::TextDontClip | Qt::TextSingleLine,
                     painter.fontMetrics().elidedText(band.label, Qt::ElideRight,
                                                      qRound(place.width()) - (band.open ? 8 : 0)));
    if (band.open) {
      painter.drawText(place, Qt::AlignVCenter | Qt::AlignRight | Qt::TextDontClip,
                       *band.open ? "▾" : "▸");
    }
  }
  painter.setClipping(false);
}

void paintUnitLabels(QPainter& painter, const TimelineLayout& layout, const Pane& pane) {
  const QRect& area = pane.unitArea;
  const double width = layout.tracks.left() - 12.0;
  painter.setClipRect(area.adjusted(-area.left(), 0, 0, 0));
  painter.setPen(theme().muted);
  double free = area.top() - 1;
  for (const Band& band : pane.unitBands) {
    const bool roomy = band.height >= layout.lineHeight;
    if (band.beginsDevice || (roomy && band.rows.size() > 1)) {
      painter.fillRect(QRectF{0, std::floor(band.top) - 1, area.right() + 1.0, 1},
                       band.beginsDevice ? theme().text : theme().line);
    }
    const double top = std::max<double>(band.top, area.top());
    const double height = roomy ? std::min(band.top + band.height - top,
                                           std::max(band.rows[0].height, 1.0 * layout.lineHeight))
                                : layout.lineHeight;
    if (top >= free && height >= layout.lineHeight - 1 &&
        (roomy || top + height <= area.bottom() + 3)) {
      painter.drawText(QRectF{6, top, width, height}, Qt::AlignVCenter, band.label);
      free = top + (roomy ? 0 : layout.lineHeight * 1.3);
    }
    for (const Row& row : band.rows) {
      if (row.worker != nullptr && row.height >= layout.lineHeight - 2 &&
          pane.run->device(row.worker->device).gpu) {
        painter.drawText(QRectF{6, row.top, width + 2, row.height},
                         Qt::AlignVCenter | Qt::AlignRight, QString{"w%1"}.arg(row.worker->worker));
      }
    }
  }
  painter.setClipping(false);
}

}  // namespace cagtp::ui
