#pragma once

#include <QMainWindow>

#include "ui/model/workspace.hpp"

namespace cagtp::ui {

class FileCommands;
class Messages;
class ResultRoom;
class ResultView;
class RunBar;
class TimelineView;
class Tour;

/// The theme that the user last chose; until then, the desktop's.
bool prefersDarkTheme();

/// Puts the views together, and remembers where they were.
class MainWindow : public QMainWindow {
  Q_OBJECT

 public:
  explicit MainWindow(Workspace& workspace);

  [[nodiscard]] TimelineView& timeline() const { return *timeline_; }
  [[nodiscard]] ResultView& result() const { return *result_; }

  [[nodiscard]] Tour& tour() const { return *tour_; }

  void restoreLayout();
  void resetLayout();
  void enlargeResult();

 protected:
  void showEvent(QShowEvent* event) override;
  void closeEvent(QCloseEvent* event) override;
  void dragEnterEvent(QDragEnterEvent* event) override;
  void dropEvent(QDropEvent* event) override;

 private:
  void addDocks();
  void addAnswers();
  QDockWidget* addDock(const char* name, const QString& title, QWidget* view);
  void addResultMenu();
  void addViewMenu();
  void addHelpMenu();
  void followOpenedTrace();

  Workspace& workspace_;
  QMainWindow* views_;  // a window of its own, so that banners run across all docks
  FileCommands* files_;
  Tour* tour_;
  RunBar* runBar_;
  Messages* messages_;
  TimelineView* timeline_;
  ResultView* result_;
  ResultRoom* room_ = nullptr;
  QMap<QString, QDockWidget*> docks_;
  bool arranged_ = false;
};

}  // namespace cagtp::ui
