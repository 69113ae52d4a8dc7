#include "ui/profile/timeline/layout.hpp"

#include <algorithm>
#include <cmath>

namespace cagtp::ui {
namespace {

constexpr double reachPixels = 3;
constexpr int rightMargin = 8;
constexpr double thinnestSpanRow = 3;
constexpr double modestShare = 0.45;  // of a pane, the most for bands that do not insist
constexpr double roomyLines = 4;      // the height of a lane where there is room for it

/// Rows share a band evenly, leaving a pixel between bands that can spare it. The rows of a closed
/// category that would be too thin to see lie on top of one another instead.
void place(Band& band, double top, double height) {
  band.top = top;
  band.height = height;
  const double usable = height >= 5 ? height - 1 : height;
  const double each = usable / static_cast<double>(std::max<std::size_t>(band.rows.size(), 1));
  const bool overlaid = (band.key.type == LaneKey::Type::category ||
                         band.key.type == LaneKey::Type::side || band.ofBlocks) &&
                        each < thinnestSpanRow;
  for (Row& row : band.rows) {
    row.top = top;
    row.height = overlaid ? usable : each;
    top += overlaid ? 0 : each;
  }
}

/// Places bands from `top` down, and returns their area.
QRect stack(std::vector<Band>& bands, const QRect& body, int top, const auto& heightOf) {
  double y = top;
  for (Band& band : bands) {
    const double height = heightOf(band);
    place(band, y, height >= 5 ? std::floor(height) : height);
    y += band.height;
  }
  return {body.left(), top, body.width(),
          bands.empty() ? 0 : static_cast<int>(std::ceil(y)) - top + 1};
}

double linesOf(const std::vector<Band>& bands) {
  double lines = 0;
  for (const Band& band : bands) {
    lines += band.lines;
  }
  return lines;
}

void keepInView(std::vector<Band>& bands, const QRect& area) {
  std::erase_if(bands, [&](const Band& band) {
    return band.top + band.height <= area.top() || band.top >= area.bottom() + 1;
  });
}

const std::vector<Band>& bandsAt(const Pane& pane, double y) {
  return y < pane.spanArea.top()   ? pane.topBands
         : y < pane.unitArea.top() ? pane.spanBands
                                   : pane.unitBands;
}

/// Whether labels are other people's names, which need more room than "SM 17".
bool hasNamedLanes(const trace::RunPtr& run) {
  const auto& tracks = run->tracks();
  const auto staged = [](const auto& track) {
    return track.first.category == trace::Span::Category::stage;
  };
  return !run->counters().empty() ||
         (!tracks.empty() &&
          ((run->lanes().empty() && !run->begin().pool) || std::ranges::any_of(tracks, staged)));
}

}  // namespace

TimelineLayout::TimelineLayout(const std::vector<trace::RunPtr>& runs, const Viewport& viewport,
                               QSize size, const QFontMetrics& metrics)
    : lineHeight(metrics.height()), viewport_(viewport) {
  const bool group = !runs.empty() && runs.front()->begin().devices.size() > 1;
  const bool named = !runs.empty() && hasNamedLanes(runs.front());
  const int narrow = metrics.horizontalAdvance(group ? "[0] CPU worker 00" : "CPU worker 00") + 16;
  const int gutter = named ? std::clamp(size.width() / 5, narrow, 7 * narrow / 3) : narrow;
  const int width = std::max(1, size.width() - gutter - rightMargin);
  ruler = {gutter, 0, width, lineHeight + 7};
  tracks = {gutter, ruler.height(), width, std::max(1, size.height() - ruler.height())};

  const int each = tracks.height() / std::max(1, static_cast<int>(runs.size()));
  int top = tracks.top();
  for (const trace::RunPtr& run : runs) {
    const int above = viewport.ownAxes && !panes.empty() ? ruler.height() : 0;
    Pane pane{.run = run,
              .header = {0, top + above, size.width(), lineHeight + 4},
              .ruler = panes.empty() ? ruler : QRect{gutter, top, width, above}};
    const QRect body{gutter, pane.header.bottom() + 2, width,
                     std::max(1, each - above - pane.header.height() - 3)};
    std::vector<Band> units = unitBands(*run);
    const double lines = body.height() / rowHeight();
    pane.topBands = topBands(run, viewport, units, lines);
    pane.spanBands = spanBands(*run, viewport, units.empty(), lines);
    if (units.empty()) {
      placeAlone(pane, body);
    } else {
      placeBesideUnits(pane, body, std::move(units));
    }
    panes.push_back(std::move(pane));
    top += each;
  }
}

void TimelineLayout::placeBesideUnits(Pane& pane, const QRect& body,
                                      std::vector<Band> units) const {
  for (const Band& unit : units) {
    pane.mostRows = std::max(pane.mostRows, unit.rows.size());
    pane.units.push_back(unit.key);
  }
  const auto count = static_cast<double>(units.size());
  const double unitsWant = count * static_cast<double>(pane.mostRows) * lineHeight * 1.5;

  // Rows too thin for their labels say nothing, so spans fold, and then the closed counters go.
  const auto crowded = [&] {
    const auto bands = std::ranges::count(pane.topBands, false, &Band::insists) +
                       std::ranges::count(pane.spanBands, false, &Band::insists);
    return static_cast<double>(bands) * (lineHeight - 2) > body.height() * modestShare;
  };
  if (crowded()) {
    foldBySide(pane.spanBands);
  }
  if (crowded()) {
    std::erase_if(pane.topBands, [](const Band& band) { return !band.insists; });
  }

  // Bands that insist take room from the units. The others get a line, and what is left over.
  double modest = 0;
  double modestLines = 0;
  double insistedLines = 0;
  for (const std::vector<Band>* bands : {&pane.topBands, &pane.spanBands}) {
    for (const Band& band : *bands) {
      modest += band.insists ? 0 : 1;
      (band.insists ? insistedLines : modestLines) += band.lines;
    }
  }
  const double compact = std::clamp<double>(body.height() * modestShare / std::max(modest, 1.0),
                                            lineHeight - 4, lineHeight + 1);
  const double free = body.height() - compact * modest;
  const double insisted = std::clamp(free - std::min(unitsWant, body.height() * 0.25), 0.0,
                                     insistedLines * rowHeight());
  const double growth = std::clamp(
      (free - insisted - unitsWant) / std::max(modestLines * rowHeight() - compact * modest, 1.0),
      0.0, 1.0);
  const auto heightOf = [&](const Band& band) {
    return band.insists ? insisted * band.lines / insistedLines + 1e-6
                        : compact + (band.lines * rowHeight() - compact) * growth;
  };
  pane.topArea = stack(pane.topBands, body, body.top(), heightOf);
  pane.spanArea = stack(pane.spanBands, body, pane.topArea.bottom() + 1, heightOf);
  pane.unitArea = body;
  pane.unitArea.setTop(std::min(pane.spanArea.bottom() + 2, body.bottom()));

  pane.unitHeight = std::min(pane.unitArea.height() * viewport_.laneZoom / count,
                             static_cast<double>(pane.mostRows) * lineHeight * roomyLines);
  pane.scrolledHeight = pane.unitHeight * count;
  double top = pane.unitArea.top() - hiddenOf(pane);
  for (Band& unit : units) {
    place(unit, top, pane.unitHeight);
    top += pane.unitHeight;
  }
  pane.unitBands = std::move(units);
  keepInView(pane.unitBands, pane.unitArea);
}

void TimelineLayout::placeAlone(Pane& pane, const QRect& body) const {
  const double topRoom = body.height() * (pane.spanBands.empty() ? 1 : 0.5);
  const double topLine = std::min(rowHeight(), topRoom / std::max(linesOf(pane.topBands), 1.0));
  pane.topArea = stack(pane.topBands, body, body.top(),
                       [&](const Band& band) { return band.lines * topLine; });
  pane.scrolledHeight = linesOf(pane.spanBands) * rowHeight();
  const int top = pane.topArea.bottom() + 1;
  pane.spanArea = {body.left(), top, body.width(),
                   std::min(qRound(pane.scrolledHeight), body.bottom() + 1 - top)};
  stack(pane.spanBands, body, top - qRound(hiddenOf(pane)),
        [&](const Band& band) { return band.lines * rowHeight(); });
  keepInView(pane.spanBands, pane.spanArea);
  pane.unitArea = body;
  pane.unitArea.setTop(pane.spanArea.bottom() + 1);
}

double TimelineLayout::hiddenOf(const Pane& pane) const {
  return std::min(viewport_.laneScroll * pane.scrolledHeight,
                  std::max(0.0, pane.scrolledHeight - pane.scrolledArea().height()));
}

double TimelineLayout::views() const {
  double most = 1;
  for (const Pane& pane : panes) {
    most = std::max(most, pane.views());
  }
  return most;
}

double TimelineLayout::scaleOf(const trace::RunIndex* run) const {
  const auto length = [](const trace::RunIndex& each) {
    return static_cast<double>(std::max<trace::Time>(each.last(), 1));
  };
  return viewport_.ownAxes && run != nullptr && !panes.empty()
             ? length(*run) / length(*panes.front().run)
             : 1;
}

trace::Range TimelineLayout::rangeOf(const trace::RunIndex* run) const {
  const double scale = scaleOf(run);
  const trace::Time from = std::llround(viewport_.from * scale);
  return {from, from + std::max<trace::Time>(std::llround(viewport_.span * scale), 1)};
}

double TimelineLayout::xOf(trace::Time time, const trace::RunIndex* run) const {
  const trace::Range range = rangeOf(run);
  return tracks.left() + static_cast<double>(time - range.from) * tracks.width() /
                             static_cast<double>(range.length());
}

trace::Time TimelineLayout::timeAt(double x, const trace::RunIndex* run) const {
  const trace::Range range = rangeOf(run);
  return range.from +
         std::llround((x - tracks.left()) * static_cast<double>(range.length()) / tracks.width());
}

trace::Window TimelineLayout::windowOf(const trace::RunIndex& run, int pixels) const {
  const trace::Range range = rangeOf(&run);
  return {run.origin() + range.from, run.origin() + range.to, pixels};
}

const Pane* TimelineLayout::paneAt(double y) const {
  const auto found = std::ranges::find_if(panes, [y](const Pane& pane) {
    return y >= pane.header.top() - pane.ruler.height() && y < pane.unitArea.bottom() + 1;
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
  const trace::RunIndex* run = pane->run.get();
  const trace::Time time = run->origin() + timeAt(point.x(), run);
  const trace::Time reach = timeAt(point.x() + reachPixels, run) - timeAt(point.x(), run);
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
  const auto find = [&](const trace::RunPtr& run, const auto& item, const auto& holds) {
    const auto pane = std::ranges::find(panes, run, &Pane::run);
    if (pane == panes.end()) {
      return QRectF{};
    }
    for (const auto& [bands, area] : {std::pair{&pane->topBands, pane->topArea},
                                      {&pane->spanBands, pane->spanArea},
                                      {&pane->unitBands, pane->unitArea}}) {
      for (const Band& band : *bands) {
        const auto row =
            std::ranges::find_if(band.rows, [&](const Row& each) { return holds(band, each); });
        if (row != band.rows.end() && row->top + row->height > area.top() &&
            row->top <= area.bottom() + 1) {
          const double left =
              std::clamp<double>(xOf(item.started - run->origin(), run.get()), -10, 1e5);
          const double right =
              std::clamp<double>(xOf(item.ended - run->origin(), run.get()), -10, 1e5);
          return QRectF{left, row->top, std::max(right - left, 1.0), std::max(row->height, 1.0)};
        }
      }
    }
    return QRectF{};
  };
  if (const auto* pick = std::get_if<TaskPick>(&selection)) {
    const trace::TaskRecord& task = pick->task;
    return find(pick->run, task, [&](const Band& band, const Row& row) {
      return band.unit == UnitPick{task.device, task.sm} && row.worker != nullptr &&
             row.worker->worker == task.worker;
    });
  }
  if (const auto* pick = std::get_if<SpanPick>(&selection)) {
    return find(pick->run, pick->span, [&](const Band&, const Row& row) {
      return row.spans != nullptr && row.spans->find(pick->span);
    });
  }
  return {};
}

std::optional<double> TimelineLayout::shareAbove(const SpanPick& pick) const {
  const auto pane = std::ranges::find(panes, pick.run, &Pane::run);
  if (pane == panes.end() || !pane->units.empty()) {
    return std::nullopt;
  }
  const double bodyLines = (pane->unitArea.bottom() + 1 - pane->topArea.top()) / rowHeight();
  const std::vector<Band> bands = spanBands(*pick.run, viewport_, true, bodyLines);
  double above = 0;
  for (const Band& band : bands) {
    for (const Row& row : band.rows) {
      if (row.spans->find(pick.span)) {
        return above / linesOf(bands);
      }
      above += band.lines / static_cast<double>(band.rows.size());
    }
    above += band.rows.empty() ? band.lines : 0;
  }
  return std::nullopt;
}

}  // namespace cagtp::ui
