#pragma once

class QMenuBar;

namespace cagtp::ui {

class Controller;
class Tour;

/// Adds the Help menu, and the tour's button at the end of the bar.
void addHelpMenu(QMenuBar& bar, const Controller& controller, Tour& tour);

}  // namespace cagtp::ui
