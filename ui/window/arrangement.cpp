#include "ui/window/arrangement.hpp"

#include <QActionGroup>
#include <QApplication>
#include <QBoxLayout>
#include <QDockWidget>
#include <QSettings>
#include <algorithm>
#include <utility>
#include <vector>

#include "ui/common/theme.hpp"
#include "ui/common/widgets.hpp"

namespace cagtp::ui {
namespace {

constexpr int layoutVersion = 5;

/// Views that share a place as tabs, the first in front, and the size that they begin with.
struct Place {
  Qt::DockWidgetArea area;
  QStringList views;
  QSize size;
};

/// Of Spans, Occupancy and Answers.
QList<int> profileWidths(int whole) {
  return {whole * 47 / 100, whole * 24 / 100, whole * 29 / 100};
}

/// Whatever the places leave is the timeline's. A stop of the tour has its `featured` view and no
/// left column, since its own text takes room too.
std::vector<Place> placesFor(Job job, const QString& featured, QSize whole, int em) {
  constexpr auto left = Qt::LeftDockWidgetArea;
  constexpr auto right = Qt::RightDockWidgetArea;
  const int narrow = std::max(16 * em, whole.width() * 15 / 100);
  const int wide = std::max(22 * em, whole.width() * 22 / 100);
  const int tall = whole.height() - 6 * em;
  const int list = std::clamp(tall * 32 / 100, 13 * em, 24 * em);
  const Place parameters{left, {"parameters"}, {narrow, tall - list}};
  if (job == Job::profile) {
    const int low = tall * (featured.isEmpty() ? 36 : 30) / 100;
    const QList<int> widths = profileWidths(whole.width());
    return {{Qt::BottomDockWidgetArea, {"spans"}, {widths[0], low}},
            {Qt::BottomDockWidgetArea, {"occupancy"}, {widths[1], low}},
            {Qt::BottomDockWidgetArea, {"answers", "details"}, {widths[2], low}}};
  }
  if (!featured.isEmpty()) {
    std::vector<Place> places{
        {right, {"comparison", "answers", "details"}, {wide, tall * 64 / 100}},
        {right, {"parameters", "experiments"}, {wide, tall * 36 / 100}}};
    const QSize above{whole.width() - wide, job == Job::scene ? tall : tall * 42 / 100};
    if (featured == "result") {
      places.push_back({Qt::TopDockWidgetArea, {"result"}, above});
      return places;
    }
    places.back().views << "result";
    if (featured == "mechanism" || featured == "occupancy") {
      places.push_back({Qt::TopDockWidgetArea, {"mechanism", "occupancy"}, above});
    }
    return places;
  }
  if (job == Job::scene) {
    const int side = narrow + 3 * em;
    return {
        {left, {"classes"}, {narrow, tall * 44 / 100}},
        {left, {"parameters", "experiments"}, {narrow, tall * 56 / 100}},
        {Qt::TopDockWidgetArea, {"map", "tables", "result"}, {whole.width() - narrow - side, tall}},
        {right, {"accuracy", "comparison"}, {side, tall * 64 / 100}},
        {right, {"project"}, {side, tall * 36 / 100}}};
  }
  return {{left, {"experiments", "runs", "device"}, {narrow, list}},
          parameters,
          {Qt::TopDockWidgetArea,
           {"mechanism", "occupancy"},
           {whole.width() - narrow - wide, tall * 47 / 100}},
          {right, {"comparison", "answers", "details"}, {wide, tall * 47 / 100}},
          {right, {"result"}, {wide, tall * 53 / 100}}};
}

QString layoutKey(Job job) { return QString{"window/layouts/"} + nameOf(job); }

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

}  // namespace

Arrangement::Arrangement(QWidget* timeline)
    : enlargeResult_(addEnlarge("enlargeResult", tr("&Enlarge the Result"), Qt::Key_F11,
                                tr("Give the result the whole window, or give it back"))),
      enlargeTimeline_(addEnlarge("enlargeTimeline", tr("Enlarge the &Timeline"), Qt::Key_F12,
                                  tr("Give the timeline the whole window, or give it back"))) {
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

QWidget* Arrangement::feature(const Feature& feature) {
  remember();
  // Also for the same stop again: what the views need depends on the runs that have arrived since.
  if (std::exchange(feature_, feature) != Feature{} || feature != Feature{}) {
    layOut();
  }
  return docks_.contains(feature.view) ? docks_[feature.view] : centralWidget();
}

void Arrangement::showFeature() {
  for (const QString& name : {feature_.beside, feature_.view}) {
    if (showsFeature_ && docks_.contains(name)) {
      docks_[name]->show();
      docks_[name]->raise();
    }
  }
}

void Arrangement::bringUp(const QString& name) {
  front_ = name;
  docks_[name]->raise();
}

void Arrangement::turnTo(Job job) {
  job_ = job;
  layOut();
}

void Arrangement::remember() {
  shrink();
  if (touched_ && isVisible() && !showsFeature_) {
    layouts_[job_] = saveState(layoutVersion);
  }
}

QString Arrangement::viewInFront() const {
  const QWidget* focused = window()->focusWidget();
  for (auto dock = docks_.begin(); dock != docks_.end(); ++dock) {
    if (dock.value()->isAncestorOf(focused) && !focused->visibleRegion().isEmpty()) {
      return dock.key();
    }
  }
  return centralWidget()->maximumHeight() > 0       ? "timeline"
         : docks_["map"]->visibleRegion().isEmpty() ? "result"
                                                    : "map";
}

void Arrangement::reset() {
  shrink();
  layouts_.remove(job_);
  layOut();
}

void Arrangement::layOut() {
  showTimeline(job_ != Job::scene);
  showsFeature_ = feature_.job == job_;
  if (showsFeature_ || !restoreState(layouts_.value(job_), layoutVersion)) {
    layOutAsNew();
  }
  if (job_ == Job::scene && !front_.isEmpty()) {
    docks_[front_]->raise();
  }
  showFeature();
  showBlocks();
  layout()->activate();
}

void Arrangement::setHasBlocks(bool any) {
  if (std::exchange(hasBlocks_, any) != any) {
    showBlocks();
  }
}

void Arrangement::showBlocks() {
  QDockWidget* grid = docks_["occupancy"];
  if (job_ == Job::profile && grid->isHidden() == hasBlocks_) {
    grid->setVisible(hasBlocks_);
    resizeDocks({docks_["spans"], grid, docks_["answers"]}, profileWidths(window()->width()),
                Qt::Horizontal);
  }
}

void Arrangement::layOutAsNew() {
  for (QDockWidget* dock : std::as_const(docks_)) {
    dock->setFloating(false);
    dock->hide();
    addDockWidget(Qt::RightDockWidgetArea, dock);
  }
  QList<QDockWidget*> fronts;
  QList<int> widths;
  QList<int> heights;
  for (const Place& place : placesFor(job_, showsFeature_ ? feature_.view : QString{},
                                      window()->size(), fontMetrics().height())) {
    QDockWidget* front = docks_[place.views.front()];
    for (const QString& name : place.views) {
      addDockWidget(place.area, docks_[name]);
      docks_[name]->show();
      if (docks_[name] != front) {
        tabifyDockWidget(front, docks_[name]);
      }
    }
    front->raise();
    fronts << front;
    widths << place.size.width();
    heights << place.size.height();
  }
  resizeDocks(fronts, widths, Qt::Horizontal);
  resizeDocks(fronts, heights, Qt::Vertical);
}

/// Were the timeline hidden, Qt would give its column's width to the docks at the side.
void Arrangement::showTimeline(bool shown) {
  centralWidget()->setMaximumHeight(shown ? QWIDGETSIZE_MAX : 0);
}

void Arrangement::save() {
  remember();
  QSettings settings;
  for (const Job job : {Job::pool, Job::profile, Job::scene}) {
    settings.setValue(layoutKey(job), layouts_.value(job));
  }
}

void Arrangement::restore() {
  const QSettings settings;
  for (const Job job : {Job::pool, Job::profile, Job::scene}) {
    layouts_[job] = settings.value(layoutKey(job)).toByteArray();
  }
}

void Arrangement::settle() {
  if (!touched_) {
    beforeEnlarging_.clear();
    layOut();
    showEnlarged();
  }
}

bool Arrangement::eventFilter(QObject* /*watched*/, QEvent* event) {
  if ((event->type() == QEvent::MouseButtonPress || event->type() == QEvent::ShortcutOverride) &&
      isVisible()) {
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
  showTimeline(job_ != Job::scene);
  if (!beforeEnlarging_.isEmpty()) {
    restoreState(std::exchange(beforeEnlarging_, {}));
    layout()->activate();
  }
  if (!result && !enlargeTimeline_->isChecked()) {
    return;
  }
  beforeEnlarging_ = saveState();
  // The choices stay beside the result, and what explains a selection beside the timeline.
  const Qt::DockWidgetArea stays = result ? Qt::LeftDockWidgetArea : Qt::RightDockWidgetArea;
  QDockWidget* resultDock = docks_["result"];
  for (QDockWidget* dock : std::as_const(docks_)) {
    if (dock == resultDock || dockWidgetArea(dock) != stays) {
      dock->hide();
    }
  }
  showTimeline(!result);
  if (result) {
    resultDock->setFloating(false);
    addDockWidget(Qt::TopDockWidgetArea, resultDock);
    resultDock->show();
  }
}

}  // namespace cagtp::ui
