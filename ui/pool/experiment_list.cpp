#include "ui/pool/experiment_list.hpp"

#include <QEvent>
#include <QScrollBar>

#include "ui/common/text.hpp"

namespace cagtp::ui {
namespace {

constexpr int nameRole = Qt::UserRole;

}  // namespace

ExperimentList::ExperimentList(Controller& controller) : controller_(controller) {
  setModel(&model_);
  setHeaderHidden(true);
  setRootIsDecorated(false);
  setItemsExpandable(false);
  setIndentation(10);
  setEditTriggers(NoEditTriggers);
  setAccessibleName(tr("Experiments"));
  connect(&controller, &Controller::catalogChanged, this, &ExperimentList::showCatalog);
  connect(&controller, &Controller::settingsChanged, this, &ExperimentList::showChoice);
  // A banner that takes some of the height must not push the choice out of sight.
  connect(
      verticalScrollBar(), &QScrollBar::rangeChanged, this, [this] { scrollTo(currentIndex()); },
      Qt::QueuedConnection);
  connect(selectionModel(), &QItemSelectionModel::selectionChanged, this, [this] {
    for (const QModelIndex& chosen : selectedIndexes()) {
      controller_.setExperiment(chosen.data(nameRole).toString().toStdString());
    }
  });
}

/// It is disabled beside a trace, whose experiment may be another.
void ExperimentList::changeEvent(QEvent* event) {
  if (event->type() == QEvent::EnabledChange) {
    isEnabled() ? showChoice() : clearSelection();
  }
  QTreeView::changeEvent(event);
}

void ExperimentList::showCatalog() {
  model_.clear();
  QFont bold = font();
  bold.setBold(true);
  for (const trace::ExperimentInfo& experiment : controller_.catalog().experiments) {
    QStandardItem* group = model_.findItems(text(experiment.group)).value(0);
    if (group == nullptr) {
      group = new QStandardItem(text(experiment.group));
      group->setFlags(Qt::ItemIsEnabled);
      group->setFont(bold);
      model_.appendRow(group);
    }
    auto* item = new QStandardItem(text(experiment.title));
    item->setData(text(experiment.name), nameRole);
    item->setToolTip(plainTip(text(experiment.name + ": " + experiment.summary)));
    group->appendRow(item);
  }
  expandAll();
}

void ExperimentList::showChoice() {
  const QModelIndexList found =
      model_.match(model_.index(0, 0), nameRole, text(controller_.settings().experiment), 1,
                   Qt::MatchExactly | Qt::MatchRecursive);
  if (!found.empty() && !selectionModel()->isSelected(found.front())) {
    setCurrentIndex(found.front());
  }
}

}  // namespace cagtp::ui
