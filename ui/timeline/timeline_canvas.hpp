#pragma once

#include <QImage>
#include <QWidget>
#include <optional>

#include "ui/timeline/layout.hpp"

namespace cagtp::ui {

/// The shown runs on one time axis, with the mouse and keys that move over them.
class TimelineCanvas : public QWidget {
  Q_OBJECT

 public:
  TimelineCanvas(const Session& session, Cursor& cursor);

  [[nodiscard]] const Viewport& viewport() const { return viewport_; }
  [[nodiscard]] TimelineLayout arrange() const;

  void fit();
  /// Takes up the slack that a fitted axis keeps while runs arrive.
  void tighten();
  /// Around the playhead or the mouse, where one is in view.
  void zoom(double factor);
  void showRange(trace::Time from, trace::Time to);
  /// Makes lanes tall enough to read, or puts them all in view again.
  void expandLanes(bool expanded);

 signals:
  void viewportChanged();

 protected:
  bool event(QEvent* event) override;
  void paintEvent(QPaintEvent* event) override;
  void wheelEvent(QWheelEvent* event) override;
  void keyPressEvent(QKeyEvent* event) override;
  void mousePressEvent(QMouseEvent* event) override;
  void mouseMoveEvent(QMouseEvent* event) override;
  void mouseReleaseEvent(QMouseEvent* event) override;
  void mouseDoubleClickEvent(QMouseEvent* event) override;

 private:
  struct Drag {
    QPointF last;
    bool seeks = false;
    bool moved = false;
  };

  void redraw();
  void followRuns();
  void followSelection();
  void followPlayhead();
  void focusSelection();
  void click(QPointF point);
  void zoomAt(double factor, double x);
  void pan(double views);
  void zoomLanes(double factor, double anchor);
  void scrollLanes(double views);
  void centerOn(UnitPick unit);
  [[nodiscard]] double firstTime() const;
  /// The lane zoom at which a pane's thinnest rows are `lines` of text high.
  [[nodiscard]] double laneZoomFor(const Pane& pane, double lines) const;
  [[nodiscard]] QString tipAt(QPointF point) const;

  const Session& session_;
  Cursor& cursor_;
  Viewport viewport_;
  QImage tracks_;
  bool stale_ = true;
  std::optional<Drag> drag_;
};

}  // namespace cagtp::ui
