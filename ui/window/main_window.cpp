#include "ui/window/main_window.hpp"

#include <QApplication>
#include <QBoxLayout>
#include <QDockWidget>
#include <QDropEvent>
#include <QMenuBar>
#include <QMessageBox>
#include <QScreen>
#include <QScrollArea>
#include <QSettings>
#include <QStatusBar>
#include <QToolButton>
#include <algorithm>

#include "ui/answers/answers_view.hpp"
#include "ui/common/file_dialog.hpp"
#include "ui/common/theme.hpp"
#include "ui/common/widgets.hpp"
#include "ui/comparison/comparison_view.hpp"
#include "ui/details/details_view.hpp"
#include "ui/device/device_view.hpp"
#include "ui/experiments/experiment_list.hpp"
#include "ui/occupancy/occupancy_view.hpp"
#include "ui/parameters/parameter_form.hpp"
#include "ui/result/result_view.hpp"
#include "ui/runs/runs_view.hpp"
#include "ui/timeline/timeline_canvas.hpp"
#include "ui/timeline/timeline_view.hpp"
#include "ui/toolbar/run_bar.hpp"
#include "ui/tour/tour_panel.hpp"
#include "ui/window/file_commands.hpp"
#include "ui/window/messages.hpp"
#include "ui/window/result_commands.hpp"
#include "ui/window/result_room.hpp"

namespace cagtp::ui {
namespace {

constexpr QSize preferredSize{1680, 1000};
constexpr int layoutVersion = 2;
constexpr auto geometryKey = "window/geometry";
constexpr auto docksKey = "window/docks";
constexpr auto darkKey = "dark";

constexpr auto aboutText = R"(<h3>CAGTP Studio %1</h3>
<p>A visualizer and profiler for a CPU-assisted GPU thread pool.</p>
<p>Its sources are under the MIT licence. It draws plots with QCustomPlot, which is under the
GNU GPL version 3, so <b>this program as a binary is under the GPL-3</b>. It uses Qt %2 under the
LGPL-3.</p>)";

constexpr auto timelineHelp = R"(<table cellspacing="5">
<tr><td><b>Ctrl+wheel, W, S</b></td><td>Zoom in time</td></tr>
<tr><td><b>Shift+drag, Shift+wheel, A, D</b></td><td>Pan</td></tr>
<tr><td><b>Wheel, ↑ ↓</b></td><td>Scroll the lanes; if all are in view, the wheel zooms</td></tr>
<tr><td><b>Wheel over the SMs' labels, Shift+↑ ↓</b></td><td>Zoom the lanes</td></tr>
<tr><td><b>Click</b></td><td>Select a task, a span or a SM; open or close a lane</td></tr>
<tr><td><b>Drag</b></td><td>Select a range of time</td></tr>
<tr><td><b>Double click, F</b></td><td>Zoom to the selection, or fit</td></tr>
<tr><td><b>Right click</b></td><td>Pin a lane</td></tr>
<tr><td><b>Click or drag on the ruler</b></td><td>Move the playhead</td></tr>
<tr><td><b>Esc</b></td><td>Drop the selection, the search and the playhead</td></tr>
</table><p>The menus show the other keys.</p>)";

/// It ignores the mouse, so the dock is still dragged by it.
QWidget* titleBar(QDockWidget* dock) {
  auto* bar = new QWidget;
  auto* title = new QLabel(dock->windowTitle());
  setBold(title);
  auto* close = new QToolButton;
  close->setIcon(icon(Glyph::close));
  close->setIconSize({10, 10});
  close->setFocusPolicy(Qt::NoFocus);
  close->setToolTip(MainWindow::tr("Hide this view. The View menu brings it back."));
  QObject::connect(close, &QToolButton::clicked, dock, &QDockWidget::close);
  auto* row = new QHBoxLayout(bar);
  row->setContentsMargins(8, 1, 2, 1);
  row->addWidget(title, 1);
  row->addWidget(close);
  return bar;
}

/// Hides `docks` while a trace of somebody's own program has nothing to show in them.
void makeRoomForSpans(const Session* session, QMainWindow& views,
                      const QList<QDockWidget*>& docks) {
  const auto follow = [session, &views, docks, before = QByteArray{}]() mutable {
    const trace::Pass& pass = session->shown();
    const bool bare = session->showsFile() && !pass.runs.empty() && !pass.results.dataset &&
                      pass.results.plots.empty() && !pass.results.comparison &&
                      std::ranges::none_of(pass.runs, [](const trace::RunPtr& run) {
                        return run->begin().pool || !run->begin().kinds.empty();
                      });
    if (bare && before.isEmpty()) {
      before = views.saveState();
      std::ranges::for_each(docks, &QWidget::hide);
    } else if (!bare && !before.isEmpty()) {
      views.restoreState(std::exchange(before, {}));
    }
  };
  QObject::connect(session, &Session::changed, &views, follow);
}

}  // namespace

bool prefersDarkTheme() {
  return QSettings{}
      .value(darkKey, QApplication::palette().window().color().lightness() < 128)
      .toBool();
}

