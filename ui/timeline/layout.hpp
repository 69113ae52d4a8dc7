#pragma once

#include <QFontMetrics>
#include <QRect>
#include <QString>
#include <optional>
#include <vector>

#include "ui/model/cursor.hpp"
#include "ui/timeline/viewport.hpp"

namespace cagtp::ui {

/// A worker's tasks or one row of spans; neither for an unused SM. It may be under a pixel high.
struct Row {
  double top = 0;
  double height = 0;
  const trace::WorkerLane* worker = nullptr;
  const trace::Lane<trace::Span>* spans = nullptr;
};

/// The rows under one label: a SM, a CPU worker or a category of spans.
struct Band {
  double top = 0;
  double height = 0;
  QString label;
  std::optional<UnitPick> unit;
  std::optional<trace::Span::Category> category;
  bool beginsDevice = false;
  std::vector<Row> rows;
};

/// One run. Its spans stay in place while its units scroll.
struct Pane {
  trace::RunPtr run;
  QRect header;
  QRect spanArea;
  QRect unitArea;
  std::vector<Band> spanBands;
  std::vector<Band> unitBands;  // those in view
  double unitHeight = 0;
  std::size_t mostRows = 1;  // of any unit
};

/// Where everything is, in widget coordinates. It points into the runs, so it is made for one
/// painting or one mouse event and is not kept.
class TimelineLayout {
 public:
  TimelineLayout(const std::vector<trace::RunPtr>& runs, const Viewport& viewport, QSize size,
                 const QFontMetrics& metrics);

  [[nodiscard]] double xOf(trace::Time time) const;
  [[nodiscard]] trace::Time timeAt(double x) const;
  /// The window of a run that the tracks show, `pixels` wide.
  [[nodiscard]] trace::Window windowOf(const trace::RunIndex& run, int pixels) const;

  [[nodiscard]] const Pane* paneAt(double y) const;
  [[nodiscard]] const Band* bandAt(double y) const;
  /// The task or span at a point, or within a few pixels of it.
  [[nodiscard]] Selection itemAt(QPointF point) const;
  /// Where a task or span is drawn; empty if its row is out of view.
  [[nodiscard]] QRectF rectOf(const Selection& selection) const;

  QRect ruler;
  QRect tracks;  // right of the labels and below the ruler
  int lineHeight = 0;
  std::vector<Pane> panes;

 private:
  void placeSpans(Pane& pane, const QRect& body, double unitsWant) const;
  void placeUnits(Pane& pane, const std::vector<trace::Unit>& units) const;

  Viewport viewport_;
};

}  // namespace cagtp::ui
