#pragma once

#include <QString>

class QWidget;

namespace cagtp::ui {

/// Writes a view as it looks now: as a PDF page of its size if the name ends so, and otherwise as
/// a PNG. An earlier file is replaced only once the new one is whole. Throws Error.
void saveView(QWidget& view, const QString& path);

}  // namespace cagtp::ui
