#pragma once

#include <QMenu>

#include "ui/model/scene/scene_work.hpp"

namespace cagtp::ui {

/// The Project menu: opening and saving one, and what can be done with its run in view.
class SceneCommands : public QMenu {
  Q_OBJECT

 public:
  SceneCommands(Workspace& workspace, SceneWork& work, QWidget* parent);

  [[nodiscard]] QMenu& exports() const { return *exports_; }
  [[nodiscard]] QMenu& runCommands() const { return *run_; }

  /// Asks for its dataset if that has moved.
  void open(const QString& folder);

 signals:
  void opened();

 private:
  void addProjectCommands();
  void addRunCommands();
  void saveAs();
  void removeRun();

  Workspace& workspace_;
  SceneWork& work_;
  QMenu* run_;
  QMenu* exports_;
};

}  // namespace cagtp::ui
