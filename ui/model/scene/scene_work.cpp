#include "ui/model/scene/scene_work.hpp"

#include <QCoreApplication>
#include <utility>

#include "ui/common/text.hpp"
#include "ui/model/catalog_facts.hpp"

namespace cagtp::ui {

SceneWork::SceneWork(Workspace& workspace)
    : controller(workspace.controller), keeper(controller, workspace.session, projects, document) {
  connect(&projects, &Projects::failed, this, &SceneWork::failed);
  connect(&document, &SceneDocument::failed, this, &SceneWork::failed);
  // A run clears the earlier problem as it begins, so its own must be told after that.
  connect(&keeper, &RunKeeper::failed, this, &SceneWork::failed, Qt::QueuedConnection);
  connect(&runs, &ShownRuns::failed, this, &SceneWork::failed);
  connect(&keeper, &RunKeeper::kept, this, [this](int number) {
    live.giveWay();
    runs.show(number);
    emit said(tr("Kept as run %1 of %2")
                  .arg(QString::number(number), text(projects.current()->folder())));
  });
  connect(&controller, &Controller::answered, this, &SceneWork::runWhenRead);
  connect(&controller, &Controller::serverLost, this, [this] { runDue_ = false; });
}

void SceneWork::train() {
  if (!learns(controller.experiment()) || !takes(controller.experiment(), projects.kind())) {
    controller.setExperiment(learnerAmong(controller.catalog(), projects.kind()));
  }
  controller.start(Controller::Verb::run);
}

void SceneWork::awaitKept() const {
  while (keeper.isWriting()) {
    QCoreApplication::processEvents(QEventLoop::ExcludeUserInputEvents |
                                    QEventLoop::WaitForMoreEvents);
  }
}

/// Only what differs from the defaults counts as changed.
trace::Settings SceneWork::settingsOf(const project::Run& run) const {
  trace::Settings settings = controller.settings();
  settings.experiment = run.settings.experiment;
  settings.parameters = run.settings.parameters;
  const trace::ExperimentInfo* experiment = experimentOf(controller.catalog(), settings.experiment);
  std::erase_if(settings.parameters, [&](const auto& given) {
    const trace::ParameterInfo* info = parameterOf(experiment, given.first);
    return info == nullptr || info->default_value == given.second;
  });
  return settings;
}

void SceneWork::takeParameters(const project::Run& run) {
  if (controller.releaseTraining()) {
    trace::Settings settings = settingsOf(run);
    projects.dataset().putInto(settings);
    controller.adoptWork(settings);
  }
}

void SceneWork::apply(const StoredRun& run, const DatasetPaths& dataset) {
  trace::Settings settings = settingsOf(run.record);
  // How to train does not matter to a model that is loaded, and some of it would be refused.
  const trace::ExperimentInfo* experiment = experimentOf(controller.catalog(), settings.experiment);
  std::erase_if(settings.parameters, [&](const auto& given) {
    return !parameterOf(experiment, given.first)->affects_reading;
  });
  const std::string parameter = run.record.model_parameter;
  settings.parameters[parameter] = run.folder / run.record.model;
  dataset.putInto(settings);
  if (controller.releaseTraining()) {
    controller.adoptWork(settings);
    applying_ = parameter;
    runDue_ = true;
  }
}

void SceneWork::runWhenRead(Controller::Verb verb, Controller::Status status) {
  if (verb == Controller::Verb::preview && controller.isSettled() &&
      std::exchange(runDue_, false) && status == Controller::Status::ok) {
    controller.start(Controller::Verb::run);
  } else if (!runDue_ && !controller.activity() && !applying_.empty()) {
    controller.setParameter(std::exchange(applying_, {}), std::nullopt);
  }
}

}  // namespace cagtp::ui
