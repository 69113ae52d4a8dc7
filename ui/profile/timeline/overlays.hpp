#pragma once

#include "ui/profile/timeline/layout.hpp"

class QPainter;

/// What is drawn over the tracks.
namespace cagtp::ui {

/// The selection with its arrows, a range, and the playhead.
void paintCursor(QPainter& painter, const TimelineLayout& layout, const Cursor& cursor,
                 std::optional<trace::Range> range);

/// At most a task a pixel, however long the path is.
void paintPath(QPainter& painter, const TimelineLayout& layout, const Pane& pane,
               const std::vector<trace::TaskRecord>& path, const Session& session);

}  // namespace cagtp::ui
