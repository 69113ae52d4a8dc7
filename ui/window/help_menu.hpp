#pragma once

#include <QString>
#include <functional>

class QAction;
class QMenuBar;

namespace cagtp::ui {

class Controller;
class Tour;

/// Adds the Help menu, and returns the command that begins the tour. `viewInFront` names the view
/// at whose page the manual opens.
QAction* addHelpMenu(QMenuBar& bar, const Controller& controller, Tour& tour,
                     const std::function<QString()>& viewInFront);

}  // namespace cagtp::ui
