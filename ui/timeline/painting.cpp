#include "ui/timeline/painting.hpp"

#include <QPainter>
#include <array>
#include <cmath>
#include <span>

#include "ui/common/text.hpp"
#include "ui/common/theme.hpp"
#include "ui/common/widgets.hpp"
#include "ui/timeline/raster.hpp"

namespace cagtp::ui {
namespace {

constexpr std::size_t mostRowsInPixel = 48;  // beyond that, an even sample stands for them
constexpr double namedWidth = 34;
constexpr int mostMarkedTasks = 1000;
constexpr int tickSpacing = 96;

/// Spans are muted, so that the strong colours always mean task kinds.
QColor spanColor(const trace::Span& span) {
  static constexpr std::array<QRgb, 4> colors{0x8b95a3, 0xa394c4, 0x6fa8a0, 0xbfa27a};
  const QColor base{colors[static_cast<std::size_t>(span.category) % colors.size()]};
  return mix(base, theme().surface, span.name % 3 * 0.14);
}

struct Name {
  QRectF rect;
  QString text;
  QRgb background;
};

/// Writes the tasks and spans of one pane straight into the image.
class LaneRaster {
 public:
  LaneRaster(QImage& image, const TimelineLayout& layout, const Pane& pane, const Session& session)
      : image_(image),
        layout_(layout),
        run_(*pane.run),
        ratio_(image.devicePixelRatio()),
        left_(qRound(layout.tracks.left() * ratio_)),
        window_(layout.windowOf(
            run_, std::min(qRound(layout.tracks.width() * ratio_), image.width() - left_))),
        line_(std::max(window_.pixels, 0)) {
    for (std::size_t kind = 0; kind < run_.kinds().size(); ++kind) {
      kindColors_.push_back(kindColor(session.colorIndex(run_, kind)).rgb());
    }
    for (std::uint32_t index = 0; index < spanColors_.size(); ++index) {
      const auto category = static_cast<trace::Span::Category>(index / 3);
      spanColors_[index] = spanColor({.name = index % 3, .category = category}).rgb();
    }
  }

  /// Returns the names of the items that have room for one.
  std::vector<Name> draw(const std::vector<Band>& bands, const QRect& area) {
    std::vector<Row> rows;
    for (const Band& band : bands) {
      rows.insert(rows.end(), band.rows.begin(), band.rows.end());
    }
    const int ceiling = pixelOf(area.top());
    const int floor = std::min(pixelOf(area.bottom() + 1), image_.height());
    for (std::size_t first = 0; first < rows.size() && window_.pixels > 0;) {
      const int top = pixelOf(rows[first].top);
      std::size_t end = first + 1;
      while (end < rows.size() && pixelOf(rows[end].top) == top) {
        ++end;
      }
      const Row& last = rows[end - 1];
      int bottom = std::max(top + 1, pixelOf(last.top + last.height));
      if (last.height >= 6 && end < rows.size() && pixelOf(rows[end].top) == bottom) {
        --bottom;
      }
      if (std::max(top, ceiling) < std::min(bottom, floor)) {
        drawLine(std::span{rows}.subspan(first, end - first), std::max(top, ceiling),
                 std::min(bottom, floor));
      }
      first = end;
    }
    return std::exchange(names_, {});
  }

 private:
  [[nodiscard]] int pixelOf(double y) const {
    return static_cast<int>(std::floor(y * ratio_ + 1e-6));
  }

  [[nodiscard]] QRgb colorOf(const trace::TaskRecord& task) const {
    return (task.flags & trace::TaskRecord::failed) != 0 ? theme().text.rgb()
                                                         : kindColors_[task.kind];
  }
  [[nodiscard]] QRgb colorOf(const trace::Span& span) const {
    return spanColors_[static_cast<std::size_t>(span.category) % 4 * 3 + span.name % 3];
  }
  [[nodiscard]] QString nameOf(const trace::TaskRecord& task) const {
    return text(run_.kind_name(task.kind)) +
           ((task.flags & trace::TaskRecord::failed) != 0 ? " (failed)" : "");
  }
  [[nodiscard]] QString nameOf(const trace::Span& span) const { return text(run_.name_of(span)); }

