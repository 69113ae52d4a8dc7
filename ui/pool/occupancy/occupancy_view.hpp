#pragma once

#include <QWidget>

#include "ui/model/cursor.hpp"

class QTabBar;

namespace cagtp::ui {

class ActivityStrip;
class ElidedLabel;
class Legend;
class SmGrid;

/// One run's workers: at the playhead, lately while it arrives, and otherwise over its length.
class OccupancyView : public QWidget {
  Q_OBJECT

 public:
  OccupancyView(const Session& session, Cursor& cursor);

 private:
  void showRuns();
  void showCells();
  void showBlocks();
  void showLegend(const trace::RunIndex& run, bool instant);

  const Session& session_;
  const Cursor& cursor_;
  QTabBar* runs_;
  ElidedLabel* caption_;
  SmGrid* grid_;
  Legend* legend_;
  ActivityStrip* strip_;
  trace::RunPtr run_;
  int chosen_ = 0;
};

}  // namespace cagtp::ui
