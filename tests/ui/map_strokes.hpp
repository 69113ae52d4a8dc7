#pragma once

#include <QMouseEvent>

#include "tests/ui/studio.hpp"
#include "ui/result/map/map_canvas.hpp"

namespace cagtp::testing {

/// The point of the canvas at a place in the scene.
inline QPoint pointAt(const ui::MapCanvas& canvas, QPointF place) {
  return canvas.fromScene().map(place).toPoint();
}

/// Presses the mouse at one place in the scene, and moves it to another.
inline void beginStroke(ui::MapCanvas& canvas, QPointF from, QPointF to) {
  QTest::mousePress(&canvas, Qt::LeftButton, {}, pointAt(canvas, from));
  const QPointF end = pointAt(canvas, to);
  QMouseEvent move{QEvent::MouseMove, end, canvas.mapToGlobal(end), Qt::NoButton,
                   Qt::LeftButton,    {}};
  QCoreApplication::sendEvent(&canvas, &move);
}

inline void endStroke(ui::MapCanvas& canvas, QPointF at) {
  QTest::mouseRelease(&canvas, Qt::LeftButton, {}, pointAt(canvas, at));
}

}  // namespace cagtp::testing
