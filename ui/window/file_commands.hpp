#pragma once

#include <QMenu>

#include "ui/model/workspace.hpp"

namespace cagtp::ui {

/// The File menu, and what happens to a file that is dropped or named on the command line.
class FileCommands : public QMenu {
  Q_OBJECT

 public:
  FileCommands(Workspace& workspace, QWidget* parent);

  /// Opening one, and recording one.
  [[nodiscard]] const QList<QAction*>& traceActions() const { return traceActions_; }
  [[nodiscard]] const QList<QAction*>& datasetActions() const { return datasetActions_; }

  /// A trace, a project, a dataset, or a dataset and its ground truth in either order.
  void open(QStringList paths);

 signals:
  void datasetOpened();
  void projectGiven(const QString& folder);

 private:
  enum class Extent : std::uint8_t { pass, allPasses, selection };

  QAction* addCommand(const char* name, const QString& text, const QKeySequence& key,
                      const std::function<void()>& command);
  void addTraceCommands();
  void addDatasetCommands();
  void addWriteCommands();
  QMenu* addExportMenu(const QString& name, const QString& title, Extent extent);
  void listViews(QMenu& menu, const QString& ending);
  /// A file's name for what is shown, without an ending.
  [[nodiscard]] QString stem() const;
  /// Empty if the user cancels.
  QString choose(const QString& title, const QString& filter);

  Workspace& workspace_;
  QList<QAction*> traceActions_;
  QList<QAction*> datasetActions_;
};

bool isTrace(const QString& path);

}  // namespace cagtp::ui
