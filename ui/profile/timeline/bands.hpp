#pragma once

#include <QString>
#include <memory>
#include <optional>
#include <vector>

#include "ui/model/cursor.hpp"
#include "ui/profile/timeline/viewport.hpp"

/// Which bands a run has, before they are given a place.
namespace cagtp::ui {

/// A worker's tasks or one row of spans; neither for an unused SM. It may be under a pixel high.
struct Row {
  double top = 0;
  double height = 0;
  const trace::WorkerLane* worker = nullptr;
  const trace::Lane<trace::Span>* spans = nullptr;
};

struct CounterLine {
  QString name;  // with its device, unit and process
  std::shared_ptr<const trace::Steps> steps;
  int number = 0;  // among the run's counters
};

/// What stands beside one label: an SM, a CPU worker, a track, a category of spans, or counters.
/// With neither rows nor counters, it is the heading of the bands below.
struct Band {
  double top = 0;
  double height = 0;
  LaneKey key;
  QString label;
  std::optional<UnitPick> unit;
  std::optional<bool> open;  // if it can be collapsed
  bool indented = false;
  bool pinned = false;
  bool beginsDevice = false;
  bool ofBlocks = false;  // its rows are places for blocks, of which a kernel may need only one
  std::vector<Row> rows;
  std::vector<CounterLine> counters;

  double lines = 1;      // of text: the height that it would like
  bool insists = false;  // on that height, even at the cost of the SMs' lanes
};

/// Every SM or CPU worker with its workers' lanes and its marks. None if the run has nothing that
/// belongs to one, as a library's or most imported ones.
std::vector<Band> unitBands(const trace::RunIndex& run);

/// `lines` is the pane's height. Spans that are `alone` in it are open by default, and go from the
/// GPUs to the threads that call CUDA, and then to the other threads.
std::vector<Band> spanBands(const trace::RunIndex& run, const Viewport& viewport, bool alone,
                            double lines);

/// Puts the bands that do not insist into two, of the host and of the device, ahead of the others.
void foldBySide(std::vector<Band>& spans);

/// The pinned lanes, then the counters.
std::vector<Band> topBands(const trace::RunPtr& run, const Viewport& viewport,
                           const std::vector<Band>& units, double lines);

}  // namespace cagtp::ui
