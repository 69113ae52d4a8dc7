#pragma once

#include <QWidget>
#include <string>
#include <vector>

#include "engine/trace/index/history.hpp"

class QCustomPlot;
class QLabel;
class QTabBar;

namespace cagtp::ui {

class ElidedLabel;
class Legend;

/// An experiment's plots, a tab each.
class PlotPanel : public QWidget {
  Q_OBJECT

 public:
  PlotPanel();

  void setPlots(const std::vector<trace::PlotPtr>& plots);
  /// The plot that next arrives or changes comes to the front.
  void raiseNextPlot() { raiseNext_ = true; }
  /// Null if there is none.
  [[nodiscard]] trace::PlotPtr currentPlot() const { return drawn_; }

 protected:
  bool event(QEvent* event) override;

 private:
  void showCurrent();
  void draw();
  void showValue(const QPoint& position);

  std::vector<trace::PlotPtr> plots_;
  trace::PlotPtr drawn_;
  bool raiseNext_ = false;
  QTabBar* tabs_;
  ElidedLabel* axes_;
  QCustomPlot* chart_;
  Legend* legend_;
  QLabel* note_;
};

}  // namespace cagtp::ui
