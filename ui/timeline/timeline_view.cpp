#include "ui/timeline/timeline_view.hpp"

#include <QAbstractItemView>
#include <QAction>
#include <QBoxLayout>
#include <QComboBox>
#include <QToolButton>

#include "ui/common/text.hpp"
#include "ui/common/theme.hpp"
#include "ui/common/widgets.hpp"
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
}

QAction* TimelineView::addButton(const char* name, Glyph glyph, const QString& text,
                                 const QKeySequence& key) {
  auto* action = new QAction(icon(glyph), text, this);
  action->setObjectName(name);
  action->setShortcut(key);
  action->setToolTip(QString{"%1 (%2)"}.arg(text, key.toString(QKeySequence::NativeText)));
  addAction(action);
  auto* button = new QToolButton;
  button->setDefaultAction(action);
  button->setFocusPolicy(Qt::NoFocus);
  bar_->addWidget(button);
  return action;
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
    speed->addItem(instantText(rate, rate, rate) + "/s", static_cast<double>(rate));
  }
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
  connect(canvas_, &TimelineCanvas::viewportChanged, this,
          [this, lanes] { lanes->setChecked(canvas_->viewport().laneZoom > 1); });
  connect(addButton("zoomOut", Glyph::zoomOut, tr("Zoom out"), QKeySequence::ZoomOut),
          &QAction::triggered, this, [this] { canvas_->zoom(0.5); });
  connect(addButton("zoomIn", Glyph::zoomIn, tr("Zoom in"), QKeySequence::ZoomIn),
          &QAction::triggered, this, [this] { canvas_->zoom(2); });
  connect(addButton("fit", Glyph::fit, tr("Fit"), Qt::CTRL | Qt::Key_0), &QAction::triggered,
          canvas_, &TimelineCanvas::fit);
}

void TimelineView::showPasses() {
  const trace::Pass& shown = session_.shown();
  for (QAction* action : actions()) {
    action->setEnabled(!shown.runs.empty());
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
