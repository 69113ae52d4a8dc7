#include "ui/timeline/timeline_view.hpp"

#include <QAbstractItemView>
#include <QAction>
#include <QBoxLayout>
#include <QComboBox>
#include <QToolButton>

#include "ui/common/text.hpp"
#include "ui/common/theme.hpp"
#include "ui/common/widgets.hpp"
#include "ui/timeline/overview_strip.hpp"
#include "ui/timeline/search_box.hpp"
#include "ui/timeline/timeline_canvas.hpp"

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
      bar_(new QHBoxLayout) {
  auto* column = new QVBoxLayout(this);
  column->setContentsMargins({});
  column->setSpacing(0);
  column->addLayout(makeTopBar());
  column->addWidget(canvas_, 1);
  column->addLayout(bar_);
  bar_->setContentsMargins(2, 3, 2, 0);
  bar_->setSpacing(2);
  addPlayback();
  bar_->addStretch();
  addPassChoice();
  bar_->addStretch();
  addZoom();

  connect(&session, &Session::changed, this, &TimelineView::showPasses);
  showPasses();
  showHistory();
}

QAction* TimelineView::addCommand(const char* name, const QString& text, const QKeySequence& key) {
  auto* action = new QAction(text, this);
  action->setObjectName(name);
  action->setShortcut(key);
  action->setToolTip(QString{"%1 (%2)"}.arg(text, key.toString(QKeySequence::NativeText)));
  addAction(action);
  return action;
}

QAction* TimelineView::addButton(const char* name, Glyph glyph, const QString& text,
                                 const QKeySequence& key, QHBoxLayout* row) {
  QAction* action = addCommand(name, text, key);
  action->setIcon(icon(glyph));
  auto* button = new QToolButton;
  button->setDefaultAction(action);
  button->setFocusPolicy(Qt::NoFocus);
  (row != nullptr ? row : bar_)->addWidget(button);
  return action;
}

QHBoxLayout* TimelineView::makeTopBar() {
  auto* row = new QHBoxLayout;
  row->setContentsMargins(2, 0, 2, 2);
  row->setSpacing(2);

  auto* search = new SearchBox(session_, cursor_, *canvas_);
  row->addWidget(search);
  connect(addCommand("find", tr("Find"), QKeySequence::Find), &QAction::triggered, search,
          &SearchBox::begin);
  connect(addCommand("findNext", tr("Next match"), Qt::Key_F3), &QAction::triggered, search,
          [search] { search->step(true); });
  connect(addCommand("findPrevious", tr("Previous match"), Qt::SHIFT | Qt::Key_F3),
          &QAction::triggered, search, [search] { search->step(false); });

  back_ = addButton("zoomBack", Glyph::back, tr("Earlier zoom"), Qt::Key_Backspace, row);
  forth_ =
      addButton("zoomForth", Glyph::forward, tr("Later zoom"), Qt::SHIFT | Qt::Key_Backspace, row);
  connect(back_, &QAction::triggered, this, [this] { canvas_->retrace(false); });
  connect(forth_, &QAction::triggered, this, [this] { canvas_->retrace(true); });
  connect(canvas_, &TimelineCanvas::viewportChanged, this, &TimelineView::showHistory);
  row->addWidget(new OverviewStrip(session_, cursor_, *canvas_), 1);

  auto* coloring = new QComboBox;
  coloring->setObjectName("coloring");
  coloring->setAccessibleName(tr("Colour"));
  coloring->setToolTip(tr("What a task's colour shows"));
  coloring->setFocusPolicy(Qt::TabFocus);
  coloring->addItems({tr("By kind"), tr("By wait"), tr("By duration")});
  connect(coloring, &QComboBox::currentIndexChanged, this,
          [this](int index) { canvas_->setColoring(static_cast<Coloring>(index)); });
  row->addWidget(coloring);

  QAction* path = addCommand("criticalPath", tr("Critical path"), Qt::Key_C);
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
  QToolButton* button = framedButton({});
  button->setDefaultAction(path);
  button->setFocusPolicy(Qt::NoFocus);
  row->addWidget(button);

  connect(addCommand("pinLane", tr("Pin or unpin the lane"), Qt::Key_P), &QAction::triggered,
          canvas_, &TimelineCanvas::pinSelection);
  return row;
}

void TimelineView::addPlayback() {
  connect(addButton("firstTask", Glyph::first, tr("First task"), Qt::Key_Home), &QAction::triggered,
          &cursor_, &Cursor::toFirstTask);
  connect(addButton("previousTask", Glyph::previous, tr("Previous task"), Qt::Key_Comma),
          &QAction::triggered, &cursor_, &Cursor::toPreviousTask);
  QAction* play = addButton("play", Glyph::run, tr("Play or pause"), Qt::Key_Space);
  connect(play, &QAction::triggered, this, [this] { cursor_.setPlaying(!cursor_.isPlaying()); });
  connect(&cursor_, &Cursor::playheadChanged, this, [this, play, shown = false]() mutable {
    if (std::exchange(shown, cursor_.isPlaying()) != cursor_.isPlaying()) {
      play->setIcon(icon(shown ? Glyph::pause : Glyph::run));
    }
  });
  connect(addButton("nextTask", Glyph::next, tr("Next task"), Qt::Key_Period), &QAction::triggered,
          &cursor_, &Cursor::toNextTask);
  connect(addButton("lastTask", Glyph::last, tr("Last task"), Qt::Key_End), &QAction::triggered,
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
  passes_ = new QComboBox;
  passes_->setObjectName("passes");
  passes_->setAccessibleName(tr("Pass"));
  passes_->setToolTip(tr("The passes that are kept"));
  passes_->setSizeAdjustPolicy(QComboBox::AdjustToMinimumContentsLengthWithIcon);
  passes_->setMinimumContentsLength(20);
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
  QAction* lanes = addButton("expandLanes", Glyph::lanes, tr("Expand lanes"), Qt::Key_E);
  lanes->setCheckable(true);
  connect(lanes, &QAction::triggered, canvas_, &TimelineCanvas::expandLanes);
  connect(canvas_, &TimelineCanvas::viewportChanged, this, [this, lanes] {
    lanes->setChecked(canvas_->viewport().laneZoom > 1 || canvas_->viewport().allOpen);
  });
  connect(addButton("zoomOut", Glyph::zoomOut, tr("Zoom out"), QKeySequence::ZoomOut),
          &QAction::triggered, this, [this] { canvas_->zoom(0.5); });
  connect(addButton("zoomIn", Glyph::zoomIn, tr("Zoom in"), QKeySequence::ZoomIn),
          &QAction::triggered, this, [this] { canvas_->zoom(2); });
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
