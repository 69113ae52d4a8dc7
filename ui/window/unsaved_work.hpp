#pragma once

#include "ui/model/scene/scene_work.hpp"

class QWidget;

namespace cagtp::ui {

/// Before something that would end a training, or lose a model or labels that no project holds:
/// asks whether to save them, discard them or cancel. True if it may go on.
bool settleUnsavedWork(Workspace& workspace, SceneWork& work, QWidget* parent);

}  // namespace cagtp::ui
