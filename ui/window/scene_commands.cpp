#include "ui/window/scene_commands.hpp"

#include <QClipboard>
#include <QFileDialog>
#include <QGuiApplication>
#include <QMessageBox>

#include "engine/base/errors.hpp"
#include "ui/common/file_dialog.hpp"
#include "ui/common/text.hpp"
#include "ui/common/widgets.hpp"
#include "ui/link/hosts.hpp"
#include "ui/window/scene_exports.hpp"

namespace cagtp::ui {

SceneCommands::SceneCommands(Workspace& workspace, SceneWork& work, QWidget* parent)
    : QMenu(tr("&Project"), parent),
      workspace_(workspace),
      work_(work),
      run_(new QMenu(tr("The Run in &View"), this)),
      exports_(new SceneExports(workspace, work, parent)) {
  addProjectCommands();
  addSeparator();
  addRunCommands();
  addMenu(run_);
  addMenu(exports_);
  addSeparator();
}

void SceneCommands::open(const QString& folder) {
  if (workspace_.experimentFile.closeAndThen(this, [this, folder] { open(folder); })) {
    return;
  }
  workspace_.files.setAside();
  const bool asked = work_.projects.open(folder, [this](const QString& missing) {
    return chooseFile(
        parentWidget(), tr("%1 has moved. Where is it now?").arg(missing),
        tr("Files of that kind (*.%1);;All files (*)").arg(QFileInfo{missing}.suffix()));
  });
  if (asked) {
    emit opened();
  }
}

void SceneCommands::addProjectCommands() {
  QAction* choose =
      addCommand(*this, "openProject", tr("&Open Project…"), Qt::CTRL | Qt::SHIFT | Qt::Key_O);
  connect(choose, &QAction::triggered, this, [this] {
    const QString folder =
        QFileDialog::getExistingDirectory(parentWidget(), tr("Open a project's folder"),
                                          QFileInfo{Projects::recent().value(0)}.path());
    if (!folder.isEmpty()) {
      open(folder);
    }
  });
  QAction* save = addCommand(*this, "saveProjectAs", tr("&Save Project As…"));
  connect(save, &QAction::triggered, this, &SceneCommands::saveAs);
  QAction* afresh = addCommand(*this, "newProject", tr("&New Project for This Dataset"));
  connect(afresh, &QAction::triggered, this, [this] {
    if (work_.controller.releaseTraining()) {
      work_.projects.leave();
      emit work_.said(tr("The earlier project stays on the start page."));
    }
  });
  const auto follow = [=, this] {
    const bool idle = work_.controller.hasCatalog() && !work_.controller.activity();
    choose->setEnabled(work_.controller.hasCatalog());
    save->setEnabled(idle && work_.projects.isInUse());
    afresh->setEnabled(save->isEnabled() && work_.projects.current() != nullptr);
  };
  connect(&work_.controller, &Controller::activityChanged, this, follow);
  connect(&work_.controller, &Controller::settingsChanged, this, follow);
  connect(&work_.projects, &Projects::datasetRead, this, follow);
  connect(&work_.projects, &Projects::changed, this, follow);
  follow();
}

void SceneCommands::saveAs() {
  QString folder =
      chooseFile(parentWidget(), tr("Save the project as a folder"), QString{"*"} + project::ending,
                 work_.projects.name() + project::ending);
  if (folder.isEmpty()) {
    return;
  }
  folder += folder.endsWith(project::ending) ? "" : project::ending;
  try {
    work_.awaitKept();
    work_.document.keep();
    work_.projects.saveAs(folder);
    emit workspace_.files.written(folder);
  } catch (const Error& error) {
    emit work_.failed(text(error.what()));
  }
}

void SceneCommands::addRunCommands() {
  const ShownRuns* runs = &work_.runs;
  const auto add = [&](const char* name, const QString& words, bool needsModel,
                       const std::function<void()>& command) {
    QAction* action = addCommand(*run_, name, words);
    action->setEnabled(false);
    connect(action, &QAction::triggered, this, command);
    connect(runs, &ShownRuns::changed, action, [=] {
      action->setEnabled(runs->shown() != nullptr &&
                         !(needsModel && runs->shown()->record.model.empty()));
    });
  };
  add("applyRun", tr("&Apply Its Model to Another Dataset…"), true, [this, runs] {
    const QString path = chooseFile(parentWidget(), tr("Apply the model to"), tr("All files (*)"));
    if (!path.isEmpty() && runs->shown() != nullptr) {
      work_.apply(*runs->shown(), {path.toStdString()});
    }
  });
  add("takeParameters", tr("Use Its &Parameters"), false,
      [this, runs] { work_.takeParameters(runs->shown()->record); });
  add("copyRepeat", tr("&Copy the Command That Repeats It"), false, [runs] {
    QGuiApplication::clipboard()->setText("cagtp run " +
                                          quotedForShell(text(runs->shown()->folder)));
  });
  add("removeRun", tr("&Delete It…"), false, [this] { removeRun(); });
}

void SceneCommands::removeRun() {
  const int number = work_.runs.shown()->record.number;
  if (QMessageBox::warning(parentWidget(), tr("Delete the run"),
                           tr("Delete run %1, with its model, map and scores?").arg(number),
                           QMessageBox::Yes | QMessageBox::Cancel,
                           QMessageBox::Cancel) == QMessageBox::Yes) {
    work_.runs.remove(number);
  }
}

}  // namespace cagtp::ui
