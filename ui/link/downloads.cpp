#include "ui/link/downloads.hpp"

#include <QDir>
#include <QFileInfo>

#include "engine/data/companions.hpp"
#include "engine/trace/protocol/link.hpp"
#include "ui/link/outbox.hpp"

namespace cagtp::ui {
namespace {

QString problemWith(const QSaveFile& file) {
  return QObject::tr("%1 cannot be written: %2.").arg(file.fileName(), file.errorString());
}

}  // namespace

void Downloads::expect(trace::Request& request, const trace::ExperimentInfo& experiment) {
  if (request.verb != trace::Request::Verb::save) {
    return;
  }
  if (request.path.starts_with(onHostMark)) {
    request.path.erase(0, onHostMark.size());
    return;
  }
  const QFileInfo file{QString::fromStdString(request.path)};
  Download& download = downloads_[request.id];
  download.path = file.absoluteFilePath();
  const trace::FileInfo* output = experiment.output_for(request.path);
  for (const auto& name : data::files_written_for(
           download.path.toStdString(),
           output != nullptr ? output->companions : std::vector<std::string>{})) {
    download.expected << QString::fromStdString(name);
  }
  request.path = std::string{trace::link::fetch} + file.fileName().toStdString();
}

void Downloads::add(const trace::FilePiece& piece) {
  const auto found = downloads_.find(piece.request);
  if (found == downloads_.end() || !found->second.problem.isEmpty()) {
    return;
  }
  Download& download = found->second;
  const QFileInfo asked{download.path};
  const QString path = asked.dir().filePath(QString::fromStdString(piece.name));
  if (!download.expected.contains(path)) {
    download.problem =
        QObject::tr("The host sent %1, which does not belong to %2. Nothing was saved.")
            .arg(QString::fromStdString(piece.name), asked.fileName());
    return;
  }
  auto& file = download.files[path];
  if (!file) {
    file = std::make_unique<QSaveFile>(path);
  }
  const qint64 size = std::ssize(piece.bytes);
  if ((!file->isOpen() && !file->open(QIODevice::WriteOnly)) ||
      (size > 0 && file->write(reinterpret_cast<const char*>(piece.bytes.data()), size) != size) ||
      !file->flush()) {
    download.problem = problemWith(*file);
  }
}

void Downloads::finish(trace::Done& done) {
  auto node = downloads_.extract(done.request);
  if (node.empty() || done.status != trace::Done::Status::ok) {
    return;
  }
  Download& download = node.mapped();
  for (const auto& [path, file] : download.files) {
    if (download.problem.isEmpty() && !file->commit()) {
      download.problem = problemWith(*file);
    }
  }
  if (!download.problem.isEmpty()) {
    done = {done.request, trace::Done::Status::failed, download.problem.toStdString()};
    return;
  }
  // Those of the file that was replaced would be read with the new one.
  for (const QString& path : download.expected) {
    if (!download.files.contains(path)) {
      QFile::remove(path);
    }
  }
}

}  // namespace cagtp::ui
