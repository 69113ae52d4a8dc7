#include "ui/model/experiment_file.hpp"

#include <QCryptographicHash>
#include <QFileInfo>
#include <utility>

#include "engine/base/source_files.hpp"

namespace cagtp::ui {
namespace {

/// An editor saves in several steps.
constexpr int saveSettlesMs = 200;

}  // namespace

ExperimentFile::ExperimentFile(Session& session, Controller& controller, Cursor& cursor)
    : session_(session), controller_(controller), cursor_(cursor) {
  settle_.setSingleShot(true);
  settle_.setInterval(saveSettlesMs);
  connect(&settle_, &QTimer::timeout, this, &ExperimentFile::rebuildIfEdited);
  connect(&watcher_, &QFileSystemWatcher::fileChanged, &settle_, qOverload<>(&QTimer::start));
  connect(&watcher_, &QFileSystemWatcher::directoryChanged, this, [this] {
    if (!settle_.isActive()) {
      settle_.start();
    }
  });
  connect(&controller, &Controller::answered, this, &ExperimentFile::follow);
  connect(&controller, &Controller::serverLost, this, [this](const QString&, const QString& said) {
    if (!controller_.source().isEmpty() && !controller_.hasCatalog()) {
      emit buildFailed(said);
    }
  });
}

void ExperimentFile::open(const QString& path) {
  if (controller_.releaseTraining()) {
    forgetRuns();
    build(QFileInfo{path}.absoluteFilePath());
  }
}

void ExperimentFile::beginWith(const QString& path) {
  controller_.useSource(QFileInfo{path}.absoluteFilePath());
  digest_ = watch(controller_.source());
  emit changed();
}

void ExperimentFile::close() {
  if (!controller_.source().isEmpty()) {
    watcher_.removePaths(watcher_.files() + watcher_.directories());
    settle_.stop();
    runsWhenBuilt_ = false;
    forgetRuns();
    controller_.setSource({});
    emit changed();
  }
}

bool ExperimentFile::closeAndThen(QObject* context, const std::function<void()>& then) {
  if (controller_.source().isEmpty()) {
    return false;
  }
  connect(
      &controller_, &Controller::catalogChanged, context,
      [context, then] { QTimer::singleShot(0, context, then); }, Qt::SingleShotConnection);
  close();
  return true;
}

void ExperimentFile::forgetRuns() {
  latest_ = before_ = nullptr;
  if (cursor_.baseline().name == tr("before the edit")) {
    cursor_.setBaseline({});
  }
}

/// Many editors put a new file in the old one's place, which only its folder shows.
QByteArray ExperimentFile::watch(const QString& path) {
  if (const QStringList old = watcher_.files() + watcher_.directories(); !old.empty()) {
    watcher_.removePaths(old);
  }
  const std::filesystem::path source = path.toStdString();
  QCryptographicHash digest{QCryptographicHash::Sha256};
  for (const auto& name : source_and_headers(source)) {
    QFile file{source.parent_path() / name};
    watcher_.addPaths({file.fileName(), QFileInfo{file}.path()});
    if (!file.open(QIODevice::ReadOnly) || !digest.addData(&file)) {
      return {};
    }
  }
  return digest.result();
}

void ExperimentFile::rebuildIfEdited() {
  const QString path = controller_.source();
  if (const QByteArray now = watch(path); !now.isEmpty() && now != digest_) {
    before_ = latest_ ? std::exchange(latest_, nullptr) : before_;
    build(path);
  }
}

void ExperimentFile::build(const QString& path) {
  digest_ = watch(path);
  runsWhenBuilt_ = true;
  controller_.setSource(path);
  emit changed();
}

void ExperimentFile::follow(Controller::Verb verb, Controller::Status status) {
  using Verb = Controller::Verb;
  if (controller_.source().isEmpty()) {
    return;
  }
  if (verb == Verb::describe && status == Controller::Status::ok) {
    emit built();
    if (std::exchange(runsWhenBuilt_, false)) {
      // After those who show the answer to `describe`.
      QTimer::singleShot(0, this, [this] { controller_.start(Verb::run); });
    }
  } else if ((verb == Verb::run && status == Controller::Status::ok) || verb == Verb::loop) {
    const std::vector<trace::RunPtr>& runs = session_.shown().runs;
    latest_ = runs.empty() || session_.showsFile() ? latest_ : runs.front();
    if (before_) {
      cursor_.setBaseline({std::exchange(before_, nullptr), tr("before the edit")});
    }
  }
}

}  // namespace cagtp::ui