  void drawLine(std::span<const Row> rows, int top, int bottom) {
    // Rows that begin in one pixel are either thinner than it, or lie on top of one another.
    const bool overlaid = rows.front().height * ratio_ >= 2;
    const std::size_t stride = overlaid ? 1 : (rows.size() + mostRowsInPixel - 1) / mostRowsInPixel;
    double weight = 0;
    bool used = false;
    for (std::size_t index = 0; index < rows.size(); index += stride) {
      const Row& row = rows[index];
      weight = overlaid ? row.height : weight + row.height;
      used = used || row.worker != nullptr || row.spans != nullptr;
      if (row.worker != nullptr) {
        add(row.worker->tasks, row);
      } else if (row.spans != nullptr) {
        add(*row.spans, row);
      }
    }
    const auto pixels = [&](int y) { return reinterpret_cast<QRgb*>(image_.scanLine(y)) + left_; };
    line_.flush(pixels(top), weight, overlaid ? 0.4 : 0.2,
                (used ? theme().sunken : theme().surface).rgb());
    for (int y = top + 1; y < bottom; ++y) {
      std::copy_n(pixels(top), window_.pixels, pixels(y));
    }
  }

  template <class Item>
  void add(const trace::Lane<Item>& lane, const Row& row) {
    const bool tall = row.height >= 2;
    const bool named = row.height >= layout_.lineHeight - 2;
    lane.sample(window_, [&](const trace::Slice& slice) {
      const Item& item = lane.items()[slice.item];
      const QRgb color = colorOf(item);
      const double width = slice.right - slice.left;
      if (tall && width >= 5) {
        // Whole pixels, less one, so that items that touch can be told apart.
        line_.add(std::round(slice.left), std::round(slice.right) - 1, row.height, color);
      } else {
        const double extent = std::max(width, 0.01);
        line_.add(slice.left, slice.left + extent, row.height * std::max(slice.busy, 0.01) / extent,
                  color);
      }
      if (!named) {
        return;
      }
      const double left = std::max(slice.left, 0.0) / ratio_;
      const double right = std::min<double>(slice.right, window_.pixels) / ratio_;
      if (right - left >= namedWidth) {
        names_.push_back({{layout_.tracks.left() + left + 3, row.top, right - left - 6, row.height},
                          nameOf(item),
                          color});
      }
    });
  }

