#include "ui/link/outbox.hpp"

#include <QDateTime>
#include <QFileInfo>

#include "engine/data/companions.hpp"
#include "engine/trace/protocol/link.hpp"

namespace cagtp::ui {
namespace {

namespace link = trace::link;

/// Little enough for a slow link to carry well within the server's patience.
constexpr qint64 pieceBytes = qint64{32} << 10;

}  // namespace

void Outbox::send(trace::Request request, const trace::ExperimentInfo& experiment) {
  if (request.verb == trace::Request::Verb::stop) {
    drop({});
    request.settings = {};
  }
  Parcel& parcel = parcels_.emplace_back(Parcel{std::move(request), {}});
  trace::Settings& settings = parcel.request.settings;
  for (std::string* path : {&settings.input, &settings.labels, &settings.test, &settings.split}) {
    relocate(*path, {}, parcel);
  }
  for (const trace::ParameterInfo& info : experiment.parameters) {
    if (const auto given = settings.parameters.find(info.name);
        info.type == trace::ParameterInfo::Type::file && given != settings.parameters.end()) {
      relocate(given->second, info.file.companions, parcel);
    }
  }
  pump();
}

/// A path that names nothing here is left as it is, for the host to look for.
void Outbox::relocate(std::string& path, const std::vector<std::string>& companions,
                      Parcel& parcel) {
  const QFileInfo file{QString::fromStdString(path)};
  if (path.starts_with(onHostMark)) {
    path.erase(0, onHostMark.size());
  } else if (file.isFile()) {
    QString key;
    for (const auto& name : data::files_read_for(path, companions)) {
      const QFileInfo part{name};
      key += QString{"%1 %2 "}.arg(part.size()).arg(part.lastModified().toMSecsSinceEpoch()) +
             part.absoluteFilePath();
    }
    if (!folders_.contains(key)) {
      folders_[key] = ++lastFolder_;
      for (const auto& name : data::files_listed_for(path, companions)) {
        parcel.uploads.push_back({lastFolder_, key, std::make_unique<QFile>(name)});
      }
    }
    path = std::string{link::sent} + std::to_string(folders_[key]) + '/' +
           file.fileName().toStdString();
  }
}

void Outbox::pump() {
  while (!parcels_.empty()) {
    Parcel& parcel = parcels_.front();
    if (parcel.uploads.empty()) {
      link_.write(QByteArray::fromStdString(trace::encode_request(parcel.request)));
      parcels_.pop_front();
    } else if (link_.bytesToWrite() > 4 * pieceBytes) {
      return;
    } else if (Upload& upload = parcel.uploads.front(); !sendPiece(upload)) {
      drop(QObject::tr("%1 cannot be sent to the host: %2.")
               .arg(upload.file->fileName(), upload.file->errorString()));
    } else if (upload.file->atEnd()) {
      parcel.uploads.pop_front();
    }
  }
}

bool Outbox::sendPiece(Upload& upload) {
  QFile& file = *upload.file;
  if (!file.isOpen() && !file.open(QIODevice::ReadOnly)) {
    return false;
  }
  const bool tells = file.pos() % (16 * pieceBytes) == 0;
  const QByteArray piece = file.read(pieceBytes);
  if (file.error() != QFile::NoError) {
    return false;
  }
  const QString name = QFileInfo{file}.fileName();
  const QByteArray encoded = name.toUtf8();
  link_.write(
      QByteArray{link::file.data(), link::file.size()} +
      QString{" %1 %2 %3\n"}.arg(upload.folder).arg(encoded.size()).arg(piece.size()).toUtf8() +
      encoded + piece);
  if (file.atEnd()) {
    reports_.progress(QObject::tr("Sent %1").arg(name), -1);
  } else if (tells) {
    reports_.progress(QObject::tr("Sending %1").arg(name),
                      static_cast<double>(file.pos()) / static_cast<double>(file.size()));
  }
  return true;
}

/// Later requests may name the same files, so they go too.
void Outbox::drop(const QString& problem) {
  for (const Parcel& parcel : std::exchange(parcels_, {})) {
    for (const Upload& upload : parcel.uploads) {
      folders_.remove(upload.key);
    }
    reports_.dropped(parcel.request.id, problem);
  }
}

}  // namespace cagtp::ui
