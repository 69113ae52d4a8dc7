#include "ui/model/scene/projects.hpp"

#include <QDateTime>
#include <QDir>
#include <QRegularExpression>
#include <QSettings>
#include <QStandardPaths>
#include <utility>

#include "engine/base/errors.hpp"
#include "engine/data/class_layers.hpp"
#include "engine/data/file_kind.hpp"
#include "engine/data/strips.hpp"
#include "engine/datasets/dataset_files.hpp"
#include "ui/common/text.hpp"
#include "ui/link/outbox.hpp"
#include "ui/model/catalog_facts.hpp"

namespace cagtp::ui {
namespace {

constexpr auto projectsKey = "projects";

QDir ownFolder() {
  return {QStandardPaths::writableLocation(QStandardPaths::GenericDataLocation) +
          "/cagtp/projects"};
}

bool sameFile(const std::string& one, const std::string& other) {
  std::error_code missing;
  return one == other || std::filesystem::equivalent(one, other, missing);
}

bool sameSources(const DatasetPaths& one, const DatasetPaths& other) {
  return sameFile(one.labels, other.labels) && sameFile(one.test, other.test) &&
         sameFile(one.split, other.split);
}

bool isMissing(const std::string& path) {
  return !path.empty() && !path.starts_with(onHostMark) && !QFileInfo::exists(text(path));
}

std::string labelsOf(const project::Project& project) {
  const std::string path = project.folder() / project::labels_file;
  return QFileInfo::exists(text(path)) ? path : "";
}

/// Empty if the dataset has none. Projects that cannot be read are passed over.
QString projectOf(const std::string& input) {
  QStringList folders = Projects::recent();
  // One that was moved or copied together with its data lies beside it.
  if (!input.empty()) {
    for (const QFileInfo& beside : QFileInfo{text(input)}.dir().entryInfoList(
             {QString{"*"} + project::ending}, QDir::Dirs, QDir::Time)) {
      folders << beside.canonicalFilePath();
    }
  }
  const auto found = std::ranges::find_if(folders, [&](const QString& folder) {
    try {
      return sameFile(project::read_state(folder.toStdString()).settings.input, input);
    } catch (const Error&) {
      return false;
    }
  });
  return found != folders.end() ? *found : QString{};
}

/// Throws InputError unless the project's labels fit this scene.
void requireFit(const project::Project& project, const trace::Settings& settings) {
  if (const std::string labels = labelsOf(project); !labels.empty()) {
    DatasetFiles files;
    choose_reading(files, settings.parameters);
    data::read_class_layers(labels,
                            data::open_scene(settings.input, files.variable, 0, files.axes));
  }
}

}  // namespace

Projects::Projects(Controller& controller) : controller_(controller) {
  connect(&controller, &Controller::datasetRead, this, &Projects::follow);
  connect(&controller, &Controller::settingsChanged, this, &Projects::saveChoices);
  connect(&controller, &Controller::activityChanged, this, &Projects::tellController);
  // A project whose dataset was refused must not stay locked.
  connect(&controller, &Controller::answered, this, [this] {
    if (controller_.isSettled()) {
      opening_ = nullptr;
    }
  });
}

void Projects::setPaused(bool paused) {
  paused_ = paused;
  tellController();
}

bool Projects::isInUse() const {
  return !paused_ && takes(controller_.experiment(), kind_) && controller_.datasetKind() == kind_ &&
         DatasetPaths::of(controller_.settings()) == dataset_;
}

QString Projects::name() const {
  const trace::ExperimentInfo* reader =
      experimentOf(controller_.catalog(), readerAmong(controller_.catalog(), kind_));
  return !dataset_.input.empty() ? QFileInfo{text(dataset_.input)}.completeBaseName()
         : reader != nullptr     ? text(reader->input)
                                 : QString{};
}

std::string Projects::editedLabels() const {
  return project_ && project_->state().edited ? labelsOf(*project_) : "";
}

void Projects::tellController() {
  controller_.setOwnLabels(dataset_, paused_ ? "" : editedLabels());
}

project::Project& Projects::make() {
  if (!project_) {
    const QString stem = name().left(60).remove(QRegularExpression{"^\\.+"});
    QString folder = ownFolder().filePath(stem + project::ending);
    for (int number = 2; QFileInfo::exists(folder); ++number) {
      folder = ownFolder().filePath(QString{"%1 %2"}.arg(stem, QString::number(number)) +
                                    project::ending);
    }
    project::State state;
    dataset_.putInto(state.settings);
    adopt(std::make_unique<project::Project>(folder.toStdString(), state));
    saveChoices();
  }
  return *project_;
}

void Projects::markEdited() {
  project::State state = make().state();
  state.edited = true;
  project_->set_state(state);
  tellController();
}

void Projects::saveChoices() {
  if (project_ && !opening_ && isInUse()) {
    project::State state = project_->state();
    state.settings.experiment = controller_.settings().experiment;
    state.settings.parameters = controller_.settings().parameters;
    try {
      project_->set_state(state);
    } catch (const Error& error) {
      emit failed(text(error.what()));
    }
  }
}

void Projects::adopt(std::unique_ptr<project::Project> project) {
  project_ = std::move(project);
  if (project_) {
    QStringList folders = recent();
    folders.removeAll(text(project_->folder()));
    QSettings{}.setValue(projectsKey, QStringList{text(project_->folder())} + folders);
    for (const std::string& problem : project_->problems()) {
      emit failed(tr("A run is not listed. %1").arg(text(problem)));
    }
  }
  tellController();
  emit changed();
}

QStringList Projects::recent() {
  QStringList folders = QSettings{}.value(projectsKey).toStringList();
  for (const QFileInfo& own :
       ownFolder().entryInfoList(QDir::Dirs | QDir::NoDotAndDotDot, QDir::Time)) {
    folders << own.canonicalFilePath();
  }
  folders.removeDuplicates();
  folders.removeIf(
      [](const QString& folder) { return !project::is_project(folder.toStdString()); });
  return folders;
}

void Projects::follow(const trace::Settings& settings) {
  const DatasetPaths paths = DatasetPaths::of(settings);
  if (paused_ || controller_.datasetKind() == DatasetKind::matrix ||
      paths != DatasetPaths::of(controller_.settings())) {
    return;
  }
  const bool other = std::exchange(kind_, controller_.datasetKind()) == DatasetKind::none ||
                     !sameFile(paths.input, dataset_.input) ||
                     (opening_ && openingInput_ == paths.input);
  const bool labelsLeft = !dataset_.labels.empty() && paths.labels.empty();
  const bool sourcesChanged = !sameSources(std::exchange(dataset_, paths), paths);
  bool imports = false;
  try {
    if (other) {
      turnTo(paths);
    }
    // A scene that is opened by itself has the labels that its project has.
    const bool opened = other || (labelsLeft && !paths.input.empty());
    if (opened && project_ && sameSources(paths, {}) && !labelsOf(*project_).empty() &&
        !sameSources(paths, DatasetPaths::of(project_->state().settings))) {
      markEdited();
    } else if (project_ && (other || sourcesChanged)) {
      imports = takeSources(paths);
    }
    if (!imports && !paths.labels.empty() && !editedLabels().empty()) {
      emit controller_.noticed(
          {trace::Notice::Level::info, tr("Your corrections to %1 stay. Project ▸ New Project for "
                                          "This Dataset starts without them.")
                                           .arg(QFileInfo{text(paths.labels)}.fileName())
                                           .toStdString()});
    }
  } catch (const Error& error) {
    // Every window begins with the built-in scene, whether or not anyone works on it.
    if (!paths.input.empty()) {
      emit failed(text(error.what()) + (project_ ? "" : tr(" Work here goes into a new project.")));
    }
  }
  tellController();
  emit datasetRead(imports);
}

void Projects::turnTo(const DatasetPaths& paths) {
  const bool asked = opening_ && openingInput_ == paths.input;
  emit left();
  adopt(asked ? std::move(opening_) : nullptr);
  if (const QString folder = asked || !keeps_ ? QString{} : projectOf(paths.input);
      !folder.isEmpty()) {
    adopt(std::make_unique<project::Project>(folder.toStdString()));
    const trace::Settings kept = project_->state().settings;
    if (!paths.input.empty() && !controller_.isChosen() &&
        takes(experimentOf(controller_.catalog(), kept.experiment), kind_)) {
      controller_.suggest(kept.experiment, kept.parameters);
    }
  }
}

/// Returns whether they are other files than the project's labels came from.
bool Projects::takeSources(const DatasetPaths& paths) {
  project::State state = project_->state();
  const DatasetPaths before = DatasetPaths::of(state.settings);
  if (sameSources(before, paths)) {
    return false;
  }
  // Drawn labels stay when they are only given a mask or a test map.
  const bool stay = sameFile(before.labels, paths.labels) && before.test.empty();
  if (const std::string edited = editedLabels(); !edited.empty() && !stay) {
    const QString copy = text(project_->folder() / "labels before ") +
                         QDateTime::currentDateTime().toString("yyyy-MM-dd HH.mm.ss.zzz") +
                         data::layers_ending;
    if (!QFile::copy(text(edited), copy)) {
      throw Error{copy.toStdString() + " cannot be written, so the drawn labels stay."};
    }
    state.edited = false;
    emit controller_.noticed(
        {trace::Notice::Level::warning,
         tr("These labels replace the drawn ones, which are kept as %1.").arg(copy).toStdString()});
  }
  paths.putInto(state.settings);
  project_->set_state(state);
  return true;
}

bool Projects::open(const QString& folder, const std::function<QString(QString)>& findDataset) {
  if (!controller_.releaseTraining()) {
    return false;
  }
  try {
    const bool again = project_ && sameFile(project_->folder(), folder.toStdString());
    opening_ = nullptr;
    auto opened = again ? nullptr : std::make_unique<project::Project>(folder.toStdString());
    project::Project& project = again ? *project_ : *opened;
    project::State state = project.state();
    if (std::string& input = state.settings.input; isMissing(input)) {
      input = findDataset(text(input)).toStdString();
      if (input.empty()) {
        return false;
      }
      requireFit(project, state.settings);
    }
    trace::Settings settings = controller_.settings();
    DatasetPaths paths = DatasetPaths::of(state.settings);
    const bool lost = isMissing(paths.labels) || isMissing(paths.test) || isMissing(paths.split);
    state.edited = state.edited || (lost && !labelsOf(project).empty());
    project.set_state(state);
    (lost ? DatasetPaths{paths.input} : paths).putInto(settings);
    const bool known = experimentOf(controller_.catalog(), state.settings.experiment) != nullptr;
    settings.experiment = known
                              ? state.settings.experiment
                              : learnerAmong(controller_.catalog(),
                                             data::expected_kind(paths.input, DatasetKind::scene));
    settings.parameters = known ? state.settings.parameters : decltype(settings.parameters){};
    opening_ = std::move(opened);
    openingInput_ = paths.input;
    controller_.adoptWork(settings);
    return true;
  } catch (const Error& error) {
    emit failed(text(error.what()));
    return false;
  }
}

void Projects::saveAs(const QString& folder) {
  const QString before = text(make().folder());
  project_->copy_to(folder.toStdString());
  adopt(std::make_unique<project::Project>(folder.toStdString()));
  if (QFileInfo{before}.path() == ownFolder().canonicalPath()) {
    QDir{before}.removeRecursively();
  }
}

void Projects::leave() {
  emit left();
  adopt(nullptr);
  emit datasetRead(false);
}

}  // namespace cagtp::ui
