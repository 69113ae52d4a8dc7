#include "ui/window/scene_workspace.hpp"

#include <QBoxLayout>
#include <QDockWidget>
#include <QStackedWidget>

#include "ui/common/widgets.hpp"
#include "ui/result/map/accuracy_view.hpp"
#include "ui/result/map/class_panel.hpp"
#include "ui/result/map/map_view.hpp"
#include "ui/result/map/project_runs_view.hpp"
#include "ui/result/map/run_tables.hpp"
#include "ui/result/page_panel.hpp"
#include "ui/window/arrangement.hpp"
#include "ui/window/jobs.hpp"
#include "ui/window/scene_commands.hpp"

namespace cagtp::ui {
namespace {

QWidget* tablesOfTheRun(SceneWork& work) {
  auto* view = new QWidget;
  makePanel(view);
  auto* pages = new PagePanel;
  pages->setObjectName("runTables");
  QLabel* hint =
      plainLabel(QObject::tr("The tables and plots of the project's runs appear here."), "muted");
  hint->setAlignment(Qt::AlignCenter);
  auto* column = new QVBoxLayout(view);
  column->setContentsMargins(8, 4, 8, 2);
  column->addWidget(pages);
  column->addWidget(hint);
  pages->hide();
  QObject::connect(&work.runs, &ShownRuns::changed, view, [&work, pages, hint] {
    pages->setPages(pagesOfRun(work.runs, work.controller.catalog()), {}, nullptr);
    pages->setVisible(work.runs.shown() != nullptr);
    hint->setVisible(work.runs.shown() == nullptr);
  });
  return view;
}

/// The project's views say nothing of a trace or of the tour, and give way meanwhile.
QWidget* steppingBack(QWidget* view, Session& session, SceneWork& work) {
  auto* stack = new QStackedWidget;
  makePanel(stack);
  QLabel* hint =
      plainLabel(QObject::tr("Your project returns after the trace or the tour."), "muted");
  hint->setAlignment(Qt::AlignCenter);
  stack->addWidget(view);
  stack->addWidget(hint);
  const auto follow = [stack, &session, &work] {
    stack->setCurrentIndex(session.showsFile() || work.projects.isPaused() ? 1 : 0);
  };
  QObject::connect(&session, &Session::subjectChanged, stack, follow);
  // The tour changes the settings as it begins and ends.
  QObject::connect(&work.controller, &Controller::settingsChanged, stack, follow,
                   Qt::QueuedConnection);
  return stack;
}

}  // namespace

SceneWorkspace::SceneWorkspace(Workspace& workspace, SceneWork& work, Jobs& jobs,
                               Arrangement& views, SceneCommands& commands)
    : QObject(&views), workspace_(workspace), work_(work), jobs_(jobs), views_(views) {
  addViews(commands);
  connect(&commands, &SceneCommands::opened, &jobs, [&jobs] { jobs.turnTo(Job::scene); });
  connect(&jobs, &Jobs::changed, this,
          [this](Job job) { work_.keeper.setKeepsMaps(job == Job::scene); });
  connect(&jobs, &Jobs::changed, this, &SceneWorkspace::followSubject);
  connect(&work.document, &SceneDocument::sceneChanged, this, &SceneWorkspace::followSubject);
  connect(&workspace.files, &TraceFiles::opened, this, &SceneWorkspace::followSubject);
  // Steps and loops are not kept, so only Result shows them.
  connect(&work.controller, &Controller::starting, this, [this](Controller::Verb verb) {
    if (verb != Controller::Verb::run || !work_.projects.keeps()) {
      bringUp("result");
    }
  });
}

void SceneWorkspace::addViews(SceneCommands& commands) {
  auto* layers = new MapLayers(work_, this);
  auto* classes = new ClassPanel(work_, *layers);
  auto* map = new MapView(work_, *layers, *classes);
  commands.addActions(map->commands());
  const auto add = [this](const char* name, const QString& title, QWidget* view) {
    views_.add(name, title, steppingBack(view, workspace_.session, work_));
  };
  add("classes", tr("Layers and Classes"), classes);
  add("map", tr("Map"), map);
  add("tables", tr("Tables"), tablesOfTheRun(work_));
  add("accuracy", tr("Accuracy"), new AccuracyView(work_.runs));
  add("project", tr("Project's Runs"),
      new ProjectRunsView(work_, commands.exports(), commands.runCommands()));
}

void SceneWorkspace::bringUp(const char* view) {
  if (jobs_.current() == Job::scene) {
    views_.bringUp(view);
  }
}

void SceneWorkspace::followSubject() {
  const bool unkept = !work_.projects.keeps() &&
                      (work_.controller.activity() || !workspace_.session.shown().runs.empty());
  bringUp(workspace_.session.showsFile() || work_.projects.isPaused() || unkept ||
                  !work_.document.isOfAScene()
              ? "result"
              : "map");
}

}  // namespace cagtp::ui
