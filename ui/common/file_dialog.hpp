#pragma once

#include <QStringList>

class QMimeData;
class QWidget;

namespace cagtp::ui {

/// Starts in the folder of the last choice. Empty if the user cancels. A `suggestion` makes it a
/// dialog for saving, which leaves it to the caller to ask about replacing. `extra` is shown
/// beneath the file's name, and stays the caller's.
QString chooseFile(QWidget* parent, const QString& title, const QString& filter,
                   const QString& suggestion = {}, QWidget* extra = nullptr);

/// Of a drop.
QStringList localFiles(const QMimeData& data);

}  // namespace cagtp::ui
