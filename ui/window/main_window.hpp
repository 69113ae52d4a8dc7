#pragma once

#include <QMainWindow>

#include "ui/model/workspace.hpp"

namespace cagtp::ui {

class Arrangement;
class FileCommands;
class Jobs;
class Keyboard;
class Messages;
class ResultView;
class SceneCommands;
class SceneWork;
class StartPage;
class TimelineView;
class Tour;
struct Stop;

/// The theme that the user last chose; until then, the desktop's.
bool prefersDarkTheme();

/// Puts the views and the menus together.
class MainWindow : public QMainWindow {
  Q_OBJECT

 public:
  explicit MainWindow(Workspace& workspace);
  ~MainWindow() override;

  [[nodiscard]] TimelineView& timeline() const { return *timeline_; }
  [[nodiscard]] ResultView& result() const { return *result_; }
  [[nodiscard]] Tour& tour() const { return *tour_; }
  [[nodiscard]] SceneWork& scene() const { return *scene_; }
  /// It begins at Pool.
  [[nodiscard]] Jobs& jobs() const { return *jobs_; }

  /// As it was last closed. At a first start, the window fills a small screen.
  void restoreLayout();
  void openProject(const QString& folder);
  void enlargeResult();

 protected:
  bool focusNextPrevChild(bool next) override;
  void showEvent(QShowEvent* event) override;
  void resizeEvent(QResizeEvent* event) override;
  void closeEvent(QCloseEvent* event) override;
  void dragEnterEvent(QDragEnterEvent* event) override;
  void dropEvent(QDropEvent* event) override;

 private:
  QWidget* addTopBar();
  QWidget* addStage(QAction& tour);
  void addJobSwitch(QAction& tour);
  QWidget* revealForTour(const Stop& stop);
  void playStop();
  void addDocks();
  void addChoices();
  void addAnswers();
  void connectScene();
  void addResultMenu();
  void addViewMenu();
  void followOpenedTrace();

  Workspace& workspace_;
  SceneWork* scene_;
  SceneCommands* projects_;
  Keyboard* keyboard_;
  FileCommands* files_;
  Tour* tour_;
  Jobs* jobs_;
  Messages* messages_;
  TimelineView* timeline_;
  ResultView* result_;
  Arrangement* views_;
  StartPage* start_ = nullptr;
};

}  // namespace cagtp::ui
