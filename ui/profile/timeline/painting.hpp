#pragma once

#include <QFont>
#include <QImage>

#include "ui/profile/timeline/layout.hpp"

class QPainter;

namespace cagtp::ui {

/// The layers that change only with the runs, the viewport or what is highlighted: ruler, labels,
/// counters, tasks, spans, gaps. The image is in device pixels, and the cost is bounded by their
/// number.
void paintTracks(QImage& image, const QFont& font, const TimelineLayout& layout,
                 const Viewport& viewport, const Session& session, const Cursor& cursor);

/// A run in a line: what it ran on, for how long, and how far its times can be trusted.
QString runSummary(const trace::RunIndex& run, const Session& session);

}  // namespace cagtp::ui
