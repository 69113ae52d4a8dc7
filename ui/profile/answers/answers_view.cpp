#include "ui/profile/answers/answers_view.hpp"

#include <QBoxLayout>
#include <QStackedWidget>
#include <QTabBar>

#include "ui/common/run_text.hpp"
#include "ui/common/theme.hpp"
#include "ui/common/widgets.hpp"
#include "ui/profile/answers/pages.hpp"

namespace cagtp::ui {

AnswersView::AnswersView(Session& session, Cursor& cursor)
    : session_(session),
      cursor_(cursor),
      model_(session, cursor),
      tabs_(new QTabBar),
      runs_(new ElidedChoice(10)),
      scope_(new ElidedLabel),
      hint_(plainLabel({}, "muted")),
      pages_(new QStackedWidget) {
  makePanel(this);
  tabs_->setObjectName("answerTabs");
  tabs_->setAccessibleName(tr("Answers"));
  tabs_->setFont(smallFont(*this));
  tabs_->setExpanding(false);
  for (const QString& title : {tr("Findings"), tr("Durations"), tr("Workers"), tr("Difference")}) {
    tabs_->addTab(title);
  }
  runs_->setObjectName("answeredRun");
  runs_->setAccessibleName(tr("Run"));
  runs_->setFont(smallFont(*this));
  scope_->setObjectName("answeredScope");
  scope_->setFont(smallFont(*this));
  hint_->setAlignment(Qt::AlignCenter);

  auto* row = new QHBoxLayout;
  row->addWidget(runs_);
  row->addWidget(scope_, 1);
  auto* column = new QVBoxLayout(this);
  column->setContentsMargins(8, 0, 6, 3);
  column->setSpacing(3);
  column->addWidget(tabs_);
  column->addLayout(row);
  column->addWidget(pages_, 1);
  column->addWidget(hint_, 1);

  connect(tabs_, &QTabBar::currentChanged, this, &AnswersView::present);
  connect(runs_, &QComboBox::activated, this, [this](int index) {
    chosen_ = index;
    present();
  });
  connect(&model_, &AnswersModel::changed, this, &AnswersView::present);
  connect(&session, &Session::changed, this, [this, dark = theme().dark]() mutable {
    if (model_.entries().empty() || std::exchange(dark, theme().dark) != theme().dark) {
      present();
    }
  });
  present();
}

void AnswersView::addPages() {
  for (AnswersPage* page : {findingsPage(model_, cursor_), durationsPage(model_, session_, cursor_),
                            workersPage(cursor_), differencePage(model_, session_, cursor_)}) {
    pages_->addWidget(page);
  }
}

void AnswersView::present() {
  const std::vector<AnswersModel::Entry>& entries = model_.entries();
  const int count = static_cast<int>(entries.size());
  runs_->setVisible(count > 1);
  scope_->setVisible(count > 0);
  pages_->setVisible(count > 0);
  hint_->setVisible(count == 0);
  if (count == 0) {
    hint_->setText(session_.shown().runs.empty()
                       ? tr("After a run, or for a trace, this says where the time went.")
                       : tr("Working it out…"));
    // Pages hold on to their run, which may be gigabytes.
    while (pages_->count() > 0) {
      delete pages_->widget(0);
    }
    return;
  }

  while (runs_->count() != count) {
    runs_->count() < count ? runs_->addItem({}) : runs_->removeItem(count);
  }
  for (int index = 0; index < count; ++index) {
    const trace::RunPtr& run = entries[static_cast<std::size_t>(index)].run;
    runs_->setItemText(index,
                       modeText(*run) + (run == cursor_.baseline().run ? tr(", baseline") : ""));
  }
  runs_->setCurrentIndex(std::min(chosen_, count - 1));
  const AnswersModel::Entry& entry = entries[static_cast<std::size_t>(runs_->currentIndex())];

  const trace::Scope& scope = model_.scope();
  QStringList parts{entry.periodText(scope.range)};
  if (const std::optional<trace::Repetition>& steps = entry.answers->repetition;
      steps && tabs_->currentIndex() == 0) {
    parts = QStringList{tr("%1, without start-up").arg(countText(steps->steps, "step"))};
  }
  if (scope.unit) {
    parts << unitText(*entry.run, scope.unit->first, scope.unit->second);
  }
  if (entry.answers->cycles) {
    parts << tr("simulated");
  }
  scope_->setLine(scope.range != cursor_.range() ? tr("Working it out…") : parts.join(", "));

  if (pages_->count() == 0) {
    addPages();
  }
  pages_->setCurrentIndex(tabs_->currentIndex());
  static_cast<AnswersPage*>(pages_->currentWidget())->present(entry);
}

}  // namespace cagtp::ui
