#pragma once

#include <QImage>
#include <QWidget>
#include <optional>

#include "ui/model/cursor.hpp"

namespace cagtp::ui {

class TimelineCanvas;

/// The whole length of the runs, with a frame around what the timeline shows. Dragging the frame
/// moves it, and dragging elsewhere draws a new one.
class OverviewStrip : public QWidget {
 public:
  OverviewStrip(const Session& session, const Cursor& cursor, TimelineCanvas& canvas);

 protected:
  void paintEvent(QPaintEvent* event) override;
  void mousePressEvent(QMouseEvent* event) override;
  void mouseMoveEvent(QMouseEvent* event) override;
  void mouseReleaseEvent(QMouseEvent* event) override;

 private:
  struct Drag {
    double x = 0;
    std::optional<double> from;  // of the frame, if that is what is dragged
    bool moved = false;
  };

  void paintRuns();
  [[nodiscard]] double timeAt(double x) const;

  const Session& session_;
  const Cursor& cursor_;
  TimelineCanvas& canvas_;
  QImage runs_;
  std::optional<Drag> drag_;
};

}  // namespace cagtp::ui
