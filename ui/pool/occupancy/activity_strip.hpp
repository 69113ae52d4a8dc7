#pragma once

#include <QWidget>

#include "engine/profiler/index/occupancy.hpp"
#include "ui/model/cursor.hpp"

namespace cagtp::ui {

/// A run's busy share, stacked by task kind, over its queue depth. A click moves the playhead.
class ActivityStrip : public QWidget {
  Q_OBJECT

 public:
  ActivityStrip(const Session& session, Cursor& cursor);

  void setRun(trace::RunPtr run);

 protected:
  void resizeEvent(QResizeEvent* event) override;
  void paintEvent(QPaintEvent* event) override;
  void mousePressEvent(QMouseEvent* event) override;
  void mouseMoveEvent(QMouseEvent* event) override;

 private:
  [[nodiscard]] QString describe(int x) const;
  [[nodiscard]] QRect charts() const;
  [[nodiscard]] trace::Time timeAt(double x) const;
  void measure();

  const Session& session_;
  Cursor& cursor_;
  trace::RunPtr run_;
  trace::Activity activity_;  // a part per device pixel
};

}  // namespace cagtp::ui
