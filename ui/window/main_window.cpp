#include "ui/window/main_window.hpp"

#include <QApplication>
#include <QBoxLayout>
#include <QDockWidget>
#include <QDropEvent>
#include <QMenuBar>
#include <QScreen>
#include <QScrollArea>
#include <QSettings>
#include <QStackedWidget>
#include <QStatusBar>

#include "engine/profiler/index/block_cells.hpp"
#include "ui/common/file_dialog.hpp"
#include "ui/common/theme.hpp"
#include "ui/common/widgets.hpp"
#include "ui/model/catalog_facts.hpp"
#include "ui/pool/comparison_view.hpp"
#include "ui/pool/device_view.hpp"
#include "ui/pool/experiment_list.hpp"
#include "ui/pool/mechanism/mechanism_view.hpp"
#include "ui/pool/occupancy/occupancy_view.hpp"
#include "ui/pool/parameters/parameter_form.hpp"
#include "ui/pool/run_bar.hpp"
#include "ui/pool/runs_view.hpp"
#include "ui/pool/tour/tour_panel.hpp"
#include "ui/pool/traced_settings.hpp"
#include "ui/profile/answers/answers_view.hpp"
#include "ui/profile/details/details_view.hpp"
#include "ui/profile/table/span_table.hpp"
#include "ui/profile/timeline/timeline_canvas.hpp"
#include "ui/profile/timeline/timeline_view.hpp"
#include "ui/result/result_view.hpp"
#include "ui/window/arrangement.hpp"
#include "ui/window/file_commands.hpp"
#include "ui/window/help_menu.hpp"
#include "ui/window/jobs.hpp"
#include "ui/window/keyboard.hpp"
#include "ui/window/messages.hpp"
#include "ui/window/result_commands.hpp"
#include "ui/window/scene_commands.hpp"
#include "ui/window/scene_workspace.hpp"
#include "ui/window/start_page.hpp"
#include "ui/window/trace_tabs.hpp"
#include "ui/window/unsaved_work.hpp"

