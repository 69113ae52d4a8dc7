#pragma once

#include <QMenu>

#include "ui/model/workspace.hpp"

class QBoxLayout;

namespace cagtp::ui {

class ResultView;

/// The Result menu: enlarging, keeping and saving what a run found, and a simulator's synthesis.
class ResultCommands : public QMenu {
  Q_OBJECT

 public:
  ResultCommands(Workspace& workspace, ResultView& view, QAction& enlarge, QWidget* parent);

  /// Puts the commonest commands into the view's title bar, before its last button.
  void addButtons(QBoxLayout& titleBar);

 private:
  void refresh();
  void showOutputs(const trace::ExperimentInfo& experiment);

  Workspace& workspace_;
  ResultView& view_;
  QAction* enlarge_;
  QAction* keep_;
  QAction* forget_;
  QMenu* save_;
  QAction* synthesize_;
  std::vector<trace::FileInfo> outputs_;
};

}  // namespace cagtp::ui
