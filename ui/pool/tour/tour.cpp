#include "ui/pool/tour/tour.hpp"

namespace cagtp::ui {

Tour::Tour(Workspace& workspace, QObject* parent) : QObject(parent), workspace_(workspace) {
  const Controller* controller = &workspace.controller;
  connect(controller, &Controller::answered, this, &Tour::runWhenSettled);
  connect(controller, &Controller::serverLost, this, [this] { due_ = false; });
  connect(controller, &Controller::settingsChanged, this, [this, controller] {
    if (stop() != nullptr && controller->settings().experiment != stop()->settings.experiment) {
      // The user has gone on to another experiment, and gets their own settings for it.
      const std::string chosen = controller->settings().experiment;
      leave();
      workspace_.controller.setExperiment(chosen);
    }
  });
}

const Stop* Tour::stop() const {
  return index_ < 0 ? nullptr : &tourStops()[static_cast<std::size_t>(index_)];
}

QString Tour::figures() const {
  const auto& comparison = workspace_.session.shown().results.comparison;
  if (stop() == nullptr || !comparison || due_) {
    return {};
  }
  // The user may have run the stop again in another mode.
  const QString own = figuresOf(*stop(), *comparison);
  return own.isEmpty() ? QString::fromStdString(comparison->headline) : own;
}

void Tour::goTo(int index) {
  Controller& controller = workspace_.controller;
  if (index >= 0 && index < count() && !controller.releaseTraining()) {
    return;
  }
  const std::string current = controller.settings().device;
  const bool toured = stop() != nullptr;
  const bool borrowed = stop() != nullptr && stop()->settings.device == current;
  device_ = borrowed ? device_ : current;
  index_ = index < count() ? std::max(index, -1) : -1;
  due_ = stop() != nullptr;
  if (due_ && !toured) {
    before_ = controller.choices();
    emit touring(true);
  }
  if (due_) {
    trace::Settings settings = stop()->settings;
    settings.device = settings.device.empty() ? device_ : settings.device;
    workspace_.files.setAside();
    workspace_.cursor.clear();
    controller.adopt(settings);
  } else if (toured) {
    // A device that was chosen meanwhile stays, since the earlier one may be another host's.
    before_.settings.device = device_;
    controller.forgetTraining();
    controller.restore(before_);
    emit touring(false);
  }
  emit moved();
  runWhenSettled();
}

void Tour::showRecording() {
  due_ = false;
  workspace_.controller.stop();
  workspace_.files.open(recordingOf(*stop()));
}

void Tour::runWhenSettled() {
  if (due_ && workspace_.controller.isSettled()) {
    due_ = false;
    workspace_.controller.start(Controller::Verb::run);
    // A stop's own training is an example, and comes back with the stop.
    workspace_.controller.forgetTraining();
  }
}

}  // namespace cagtp::ui
