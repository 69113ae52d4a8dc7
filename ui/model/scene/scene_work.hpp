#pragma once

#include "ui/model/scene/live_map.hpp"
#include "ui/model/scene/run_keeper.hpp"
#include "ui/model/scene/shown_runs.hpp"
#include "ui/model/workspace.hpp"

namespace cagtp::ui {

/// The models behind the Scene workspace. They hold no widgets.
class SceneWork : public QObject {
  Q_OBJECT

 public:
  explicit SceneWork(Workspace& workspace);

  /// Runs the chosen experiment if it learns from labels, and else the one that does.
  void train();
  /// Maps another dataset with a run's model, into that dataset's project.
  void apply(const StoredRun& run, const DatasetPaths& dataset);
  /// Makes the run's experiment and parameters the chosen ones.
  void takeParameters(const project::Run& run);
  /// Returns once a run that has finished is in the project, or cannot be.
  void awaitKept() const;

  Controller& controller;
  Projects projects{controller};
  SceneDocument document{controller, projects};
  RunKeeper keeper;
  ShownRuns runs{projects, document};
  LiveMap live{controller, projects, document};

 signals:
  void said(const QString& status);
  void failed(const QString& problem);

 private:
  void runWhenRead(Controller::Verb verb, Controller::Status status);
  [[nodiscard]] trace::Settings settingsOf(const project::Run& run) const;

  bool runDue_ = false;
  std::string applying_;  // the parameter that names the model, for one run
};

}  // namespace cagtp::ui
