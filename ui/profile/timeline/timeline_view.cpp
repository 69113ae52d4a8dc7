#include "ui/profile/timeline/timeline_view.hpp"

#include <QAbstractItemView>
#include <QAction>
#include <QBoxLayout>

#include "ui/common/text.hpp"
#include "ui/common/theme.hpp"
#include "ui/common/widgets.hpp"
#include "ui/profile/timeline/overview_strip.hpp"
#include "ui/profile/timeline/search_box.hpp"
#include "ui/profile/timeline/timeline_canvas.hpp"

namespace cagtp::ui {
namespace {

QString passText(const trace::Pass& pass) {
  const trace::RunBegin& begin = pass.runs.front()->begin();
  return QString{"Pass %1: %2, %3"}.arg(QString::number(pass.number), text(begin.mode),
                                        text(begin.experiment));
}

}  // namespace

TimelineView::TimelineView(Session& session, Cursor& cursor)
    : session_(session),
      cursor_(cursor),
      canvas_(new TimelineCanvas(session, cursor)),
      top_(new QHBoxLayout),
      bar_(new QHBoxLayout) {
  addSearch();
  addSeparator();
  addHighlights();
  addSeparator();
  addPlayback();
  bar_->addStretch();
  addPassChoice();
  bar_->addStretch();
  addSeparator();
  addZoom();

  top_->setContentsMargins(2, 0, 2, 2);
  top_->setSpacing(2);
  bar_->setContentsMargins(2, 3, 2, 0);
  bar_->setSpacing(2);
  auto* column = new QVBoxLayout(this);
  column->setContentsMargins({});
  column->setSpacing(0);
  column->addLayout(top_);
  column->addWidget(canvas_, 1);
  column->addLayout(bar_);

  connect(&session, &Session::changed, this, &TimelineView::showPasses);
  showPasses();
  showHistory();
}

void TimelineView::addEnlarge(QAction& enlarge) {
  auto* button = new QToolButton;
  button->setDefaultAction(&enlarge);
  button->setIconSize({11, 11});
  button->setFocusPolicy(Qt::NoFocus);
  top_->addWidget(button);
}

void TimelineView::addSeparator() { addAction(QString{})->setSeparator(true); }

QAction* TimelineView::addButton(const char* name, Glyph glyph, const QString& text,
                                 const QKeySequence& key, QHBoxLayout* row) {
  QAction* action = addCommand(*this, name, text, key);
  action->setIcon(icon(glyph));
  auto* button = new QToolButton;
  button->setDefaultAction(action);
  button->setFocusPolicy(Qt::NoFocus);
  (row != nullptr ? row : bar_)->addWidget(button);
  return action;
}

void TimelineView::addSearch() {
  auto* search = new SearchBox(session_, cursor_, *canvas_);
  top_->addWidget(search);
  connect(addCommand(*this, "find", tr("Find"), QKeySequence::Find), &QAction::triggered, search,
          &SearchBox::begin);
  connect(addCommand(*this, "findNext", tr("Next Match"), Qt::Key_F3), &QAction::triggered, search,
          [search] { search->step(true); });
  connect(addCommand(*this, "findPrevious", tr("Previous Match"), Qt::SHIFT | Qt::Key_F3),
          &QAction::triggered, search, [search] { search->step(false); });

  back_ = addButton("zoomBack", Glyph::back, tr("Earlier Zoom"), Qt::Key_Backspace, top_);
  forth_ =
      addButton("zoomForth", Glyph::forward, tr("Later Zoom"), Qt::SHIFT | Qt::Key_Backspace, top_);
  connect(back_, &QAction::triggered, this, [this] { canvas_->retrace(false); });
  connect(forth_, &QAction::triggered, this, [this] { canvas_->retrace(true); });
  connect(canvas_, &TimelineCanvas::viewportChanged, this, &TimelineView::showHistory);
  top_->addWidget(new OverviewStrip(session_, cursor_, *canvas_), 1);
}

void TimelineView::addHighlights() {
  auto* coloring = new QComboBox;
  coloring->setObjectName("coloring");
  coloring->setAccessibleName(tr("Colour"));
  coloring->setToolTip(tr("What a task's colour shows"));
  coloring->setFocusPolicy(Qt::TabFocus);
  coloring->addItems({tr("By kind"), tr("By wait"), tr("By duration")});
  connect(coloring, &QComboBox::currentIndexChanged, this,
          [this](int index) { canvas_->setColoring(static_cast<Coloring>(index)); });
  top_->addWidget(coloring);

  QAction* path = addCommand(*this, "criticalPath", tr("Critical Path"), Qt::Key_C);
  path->setIconText(tr("Path"));
  path->setCheckable(true);
  connect(path, &QAction::triggered, this, [this](bool shows) {
    // A loop would move on before the path of its pass was known.
    if (shows) {
      session_.pin(session_.shown().number);
    }
    cursor_.setShowsPath(shows);
  });
  connect(&cursor_, &Cursor::highlightChanged, path,
          [this, path] { path->setChecked(cursor_.showsPath()); });
  const auto addTopButton = [this](QAction* action) {
    QToolButton* button = framedButton({});
    button->setDefaultAction(action);
    button->setFocusPolicy(Qt::NoFocus);
    top_->addWidget(button);
  };
  addTopButton(path);

  QAction* axes = addCommand(*this, "ownAxes", tr("Zoom Each Run to Its Own Length"), Qt::Key_O);
  axes->setIconText(tr("Own axes"));
  axes->setCheckable(true);
  connect(axes, &QAction::triggered, canvas_, &TimelineCanvas::setOwnAxes);
  connect(canvas_, &TimelineCanvas::viewportChanged, axes,
          [this, axes] { axes->setChecked(canvas_->viewport().ownAxes); });
  addTopButton(axes);

  connect(addCommand(*this, "pinLane", tr("Pin or Unpin the Lane"), Qt::Key_P), &QAction::triggered,
          canvas_, &TimelineCanvas::pinSelection);
  connect(addCommand(*this, "selectShown", tr("Select the Range in View"), Qt::Key_R),
          &QAction::triggered, canvas_, &TimelineCanvas::selectShownRange);
}

void TimelineView::addPlayback() {
  connect(addButton("firstTask", Glyph::first, tr("First Task"), Qt::Key_Home), &QAction::triggered,
          &cursor_, &Cursor::toFirstTask);
  connect(addButton("previousTask", Glyph::previous, tr("Previous Task"), Qt::Key_Comma),
          &QAction::triggered, &cursor_, &Cursor::toPreviousTask);
  QAction* play = addButton("play", Glyph::run, tr("Play or Pause"), Qt::Key_Space);
  connect(play, &QAction::triggered, this, [this] { cursor_.setPlaying(!cursor_.isPlaying()); });
  connect(&cursor_, &Cursor::playheadChanged, this, [this, play, shown = false]() mutable {
    if (std::exchange(shown, cursor_.isPlaying()) != cursor_.isPlaying()) {
      play->setIcon(icon(shown ? Glyph::pause : Glyph::run));
    }
  });
  connect(addButton("nextTask", Glyph::next, tr("Next Task"), Qt::Key_Period), &QAction::triggered,
          &cursor_, &Cursor::toNextTask);
  connect(addButton("lastTask", Glyph::last, tr("Last Task"), Qt::Key_End), &QAction::triggered,
          &cursor_, &Cursor::toLastTask);

  auto* speed = new QComboBox;
  speed->setObjectName("speed");
  speed->setAccessibleName(tr("Playback speed"));
  speed->setToolTip(tr("How much of the trace is played in a second"));
  speed->addItem(tr("all in 10 s"), 0.0);
  for (trace::Time rate = 1000; rate <= 1'000'000'000; rate *= 10) {
    speed->addItem({}, static_cast<double>(rate));
  }
  const auto nameSpeeds = [this, speed, shown = std::optional<bool>{}]() mutable {
    const std::vector<trace::RunPtr>& runs = session_.shown().runs;
    const bool cycles = !runs.empty() && runs.front()->begin().cycles;
    const bool same = std::exchange(shown, cycles) == cycles;
    for (int index = 1; index < speed->count() && !same; ++index) {
      const double rate = speed->itemData(index).toDouble();
      const auto time = static_cast<trace::Time>(rate);
      speed->setItemText(index,
                         (cycles ? text(units::compact(rate)).remove(".00").remove(".0") + " cycles"
                                 : instantText(time, time, time)) +
                             "/s");
    }
  };
  std::function{nameSpeeds}();
  connect(&session_, &Session::changed, this, nameSpeeds);
  connect(speed, &QComboBox::currentIndexChanged, this,
          [this, speed] { cursor_.setSpeed(speed->currentData().toDouble()); });
  bar_->addSpacing(6);
  bar_->addWidget(plainLabel(tr("Speed "), "muted"));
  bar_->addWidget(speed);
}

void TimelineView::addPassChoice() {
  passes_ = new ElidedChoice(30);
  passes_->setObjectName("passes");
  passes_->setAccessibleName(tr("Pass"));
  passes_->setToolTip(tr("The passes that are kept"));
  connect(passes_, &QComboBox::activated, this, [this] {
    const std::uint32_t number = passes_->currentData().toUInt();
    cursor_.clear();
    session_.pin(number);
  });
  bar_->addWidget(passes_);

  newest_ = framedButton(tr("Newest"));
  newest_->setObjectName("newest");
  newest_->setCheckable(true);
  newest_->setFocusPolicy(Qt::NoFocus);
  newest_->setToolTip(tr("Follow each pass as it arrives (Esc)"));
  connect(newest_, &QToolButton::clicked, this,
          [this](bool follow) { session_.pin(follow ? 0 : session_.shown().number); });
  bar_->addWidget(newest_);
}

void TimelineView::addZoom() {
  QAction* lanes = addButton("expandLanes", Glyph::lanes, tr("Expand Lanes"), Qt::Key_E);
  lanes->setCheckable(true);
  connect(lanes, &QAction::triggered, canvas_, &TimelineCanvas::expandLanes);
  connect(canvas_, &TimelineCanvas::viewportChanged, this, [this, lanes] {
    lanes->setChecked(canvas_->viewport().laneZoom > 1 || canvas_->viewport().allOpen);
  });
  // As commands of the window, these keys work wherever the focus is, but for a field of text.
  const auto addZoomStep = [this](const char* name, Glyph glyph, const QString& text, Qt::Key key,
                                  QKeySequence::StandardKey usual, double factor) {
    QAction* action = addButton(name, glyph, text, key);
    action->setShortcuts({key, QKeySequence{usual}});
    connect(action, &QAction::triggered, this, [this, factor] { canvas_->zoom(factor); });
  };
  addZoomStep("zoomOut", Glyph::zoomOut, tr("Zoom Out"), Qt::Key_S, QKeySequence::ZoomOut,
              1 / TimelineCanvas::zoomStep);
  addZoomStep("zoomIn", Glyph::zoomIn, tr("Zoom In"), Qt::Key_W, QKeySequence::ZoomIn,
              TimelineCanvas::zoomStep);
  connect(addCommand(*this, "panLeft", tr("Pan Left"), Qt::Key_A), &QAction::triggered, this,
          [this] { canvas_->pan(-TimelineCanvas::panStep); });
  connect(addCommand(*this, "panRight", tr("Pan Right"), Qt::Key_D), &QAction::triggered, this,
          [this] { canvas_->pan(TimelineCanvas::panStep); });
  connect(addCommand(*this, "zoomToSelection", tr("Zoom to the Selection"), Qt::Key_F),
          &QAction::triggered, canvas_, &TimelineCanvas::focusSelection);
  connect(addButton("fit", Glyph::fit, tr("Fit"), Qt::CTRL | Qt::Key_0), &QAction::triggered,
          canvas_, &TimelineCanvas::fit);
}

void TimelineView::showHistory() {
  back_->setEnabled(canvas_->canRetrace(false));
  forth_->setEnabled(canvas_->canRetrace(true));
}

void TimelineView::showPasses() {
  const trace::Pass& shown = session_.shown();
  for (QAction* action : actions()) {
    if (action != back_ && action != forth_) {
      action->setEnabled(!shown.runs.empty());
    }
  }
  newest_->setChecked(!session_.pinned());
  newest_->setEnabled(!session_.history().passes().empty());
  passes_->setEnabled(newest_->isEnabled());
  // An open list must not change under the mouse.
  if (passes_->view()->isVisible()) {
    return;
  }
  passes_->clear();
  passes_->setPlaceholderText(newest_->isEnabled() ? tr("Earlier passes") : tr("No pass yet"));
  for (const auto& pass : session_.history().passes()) {
    passes_->insertItem(0, passText(*pass), pass->number);
  }
  if (!shown.runs.empty() && passes_->findData(shown.number) < 0) {
    passes_->addItem(passText(shown), shown.number);
  }
  passes_->setCurrentIndex(passes_->findData(shown.number));
}

}  // namespace cagtp::ui
