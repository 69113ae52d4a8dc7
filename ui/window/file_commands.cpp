#include "ui/window/file_commands.hpp"

#include <QFileInfo>
#include <algorithm>

#include "engine/datasets/project/project.hpp"
#include "engine/profiler/import/open.hpp"
#include "ui/common/file_dialog.hpp"
#include "ui/common/text.hpp"
#include "ui/common/widgets.hpp"
#include "ui/link/outbox.hpp"
#include "ui/pool/hosts_dialog.hpp"
#include "ui/window/experiment_commands.hpp"
#include "ui/window/record_dialog.hpp"

namespace cagtp::ui {
namespace {

constexpr auto truthFilter =
    "Ground truth (*.mat *.npy *.hdr *.tif *.tiff *.png *.gpkg *.shp *.geojson *.csv *.txt);;"
    "All files (*)";
constexpr auto datasetFilter =
    "Scenes, tables and matrices (*.mat *.npy *.hdr *.tif *.tiff *.csv *.tsv *.txt *.libsvm *.mtx "
    "*.mm *.gz);;All files (*)";

}  // namespace

bool isTrace(const QString& path) {
  return !project::is_project(path.toStdString()) &&
         (QFileInfo{path}.isDir() || trace::is_trace(path.toStdString()));
}

FileCommands::FileCommands(Workspace& workspace, QWidget* parent)
    : QMenu(tr("&File"), parent), workspace_(workspace) {
  addExperimentCommands(*this, workspace, parent);
  addSeparator();
  addTraceCommands();
  addSeparator();
  addDatasetCommands();
  addSeparator();
  addWriteCommands();
  addSeparator();
  addCommand("quit", tr("&Quit"), Qt::CTRL | Qt::Key_Q, [parent] { parent->close(); });
}

void FileCommands::open(QStringList paths) {
  paths.removeAll({});
  QStringList traces = paths;
  traces.removeIf([](const QString& path) { return !isTrace(path); });
  if (project::is_project(paths.value(0).toStdString())) {
    emit projectGiven(paths.front());
  } else if (!traces.empty()) {
    if (workspace_.controller.stopWithConsent()) {
      workspace_.files.openJob(traces);
    }
  } else if (!paths.empty()) {
    workspace_.controller.open(paths);
    emit datasetOpened();
  }
}

QAction* FileCommands::addCommand(const char* name, const QString& text, const QKeySequence& key,
                                  const std::function<void()>& command) {
  QAction* action = ui::addCommand(*this, name, text, key);
  connect(action, &QAction::triggered, this, command);
  return action;
}

void FileCommands::addTraceCommands() {
  QAction* openTrace = addCommand("openTrace", tr("&Open Trace…"), QKeySequence::Open, [this] {
    if (const QString path = choose(tr("Open or follow a trace"), anyTraceFilter());
        !path.isEmpty() && workspace_.controller.stopWithConsent()) {
      workspace_.files.open(path);
    }
  });
  Recording* recording = &workspace_.files.recording();
  QAction* record =
      addCommand("record", tr("&Record a Program…"), Qt::CTRL | Qt::Key_R, [this, recording] {
        if (const std::optional<Recording::Request> request = askWhatToRecord(parentWidget());
            request && workspace_.controller.stopWithConsent()) {
          recording->start(*request);
        }
      });
  traceActions_ = {openTrace, record};
  QAction* stop =
      addCommand("stopRecording", tr("S&top the Program"), {}, [recording] { recording->stop(); });
  stop->setEnabled(false);
  connect(recording, &Recording::runningChanged, this, [record, stop, recording] {
    record->setEnabled(!recording->isRunning());
    stop->setEnabled(recording->isRunning());
  });
  for (const QString& path : recordings()) {
    addCommand("openRecording", tr("Watch the Recording %1").arg(QFileInfo{path}.baseName()), {},
               [this, path] { open({path}); });
  }
  QAction* close = addCommand("closeTrace", tr("&Close Trace"), Qt::CTRL | Qt::Key_W,
                              [this] { workspace_.files.close(); });
  close->setEnabled(false);
  connect(&workspace_.files, &TraceFiles::stateChanged, this,
          [this, close] { close->setEnabled(workspace_.session.showsFile()); });
}

void FileCommands::addDatasetCommands() {
  Controller* controller = &workspace_.controller;
  QAction* dataset = addCommand("openDataset", tr("Open &Dataset…"), Qt::CTRL | Qt::Key_D,
                                [this] { open({choose(tr("Open a dataset"), datasetFilter)}); });
  QAction* truth =
      addCommand("openTruth", tr("Open &Ground Truth…"), Qt::CTRL | Qt::Key_G, [this, controller] {
        const QString path = choose(tr("Open the dataset's ground truth"), truthFilter);
        if (!path.isEmpty()) {
          controller->setDataset(controller->settings().input, path.toStdString());
        }
      });
  QAction* onHost =
      addCommand("openOnHost", tr("Open Dataset on the &Host…"), {}, [this, controller] {
        const QString path = askPathOnHost(parentWidget(), controller->host(), tr("The dataset"));
        if (!path.isEmpty()) {
          const QString labels = askPathOnHost(parentWidget(), controller->host(),
                                               tr("Its ground truth, if it has one"));
          const std::string mark{onHostMark};
          controller->setDataset(mark + path.toStdString(),
                                 labels.isEmpty() ? "" : mark + labels.toStdString());
          emit datasetOpened();
        }
      });
  onHost->setEnabled(false);
  connect(controller, &Controller::settingsChanged, onHost,
          [controller, onHost] { onHost->setEnabled(!controller->host().isEmpty()); });
  QAction* builtIn = addCommand("builtInDataset", tr("Use the &Built-in Dataset"), {},
                                [controller] { controller->setDataset({}, {}); });
  builtIn->setEnabled(false);
  connect(controller, &Controller::settingsChanged, this, [controller, truth, builtIn] {
    const trace::Settings& settings = controller->settings();
    const trace::ExperimentInfo* experiment = controller->experiment();
    truth->setEnabled(experiment != nullptr && experiment->input_kind == trace::DatasetKind::scene);
    builtIn->setEnabled(!settings.input.empty() || !settings.labels.empty());
  });
  datasetActions_ = {dataset, truth, builtIn};
}

QString FileCommands::choose(const QString& title, const QString& filter) {
  return chooseFile(parentWidget(), title, filter);
}

}  // namespace cagtp::ui
