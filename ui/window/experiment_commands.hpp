#pragma once

#include <QMenu>

#include "ui/model/workspace.hpp"

namespace cagtp::ui {

/// Adds New, Open, Edit and Close Experiment, and the window that shows a compiler's errors.
void addExperimentCommands(QMenu& menu, Workspace& workspace, QWidget* window);

}  // namespace cagtp::ui
