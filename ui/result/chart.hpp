#pragma once

#include <QWidget>
#include <vector>

#include "engine/trace/events.hpp"

class QCustomPlot;

namespace cagtp::ui {

/// "12.5 k".
QString numberText(double value);

/// Axes, and series as lines or as points. Its tooltip gives the nearest point, the wheel zooms, a
/// drag pans, and a double click shows everything again.
class Chart : public QWidget {
 public:
  struct Look {
    std::vector<QColor> colors;  // of each series
    bool points = false;
    bool xLabel = false;
    bool yLabel = false;
  };

  Chart();

  /// A zoom stays while the title and the axes' labels do.
  void draw(const trace::Plot& plot, const Look& look);

 private:
  void fit();
  void showValue(const QPoint& position);

  QCustomPlot* chart_;
  QString title_;
  QString xLabel_;
  QString yLabel_;
  QSize axesSize_;
  bool zoomed_ = false;
};

}  // namespace cagtp::ui
