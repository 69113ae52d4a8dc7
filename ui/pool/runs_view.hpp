#pragma once

#include <QWidget>

#include "ui/pool/run_log.hpp"

class QLineEdit;
class QListView;
class QStringListModel;
class QToolButton;

namespace cagtp::ui {

/// The past runs, to reopen, compare and repeat.
class RunsView : public QWidget {
  Q_OBJECT

 public:
  explicit RunsView(Workspace& workspace);

 private:
  [[nodiscard]] const PastRun* chosen() const;
  void showRuns();
  void showChosen();
  void reopen();
  void compare();

  Workspace& workspace_;
  RunLog log_;
  QStringListModel* lines_;
  QListView* list_;
  QLineEdit* command_;
  QToolButton* open_;
  QToolButton* compare_;
  QToolButton* copy_;
};

}  // namespace cagtp::ui
