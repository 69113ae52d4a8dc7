#include "ui/common/file_dialog.hpp"

#include <QFileDialog>
#include <QMimeData>
#include <QSettings>

namespace cagtp::ui {

QString chooseFile(QWidget* parent, const QString& title, const QString& filter,
                   const QString& suggestion) {
  constexpr auto folderKey = "folder";
  QSettings settings;
  QFileDialog dialog{parent, title, settings.value(folderKey).toString(), filter};
  if (suggestion.isEmpty()) {
    dialog.setFileMode(QFileDialog::ExistingFile);
  } else {
    dialog.setAcceptMode(QFileDialog::AcceptSave);
    dialog.setDefaultSuffix(QFileInfo{suggestion}.suffix());
    dialog.selectFile(suggestion);
  }
  if (dialog.exec() != QDialog::Accepted) {
    return {};
  }
  const QString path = dialog.selectedFiles().value(0);
  settings.setValue(folderKey, QFileInfo{path}.path());
  return path;
}

QStringList localFiles(const QMimeData& data) {
  QStringList paths;
  for (const QUrl& url : data.urls()) {
    if (url.isLocalFile()) {
      paths << url.toLocalFile();
    }
  }
  return paths;
}

}  // namespace cagtp::ui
