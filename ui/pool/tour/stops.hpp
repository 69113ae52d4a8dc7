#pragma once

#include <QString>
#include <vector>

#include "engine/profiler/analysis/scope.hpp"
#include "engine/profiler/index/history.hpp"

namespace cagtp::ui {

struct Stop {
  QString name;
  QString title;
  /// With no device, it runs on the one that is chosen. With no experiment, it is only a recording.
  trace::Settings settings;
  QString recording;  // empty if the program holds none
  QString view;       // the dock that it points at, or "timeline"
  /// The timeline shows and plays the time of these tasks, counted in the order of their starts.
  /// With none, it is the whole run, or that of a recorded program's kernels.
  std::uint64_t firstTask = 0;
  std::uint64_t tasks = 0;
  bool ownAxes = false;
  QString lookFor;
  QString words;  // what the stop's new terms mean
  /// Holds no figure of its own. {pool} and {against} are the modes, {pool.time} and {pool.task}
  /// the time of a run and of a task, {%name} a metric in percent and {#name} a whole one.
  QString figures;
  bool verdict = true;  // follows the figures; not before the tour has said what is compared
};

/// Those of resources/tour.json, in teaching order. They are small, so that each runs in moments on
/// two CPU cores.
const std::vector<Stop>& tourStops();

/// The stop's figures from that comparison, and its headline. Empty if it is of another run.
QString figuresOf(const Stop& stop, const trace::Comparison& comparison);

/// If the stop asks for them, unless that would put another run's tasks out of view.
bool hasOwnAxes(const Stop& stop, const trace::Pass& pass);

/// The time that the stop shows of that pass.
trace::Range evidenceOf(const Stop& stop, const trace::Pass& pass);

}  // namespace cagtp::ui
