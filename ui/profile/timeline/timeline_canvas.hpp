#pragma once

#include <QImage>
#include <QWidget>
#include <map>
#include <memory>
#include <optional>

#include "ui/profile/timeline/layout.hpp"
#include "ui/profile/timeline/zoom_history.hpp"

namespace cagtp::ui {

/// The shown runs, one above the other, with the mouse and keys that move over them.
class TimelineCanvas : public QWidget {
  Q_OBJECT

 public:
  static constexpr double zoomStep = 1.35;
  static constexpr double panStep = 0.15;  // of the view

  TimelineCanvas(const Session& session, Cursor& cursor);

  [[nodiscard]] const Viewport& viewport() const { return viewport_; }
  [[nodiscard]] TimelineLayout arrange() const;

  void fit();
  /// Takes up the slack that a fitted axis keeps while runs arrive.
  void tighten();
  /// Around the playhead or the mouse, where one is in view.
  void zoom(double factor);
  /// Steps that follow closely on one another are one move in the zoom history.
  void showRange(trace::Time from, trace::Time to, bool step = false);
  void pan(double views);
  void focusSelection();
  /// Makes the time in view the cursor's range.
  void selectShownRange();
  /// Goes back or forth in the zoom history.
  void retrace(bool forward);
  [[nodiscard]] bool canRetrace(bool forward) const { return history_.canGo(forward); }

  /// Gives each run the whole width, or puts them on one axis again.
  void setOwnAxes(bool own);
  /// Where the first run's axis ends.
  [[nodiscard]] trace::Time lastTime() const;

  void setColoring(Coloring coloring);
  /// Pins or unpins the selection's lane, or else the one under the mouse.
  void pinSelection();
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
  void contextMenuEvent(QContextMenuEvent* event) override;

 private:
  struct Drag {
    enum Kind : std::uint8_t { selects, seeks, pans, scrolls };
    Kind kind = selects;
    QPointF last;
    trace::RunPtr run;  // on whose axis
    trace::Time anchor = 0;
    bool moved = false;
    std::optional<trace::Range> range;
  };

  void redraw();
  void showRangeOf(const trace::RunIndex& run, trace::Range range);
  /// An open trace comes back as it was left, and anything else is fitted.
  void followSubject();
  void followRuns();
  void followSelection();
  void followPlayhead();
  void togglePin(const LaneKey& key);
  void click(QPointF point);
  void zoomAt(double factor, double x);
  void zoomLanes(double factor, double anchor);
  void scrollLanes(double views);
  void centerOn(UnitPick unit);
  [[nodiscard]] double firstTime() const;
  /// The lane zoom at which a pane's thinnest rows are `lines` of text high.
  [[nodiscard]] double laneZoomFor(const Pane& pane, double lines) const;

  const Session& session_;
  Cursor& cursor_;
  Viewport viewport_;
  ZoomHistory history_;
  std::weak_ptr<const trace::History> file_;  // that those two are of
  std::map<std::weak_ptr<const trace::History>, std::pair<Viewport, ZoomHistory>, std::owner_less<>>
      leftViews_;
  QImage tracks_;
  bool stale_ = true;
  std::optional<Drag> drag_;
};

}  // namespace cagtp::ui
