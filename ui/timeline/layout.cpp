#include "ui/timeline/layout.hpp"

#include <algorithm>
#include <cmath>
#include <map>

#include "ui/common/text.hpp"

namespace cagtp::ui {
namespace {

using Category = trace::Span::Category;

constexpr double reachPixels = 3;
constexpr int rightMargin = 8;
constexpr double thinnestSpanRow = 3;
constexpr double roomyLines = 4;  // the height of a lane where there is room for it

QString bandLabel(Category category) {
  static const QString labels[] = {"Host", "API calls", "Kernels", "Copies"};
  return labels[static_cast<std::size_t>(category) % std::size(labels)];
}

/// Rows share a band evenly, leaving a pixel between bands that can spare it. Rows of spans that
/// would be too thin to see lie on top of one another instead: a graph may use a stream a launch.
void spread(Band& band) {
  const double usable = band.height >= 5 ? band.height - 1 : band.height;
  const double each = usable / static_cast<double>(band.rows.size());
  const bool overlaid = band.category && each < thinnestSpanRow;
  double top = band.top;
  for (Row& row : band.rows) {
    row.top = top;
    row.height = overlaid ? usable : each;
    top += overlaid ? 0 : each;
  }
}

const std::vector<Band>& bandsAt(const Pane& pane, double y) {
  return y < pane.unitArea.top() ? pane.spanBands : pane.unitBands;
}

}  // namespace

TimelineLayout::TimelineLayout(const std::vector<trace::RunPtr>& runs, const Viewport& viewport,
                               QSize size, const QFontMetrics& metrics)
    : lineHeight(metrics.height()), viewport_(viewport) {
  const bool group = !runs.empty() && runs.front()->begin().devices.size() > 1;
  const int gutter = metrics.horizontalAdvance(group ? "[0] CPU worker 00" : "CPU worker 00") + 12;
  const int width = std::max(1, size.width() - gutter - rightMargin);
  ruler = {gutter, 0, width, lineHeight + 7};
  tracks = {gutter, ruler.height(), width, std::max(1, size.height() - ruler.height())};

  const int each = tracks.height() / std::max(1, static_cast<int>(runs.size()));
  int top = tracks.top();
  for (const trace::RunPtr& run : runs) {
    Pane pane{.run = run, .header = {0, top, size.width(), lineHeight + 4}};
    const QRect body{gutter, pane.header.bottom() + 2, width,
                     std::max(1, each - pane.header.height() - 3)};
    // A library's run has no lanes, only a line that says so.
    const std::vector<trace::Unit> units =
        run->begin().mode == libraryMode ? std::vector<trace::Unit>{} : run->units();
    for (const trace::Unit& unit : units) {
      pane.mostRows = std::max(pane.mostRows, unit.lanes.size());
    }
    placeSpans(pane, body,
               static_cast<double>(std::max<std::size_t>(units.size(), 1) * pane.mostRows) *
                   lineHeight * 1.5);
    pane.unitArea = body.adjusted(0, pane.spanArea.height(), 0, 0);
    placeUnits(pane, units);
    panes.push_back(std::move(pane));
    top += each;
  }
}

void TimelineLayout::placeSpans(Pane& pane, const QRect& body, double unitsWant) const {
  std::map<Category, std::vector<Row>> categories;
  for (const auto& [key, track] : pane.run->tracks()) {
    for (const trace::Lane<trace::Span>& row : track) {
      categories[key.category].push_back({.spans = &row});
    }
  }
  const double count = static_cast<double>(std::max<std::size_t>(categories.size(), 1));
  const double compact = std::min<double>(lineHeight + 1, body.height() * 0.45 / count);

  // Bands that the user expanded take room from the units. Otherwise bands get what is left over.
  const bool anyExpanded = std::ranges::any_of(
      categories, [&](const auto& entry) { return viewport_.expanded.contains(entry.first); });
  const auto extraFor = [&](Category category, const std::vector<Row>& rows) {
    const bool grows = !anyExpanded || viewport_.expanded.contains(category);
    return grows ? static_cast<double>(rows.size()) * (lineHeight + 2) - compact : 0;
  };
  const double unitsKeep = anyExpanded ? std::min(unitsWant, body.height() * 0.25) : unitsWant;
  const double spare = std::max(0.0, body.height() - unitsKeep - compact * count);
  double wanted = 0;
  for (const auto& [category, rows] : categories) {
    wanted += extraFor(category, rows);
  }

  double top = body.top();
  for (auto& [category, rows] : categories) {
    const double extra = extraFor(category, rows) * std::min(1.0, spare / std::max(wanted, 1.0));
    Band band{.top = top,
              .height = std::floor(compact + extra),
              .label = bandLabel(category),
              .category = category,
              .rows = std::move(rows)};
    spread(band);
    top += band.height;
    pane.spanBands.push_back(std::move(band));
  }
  const int height = categories.empty() ? 0 : static_cast<int>(top) - body.top() + 2;
  pane.spanArea = {body.topLeft(), QSize{body.width(), height}};
}

void TimelineLayout::placeUnits(Pane& pane, const std::vector<trace::Unit>& units) const {
  if (units.empty()) {
    return;
  }
  const auto count = static_cast<double>(units.size());
  const double view = pane.unitArea.height();
  pane.unitHeight = std::min(view * viewport_.laneZoom / count,
                             static_cast<double>(pane.mostRows) * lineHeight * roomyLines);
  const double content = pane.unitHeight * count;
  const double hidden = std::min(viewport_.laneScroll * content, std::max(0.0, content - view));

  for (std::size_t index = 0; index < units.size(); ++index) {
    const trace::Unit& unit = units[index];
    Band band{.top = pane.unitArea.top() - hidden + static_cast<double>(index) * pane.unitHeight,
              .height = pane.unitHeight,
              .label = "unused",
              .beginsDevice = index > 0 && units[index - 1].device != unit.device};
    if (band.top + band.height <= pane.unitArea.top() || band.top >= pane.unitArea.top() + view) {
      continue;
    }
    if (unit.sm) {
      band.unit = {unit.device, *unit.sm};
      band.label = unitText(*pane.run, unit.device, *unit.sm);
    }
    for (const trace::WorkerLane* lane : unit.lanes) {
      band.rows.push_back({.worker = lane});
    }
    band.rows.resize(std::max<std::size_t>(band.rows.size(), 1));
    spread(band);
    pane.unitBands.push_back(std::move(band));
  }
}

double TimelineLayout::xOf(trace::Time time) const {
  return tracks.left() + (static_cast<double>(time) - std::round(viewport_.from)) * tracks.width() /
                             std::round(viewport_.span);
}

trace::Time TimelineLayout::timeAt(double x) const {
  return std::llround(std::round(viewport_.from) +
                      (x - tracks.left()) * std::round(viewport_.span) / tracks.width());
}

trace::Window TimelineLayout::windowOf(const trace::RunIndex& run, int pixels) const {
  const trace::Time from = run.origin() + std::llround(viewport_.from);
  return {from, from + std::llround(viewport_.span), pixels};
}

const Pane* TimelineLayout::paneAt(double y) const {
  const auto found = std::ranges::find_if(panes, [y](const Pane& pane) {
    return y >= pane.header.top() && y < pane.unitArea.bottom() + 1;
  });
  return found == panes.end() ? nullptr : &*found;
}

const Band* TimelineLayout::bandAt(double y) const {
  const Pane* pane = paneAt(y);
  if (pane == nullptr) {
    return nullptr;
  }
  const std::vector<Band>& bands = bandsAt(*pane, y);
  const auto found = std::ranges::find_if(
      bands, [y](const Band& band) { return y >= band.top && y < band.top + band.height; });
  return found == bands.end() ? nullptr : &*found;
}

Selection TimelineLayout::itemAt(QPointF point) const {
  const Pane* pane = paneAt(point.y());
  if (pane == nullptr || point.x() < tracks.left()) {
    return {};
  }
  const trace::Time time = pane->run->origin() + timeAt(point.x());
  const trace::Time reach = timeAt(point.x() + reachPixels) - timeAt(point.x());
  Selection best;
  trace::Time bestDistance = reach + 1;
  const auto closer = [&](const auto* item) {
    const trace::Time distance =
        item != nullptr ? std::max({item->started - time, time - item->ended, trace::Time{0}})
                        : bestDistance;
    return std::exchange(bestDistance, std::min(distance, bestDistance)) > distance;
  };
  for (const Band& band : bandsAt(*pane, point.y())) {
    for (const Row& row : band.rows) {
      // Every row that shares the pixel is a candidate.
      if (row.top >= point.y() + 1 || row.top + row.height <= point.y()) {
        continue;
      }
      if (row.worker != nullptr) {
        if (const auto* task = row.worker->tasks.nearest(time, reach); closer(task)) {
          best = TaskPick{pane->run, *task};
        }
      } else if (row.spans != nullptr) {
        if (const auto* span = row.spans->nearest(time, reach); closer(span)) {
          best = SpanPick{pane->run, *span};
        }
      }
    }
  }
  return best;
}

QRectF TimelineLayout::rectOf(const Selection& selection) const {
  const auto find = [&](const trace::RunPtr& run, const auto& item, auto bands, auto holds) {
    const auto pane = std::ranges::find(panes, run, &Pane::run);
    if (pane == panes.end()) {
      return QRectF{};
    }
    for (const Band& band : (*pane).*bands) {
      if (const auto row = std::ranges::find_if(band.rows, holds); row != band.rows.end()) {
        const double left = std::clamp<double>(xOf(item.started - run->origin()), -10, 1e5);
        const double right = std::clamp<double>(xOf(item.ended - run->origin()), -10, 1e5);
        return QRectF{left, row->top, std::max(right - left, 1.0), std::max(row->height, 1.0)};
      }
    }
    return QRectF{};
  };
  if (const auto* pick = std::get_if<TaskPick>(&selection)) {
    const trace::TaskRecord& task = pick->task;
    return find(pick->run, task, &Pane::unitBands, [&](const Row& row) {
      return row.worker != nullptr && row.worker->device == task.device &&
             row.worker->sm == task.sm && row.worker->worker == task.worker;
    });
  }
  if (const auto* pick = std::get_if<SpanPick>(&selection)) {
    return find(pick->run, pick->span, &Pane::spanBands, [&](const Row& row) {
      const std::size_t first = row.spans->first_starting_from(pick->span.started);
      return first < row.spans->items().size() && row.spans->items()[first] == pick->span;
    });
  }
  return {};
}

}  // namespace cagtp::ui
