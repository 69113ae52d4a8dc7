#include "ui/window/result_room.hpp"

#include <QAction>
#include <QDockWidget>
#include <QLayout>
#include <QMainWindow>
#include <QSettings>
#include <utility>

namespace cagtp::ui {
namespace {

constexpr QSizeF roomyShares{0.66, 0.61};
constexpr auto roomyKey = "window/resultIsRoomy";
constexpr auto otherKey = "window/otherResultShares";

}  // namespace

ResultRoom::ResultRoom(const Controller& controller, QMainWindow& views,
                       const QMap<QString, QDockWidget*>& docks, QAction& enlarge)
    : QObject(&views),
      controller_(controller),
      views_(views),
      docks_(docks),
      enlarge_(enlarge),
      other_(roomyShares) {
  connect(&enlarge, &QAction::toggled, this, &ResultRoom::showEnlarged);
  connect(&controller, &Controller::settingsChanged, this, &ResultRoom::followExperiment);
  // With the view closed, nothing would be left. Docking hides it too, but only for a moment.
  const QDockWidget* result = docks["result"];
  const auto shrinkIfClosed = [this, result] {
    if (result->isHidden()) {
      setEnlarged(false);
    }
  };
  connect(result->toggleViewAction(), &QAction::toggled, this, shrinkIfClosed,
          Qt::QueuedConnection);
}

void ResultRoom::setEnlarged(bool enlarged) { enlarge_.setChecked(enlarged); }

void ResultRoom::reset() {
  roomy_ = false;
  other_ = roomyShares;
  followExperiment();
}

void ResultRoom::save() const {
  QSettings settings;
  settings.setValue(roomyKey, roomy_);
  settings.setValue(otherKey, other_);
}

void ResultRoom::restore() {
  const QSettings settings;
  roomy_ = settings.value(roomyKey).toBool();
  other_ = settings.value(otherKey, roomyShares).toSizeF();
}

void ResultRoom::showEnlarged(bool enlarged) {
  views_.layout()->activate();
  QDockWidget* result = docks_["result"];
  // Were the timeline hidden, Qt would give its column's width to the docks at the side.
  views_.centralWidget()->setMaximumHeight(enlarged ? 0 : QWIDGETSIZE_MAX);
  if (!enlarged) {
    views_.restoreState(beforeEnlarging_);
    followExperiment();
    return;
  }
  beforeEnlarging_ = views_.saveState();
  for (QDockWidget* dock : docks_) {
    if (dock != result && dock != docks_["parameters"] && dock != docks_["experiments"]) {
      dock->hide();
    }
  }
  result->setFloating(false);
  result->show();
  result->raise();
}

void ResultRoom::followExperiment() {
  const trace::ExperimentInfo* experiment = controller_.experiment();
  QDockWidget* result = docks_["result"];
  QDockWidget* occupancy = docks_["occupancy"];
  const auto onTop = [this](QDockWidget* dock) {
    return !dock->isFloating() && !dock->isHidden() &&
           views_.dockWidgetArea(dock) == Qt::TopDockWidgetArea;
  };
  // A layout of the user's own is left alone.
  if (experiment == nullptr || (experiment->input_kind == "scene") == roomy_ || !onTop(result) ||
      !onTop(occupancy)) {
    return;
  }
  roomy_ = !roomy_;
  views_.layout()->activate();
  const double row = occupancy->width() + result->width();
  const QSizeF shares = std::exchange(
      other_, QSizeF{result->width() / row, 1.0 * result->height() / views_.height()});
  views_.resizeDocks({occupancy, result},
                     {qRound(row * (1 - shares.width())), qRound(row * shares.width())},
                     Qt::Horizontal);
  views_.resizeDocks({result}, {qRound(views_.height() * shares.height())}, Qt::Vertical);
}

}  // namespace cagtp::ui
