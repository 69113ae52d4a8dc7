#pragma once

#include "ui/profile/timeline/lane_raster.hpp"

class QPainter;

/// The timeline's text.
namespace cagtp::ui {

struct RulerTick {
  double x = 0;
  QRectF box;  // of its label
  QString label;
};

std::vector<RulerTick> rulerTicks(const TimelineLayout& layout, const Pane& pane,
                                  const QFontMetrics& metrics);
void paintRuler(QPainter& painter, const TimelineLayout& layout, const Pane& pane);
void paintCaptions(QPainter& painter, const trace::RunIndex& run,
                   const std::vector<Caption>& captions, const QRect& area);
void paintBandLabels(QPainter& painter, const TimelineLayout& layout,
                     const std::vector<Band>& bands, const QRect& area);
void paintUnitLabels(QPainter& painter, const TimelineLayout& layout, const Pane& pane);

}  // namespace cagtp::ui
