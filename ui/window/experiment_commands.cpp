#include "ui/window/experiment_commands.hpp"

#include <QDesktopServices>
#include <QFileInfo>
#include <QFontDatabase>
#include <QPlainTextEdit>
#include <QUrl>
#include <functional>

#include "engine/base/source_files.hpp"
#include "ui/common/file_dialog.hpp"
#include "ui/common/widgets.hpp"

namespace cagtp::ui {
namespace {

constexpr auto experimentFilter = "Experiments (*.cu *.cpp)";

/// It never takes the keyboard from the editor in which the file was saved.
void addBuildOutput(ExperimentFile& file, QWidget* window) {
  auto* output = new QPlainTextEdit(window);
  output->setObjectName("buildOutput");
  output->setWindowFlag(Qt::Tool);
  output->setAttribute(Qt::WA_ShowWithoutActivating);
  output->setWindowTitle(QMenu::tr("Compiler output"));
  output->setAccessibleName(output->windowTitle());
  output->setReadOnly(true);
  output->setLineWrapMode(QPlainTextEdit::NoWrap);
  output->setFont(QFontDatabase::systemFont(QFontDatabase::FixedFont));
  output->resize(QSize{110, 36} * output->fontMetrics().averageCharWidth());
  QObject::connect(&file, &ExperimentFile::buildFailed, output, [output](const QString& said) {
    output->setPlainText(said);
    output->setVisible(!said.isEmpty());
  });
  QObject::connect(&file, &ExperimentFile::built, output, &QWidget::hide);
  QObject::connect(&file, &ExperimentFile::changed, output, &QWidget::hide);
}

void newExperiment(Workspace& workspace, QWidget* window) {
  QString path =
      chooseFile(window, QMenu::tr("New experiment"), experimentFilter, "my_experiment.cu");
  if (path.isEmpty()) {
    return;
  }
  path += is_experiment_source(path.toStdString()) ? "" : ".cu";
  QFile pattern{":/first_experiment.cu"};
  QFile file{path};
  if (pattern.open(QIODevice::ReadOnly) && file.open(QIODevice::NewOnly) &&
      file.write(pattern.readAll().replace("first_experiment.cu",
                                           QFileInfo{path}.fileName().toUtf8().simplified())) > 0 &&
      file.flush()) {
    workspace.experimentFile.open(path);
    return;
  }
  emit workspace.controller.noticed(
      {trace::Notice::Level::error,
       QMenu::tr("%1 cannot be made: %2. Choose a new name in a folder of yours.")
           .arg(path, file.errorString())
           .toStdString()});
}

}  // namespace

void addExperimentCommands(QMenu& menu, Workspace& workspace, QWidget* window) {
  ExperimentFile* file = &workspace.experimentFile;
  const Controller* controller = &workspace.controller;
  const auto add = [&menu](const char* name, const QString& words, const QKeySequence& key,
                           const std::function<void()>& command) {
    QAction* action = addCommand(menu, name, words, key);
    QObject::connect(action, &QAction::triggered, &menu, command);
    return action;
  };
  add("newExperiment", QMenu::tr("&New Experiment…"), QKeySequence::New,
      [&workspace, window] { newExperiment(workspace, window); });
  add("openExperiment", QMenu::tr("Open Experi&ment…"), {}, [file, window] {
    const QString path =
        chooseFile(window, QMenu::tr("Build and run an experiment"), experimentFilter);
    if (!path.isEmpty()) {
      file->open(path);
    }
  });
  const QList whileOpen{
      add("editExperiment", QMenu::tr("Edit the Experiment"), {},
          [controller] { QDesktopServices::openUrl(QUrl::fromLocalFile(controller->source())); }),
      add("closeExperiment", QMenu::tr("Close the Experiment"), {}, [file] { file->close(); })};
  const auto enable = [whileOpen, controller] {
    for (QAction* action : whileOpen) {
      action->setEnabled(!controller->source().isEmpty());
    }
  };
  QObject::connect(file, &ExperimentFile::changed, &menu, enable);
  enable();
  addBuildOutput(*file, window);
}

}  // namespace cagtp::ui
