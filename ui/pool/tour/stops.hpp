#pragma once

#include <QString>
#include <vector>

#include "engine/trace/events.hpp"

namespace cagtp::ui {

struct Stop {
  QString name;  // of its recording
  QString title;
  trace::Settings settings;  // with no device, it runs on the one that is chosen
  QString view;              // the dock that it points at, or "timeline"
  QString lookFor;
  /// Holds no figure of its own. {pool} and {standard} are the modes, {pool.time} and {pool.task}
  /// the time of a run and of a task, {%name} a metric in percent and {#name} a whole one.
  QString figures;
};

/// Those of resources/tour.json, in teaching order. They are small, so that each runs in moments on
/// two CPU cores.
const std::vector<Stop>& tourStops();

/// The stop's figures from that comparison, and its headline. Empty if it is of another run.
QString figuresOf(const Stop& stop, const trace::Comparison& comparison);

/// The stop's run on an H100; empty if the program holds none.
QString recordingOf(const Stop& stop);

}  // namespace cagtp::ui
