#include "ui/window/file_commands.hpp"

#include <QFileInfo>
#include <QRegularExpression>
#include <algorithm>

#include "ui/common/file_dialog.hpp"
#include "ui/common/text.hpp"

namespace cagtp::ui {
namespace {

constexpr auto traceFilter = "CAGTP traces (*.cagtp)";
constexpr auto truthFilter =
    "Ground truth (*.mat *.npy *.hdr *.tif *.tiff *.csv *.txt);;All files (*)";
constexpr auto datasetFilter =
    "Scenes, tables and matrices (*.mat *.npy *.hdr *.tif *.tiff *.csv *.tsv *.txt *.libsvm *.mtx "
    "*.mm *.gz);;All files (*)";

}  // namespace

bool isTrace(const QString& path) { return path.endsWith(".cagtp", Qt::CaseInsensitive); }

FileCommands::FileCommands(Workspace& workspace, QWidget* parent)
    : QMenu(tr("&File"), parent), workspace_(workspace) {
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
  if (const auto found = std::ranges::find_if(paths, isTrace); found != paths.end()) {
    workspace_.controller.stop();
    workspace_.files.open(*found);
  } else if (!paths.empty()) {
    workspace_.controller.open(paths);
  }
}

QAction* FileCommands::addCommand(const char* name, const QString& text, const QKeySequence& key,
                                  const std::function<void()>& command) {
  QAction* action = addAction(text);
  action->setObjectName(name);
  action->setShortcut(key);
  connect(action, &QAction::triggered, this, command);
  return action;
}

void FileCommands::addTraceCommands() {
  addCommand("openTrace", tr("&Open Trace…"), QKeySequence::Open,
             [this] { open({choose(tr("Open or follow a trace"), traceFilter)}); });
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
  QAction* builtIn = addCommand("builtInDataset", tr("Use the &Built-in Dataset"), {},
                                [controller] { controller->setDataset({}, {}); });
  builtIn->setEnabled(false);
  connect(controller, &Controller::settingsChanged, this, [controller, truth, builtIn] {
    const trace::Settings& settings = controller->settings();
    const trace::ExperimentInfo* experiment = controller->experiment();
    truth->setEnabled(experiment != nullptr && experiment->input_kind == "scene");
    builtIn->setEnabled(!settings.input.empty() || !settings.labels.empty());
  });
  datasetActions_ = {dataset, truth, builtIn};
}

void FileCommands::addWriteCommands() {
  const auto stem = [this] {
    const trace::Pass& newest = *workspace_.session.history().passes().back();
    const trace::Pass& shown = workspace_.session.shown();
    const trace::RunBegin& begin = (shown.runs.empty() ? newest : shown).runs.front()->begin();
    return text(begin.experiment + '-' + begin.mode).replace(QRegularExpression{"[^\\w-]+"}, "_");
  };
  const auto save = [this, stem](bool allPasses) {
    const QString path = choose(tr("Save the trace"), traceFilter, stem() + ".cagtp");
    if (!path.isEmpty()) {
      workspace_.files.save(path, allPasses);
    }
  };
  QAction* one =
      addCommand("saveTrace", tr("&Save This Pass…"), QKeySequence::Save, [save] { save(false); });
  QAction* all = addCommand("saveAll", tr("Save &All Passes…"), Qt::CTRL | Qt::SHIFT | Qt::Key_S,
                            [save] { save(true); });
  QAction* json =
      addCommand("export", tr("&Export as Chrome JSON…"), Qt::CTRL | Qt::Key_E, [this, stem] {
        const QString path = choose(tr("Export for Perfetto or chrome://tracing"),
                                    "Chrome JSON (*.json *.json.gz)", stem() + ".json");
        if (!path.isEmpty()) {
          workspace_.files.exportTo(path);
        }
      });
  const auto enable = [this, one, all, json] {
    one->setEnabled(!workspace_.session.shown().runs.empty());
    json->setEnabled(one->isEnabled());
    all->setEnabled(!workspace_.session.history().passes().empty());
  };
  connect(&workspace_.session, &Session::changed, this, enable);
  enable();
}

QString FileCommands::choose(const QString& title, const QString& filter,
                             const QString& suggestion) {
  return chooseFile(parentWidget(), title, filter, suggestion);
}

}  // namespace cagtp::ui
