#pragma once

#include "ui/profile/timeline/layout.hpp"

namespace cagtp::ui {

/// Plain text about whatever the timeline shows at a point; empty if that is nothing.
QString tipAt(const TimelineLayout& layout, QPointF point, const Session& session);

}  // namespace cagtp::ui
