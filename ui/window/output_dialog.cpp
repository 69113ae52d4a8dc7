#include "ui/window/output_dialog.hpp"

#include <QFileInfo>
#include <QMessageBox>

#include "engine/base/errors.hpp"
#include "engine/data/companions.hpp"
#include "ui/common/file_dialog.hpp"

namespace cagtp::ui {
namespace {

void checkNotAnInput(const Workspace& workspace, const std::filesystem::path& path) {
  workspace.files.outputPlan().check_not_an_input(path);
  if (const trace::ExperimentInfo* experiment = workspace.controller.experiment()) {
    OutputPlan{data::files_read_by(workspace.controller.settings(), *experiment)}
        .check_not_an_input(path);
  }
}

bool mayReplace(QWidget* parent, const QString& title, const QString& path) {
  QMessageBox box{QMessageBox::Warning, title,
                  QMessageBox::tr("%1 already exists. Replace it?").arg(QFileInfo{path}.fileName()),
                  QMessageBox::Yes | QMessageBox::No, parent};
  box.setTextFormat(Qt::PlainText);
  box.setDefaultButton(QMessageBox::No);
  return box.exec() == QMessageBox::Yes;
}

}  // namespace

QString chooseOutput(Workspace& workspace, QWidget* parent, const QString& title,
                     const QString& filter, const QString& suggestion, QWidget* extra) {
  QString path = suggestion;
  do {
    path = chooseFile(parent, title, filter, path, extra);
    if (!QFileInfo::exists(path)) {
      break;
    }
    try {
      checkNotAnInput(workspace, path.toStdString());
    } catch (const Error& error) {
      emit workspace.files.writeFailed(QString::fromUtf8(error.what()));
      return {};
    }
  } while (!mayReplace(parent, title, path));
  return path;
}

}  // namespace cagtp::ui
