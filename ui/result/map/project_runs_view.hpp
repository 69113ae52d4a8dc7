#pragma once

#include <QWidget>

#include "ui/model/scene/scene_work.hpp"

class QComboBox;
class QListWidget;
class QMenu;

namespace cagtp::ui {

/// The project's runs by name, the newest first. The chosen one is in view.
class ProjectRunsView : public QWidget {
 public:
  /// The menus are of the run in view.
  ProjectRunsView(SceneWork& work, QMenu& exports, QMenu& commands);

 private:
  void refresh();

  SceneWork& work_;
  QListWidget* list_;
  QComboBox* against_;
};

}  // namespace cagtp::ui
