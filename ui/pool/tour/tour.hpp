#pragma once

#include <QObject>
#include <string>

#include "ui/model/workspace.hpp"
#include "ui/pool/tour/stops.hpp"

namespace cagtp::ui {

/// Where the guided tour stands. Arriving at a stop sets its parameters and runs it.
class Tour : public QObject {
  Q_OBJECT

 public:
  Tour(Workspace& workspace, QObject* parent);

  /// Null outside the tour.
  [[nodiscard]] const Stop* stop() const;
  [[nodiscard]] int index() const { return index_; }
  [[nodiscard]] static int count() { return static_cast<int>(tourStops().size()); }
  /// From the run or the recording in view; empty until there is one.
  [[nodiscard]] QString figures() const;

  /// An index past either end leaves the tour, and brings back what the user had chosen before.
  void goTo(int index);
  void leave() { goTo(-1); }
  /// Shows the stop's recording in place of a run.
  void showRecording();

 signals:
  void moved();
  /// As it begins, and once it has given the user's choices back.
  void touring(bool on);

 private:
  void runWhenSettled();

  Workspace& workspace_;
  Controller::Choices before_;
  std::string device_;  // the user's, to which the tour returns after a stop that names its own
  int index_ = -1;
  bool due_ = false;
};

}  // namespace cagtp::ui
