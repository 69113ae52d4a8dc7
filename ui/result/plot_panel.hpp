#pragma once

#include <QWidget>

#include "engine/profiler/index/history.hpp"

namespace cagtp::ui {

class Chart;
class ElidedLabel;
class Legend;

/// A plot, with its legend.
class PlotPanel : public QWidget {
  Q_OBJECT

 public:
  PlotPanel();

  void setPlot(const trace::PlotPtr& plot);
  /// Null if there is none.
  [[nodiscard]] trace::PlotPtr currentPlot() const { return plot_; }

 protected:
  bool event(QEvent* event) override;

 private:
  void draw();

  trace::PlotPtr plot_;
  ElidedLabel* axes_;
  Chart* chart_;
  Legend* legend_;
};

}  // namespace cagtp::ui
