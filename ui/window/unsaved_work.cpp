#include "ui/window/unsaved_work.hpp"

#include <QEventLoop>
#include <QMessageBox>

#include "ui/common/text.hpp"
#include "ui/window/output_dialog.hpp"

namespace cagtp::ui {
namespace {

int askAbout(QWidget* parent, const QString& title, const QString& words,
             QMessageBox::StandardButton remedy) {
  QMessageBox box{QMessageBox::Warning, title, words,
                  remedy | QMessageBox::Discard | QMessageBox::Cancel, parent};
  box.setDefaultButton(QMessageBox::Cancel);
  return box.exec();
}

/// Stops a training first, and saves the model so far.
bool saveTheModel(Workspace& workspace, SceneWork& work, QWidget* parent) {
  Controller& controller = workspace.controller;
  const auto& outputs = controller.experiment()->outputs;
  const trace::FileInfo model =
      *std::ranges::find(outputs, trace::FileInfo::Role::model, &trace::FileInfo::role);
  const QString path = chooseOutput(workspace, parent, text(model.label), '*' + text(model.ending),
                                    work.projects.name() + text(model.ending));
  if (path.isEmpty()) {
    return false;
  }
  controller.stop();
  bool saved = false;
  QEventLoop waiting;
  QObject::connect(&controller, &Controller::serverLost, &waiting, &QEventLoop::quit);
  QObject::connect(&controller, &Controller::answered, &waiting,
                   [&](Controller::Verb verb, Controller::Status status) {
                     if (verb == Controller::Verb::save) {
                       saved = status == Controller::Status::ok;
                       waiting.quit();
                     }
                   });
  controller.save(path.toStdString());
  waiting.exec(QEventLoop::ExcludeUserInputEvents);
  return saved;
}

}  // namespace

bool settleUnsavedWork(Workspace& workspace, SceneWork& work, QWidget* parent) {
  while (!work.document.save()) {
    const int answer =
        askAbout(parent, QMessageBox::tr("The labels are not saved"),
                 QMessageBox::tr("The latest labels could not be written to the project. Make room "
                                 "and try again, or cancel and export them."),
                 QMessageBox::Retry);
    if (answer == QMessageBox::Cancel) {
      return false;
    }
    if (answer == QMessageBox::Discard) {
      break;
    }
  }
  work.awaitKept();
  if (!workspace.controller.hasUnsavedTraining()) {
    return true;
  }
  const bool training = workspace.controller.isTraining();
  const int answer = askAbout(
      parent,
      training ? QMessageBox::tr("A model is being trained")
               : QMessageBox::tr("The model is not saved"),
      training ? QMessageBox::tr(
                     "This would end the training. Save stops it, and saves the model so far.")
               : QMessageBox::tr("This would discard a model that no project holds."),
      QMessageBox::Save);
  // The training may have ended while the question stood.
  work.awaitKept();
  return answer == QMessageBox::Discard ||
         (answer == QMessageBox::Save && saveTheModel(workspace, work, parent));
}

}  // namespace cagtp::ui
