#include "ui/window/jobs.hpp"

#include <QAction>
#include <QActionGroup>
#include <algorithm>
#include <utility>

#include "ui/common/text.hpp"
#include "ui/model/catalog_facts.hpp"

namespace cagtp::ui {
namespace {

bool isOfAProgram(const trace::RunPtr& run) {
  return !run->begin().pool && run->begin().kinds.empty();
}

/// As a trace of somebody's own program is, which has nothing for Occupancy and Result.
bool hasOnlySpans(const trace::Pass& pass) {
  return !pass.results.dataset && pass.results.plots.empty() && !pass.results.comparison &&
         std::ranges::all_of(pass.runs, isOfAProgram);
}

}  // namespace

Jobs::Jobs(Workspace& workspace, QObject* parent)
    : QObject(parent), workspace_(workspace), actions_(new QActionGroup(this)) {
  const auto add = [this](Job job, const QString& title, const QString& tip) {
    QAction* action = actions_->addAction(title);
    action->setObjectName(QString{"job:"} + nameOf(job));
    action->setShortcut(QString{"Alt+%1"}.arg(static_cast<int>(job)));
    action->setToolTip(tip + " (" + action->shortcut().toString() + ')');
    action->setCheckable(true);
    action->setChecked(job == current_);
    connect(action, &QAction::triggered, this, [this, job] { choose(job); });
  };
  add(Job::start, tr("Start"), tr("The start page, with recent files"));
  add(Job::pool, tr("Pool"), tr("Watch the thread pool, and compare it with launches"));
  add(Job::profile, tr("Profile"), tr("Find where a program's time goes"));
  add(Job::scene, tr("Scene"), tr("Label, classify or cluster a scene or a table"));

  connect(&workspace.session, &Session::changed, this, &Jobs::followTrace);
  connect(&workspace.files, &TraceFiles::opened, this, [this] {
    if (current_ == Job::start) {
      turnTo(Job::profile);
    }
  });
  connect(&workspace.controller, &Controller::starting, this, [this] {
    const trace::RunPtr& baseline = workspace_.cursor.baseline().run;
    if (baseline && isOfAProgram(baseline) && !baseline->begin().cycles &&
        baseline->begin().mode != libraryMode) {
      workspace_.cursor.setBaseline({});
    }
  });
  connect(&workspace.controller, &Controller::activityChanged, this, [this] {
    if (workspace_.controller.activity() && current_ == Job::start) {
      turnToRun();
    }
  });
}

QList<QAction*> Jobs::actions() const { return actions_->actions(); }

void Jobs::turnTo(Job job) {
  if (job != current_) {
    emit leaving();
    current_ = job;
    actions().at(static_cast<int>(job))->setChecked(true);
    emit changed(job);
  }
}

void Jobs::choose(Job job) {
  Controller& controller = workspace_.controller;
  // A program's trace has nothing for Pool or Scene, so it waits until Profile is chosen again.
  TraceFiles& files = workspace_.files;
  if ((job == Job::pool || job == Job::scene) && ofTrace_ == Job::profile &&
      files.opening().isEmpty() && !files.state().recording && !files.recording().isRunning()) {
    files.setAside();
  } else if (const qsizetype waiting = files.openPaths().indexOf(profiled_);
             job == Job::profile && waiting >= 0 && !workspace_.session.showsFile() &&
             !controller.activity()) {
    files.bringForward(static_cast<std::size_t>(waiting));
  }
  const std::string reader = learnerAmong(controller.catalog(), DatasetKind::scene);
  if (job == Job::scene && !takes(controller.experiment(), DatasetKind::scene) && !reader.empty() &&
      !workspace_.session.showsFile() && !controller.activity()) {
    controller.setExperiment(reader);
  } else if (job == Job::scene && !workspace_.session.showsFile() &&
             controller.datasetKind() == DatasetKind::scene &&
             controller.settings().input.empty() && !learns(controller.experiment())) {
    // The built-in scene has labels.
    controller.suggest(reader);
  }
  turnTo(job);
}

void Jobs::turnToDataset() {
  turnTo(takes(workspace_.controller.experiment(), DatasetKind::scene) ? Job::scene : Job::pool);
}

void Jobs::turnToRun() {
  const trace::ExperimentInfo* experiment = workspace_.controller.experiment();
  experiment != nullptr && experiment->long_runs ? turnToDataset() : turnTo(Job::pool);
}

void Jobs::followTrace() {
  const Session& session = workspace_.session;
  const trace::Pass& shown = session.shown();
  if (!session.showsFile()) {
    if (std::exchange(ofTrace_, std::nullopt) && current_ == Job::profile) {
      turnTo(beforeTrace_);
    }
  } else if (!shown.runs.empty()) {
    const Job job = hasOnlySpans(shown) ? Job::profile : Job::pool;
    profiled_ = job == Job::profile ? workspace_.files.state().path : profiled_;
    if (std::exchange(ofTrace_, job) != job) {
      beforeTrace_ = current_ == Job::profile ? beforeTrace_ : current_;
      // A recording of a scene's run is shown where the user is looking at scenes.
      turnTo(job == Job::pool && current_ == Job::scene && shown.results.scene ? Job::scene : job);
    }
  } else if (ofTrace_) {
    ofTrace_ = Job::start;  // another file begins, and none has this for its job
  }
}

}  // namespace cagtp::ui
