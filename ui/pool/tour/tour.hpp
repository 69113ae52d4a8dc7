#pragma once

#include <QObject>
#include <optional>

#include "ui/model/workspace.hpp"
#include "ui/pool/tour/stops.hpp"

namespace cagtp::ui {

/// Where the guided tour stands. Arriving at a stop runs it on the GPU, or without one shows its
/// recording. Leaving brings the user's settings back.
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
  /// Runs the stop on the chosen device.
  void runHere();

 signals:
  void moved();
  /// As a stop first takes the place of the user's choices, and once they have been given back.
  void touring(bool on);
  /// The stop's runs have arrived.
  void presented();

 private:
  void runWhenSettled();
  void present();

  Workspace& workspace_;
  std::optional<Choices> usersOwn_;
  int index_ = -1;
  bool due_ = false;      // to run
  bool awaited_ = false;  // its runs
};

}  // namespace cagtp::ui
