#pragma once

#include <QObject>

#include "ui/model/scene/scene_work.hpp"

namespace cagtp::ui {

class Arrangement;
class Jobs;
class SceneCommands;

/// Gives the window the views of the Scene workspace, and brings Map or Result to the front as
/// what is opened or run asks.
class SceneWorkspace : public QObject {
  Q_OBJECT

 public:
  SceneWorkspace(Workspace& workspace, SceneWork& work, Jobs& jobs, Arrangement& views,
                 SceneCommands& commands);

 private:
  void addViews(SceneCommands& commands);
  void bringUp(const char* view);
  void followSubject();

  Workspace& workspace_;
  SceneWork& work_;
  Jobs& jobs_;
  Arrangement& views_;
};

}  // namespace cagtp::ui
