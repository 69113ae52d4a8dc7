#include "ui/common/file_dialog.hpp"

#include <QFileDialog>
#include <QGridLayout>
#include <QMimeData>
#include <QSettings>

namespace cagtp::ui {

QString chooseFile(QWidget* parent, const QString& title, const QString& filter,
                   const QString& suggestion, QWidget* extra) {
  constexpr auto folderKey = "folder";
  QSettings settings;
  QFileDialog dialog{parent, title, settings.value(folderKey).toString(), filter};
  if (extra != nullptr) {
    // The desktop's own dialog takes no widgets.
    dialog.setOption(QFileDialog::DontUseNativeDialog);
    if (auto* grid = qobject_cast<QGridLayout*>(dialog.layout())) {
      grid->addWidget(extra, grid->rowCount(), 1, 1, -1);
    }
  }
  if (suggestion.isEmpty()) {
    dialog.setFileMode(QFileDialog::ExistingFile);
  } else {
    dialog.setAcceptMode(QFileDialog::AcceptSave);
    dialog.setOption(QFileDialog::DontConfirmOverwrite);
    dialog.setDefaultSuffix(QFileInfo{suggestion}.suffix());
    dialog.selectFile(suggestion);
  }
  const int answer = dialog.exec();
  if (extra != nullptr) {
    extra->setParent(nullptr);
  }
  if (answer != QDialog::Accepted) {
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