MainWindow::MainWindow(Workspace& workspace)
    : workspace_(workspace),
      views_(new QMainWindow),
      files_(new FileCommands(workspace, this)),
      tour_(new Tour(workspace, this)),
      runBar_(new RunBar(workspace.controller, *tour_)),
      messages_(new Messages(workspace, *statusBar())),
      timeline_(new TimelineView(workspace.session, workspace.cursor)),
      result_(new ResultView(workspace)) {
  setWindowIcon(icon(Glyph::application));
  setAcceptDrops(true);
  setContextMenuPolicy(Qt::NoContextMenu);
  resize(preferredSize.boundedTo(screen()->availableSize()));
  addToolBar(runBar_);

  setCentralWidget(new QWidget);
  auto* column = new QVBoxLayout(centralWidget());
  column->setContentsMargins({});
  column->setSpacing(0);
  column->addWidget(messages_);
  column->addWidget(new TourPanel(*tour_, workspace, [this](const QString& name) -> QWidget* {
    QDockWidget* dock = docks_.value(name);
    if (dock == nullptr) {
      return timeline_;
    }
    dock->show();
    dock->raise();
    return dock;
  }));
  column->addWidget(views_, 1);
  addDocks();

  menuBar()->addMenu(files_);
  menuBar()->addMenu(tr("&Run"))->addActions(runBar_->commands());
  addResultMenu();
  menuBar()->addMenu(tr("&Timeline"))->addActions(timeline_->actions());
  addViewMenu();
  addHelpMenu();

  connect(result_, &ResultView::said, this,
          [this](const QString& why) { messages_->setStatus(why); });
  connect(&workspace.files, &TraceFiles::opened, this, &MainWindow::followOpenedTrace);
  connect(&workspace.controller, &Controller::catalogChanged, this, &MainWindow::followOpenedTrace);
  connect(&workspace.controller, &Controller::activityChanged, &timeline_->canvas(),
          &TimelineCanvas::tighten);
  timeline_->canvas().setFocus();
}

void MainWindow::restoreLayout() {
  const QSettings settings;
  restoreGeometry(settings.value(geometryKey).toByteArray());
  arranged_ = views_->restoreState(settings.value(docksKey).toByteArray(), layoutVersion);
  // The first layouts lack two views, which join the ones that they share a place with by default.
  if (!arranged_ && views_->restoreState(settings.value(docksKey).toByteArray(), 1)) {
    arranged_ = true;
    for (const auto& [known, added] : {std::pair{"details", "runs"}, {"comparison", "answers"}}) {
      views_->tabifyDockWidget(docks_[known], docks_[added]);
      docks_[added]->setVisible(!docks_[known]->isHidden());
      docks_[known]->raise();
    }
  }
  room_->restore();
}

void MainWindow::enlargeResult() { room_->setEnlarged(true); }

void MainWindow::resetLayout() {
  room_->setEnlarged(false);
  const auto place = [this](Qt::DockWidgetArea area, const QStringList& names) {
    QList<QDockWidget*> placed;
    for (const QString& name : names) {
      placed << docks_[name];
      placed.back()->setFloating(false);
      views_->addDockWidget(area, placed.back());
      placed.back()->show();
    }
    return placed;
  };
  const auto left = place(Qt::LeftDockWidgetArea, {"experiments", "parameters"});
  const auto top = place(Qt::TopDockWidgetArea, {"occupancy", "result"});
  const auto right =
      place(Qt::RightDockWidgetArea, {"comparison", "details", "device", "answers", "runs"});
  views_->tabifyDockWidget(right[0], right[3]);
  right[0]->raise();
  views_->tabifyDockWidget(right[1], right[2]);
  views_->tabifyDockWidget(right[1], right[4]);
  right[1]->raise();

  const int em = fontMetrics().height();
  const int leftWidth = std::max(16 * em, width() * 15 / 100);
  const int rightWidth = std::max(21 * em, width() * 20 / 100);
  const int middle = width() - leftWidth - rightWidth;
  const int tall = height() - 6 * em;
  views_->resizeDocks({left[0], right[0], top[0], top[1]},
                      {leftWidth, rightWidth, middle * 44 / 100, middle * 56 / 100},
                      Qt::Horizontal);
  views_->resizeDocks({left[0], left[1], right[0], right[1], top[0]},
                      {13 * em, tall - 13 * em, tall * 48 / 100, tall * 52 / 100, tall * 48 / 100},
                      Qt::Vertical);
  room_->reset();
}

void MainWindow::showEvent(QShowEvent* event) {
  QMainWindow::showEvent(event);
  if (!std::exchange(arranged_, true)) {
    resetLayout();
  }
}

void MainWindow::closeEvent(QCloseEvent* event) {
  workspace_.files.close();  // which brings back the views that a trace has hidden
  room_->setEnlarged(false);
  room_->save();
  QSettings settings;
  settings.setValue(geometryKey, saveGeometry());
  settings.setValue(docksKey, views_->saveState(layoutVersion));
  QMainWindow::closeEvent(event);
}

