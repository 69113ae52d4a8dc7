#pragma once

#include <QString>

#include "ui/model/workspace.hpp"

class QWidget;

namespace cagtp::ui {

/// Asks where to save. An input is refused at once, as a failed write; any other file that exists
/// is replaced only if the user agrees. Empty unless the file may be written.
QString chooseOutput(Workspace& workspace, QWidget* parent, const QString& title,
                     const QString& filter, const QString& suggestion, QWidget* extra = nullptr);

}  // namespace cagtp::ui
