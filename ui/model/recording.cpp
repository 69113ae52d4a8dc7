#include "ui/model/recording.hpp"

#include <QFileInfo>
#include <utility>

#include "engine/trace/stream.hpp"
#include "ui/link/server.hpp"

namespace cagtp::ui {
namespace {

constexpr int pollMs = 50;
constexpr int graceMs = 3000;
constexpr qsizetype mostBytesSaid = 4096;
constexpr qsizetype mostLinesSaid = 4;

}  // namespace

Recording::Recording() {
  process_.setProcessChannelMode(QProcess::ForwardedOutputChannel);
  process_.setStandardInputFile(QProcess::nullDevice());
  poll_.setInterval(pollMs);
  connect(&poll_, &QTimer::timeout, this, &Recording::lookForFile);
  connect(&process_, &QProcess::readyReadStandardError, this,
          [this] { said_ = (said_ + process_.readAllStandardError()).right(mostBytesSaid); });
  connect(&process_, &QProcess::errorOccurred, this, [this](QProcess::ProcessError error) {
    if (error == QProcess::FailedToStart) {
      finish(tr("%1 could not be started: %2").arg(process_.program(), process_.errorString()));
    }
  });
  connect(&process_, &QProcess::finished, this, [this](int status, QProcess::ExitStatus exit) {
    if (stopping_ || (status == 0 && exit == QProcess::NormalExit)) {
      return finish({});
    }
    const QStringList lines = QString::fromUtf8(said_).trimmed().split('\n');
    finish(tr("Recording %1 ended with %2 %3.\n%4")
               .arg(request_.program, exit == QProcess::NormalExit ? tr("status") : tr("signal"),
                    QString::number(status),
                    lines.last(std::min(lines.size(), mostLinesSaid)).join('\n'))
               .trimmed());
  });
}

Recording::~Recording() {
  process_.disconnect(this);
  process_.terminate();
  if (!process_.waitForFinished(graceMs)) {
    process_.kill();
    process_.waitForFinished(graceMs);
  }
}

void Recording::start(const Request& request) {
  if (isRunning()) {
    return;
  }
  request_ = request;
  request_.output = QFileInfo{request.output}.absoluteFilePath();
  earlier_ = QFileInfo{request_.output}.lastModified();
  said_.clear();
  stopping_ = false;
  poll_.start();
  process_.setWorkingDirectory(request.folder);
  QStringList words{"record", "-o", request_.output};
  words << request.options;
  if (request.withData) {
    words << "--with-data";
  }
  process_.start(localServerCommand().front(),
                 words << "--" << request.program << request.arguments);
  emit runningChanged();
}

void Recording::stop() {
  if (isRunning()) {
    std::exchange(stopping_, true) ? process_.kill() : process_.terminate();
  }
}

void Recording::lookForFile() {
  const QFileInfo file{request_.output};
  if (poll_.isActive() && file.lastModified() != earlier_ &&
      std::cmp_greater_equal(file.size(), trace::stream_header().size())) {
    poll_.stop();
    emit began(request_.output);
  }
}

void Recording::finish(const QString& problem) {
  lookForFile();
  poll_.stop();
  emit runningChanged();
  emit ended(problem);
}

}  // namespace cagtp::ui
