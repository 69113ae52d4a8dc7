#include "ui/pool/mechanism/mechanism_view.hpp"

#include <QAction>
#include <QBoxLayout>
#include <QEvent>
#include <QPainter>
#include <QTabBar>
#include <algorithm>

#include "ui/common/run_text.hpp"
#include "ui/common/widgets.hpp"
#include "ui/pool/mechanism/figure.hpp"

namespace cagtp::ui {

MechanismView::MechanismView(const Session& session, Cursor& cursor)
    : session_(session),
      cursor_(cursor),
      runs_(new QTabBar),
      explanation_(plainLabel({}, "muted")),
      canvas_(new QWidget),
      caption_(plainLabel()) {
  makePanel(this);
  runs_->setObjectName("mechanismRuns");
  runs_->setAccessibleName(tr("Run"));
  runs_->setExpanding(false);
  runs_->setUsesScrollButtons(false);
  explanation_->setFont(smallFont(*this));
  explanation_->setFixedHeight(2 * QFontMetrics{smallFont(*this)}.lineSpacing());
  canvas_->setAccessibleName(tr("Mechanism"));
  canvas_->setMinimumHeight(80);
  canvas_->installEventFilter(this);
  caption_->setObjectName("mechanismCaption");
  caption_->setFixedHeight(2 * fontMetrics().lineSpacing());

  auto* top = new QHBoxLayout;
  top->addWidget(runs_);
  top->addWidget(explanation_, 1);
  auto* bottom = new QHBoxLayout;
  const auto addStep = [&](const char* name, const QString& title, const QString& label,
                           Qt::Key key, const auto& act) {
    QAction* action = addCommand(*this, name, title, key);
    action->setIconText(label);
    connect(action, &QAction::triggered, this, act);
    QToolButton* button = framedButton({});
    button->setDefaultAction(action);
    button->setFocusPolicy(Qt::NoFocus);
    bottom->addWidget(button);
  };
  addStep("firstEvent", tr("First Event"), tr("First"), Qt::Key_Backslash,
          [this] { step(true, std::numeric_limits<trace::Time>::min() / 4); });
  addStep("previousEvent", tr("Previous Event"), tr("Previous"), Qt::Key_BracketLeft,
          [this] { step(false); });
  addStep("nextEvent", tr("Next Event"), tr("Next event"), Qt::Key_BracketRight,
          [this] { step(true); });
  bottom->addSpacing(4);
  bottom->addWidget(caption_, 1);
  auto* column = new QVBoxLayout(this);
  column->setContentsMargins(8, 0, 8, 2);
  column->setSpacing(3);
  column->addLayout(top);
  column->addWidget(canvas_, 1);
  column->addLayout(bottom);

  connect(runs_, &QTabBar::currentChanged, this, &MechanismView::showRuns);
  connect(&session, &Session::changed, this, &MechanismView::showRuns);
  connect(&cursor, &Cursor::playheadChanged, this, &MechanismView::showWords);
  connect(&cursor, &Cursor::selectionChanged, this, [this] {
    const std::vector<trace::RunPtr>& runs = session_.shown().runs;
    if (const auto found = std::ranges::find(runs, itemOf(cursor_.selection()).first);
        found != runs.end()) {
      runs_->setCurrentIndex(static_cast<int>(found - runs.begin()));
    }
    showWords();
  });
  showRuns();
}

trace::RunPtr MechanismView::chosenRun() const {
  const std::vector<trace::RunPtr>& runs = session_.shown().runs;
  const auto index = static_cast<std::size_t>(runs_->currentIndex());
  return index < runs.size() ? runs[index] : nullptr;
}

std::optional<Mechanism> MechanismView::mechanism() const {
  const trace::RunPtr run = chosenRun();
  if (!run || run->task_count() == 0) {
    return std::nullopt;
  }
  return Mechanism{run, workersInFigure(canvas_->height(), QFontMetrics{smallFont(*this)}),
                   cursor_.selectedUnit()};
}

trace::Time MechanismView::timeOnView(const Mechanism& mechanism) const {
  return cursor_.playhead().value_or(mechanism.typicalTime(session_.isArriving(mechanism.run())));
}

bool MechanismView::eventFilter(QObject* /*watched*/, QEvent* event) {
  if (event->type() == QEvent::Paint) {
    paintCanvas();
    if (wordsDue_) {
      QMetaObject::invokeMethod(this, &MechanismView::showWords, Qt::QueuedConnection);
    }
  } else if (event->type() == QEvent::Resize) {
    showWords();
  }
  return false;
}

void MechanismView::showRuns() {
  setTabs(*runs_, modeTexts(session_.shown().runs));
  showWords();
}

void MechanismView::showWords() {
  canvas_->update();
  for (QAction* action : actions()) {
    action->setEnabled(chosenRun() && chosenRun()->task_count() > 0);
  }
  wordsDue_ = visibleRegion().isEmpty();
  if (wordsDue_) {
    return;
  }
  const std::optional<Mechanism> shown = mechanism();
  explanation_->setText(shown ? shown->explanation() : QString{});
  if (!shown) {
    caption_->clear();
    return;
  }
  const trace::Time time = timeOnView(*shown);
  const trace::RunIndex& run = shown->run();
  const bool lost = run.has_gap(time, time);
  const std::optional<trace::Time> latest = shown->eventBeside(time + 1, false);
  caption_->setText(lost ? tr("Tasks ran here whose records were not kept, so some are missing.")
                    : latest
                        ? tr("At %1: %2").arg(instantText(run, *latest), shown->caption(*latest))
                        : tr("These workers have had no task yet."));
  caption_->setToolTip(plainTip(caption_->text()));
  const QRect needed = caption_->fontMetrics().boundingRect(caption_->contentsRect(),
                                                            Qt::TextWordWrap, caption_->text());
  if (latest && !lost && needed.height() > 5 * caption_->fontMetrics().lineSpacing() / 2) {
    caption_->setText(tr("At %1: %2").arg(instantText(run, *latest), shown->caption(*latest, 1)));
  }
}

void MechanismView::paintCanvas() {
  QPainter painter{canvas_};
  if (const std::optional<Mechanism> shown = mechanism()) {
    painter.setFont(smallFont(*this));
    paintFigure(painter, canvas_->rect(), *shown, timeOnView(*shown), session_);
    return;
  }
  const trace::RunPtr run = chosenRun();
  paintHint(painter, canvas_->rect(),
            !run ? tr("Run (F5) shows here how each task gets from the host to a worker.")
            : run->begin().kinds.empty() || run->begin().cycles || run->begin().mode == libraryMode
                ? tasklessText(*run)
                : tr("No task of this run has ended. Occupancy shows those that are running."));
}

void MechanismView::step(bool forward, std::optional<trace::Time> from) {
  const std::optional<Mechanism> shown = mechanism();
  if (const std::optional<trace::Time> time =
          shown ? shown->eventBeside(from.value_or(timeOnView(*shown)), forward) : std::nullopt) {
    cursor_.setPlaying(false);
    cursor_.seek(*time);
  }
}

}  // namespace cagtp::ui
