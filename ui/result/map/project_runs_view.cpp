#include "ui/result/map/project_runs_view.hpp"

#include <QBoxLayout>
#include <QDateTime>
#include <QListWidget>
#include <QMenu>
#include <ranges>

#include "ui/common/text.hpp"
#include "ui/common/widgets.hpp"

namespace cagtp::ui {

ProjectRunsView::ProjectRunsView(SceneWork& work, QMenu& exports, QMenu& commands)
    : work_(work), list_(new QListWidget), against_(new ElidedChoice(12)) {
  makePanel(this);
  list_->setObjectName("projectRuns");
  list_->setAccessibleName(tr("The project's runs"));
  list_->setFrameShape(QFrame::NoFrame);
  list_->setHorizontalScrollBarPolicy(Qt::ScrollBarAlwaysOff);
  list_->setTextElideMode(Qt::ElideMiddle);
  list_->setMinimumHeight(40);
  list_->setSpacing(1);
  against_->setObjectName("compareWith");
  against_->setAccessibleName(tr("Compare with"));
  auto* row = new QHBoxLayout;
  row->setSpacing(2);
  row->addWidget(against_, 1);
  for (const auto& [words, menu] :
       {std::pair{tr("Export ▾"), &exports}, {tr("More ▾"), &commands}}) {
    QToolButton* button = framedButton(words);
    button->setFont(smallFont(*this));
    attachMenu(button, menu);
    row->addWidget(button);
  }
  against_->setFont(smallFont(*this));
  auto* column = new QVBoxLayout(this);
  column->setContentsMargins(4, 4, 4, 4);
  column->setSpacing(4);
  column->addWidget(list_, 1);
  column->addLayout(row);

  const auto show = [this](const QListWidgetItem* item) {
    if (item != nullptr) {
      const int number = item->data(Qt::UserRole).toInt();
      work_.live.giveWay();
      if (work_.runs.shown() == nullptr || work_.runs.shown()->record.number != number) {
        work_.runs.show(number);
      }
    }
  };
  connect(list_, &QListWidget::currentItemChanged, this, show);
  connect(list_, &QListWidget::itemClicked, this, show);
  connect(against_, &QComboBox::activated, this, [this] {
    work_.live.giveWay();
    work_.runs.compareWith(against_->currentData().toInt());
  });
  connect(&work.runs, &ShownRuns::changed, this, &ProjectRunsView::refresh);
  refresh();
}

void ProjectRunsView::refresh() {
  const project::Project* project = work_.projects.current();
  const std::span<const project::Run> runs =
      project != nullptr ? project->runs() : std::span<const project::Run>{};
  const auto numberOf = [](const StoredRun* run) {
    return run != nullptr ? run->record.number : 0;
  };
  // Rows are kept, since a click on one may be what has led here.
  const QSignalBlocker quiet{list_};
  while (std::cmp_not_equal(list_->count(), runs.size())) {
    std::cmp_less(list_->count(), runs.size()) ? list_->addItem(QString{})
                                               : delete list_->takeItem(0);
  }
  against_->clear();
  against_->addItem(tr("Compare with…"), 0);
  for (int row = 0; const project::Run& run : runs | std::views::reverse) {
    const QString name =
        QString{"%1  %2"}.arg(QString::number(run.number), text(run.name).simplified());
    QListWidgetItem* item = list_->item(row++);
    item->setText(name);
    item->setData(Qt::UserRole, run.number);
    item->setToolTip(plainTip(name + '\n' +
                              QDateTime::fromString(text(run.finished), Qt::ISODate)
                                  .toLocalTime()
                                  .toString("yyyy-MM-dd HH:mm")));
    if (run.number == numberOf(work_.runs.shown())) {
      list_->setCurrentItem(item);
    } else {
      against_->addItem(name, run.number);
    }
  }
  against_->setCurrentIndex(against_->findData(numberOf(work_.runs.compared())));
  against_->setEnabled(against_->count() > 1);
}

}  // namespace cagtp::ui
