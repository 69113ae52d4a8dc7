#pragma once

#include <QColor>
#include <QString>
#include <vector>

#include "engine/profiler/index/block_cells.hpp"
#include "ui/model/cursor.hpp"

namespace cagtp::ui {

/// What Occupancy shows of a run with blocks: the selected kernel, or else the playhead, the range,
/// the latest blocks of a recording that goes on, or all.
struct BlockOccupancy {
  BlockOccupancy(const trace::RunPtr& run, const Cursor& cursor, bool arriving);

  std::vector<trace::Cell> cells;
  std::vector<std::pair<QString, QColor>> kernels;  // by Mark::kind
  bool instant = false;
  QString caption;
};

}  // namespace cagtp::ui
