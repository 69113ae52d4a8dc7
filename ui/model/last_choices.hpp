#pragma once

#include "ui/model/controller.hpp"

/// The choices of one start of the window, for the next.
namespace cagtp::ui {

/// Unless they were `restored`, the last start's parameters stay for experiments that have none
/// now.
void saveChoices(const Controller& controller, bool restored);

/// Needs the catalog. Passes over experiments, parameters, devices and files that are gone.
void restoreChoices(Controller& controller);

/// Settings as the window's own settings hold them. Text that is none gives empty ones.
QString settingsText(const trace::Settings& settings);
trace::Settings settingsFrom(const QString& text);

}  // namespace cagtp::ui
