#include "ui/window/trace_tabs.hpp"

#include <QFileInfo>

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

void TraceTabs::showTraces() {
  const QStringList paths = workspace_.files.openPaths();
  QStringList names;
  for (const QString& path : paths) {
    names << QFileInfo{path}.fileName();
  }
  setTabs(*this, names);
  for (int index = 0; index < count(); ++index) {
    setTabToolTip(index, plainTip(paths[index]));
  }
  const QSignalBlocker quiet{this};
  setCurrentIndex(static_cast<int>(paths.indexOf(workspace_.files.state().path)));
}

}  // namespace cagtp::ui