namespace cagtp::ui {
namespace {

constexpr QSize preferredSize{1680, 1000};
constexpr auto geometryKey = "window/geometry";
constexpr auto darkKey = "dark";

}  // namespace

bool prefersDarkTheme() {
  return QSettings{}
      .value(darkKey, QApplication::palette().window().color().lightness() < 128)
      .toBool();
}

MainWindow::MainWindow(Workspace& workspace)
    : workspace_(workspace),
      scene_(new SceneWork(workspace)),
      projects_(new SceneCommands(workspace, *scene_, this)),
      keyboard_(new Keyboard(*this)),
      files_(new FileCommands(workspace, this)),
      tour_(new Tour(workspace, this)),
      jobs_(new Jobs(workspace, this)),
      messages_(new Messages(workspace, *statusBar())),
      timeline_(new TimelineView(workspace.session, workspace.cursor)),
      result_(new ResultView(workspace)),
      views_(new Arrangement(timeline_)) {
  setWindowIcon(icon(Glyph::application));
  setAcceptDrops(true);
  setContextMenuPolicy(Qt::NoContextMenu);
  resize(preferredSize.boundedTo(screen()->availableSize()));
  workspace.controller.setTrainingGuard(
      [this] { return settleUnsavedWork(workspace_, *scene_, this); });

  addDocks();
  new SceneWorkspace(workspace, *scene_, *jobs_, *views_, *projects_);
  menuBar()->addMenu(files_);
  menuBar()->addMenu(projects_);
  QWidget* topBar = addTopBar();
  addResultMenu();
  QMenu* timelineMenu = menuBar()->addMenu(tr("&Timeline"));
  timelineMenu->addAction(&views_->enlargeTimeline());
  timelineMenu->addActions(timeline_->actions());
  timelineMenu->addSeparator();
  timelineMenu->addActions(views_->docks()["mechanism"]->widget()->actions());
  timeline_->addEnlarge(views_->enlargeTimeline());
  addViewMenu();
  QAction* startTour = addHelpMenu(*menuBar(), workspace.controller, *tour_, [this] {
    return jobs_->current() == Job::start ? QString{} : views_->viewInFront();
  });
  addJobSwitch(*startTour);

  setCentralWidget(new QWidget);
  auto* column = new QVBoxLayout(centralWidget());
  column->setContentsMargins({});
  column->setSpacing(0);
  column->addWidget(topBar);
  column->addWidget(
      new TourPanel(*tour_, workspace, [this](const Stop& stop) { return revealForTour(stop); }));
  column->addWidget(addStage(*startTour), 1);

  connect(tour_, &Tour::presented, this, &MainWindow::playStop);
  connect(tour_, &Tour::moved, this, [this] {
    if (tour_->stop() == nullptr) {
      timeline_->canvas().setOwnAxes(false);
      centralWidget()->layout()->activate();
      views_->feature({});
    }
  });
  connect(&workspace.experimentFile, &ExperimentFile::changed, jobs_, [this] {
    if (!workspace_.controller.source().isEmpty()) {
      workspace_.files.setAside();
      jobs_->turnTo(Job::pool);
    }
  });
  connect(files_, &FileCommands::datasetOpened, jobs_, &Jobs::turnToDataset);
  connect(result_, &ResultView::said, this,
          [this](const QString& why) { messages_->setStatus(why); });
  connect(&workspace.files, &TraceFiles::opened, this, &MainWindow::followOpenedTrace);
  connect(&workspace.controller, &Controller::catalogChanged, this, &MainWindow::followOpenedTrace);
  connect(&workspace.controller, &Controller::activityChanged, &timeline_->canvas(),
          &TimelineCanvas::tighten);
  connectScene();
  timeline_->canvas().setFocus();
}

MainWindow::~MainWindow() { workspace_.controller.setTrainingGuard({}); }

void MainWindow::restoreLayout() {
  // A window of the screen's size would lose its status bar to the height of its frame.
  if (!restoreGeometry(QSettings{}.value(geometryKey).toByteArray()) && size() != preferredSize) {
    setWindowState(Qt::WindowMaximized);
  }
  views_->restore();
}

void MainWindow::openProject(const QString& folder) { projects_->open(folder); }

void MainWindow::enlargeResult() { views_->enlargeResult().setChecked(true); }

bool MainWindow::focusNextPrevChild(bool next) { return keyboard_->moveFocus(next); }

void MainWindow::showEvent(QShowEvent* event) {
  QMainWindow::showEvent(event);
  views_->settle();
}

void MainWindow::resizeEvent(QResizeEvent* event) {
  QMainWindow::resizeEvent(event);
  if (isVisible()) {
    views_->settle();
  }
}

void MainWindow::closeEvent(QCloseEvent* event) {
  if (!workspace_.controller.releaseTraining()) {
    event->ignore();
    return;
  }
  views_->save();
  QSettings{}.setValue(geometryKey, saveGeometry());
  QMainWindow::closeEvent(event);
}

void MainWindow::dragEnterEvent(QDragEnterEvent* event) {
  if (!localFiles(*event->mimeData()).empty()) {
    event->acceptProposedAction();
  }
}

void MainWindow::dropEvent(QDropEvent* event) { files_->open(localFiles(*event->mimeData())); }

/// It holds what applies: the trace's name, Profile's commands or the controls of a run. Its height
/// never changes, so that no view moves.
QWidget* MainWindow::addTopBar() {
  auto* runBar = new RunBar(workspace_.controller, *tour_);
  menuBar()->addMenu(runBar->menu());
  auto* profileBar = new QToolBar;
  profileBar->addActions(files_->traceActions());
  QWidget* source = messages_->sourceBanner();
  auto* bar = new QWidget;
  auto* row = new QHBoxLayout(bar);
  row->setContentsMargins({});
  auto* tabs = new TraceTabs(workspace_);
  row->addWidget(tabs);
  for (QWidget* part : std::initializer_list<QWidget*>{runBar, profileBar, source}) {
    row->addWidget(part, 1);
  }
  bar->setFixedHeight(2 * bar->fontMetrics().lineSpacing() + 6);
  const auto follow = [=, this] {
    const Job job = jobs_->current();
    runBar->stepBack(!source->isHidden() || job == Job::start || job == Job::profile);
    profileBar->setVisible(source->isHidden() && job == Job::profile);
    tabs->setVisible(tabs->offersAny() && runBar->isHidden() && job != Job::start &&
                     tour_->stop() == nullptr);
  };
  connect(&workspace_.files, &TraceFiles::stateChanged, bar, follow);
  connect(messages_, &Messages::sourceShown, bar, follow);
  connect(jobs_, &Jobs::changed, bar, follow);
  follow();
  return bar;
}

/// The views, or the start page in their place.
QWidget* MainWindow::addStage(QAction& tour) {
  start_ = new StartPage(workspace_, *jobs_, *files_, tour);
  auto* stage = new QWidget;
  auto* column = new QVBoxLayout(stage);
  column->setContentsMargins({});
  column->addWidget(views_);
  column->addWidget(start_);
  start_->hide();
  messages_->floatOver(*this);
  connect(jobs_, &Jobs::leaving, views_, &Arrangement::remember);
  connect(jobs_, &Jobs::changed, this, [this, column](Job job) {
    const bool starts = job == Job::start;
    (starts ? static_cast<QWidget*>(views_) : start_)->hide();
    (starts ? static_cast<QWidget*>(start_) : views_)->show();
    column->activate();
    if (starts) {
      tour_->leave();
    } else {
      views_->turnTo(job);
      timeline_->canvas().setFocus();
    }
  });
  return stage;
}

void MainWindow::addJobSwitch(QAction& tour) {
  auto* corner = new QWidget;
  auto* row = new QHBoxLayout(corner);
  row->setContentsMargins(0, 1, 2, 0);
  row->setSpacing(2);
  for (QAction* action : jobs_->actions() + QList{&tour}) {
    auto* button = new QToolButton;
    button->setDefaultAction(action);
    button->setFocusPolicy(Qt::NoFocus);
    row->addSpacing(action == &tour ? 16 : 0);
    row->addWidget(button);
  }
  menuBar()->setCornerWidget(corner);
}

QWidget* MainWindow::revealForTour(const Stop& stop) {
  const Job job = stop.view == "scene"   ? Job::scene
                  : stop.view == "spans" ? Job::profile
                                         : Job::pool;
  jobs_->turnTo(job);
  return views_->feature({job, job == Job::scene ? "result" : stop.view,
                          job == Job::profile ? "answers"
                          : stop.verdict      ? "comparison"
                                              : "details"});
}

void MainWindow::playStop() {
  const Stop& stop = *tour_->stop();
  revealForTour(stop);
  const trace::Range range = evidenceOf(stop, workspace_.session.shown());
  TimelineCanvas& canvas = timeline_->canvas();
  canvas.setOwnAxes(hasOwnAxes(stop, workspace_.session.shown()));
  canvas.showRange(range.from - range.length() / 50, range.to + range.length() / 50);
  workspace_.cursor.playOver(range);
}

void MainWindow::addDocks() {
  Session& session = workspace_.session;
  Cursor& cursor = workspace_.cursor;
  addChoices();
  views_->add("mechanism", tr("Mechanism"), new MechanismView(session, cursor));
  views_->add("occupancy", tr("Occupancy"), new OccupancyView(session, cursor));
  views_->add("result", tr("Result"), result_);
  views_->add("comparison", tr("Comparison"), scrolling(new ComparisonView(session)));
  addAnswers();
  QDockWidget* details = views_->add("details", tr("Details"), new DetailsView(session, cursor));
  views_->add("runs", tr("Runs"), new RunsView(workspace_));
  connect(&session, &Session::changed, this, [this] {
    views_->setHasBlocks(
        std::ranges::any_of(workspace_.session.shown().runs,
                            [](const trace::RunPtr& run) { return trace::has_blocks(*run); }));
  });
  connect(&cursor, &Cursor::selectionChanged, details, [this, details] {
    if (!std::holds_alternative<std::monostate>(workspace_.cursor.selection())) {
      details->raise();
    }
  });
}

/// This machine's choices, which say nothing of a trace and give way to its own.
void MainWindow::addChoices() {
  Controller& controller = workspace_.controller;
  auto* experiments = new ExperimentList(controller);
  auto* device = new DeviceView(controller);
  auto* parameters = new QStackedWidget;
  parameters->addWidget(scrolling(new ParameterForm(controller, files_->datasetActions())));
  parameters->addWidget(new TracedSettings(workspace_.session, controller));
  parameters->setMinimumWidth(12 * fontMetrics().height());
  views_->add("experiments", tr("Experiments"), experiments);
  views_->add("parameters", tr("Parameters"), parameters);
  views_->add("device", tr("Device"), device);
  connect(&workspace_.session, &Session::subjectChanged, this, [=, this] {
    const bool traced = workspace_.session.showsFile();
    experiments->setEnabled(!traced);
    device->setEnabled(!traced);
    parameters->setCurrentIndex(traced ? 1 : 0);
  });
}

void MainWindow::addAnswers() {
  auto* view = new AnswersView(workspace_.session, workspace_.cursor);
  QDockWidget* dock = views_->add("answers", tr("Answers"), view);
  AnswersModel* model = &view->model();
  QDockWidget* table = views_->add("spans", tr("Spans"), new SpanTable(*model, workspace_.cursor));
  for (QDockWidget* watcher : {dock, table}) {
    connect(watcher, &QDockWidget::visibilityChanged, model,
            [model, watcher](bool visible) { model->setWatched(*watcher, visible); });
  }
  connect(model, &AnswersModel::said, messages_, &Messages::setStatus);
  connect(model, &AnswersModel::failed, messages_, &Messages::showProblem);
  connect(&workspace_.files, &TraceFiles::opened, dock, [this, dock] {
    if (!workspace_.session.shown().results.comparison) {
      dock->raise();
    }
  });
  connect(&workspace_.cursor, &Cursor::rangeChanged, dock, [this, dock] {
    if (workspace_.cursor.range()) {
      dock->raise();
    }
  });
}

void MainWindow::connectScene() {
  // Children end in the order of their coming, and the views need these models until they have.
  scene_->setParent(this);
  connect(scene_, &SceneWork::failed, messages_, &Messages::showProblem);
  connect(scene_, &SceneWork::said, this,
          [this](const QString& words) { messages_->setStatus(words); });
  connect(files_, &FileCommands::projectGiven, projects_, &SceneCommands::open);
  connect(tour_, &Tour::touring, &scene_->projects, &Projects::setPaused);
  connect(&scene_->projects, &Projects::changed, start_, &StartPage::showRecent);
  connect(&scene_->projects, &Projects::changed, this, [this] {
    const project::Project* project = scene_->projects.current();
    messages_->setProjectName(
        project != nullptr ? QString::fromStdString(project->folder().filename()) : QString{});
  });
  connect(&scene_->document, &SceneDocument::labelsChanged, this, [this] {
    if (scene_->document.editor().can_redo()) {
      messages_->withdraw(Projects::tr("These labels replace"));
    }
  });
}

void MainWindow::addResultMenu() {
  auto* commands = new ResultCommands(workspace_, *result_, views_->enlargeResult(), this);
  menuBar()->addMenu(commands);
  commands->addButtons(
      *static_cast<QBoxLayout*>(views_->docks()["result"]->titleBarWidget()->layout()));
}

void MainWindow::addViewMenu() {
  QMenu* menu = menuBar()->addMenu(tr("&View"));
  menu->addActions(jobs_->actions());
  menu->addSeparator();
  menu->addAction(tr("&Clear the Selection and the Playhead"), Qt::Key_Escape, this, [this] {
    workspace_.cursor.clear();
    workspace_.session.pin(0);
  });
  menu->addAction(tr("Go to the &Next View"), Qt::CTRL | Qt::Key_Tab, this,
                  [this] { keyboard_->moveFocus(true, true); });
  menu->addSeparator();
  for (QDockWidget* dock : views_->docks()) {
    menu->addAction(dock->toggleViewAction());
  }
  menu->addAction(tr("&Reset the Layout"), views_, &Arrangement::reset)
      ->setObjectName("resetLayout");
  menu->addSeparator();
  QAction* dark = menu->addAction(tr("&Dark Theme"), Qt::CTRL | Qt::Key_T, this, [this](bool on) {
    QSettings{}.setValue(darkKey, on);
    applyTheme(on);
    workspace_.session.refresh();
  });
  dark->setObjectName("darkTheme");
  dark->setCheckable(true);
  dark->setChecked(theme().dark);
}

/// Once the trace is closed, Run does the like on this machine.
void MainWindow::followOpenedTrace() {
  const std::vector<trace::RunPtr>& runs = workspace_.session.shown().runs;
  if (!workspace_.session.showsFile() || runs.empty() || tour_->stop() != nullptr ||
      workspace_.controller.hasUnsavedTraining()) {
    return;
  }
  Controller& controller = workspace_.controller;
  const trace::RunBegin begin = runs.front()->begin();
  if (experimentOf(controller.catalog(), begin.experiment) == nullptr) {
    return;
  }
  controller.setExperiment(begin.experiment);
  for (const trace::ModeInfo& mode : controller.modes()) {
    if (mode.name == begin.mode && mode.pool && mode.unavailable.empty()) {
      controller.setMode(mode.name);
    }
  }
}

}  // namespace cagtp::ui
