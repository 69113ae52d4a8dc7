#include "ui/window/view_picture.hpp"

#include <QBuffer>
#include <QPainter>
#include <QPdfWriter>
#include <QWidget>

#include "engine/base/errors.hpp"
#include "engine/base/output_file.hpp"

namespace cagtp::ui {

void saveView(QWidget& view, const QString& path) {
  QBuffer bytes;
  bytes.open(QIODevice::WriteOnly);
  if (path.endsWith(".pdf", Qt::CaseInsensitive)) {
    QPdfWriter writer{&bytes};
    writer.setResolution(view.logicalDpiX());
    writer.setPageSize(QPageSize{
        QSizeF{view.size()} / view.logicalDpiX(), QPageSize::Inch, {}, QPageSize::ExactMatch});
    writer.setPageMargins({});
    QPainter painter{&writer};
    painter.setRenderHint(QPainter::LosslessImageRendering);
    view.render(&painter);
  } else if (path.endsWith(".png", Qt::CaseInsensitive)) {
    view.grab().save(&bytes, "png");
  } else {
    throw InputError{path.toStdString() + " was not written: end the name with .png or .pdf."};
  }
  OutputFile file{path.toStdString()};
  file.write({bytes.data().constData(), static_cast<std::size_t>(bytes.size())});
  file.commit();
}

}  // namespace cagtp::ui
