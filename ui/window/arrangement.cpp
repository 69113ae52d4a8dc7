#include "ui/window/arrangement.hpp"

#include <QActionGroup>
#include <QApplication>
#include <QBoxLayout>
#include <QDockWidget>
#include <QSettings>
#include <algorithm>
#include <utility>

#include "ui/common/theme.hpp"
#include "ui/common/widgets.hpp"

namespace cagtp::ui {
namespace {

constexpr QSizeF roomyShares{0.66, 0.6};
constexpr int layoutVersion = 3;
constexpr auto docksKey = "window/docks";
constexpr auto roomyKey = "window/resultIsRoomy";
constexpr auto otherKey = "window/otherResultShares";

/// It ignores the mouse, so the dock is still dragged by it.
QWidget* titleBar(QDockWidget* dock) {
  auto* bar = new QWidget;
  auto* title = new QLabel(dock->windowTitle());
  setBold(title);
  auto* close = new QToolButton;
  close->setIcon(icon(Glyph::close));
  close->setIconSize({10, 10});
  close->setFocusPolicy(Qt::NoFocus);
  close->setToolTip(Arrangement::tr("Hide this view. The View menu brings it back."));
  QObject::connect(close, &QToolButton::clicked, dock, &QDockWidget::close);
  auto* row = new QHBoxLayout(bar);
  row->setContentsMargins(8, 1, 2, 1);
  row->addWidget(title, 1);
  row->addWidget(close);
  return bar;
}

/// As a trace of somebody's own program is, which has nothing for Occupancy and Result.
bool hasOnlySpans(const trace::Pass& pass) {
  return !pass.runs.empty() && !pass.results.dataset && pass.results.plots.empty() &&
         !pass.results.comparison && std::ranges::none_of(pass.runs, [](const trace::RunPtr& run) {
           return run->begin().pool || !run->begin().kinds.empty();
         });
}

}  // namespace

Arrangement::Arrangement(const Workspace& workspace, QWidget* timeline)
    : workspace_(workspace),
      enlargeResult_(addEnlarge("enlargeResult", tr("&Enlarge the Result"), Qt::Key_F11,
                                tr("Give the result the whole window, or give it back"))),
      enlargeTimeline_(addEnlarge("enlargeTimeline", tr("Enlarge the &Timeline"), Qt::Key_F12,
                                  tr("Give the timeline the whole window, or give it back"))),
      otherShares_(roomyShares) {
  setWindowFlags(Qt::Widget);
  setDockNestingEnabled(true);
  setCentralWidget(timeline);
  setCorner(Qt::TopLeftCorner, Qt::LeftDockWidgetArea);
  setCorner(Qt::BottomLeftCorner, Qt::LeftDockWidgetArea);
  setCorner(Qt::TopRightCorner, Qt::RightDockWidgetArea);
  setCorner(Qt::BottomRightCorner, Qt::RightDockWidgetArea);

  auto* either = new QActionGroup(this);
  either->setExclusionPolicy(QActionGroup::ExclusionPolicy::ExclusiveOptional);
  either->addAction(enlargeResult_);
  either->addAction(enlargeTimeline_);
  connect(&workspace.controller, &Controller::settingsChanged, this,
          &Arrangement::followExperiment);
  connect(&workspace.session, &Session::changed, this, &Arrangement::followTrace);
  qApp->installEventFilter(this);
}

QDockWidget* Arrangement::add(const QString& name, const QString& title, QWidget* view) {
  auto* dock = docks_[name] = new QDockWidget(title, this);
  dock->setObjectName(name + "Dock");
  dock->setTitleBarWidget(titleBar(dock));
  dock->setWidget(view);
  addDockWidget(Qt::LeftDockWidgetArea, dock);
  dock->hide();  // until they are arranged, their heights together would size the window
  // With an enlarged Result closed, nothing would be left. Docking hides it too, but for a moment.
  const auto shrinkIfClosed = [this] {
    if (docks_["result"]->isHidden()) {
      enlargeResult_->setChecked(false);
    }
  };
  connect(dock->toggleViewAction(), &QAction::toggled, this, shrinkIfClosed, Qt::QueuedConnection);
  return dock;
}

QWidget* Arrangement::reveal(const QString& name) {
  shrink();
  touched_ = true;
  QDockWidget* dock = docks_.value(name);
  if (dock == nullptr) {
    return centralWidget();
  }
  dock->show();
  dock->raise();
  return dock;
}

void Arrangement::reset() {
  shrink();
  restores_ = false;
  layOutAsNew();
}

void Arrangement::layOutAsNew() {
  const auto place = [this](Qt::DockWidgetArea area, const QStringList& names) {
    QList<QDockWidget*> placed;
    for (const QString& name : names) {
      placed << docks_[name];
      placed.back()->setFloating(false);
      addDockWidget(area, placed.back());
      placed.back()->show();
    }
    return placed;
  };
  const auto left = place(Qt::LeftDockWidgetArea, {"experiments", "parameters"});
  const auto top = place(Qt::TopDockWidgetArea, {"occupancy", "result"});
  const auto right =
      place(Qt::RightDockWidgetArea, {"comparison", "details", "device", "answers", "runs"});
  tabifyDockWidget(right[0], right[3]);
  right[0]->raise();
  tabifyDockWidget(right[1], right[2]);
  tabifyDockWidget(right[1], right[4]);
  right[1]->raise();

  const QSize whole = window()->size();
  const int em = fontMetrics().height();
  const int leftWidth = std::max(16 * em, whole.width() * 15 / 100);
  const int rightWidth = std::max(21 * em, whole.width() * 20 / 100);
  const int middle = whole.width() - leftWidth - rightWidth;
  const int tall = whole.height() - 6 * em;
  const int list = std::clamp(tall * 28 / 100, 13 * em, 22 * em);
  resizeDocks({left[0], right[0], top[0], top[1]},
              {leftWidth, rightWidth, middle * 44 / 100, middle * 56 / 100}, Qt::Horizontal);
  resizeDocks({left[0], left[1], right[0], right[1], top[0]},
              {list, tall - list, tall * 48 / 100, tall * 52 / 100, tall * 48 / 100}, Qt::Vertical);
  roomy_ = false;
  otherShares_ = roomyShares;
  followExperiment();
}

void Arrangement::save() {
  shrink();
  QSettings settings;
  settings.setValue(docksKey, saveState(layoutVersion));
  settings.setValue(roomyKey, roomy_);
  settings.setValue(otherKey, otherShares_);
}

void Arrangement::restore() { restores_ = true; }

void Arrangement::settle() {
  if (touched_) {
    return;
  }
  beforeEnlarging_.clear();
  centralWidget()->setMaximumHeight(QWIDGETSIZE_MAX);
  const QSettings settings;
  if (restores_ && restoreState(settings.value(docksKey).toByteArray(), layoutVersion)) {
    roomy_ = settings.value(roomyKey).toBool();
    otherShares_ = settings.value(otherKey, roomyShares).toSizeF();
    followExperiment();
  } else {
    layOutAsNew();
  }
  showEnlarged();
}

bool Arrangement::eventFilter(QObject* /*watched*/, QEvent* event) {
  if (event->type() == QEvent::MouseButtonPress || event->type() == QEvent::ShortcutOverride) {
    touched_ = true;
    qApp->removeEventFilter(this);
  }
  return false;
}

QAction* Arrangement::addEnlarge(const char* name, const QString& text, Qt::Key key,
                                 const QString& tip) {
  QAction* action = addCommand(*this, name, text, key, tip);
  action->setCheckable(true);
  action->setIcon(icon(Glyph::enlarge));
  action->setIconVisibleInMenu(false);
  connect(action, &QAction::toggled, this, &Arrangement::showEnlarged);
  return action;
}

void Arrangement::shrink() {
  enlargeResult_->setChecked(false);
  enlargeTimeline_->setChecked(false);
}

void Arrangement::showEnlarged() {
  const bool result = enlargeResult_->isChecked();
  layout()->activate();
  centralWidget()->setMaximumHeight(QWIDGETSIZE_MAX);
  if (!beforeEnlarging_.isEmpty()) {
    restoreState(std::exchange(beforeEnlarging_, {}));
    followExperiment();
    layout()->activate();
  }
  if (!result && !enlargeTimeline_->isChecked()) {
    return;
  }
  beforeEnlarging_ = saveState();
  if (onlySpans_ && !result) {
    addDockWidget(Qt::BottomDockWidgetArea, docks_["spans"]);
    docks_["spans"]->show();
  }
  const QStringList gone =
      result ? QStringList{"occupancy", "comparison", "answers", "details", "device", "runs"}
             : QStringList{"occupancy", "result", "experiments", "parameters"};
  for (const QString& name : gone) {
    docks_[name]->hide();
  }
  if (result) {
    // Were the timeline hidden, Qt would give its column's width to the docks at the side.
    centralWidget()->setMaximumHeight(0);
    docks_["result"]->setFloating(false);
    docks_["result"]->show();
    docks_["result"]->raise();
  }
}

void Arrangement::followTrace() {
  const Session& session = workspace_.session;
  const bool onlySpans = session.showsFile() && hasOnlySpans(session.shown());
  if (std::exchange(onlySpans_, onlySpans) != onlySpans) {
    enlargeTimeline_->setChecked(onlySpans);
  }
}

void Arrangement::followExperiment() {
  const trace::ExperimentInfo* experiment = workspace_.controller.experiment();
  QDockWidget* result = docks_["result"];
  QDockWidget* occupancy = docks_["occupancy"];
  const auto onTop = [this](QDockWidget* dock) {
    return !dock->isFloating() && !dock->isHidden() &&
           dockWidgetArea(dock) == Qt::TopDockWidgetArea;
  };
  // A layout of the user's own is left alone.
  if (experiment == nullptr || (experiment->input_kind == trace::DatasetKind::scene) == roomy_ ||
      !onTop(result) || !onTop(occupancy)) {
    return;
  }
  roomy_ = !roomy_;
  layout()->activate();
  const double row = occupancy->width() + result->width();
  const QSizeF shares =
      std::exchange(otherShares_, QSizeF{result->width() / row, 1.0 * result->height() / height()});
  resizeDocks({occupancy, result},
              {qRound(row * (1 - shares.width())), qRound(row * shares.width())}, Qt::Horizontal);
  resizeDocks({result}, {qRound(height() * shares.height())}, Qt::Vertical);
}

}  // namespace cagtp::ui
