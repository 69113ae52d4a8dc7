#include "ui/window/trace_tabs.hpp"

#include <QContextMenuEvent>
#include <QFileInfo>
#include <QMenu>

#include "ui/common/text.hpp"
#include "ui/common/widgets.hpp"

namespace cagtp::ui {

TraceTabs::TraceTabs(Workspace& workspace) : workspace_(workspace) {
  setObjectName("traceTabs");
  setAccessibleName(tr("Open traces"));
  setElideMode(Qt::ElideMiddle);
  setExpanding(false);
  setDrawBase(false);
  const auto choose = [this](int index) {
    if (index >= 0 && workspace_.controller.stopWithConsent()) {
      workspace_.files.bringForward(static_cast<std::size_t>(index));
    }
  };
  // A tab is current also while none of the traces is in view, so a click counts by itself.
  connect(this, &QTabBar::tabBarClicked, this, choose);
  connect(this, &QTabBar::currentChanged, this, choose);
  connect(&workspace.files, &TraceFiles::stateChanged, this, &TraceTabs::showTraces);
}

bool TraceTabs::offersAny() const { return count() > (workspace_.session.showsFile() ? 1 : 0); }

void TraceTabs::contextMenuEvent(QContextMenuEvent* event) {
  const int index = tabAt(event->pos());
  if (index < 0) {
    return;
  }
  const Baseline baseline{workspace_.files.lastRunOf(static_cast<std::size_t>(index)),
                          QFileInfo{workspace_.files.openPaths()[index]}.fileName()};
  const bool beneath = baseline.run && baseline.run == workspace_.cursor.baseline().run;
  auto* menu = new QMenu(this);
  menu->setAttribute(Qt::WA_DeleteOnClose);
  QAction* show = addCommand(*menu, "showBeneath", tr("Show Beneath the Others, as the Baseline"));
  show->setCheckable(true);
  show->setChecked(beneath);
  show->setEnabled(baseline.run != nullptr);
  connect(show, &QAction::triggered, this,
          [this, baseline](bool on) { workspace_.cursor.setBaseline(on ? baseline : Baseline{}); });
  menu->popup(event->globalPos());
}

/// A right click would count as a click on the tab, and bring its trace forward.
void TraceTabs::mousePressEvent(QMouseEvent* event) {
  if (event->button() == Qt::LeftButton) {
    QTabBar::mousePressEvent(event);
  }
}

void TraceTabs::showTraces() {
  const QStringList paths = workspace_.files.openPaths();
  QStringList names;
  for (const QString& path : paths) {
    names << QFileInfo{path}.fileName();
  }
  setTabs(*this, names);
  for (int index = 0; index < count(); ++index) {
    setTabToolTip(
        index, plainTip(paths[index] + tr("\nRight-click to compare it with the trace in view.")));
  }
  const QSignalBlocker quiet{this};
  setCurrentIndex(static_cast<int>(paths.indexOf(workspace_.files.state().path)));
}

}  // namespace cagtp::ui
