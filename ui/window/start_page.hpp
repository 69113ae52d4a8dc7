#pragma once

#include <QStringList>
#include <QWidget>

#include "ui/model/workspace.hpp"

class QVBoxLayout;

namespace cagtp::ui {

class FileCommands;
class Jobs;

/// The three jobs, the tour, and the files that were opened lately.
class StartPage : public QWidget {
  Q_OBJECT

 public:
  StartPage(Workspace& workspace, Jobs& jobs, FileCommands& files, QAction& tour);

  /// Lists the latest projects and files.
  void showRecent();

 private:
  /// A trace, or a dataset and its ground truth.
  void remember(QStringList paths);

  Workspace& workspace_;
  Jobs& jobs_;
  FileCommands& files_;
  QVBoxLayout* recentRows_;
  QVariantList recent_;  // the latest first
};

}  // namespace cagtp::ui
