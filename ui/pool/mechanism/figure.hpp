#pragma once

#include <QRect>

#include "ui/pool/mechanism/mechanism.hpp"

class QFontMetrics;
class QPainter;

namespace cagtp::ui {

/// How many workers a figure of that height has room for.
std::size_t workersInFigure(int height, const QFontMetrics& metrics);

/// Draws the way from the host's thread to the workers, with each task as a token whose shape is
/// its state and whose colour is its kind.
void paintFigure(QPainter& painter, const QRect& area, const Mechanism& mechanism, trace::Time time,
                 const Session& session);

}  // namespace cagtp::ui
