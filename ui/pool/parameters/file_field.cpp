#include "ui/pool/parameters/file_field.hpp"

#include <QDropEvent>
#include <QFileInfo>
#include <QMenu>
#include <utility>

#include "ui/common/file_dialog.hpp"
#include "ui/common/text.hpp"

namespace cagtp::ui {

FileField::FileField(const QString& what, const QString& filter,
                     std::function<void(const QString&)> commit)
    : commit_(std::move(commit)) {
  setAcceptDrops(true);
  setAccessibleName(what);
  const auto choose = [this, what, filter] {
    if (const QString path = chooseFile(window(), what, filter); !path.isEmpty()) {
      commit_(path);
    }
  };
  auto* menu = new QMenu(this);
  menu->addAction(tr("Choose Another…"), this, choose);
  menu->addAction(tr("Use None"), this, [this] { commit_({}); })->setObjectName("none");
  connect(this, &QToolButton::clicked, this, [this, menu, choose] {
    path_.isEmpty() ? choose() : menu->popup(mapToGlobal(rect().bottomLeft()));
  });
}

void FileField::setPath(const QString& path) {
  path_ = path;
  setText(tr("Choose…"));
  setName(QFileInfo{path}.fileName());
  setToolTip(path.isEmpty() ? tr("Click, or drop a file here.") : plainTip(path));
}

void FileField::dragEnterEvent(QDragEnterEvent* event) {
  if (localFiles(*event->mimeData()).size() == 1) {
    event->acceptProposedAction();
  }
}

void FileField::dropEvent(QDropEvent* event) { commit_(localFiles(*event->mimeData()).value(0)); }

}  // namespace cagtp::ui
