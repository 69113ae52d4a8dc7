#include "ui/pool/tour/tour.hpp"

#include <algorithm>
#include <utility>

namespace cagtp::ui {

Tour::Tour(Workspace& workspace, QObject* parent) : QObject(parent), workspace_(workspace) {
  const Controller* controller = &workspace.controller;
  connect(controller, &Controller::answered, this, [this](Controller::Verb verb) {
    if (verb == Controller::Verb::run && !due_ && !workspace_.session.showsFile()) {
      present();
    }
    runWhenSettled();
  });
  connect(controller, &Controller::serverLost, this, [this] { due_ = false; });
  connect(controller, &Controller::settingsChanged, this, [this, controller] {
    if (stop() != nullptr && !due_ && !workspace_.session.showsFile() &&
        workspace_.files.opening().isEmpty() &&
        controller->settings().experiment != stop()->settings.experiment) {
      // The user has gone on to another experiment, and gets their own settings for it.
      const std::string chosen = controller->settings().experiment;
      leave();
      workspace_.controller.setExperiment(chosen);
    }
  });
  connect(&workspace.files, &TraceFiles::opened, this, [this] {
    if (stop() != nullptr) {
      workspace_.files.state().path == stop()->recording ? present() : leave();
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
  const bool toured = stop() != nullptr;
  const bool arrives = index >= 0 && index < count();
  if (arrives && workspace_.experimentFile.closeAndThen(this, [this, index] { goTo(index); })) {
    return;
  }
  const Stop* next = arrives ? &tourStops()[static_cast<std::size_t>(index)] : nullptr;
  const bool gpu = std::ranges::any_of(controller.catalog().devices, &trace::DeviceInfo::gpu);
  const bool runs =
      arrives && !next->settings.experiment.empty() && (gpu || next->recording.isEmpty());
  if ((runs || controller.activity()) && arrives && !controller.releaseTraining()) {
    return;
  }
  index_ = arrives ? index : -1;
  due_ = awaited_ = false;
  if (runs) {
    runHere();
  } else if (arrives) {
    showRecording();
  } else if (toured) {
    workspace_.cursor.clear();
    if (workspace_.files.state().recording || !workspace_.session.showsFile()) {
      workspace_.files.setAside();
    }
    if (const auto choices = std::exchange(usersOwn_, std::nullopt)) {
      controller.forgetTraining();
      controller.restore(*choices);
      emit touring(false);
    }
  }
  emit moved();
}

void Tour::showRecording() {
  due_ = false;
  awaited_ = true;
  workspace_.controller.stop();
  workspace_.files.open(stop()->recording);
}

void Tour::runHere() {
  Controller& controller = workspace_.controller;
  if (!controller.releaseTraining()) {
    return;
  }
  const bool first = !usersOwn_;
  std::string& usersDevice =
      (usersOwn_ ? *usersOwn_ : usersOwn_.emplace(controller.choices())).settings.device;
  // A device that was chosen meanwhile stays, since the earlier one may be another host's.
  const std::string& current = controller.settings().device;
  if (std::ranges::none_of(tourStops(),
                           [&](const Stop& each) { return each.settings.device == current; })) {
    usersDevice = current;
  }
  trace::Settings settings = stop()->settings;
  settings.device = settings.device.empty() ? usersDevice : settings.device;
  if (first) {
    emit touring(true);
  }
  const auto& devices = controller.catalog().devices;
  const auto device = std::ranges::find(devices, settings.device, &trace::DeviceInfo::id);
  if (const auto sms = settings.parameters.find("sms"); sms != settings.parameters.end()) {
    // A group, or a CPU of a given size, is not listed, and is used whole.
    const unsigned long has = device != devices.end() ? device->sms : 0;
    sms->second = std::to_string(std::min(std::stoul(sms->second), has));
  }
  due_ = awaited_ = true;
  workspace_.cursor.clear();
  controller.adopt(settings);
  workspace_.files.setAside();
  runWhenSettled();
}

void Tour::present() {
  workspace_.session.refresh();
  if (std::exchange(awaited_, false) && !workspace_.session.shown().runs.empty()) {
    emit presented();
  }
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