void MainWindow::dragEnterEvent(QDragEnterEvent* event) {
  if (!localFiles(*event->mimeData()).empty()) {
    event->acceptProposedAction();
  }
}

void MainWindow::dropEvent(QDropEvent* event) { files_->open(localFiles(*event->mimeData())); }

void MainWindow::addDocks() {
  views_->setWindowFlags(Qt::Widget);
  views_->setDockNestingEnabled(true);
  views_->setCentralWidget(timeline_);
  views_->setCorner(Qt::TopLeftCorner, Qt::LeftDockWidgetArea);
  views_->setCorner(Qt::BottomLeftCorner, Qt::LeftDockWidgetArea);
  views_->setCorner(Qt::TopRightCorner, Qt::RightDockWidgetArea);
  views_->setCorner(Qt::BottomRightCorner, Qt::RightDockWidgetArea);

  auto& [session, controller, cursor, files] = workspace_;
  addDock("experiments", tr("Experiments"), new ExperimentList(controller));
  addDock("parameters", tr("Parameters"),
          scrolling(new ParameterForm(controller, files_->datasetActions())));
  addDock("occupancy", tr("Occupancy"), new OccupancyView(session, cursor));
  addDock("result", tr("Result"), result_);
  addDock("comparison", tr("Comparison"), scrolling(new ComparisonView(session)));
  addAnswers();
  makeRoomForSpans(&workspace_.session, *views_, {docks_["occupancy"], docks_["result"]});
  QDockWidget* details = addDock("details", tr("Details"), new DetailsView(session, cursor));
  addDock("device", tr("Device"), new DeviceView(controller));
  addDock("runs", tr("Runs"), new RunsView(workspace_));
  connect(&cursor, &Cursor::selectionChanged, details, [this, details] {
    if (!std::holds_alternative<std::monostate>(workspace_.cursor.selection())) {
      details->raise();
    }
  });
}

void MainWindow::addAnswers() {
  auto* view = new AnswersView(workspace_.session, workspace_.cursor);
  QDockWidget* dock = addDock("answers", tr("Answers"), view);
  const AnswersModel* model = &view->model();
  connect(dock, &QDockWidget::visibilityChanged, model, &AnswersModel::setWatched);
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

QDockWidget* MainWindow::addDock(const char* name, const QString& title, QWidget* view) {
  auto* dock = new QDockWidget(title, views_);
  dock->setObjectName(QString{name} + "Dock");
  dock->setTitleBarWidget(titleBar(dock));
  dock->setWidget(view);
  views_->addDockWidget(Qt::LeftDockWidgetArea, dock);
  dock->hide();  // until they are arranged, their heights together would size the window
  docks_[name] = dock;
  return dock;
}

void MainWindow::addResultMenu() {
  auto* commands = new ResultCommands(workspace_, *result_, this);
  menuBar()->addMenu(commands);
  commands->addButtons(*static_cast<QBoxLayout*>(docks_["result"]->titleBarWidget()->layout()));
  room_ = new ResultRoom(workspace_.controller, *views_, docks_, commands->enlarge());
}

void MainWindow::addViewMenu() {
  QMenu* menu = menuBar()->addMenu(tr("&View"));
  menu->addAction(tr("&Clear the Selection and the Playhead"), Qt::Key_Escape, this, [this] {
    workspace_.cursor.clear();
    workspace_.session.pin(0);
  });
  menu->addSeparator();
  for (QDockWidget* dock : std::as_const(docks_)) {
    menu->addAction(dock->toggleViewAction());
  }
  menu->addAction(tr("&Reset the Layout"), this, &MainWindow::resetLayout)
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

void MainWindow::addHelpMenu() {
  QMenu* menu = menuBar()->addMenu(tr("&Help"));
  QAction* tour = menu->addAction(tr("Guided &Tour"), Qt::Key_F2, this, [this] { tour_->goTo(0); });
  tour->setObjectName("startTour");
  const auto offerTour = [this, tour] { tour->setEnabled(workspace_.controller.hasCatalog()); };
  connect(&workspace_.controller, &Controller::settingsChanged, tour, offerTour);
  offerTour();
  auto* button = new QToolButton;
  button->setDefaultAction(tour);
  menuBar()->setCornerWidget(button);
  menu->addAction(tr("&Mouse and Keys"), Qt::Key_F1, this,
                  [this] { QMessageBox::about(this, tr("In the timeline"), timelineHelp); });
  menu->addAction(tr("&About"), this, [this] {
    QMessageBox::about(this, tr("About"),
                       QString{aboutText}.arg(QApplication::applicationVersion(), qVersion()));
  });
}

void MainWindow::followOpenedTrace() {
  const std::vector<trace::RunPtr>& runs = workspace_.session.shown().runs;
  if (!workspace_.session.showsFile() || runs.empty()) {
    return;
  }
  const std::string name = runs.front()->begin().experiment;
  const auto& known = workspace_.controller.catalog().experiments;
  if (std::ranges::find(known, name, &trace::ExperimentInfo::name) != known.end()) {
    workspace_.controller.setExperiment(name);
  }
}

}  // namespace cagtp::ui