  QImage& image_;
  const TimelineLayout& layout_;
  const trace::RunIndex& run_;
  double ratio_;
  int left_;
  trace::Window window_;
  Scanline line_;
  std::vector<QRgb> kindColors_;
  std::array<QRgb, 12> spanColors_{};
  std::vector<Name> names_;
};

void paintNames(QPainter& painter, const std::vector<Name>& names, const QRect& area) {
  painter.setClipRect(area);
  QRegion taken;
  for (const Name& name : names) {
    const QRect middle{qRound(name.rect.left()), qRound(name.rect.center().y()),
                       qRound(name.rect.width()), 1};
    if (taken.intersects(middle)) {
      continue;
    }
    taken += middle;
    painter.setPen(inkOn(name.background));
    painter.drawText(name.rect, Qt::AlignVCenter | Qt::TextSingleLine,
                     painter.fontMetrics().elidedText(name.text, Qt::ElideRight,
                                                      static_cast<int>(name.rect.width())));
  }
  painter.setClipping(false);
}

void paintRuler(QPainter& painter, const TimelineLayout& layout, const Viewport& viewport) {
  const double rough = std::max(1.0, viewport.span * tickSpacing / layout.ruler.width());
  const double decade = std::pow(10, std::floor(std::log10(rough)));
  const double multiple = rough <= decade       ? 1
                          : rough <= 2 * decade ? 2
                          : rough <= 5 * decade ? 5
                                                : 10;
  const trace::Time step = std::llround(decade * multiple);
  const trace::Time magnitude = std::llround(std::max(-viewport.from, viewport.to()));

  const trace::Time first = std::llround(std::ceil(viewport.from / static_cast<double>(step)));
  for (trace::Time time = first * step; layout.xOf(time) <= layout.ruler.right(); time += step) {
    const double x = std::round(layout.xOf(time));
    painter.fillRect(QRectF{x, 4, 1, layout.ruler.height() - 4.0}, theme().line);
    const QString label = instantText(time, magnitude, step);
    if (x + 4 + painter.fontMetrics().horizontalAdvance(label) <= layout.ruler.right() + 8) {
      painter.setPen(theme().muted);
      painter.drawText(QRectF{x + 4, 0, 200, layout.ruler.height() * 1.0}, Qt::AlignVCenter, label);
    }
  }
}

void paintHeader(QPainter& painter, const Pane& pane, const Session& session) {
  const trace::RunBegin& begin = pane.run->begin();
  painter.fillRect(pane.header, theme().window);
  painter.fillRect(QRect{pane.header.topLeft(), QSize{3, pane.header.height()}},
                   modeColor(begin.mode, 0));
  const QFont regular = painter.font();
  QFont bold = regular;
  bold.setBold(true);
  painter.setFont(bold);
  painter.setPen(theme().text);
  QRect title;
  painter.drawText(pane.header.adjusted(8, 0, 0, 0), Qt::AlignVCenter | Qt::TextSingleLine,
                   (begin.pool ? "Pool: " : "Standard: ") + text(begin.mode), &title);
  painter.setFont(regular);
  painter.setPen(theme().muted);
  const QRect rest = pane.header.adjusted(title.right() + 12, 0, -6, 0);
  painter.drawText(rest, Qt::AlignVCenter | Qt::TextSingleLine,
                   painter.fontMetrics().elidedText(runSummary(*pane.run, session), Qt::ElideRight,
                                                    rest.width()));
}

void paintSpanLabels(QPainter& painter, const TimelineLayout& layout, const Pane& pane,
                     const Viewport& viewport) {
  painter.setPen(theme().muted);
  for (const Band& band : pane.spanBands) {
    if (band.height < layout.lineHeight - 4) {
      continue;
    }
    const QRectF place{6, band.top, layout.tracks.left() - 12.0,
                       std::min<double>(band.height, layout.lineHeight + 2)};
    painter.drawText(place, Qt::AlignVCenter | Qt::TextDontClip, band.label);
    if (band.rows.size() > 1 && band.category) {
      painter.drawText(place, Qt::AlignVCenter | Qt::AlignRight | Qt::TextDontClip,
                       viewport.expanded.contains(*band.category) ? "▾" : "▸");
    }
  }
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

void paintGaps(QPainter& painter, const TimelineLayout& layout, const Pane& pane) {
  const QRect& area = pane.unitArea;
  double painted = area.left();
  for (const trace::Gap& gap : pane.run->gaps()) {
    const double left = std::max(layout.xOf(gap.from - pane.run->origin()), painted);
    const double right = std::min(layout.xOf(gap.to - pane.run->origin()), area.right() + 1.0);
    if (right < left) {
      continue;
    }
    const QRectF rect{left, area.top() * 1.0, std::max(right - left, 1.0), area.height() * 1.0};
    painted = rect.right();
    painter.fillRect(rect, QBrush{theme().warning, Qt::BDiagPattern});
    const QString label = countText(gap.dropped, "task") + " not recorded";
    QRectF box = painter.boundingRect(rect, Qt::AlignCenter, label).adjusted(-4, -1, 4, 1);
    if (box.width() < rect.width()) {
      painter.fillRect(box, theme().surface);
      painter.setPen(theme().warning);
      painter.drawText(box, Qt::AlignCenter, label);
    }
  }
}

void paintScrollMark(QPainter& painter, const Pane& pane, const Viewport& viewport) {
  if (viewport.laneZoom > 1) {
    const QRect& area = pane.unitArea;
    const double length = std::max(8.0, area.height() / viewport.laneZoom);
    const double share = viewport.laneScroll / (1 - 1 / viewport.laneZoom);
    painter.fillRect(
        QRectF{area.right() + 3.0, area.top() + share * (area.height() - length), 3, length},
        theme().muted);
  }
}

void paintTag(QPainter& painter, QRectF box, const QString& label) {
  painter.fillRect(box, theme().text);
  painter.setPen(theme().surface);
  painter.drawText(box, Qt::AlignCenter, label);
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

}  // namespace

QString runSummary(const trace::RunIndex& run, const Session& session) {
  QStringList parts;
  const std::optional<trace::RunEnd>& end = run.end();
  if (session.isCarried(run)) {
    parts << "from an earlier pass";
  }
  const bool whole = end && !session.wasInterrupted(run);
  const char* state = whole ? " traced" : session.isArriving(run) ? " so far" : ", cut short";
  parts << durationText(run.last()) + state;
  if (run.begin().mode != libraryMode) {
    parts << countText(end ? end->tasks : run.task_count() + run.dropped(), "task");
  }
  if (run.dropped() > 0) {
    parts << countText(run.dropped()) + " not recorded";
  }
  if (end && end->clock_error > 0) {
    parts << "clock error ±" + durationText(end->clock_error);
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
                 const Viewport& viewport, const Session& session) {
  image.fill(theme().surface);
  for (const Pane& pane : layout.panes) {
    LaneRaster raster{image, layout, pane, session};
    const std::vector<Name> spanNames = raster.draw(pane.spanBands, pane.spanArea);
    const std::vector<Name> taskNames = raster.draw(pane.unitBands, pane.unitArea);

    QPainter painter{&image};
    painter.setFont(font);
    paintNames(painter, spanNames, pane.spanArea);
    paintNames(painter, taskNames, pane.unitArea);
    paintGaps(painter, layout, pane);
    paintHeader(painter, pane, session);
    paintSpanLabels(painter, layout, pane, viewport);
    if (pane.run->begin().mode == libraryMode) {
      paintHint(painter, pane.unitArea, libraryText(*pane.run));
    } else {
      paintUnitLabels(painter, layout, pane);
      paintScrollMark(painter, pane, viewport);
    }
  }
  QPainter painter{&image};
  painter.setFont(font);
  paintRuler(painter, layout, viewport);
}

void paintCursor(QPainter& painter, const TimelineLayout& layout, const Cursor& cursor) {
  if (const auto* unit = std::get_if<UnitPick>(&cursor.selection())) {
    paintSelectedUnit(painter, layout, *unit);
  }
  painter.setClipRect(layout.tracks.united(layout.ruler).adjusted(-2, 0, 2, 0));
  if (const QRectF item = layout.rectOf(cursor.selection()); !item.isEmpty()) {
    paintOutline(painter, item);
  } else if (const auto* pick = std::get_if<TilePick>(&cursor.selection())) {
    paintTasksOfTile(painter, layout, pick->tile);
  }
  const std::optional<trace::Time> playhead = cursor.playhead();
  const double x = playhead ? std::round(layout.xOf(*playhead)) : -1;
  if (playhead && x >= layout.tracks.left() && x <= layout.tracks.right() + 1) {
    painter.fillRect(QRectF{x, 0, 1, layout.tracks.bottom() + 1.0}, theme().text);
    const trace::Time perPixel = layout.timeAt(x + 1) - layout.timeAt(x);
    const QString label = instantText(*playhead, *playhead, perPixel);
    const double width = painter.fontMetrics().horizontalAdvance(label) + 8;
    paintTag(
        painter,
        {std::min(x, layout.tracks.right() + 1 - width), 2, width, layout.ruler.height() - 4.0},
        label);
  }
  painter.setClipping(false);
}

}  // namespace cagtp::ui
