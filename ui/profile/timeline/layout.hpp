#pragma once

#include <QFontMetrics>
#include <QRect>
#include <vector>

#include "ui/profile/timeline/bands.hpp"

namespace cagtp::ui {

/// One run. Its units scroll, or else its spans if it has no units; the rest stays in place.
struct Pane {
  trace::RunPtr run;
  QRect header;
  QRect ruler;    // empty where it shares the first pane's
  QRect topArea;  // pinned lanes and counters
  QRect spanArea;
  QRect unitArea;
  std::vector<Band> topBands;
  std::vector<Band> spanBands;
  std::vector<Band> unitBands;  // these two hold only those in view
  std::vector<LaneKey> units;   // all
  double unitHeight = 0;
  std::size_t mostRows = 1;  // of any unit
  double scrolledHeight = 0;

  [[nodiscard]] const QRect& scrolledArea() const { return units.empty() ? spanArea : unitArea; }
  /// How many times as high as their place the lanes that scroll are.
  [[nodiscard]] double views() const {
    return scrolledHeight / std::max(1, scrolledArea().height());
  }
};

/// Where everything is, in widget coordinates. It points into the runs, so it is made for one
/// painting or one mouse event and is not kept.
class TimelineLayout {
 public:
  TimelineLayout(const std::vector<trace::RunPtr>& runs, const Viewport& viewport, QSize size,
                 const QFontMetrics& metrics);

  /// On that run's axis, or else on the first's.
  [[nodiscard]] double xOf(trace::Time time, const trace::RunIndex* run = nullptr) const;
  [[nodiscard]] trace::Time timeAt(double x, const trace::RunIndex* run = nullptr) const;
  /// How much of a run's time lies where the first run has one nanosecond.
  [[nodiscard]] double scaleOf(const trace::RunIndex* run) const;
  /// The window of a run that the tracks show, `pixels` wide.
  [[nodiscard]] trace::Window windowOf(const trace::RunIndex& run, int pixels) const;
  /// The most of any pane, and at least 1.
  [[nodiscard]] double views() const;

  [[nodiscard]] const Pane* paneAt(double y) const;
  [[nodiscard]] const Band* bandAt(double y) const;
  /// The task or span at a point, or within a few pixels of it.
  [[nodiscard]] Selection itemAt(QPointF point) const;
  /// Where a task or span is drawn; empty if its row is out of view.
  [[nodiscard]] QRectF rectOf(const Selection& selection) const;
  /// The share of the spans that lies above a span's track, where those scroll.
  [[nodiscard]] std::optional<double> shareAbove(const SpanPick& pick) const;

  QRect ruler;
  QRect tracks;  // right of the labels and below the ruler
  int lineHeight = 0;
  std::vector<Pane> panes;

 private:
  void placeBesideUnits(Pane& pane, const QRect& body, std::vector<Band> units) const;
  void placeAlone(Pane& pane, const QRect& body) const;
  [[nodiscard]] double hiddenOf(const Pane& pane) const;
  /// The time in view, from the run's origin.
  [[nodiscard]] trace::Range rangeOf(const trace::RunIndex* run) const;
  [[nodiscard]] double rowHeight() const { return lineHeight + 2; }

  Viewport viewport_;
};

}  // namespace cagtp::ui
