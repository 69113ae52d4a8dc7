#include "ui/link/child.hpp"

#include <QCoreApplication>
#include <QFile>
#include <QFileInfo>
#include <QTimer>
#include <exception>
#include <utility>

#include "engine/base/source_files.hpp"
#include "engine/trace/protocol/link.hpp"
#include "engine/trace/protocol/source_link.hpp"

namespace cagtp::ui {
namespace {

constexpr qsizetype errorTailBytes = 1500;
constexpr int errorTailLines = 5;
constexpr int exitWaitMs = 1500;
constexpr qsizetype longestBanner = qsizetype{64} << 10;
constexpr qsizetype longestBuildOutput = qsizetype{1} << 20;
constexpr qsizetype magicBytes = 8;
constexpr int notFoundStatus = 127;  // a shell's, and env's
constexpr int sshStatus = 255;

/// Releases that differ only in their third number speak the same requests and events.
bool agree(const QString& one, const QString& other) {
  return one.section('.', 0, 1) == other.section('.', 0, 1);
}

}  // namespace

Child::Child(ServerOptions options, Reports reports, QObject* parent)
    : QProcess(parent), options_(std::move(options)), reports_(std::move(reports)) {
  connect(this, &QProcess::readyReadStandardOutput, this, &Child::decode);
  connect(this, &QProcess::readyReadStandardError, this, &Child::readErrors);
  connect(this, &QProcess::errorOccurred, this, [this](ProcessError error) {
    if (error == FailedToStart) {
      report(Server::tr("%1 could not be started: %2. %3")
                 .arg(program(), errorString(),
                      outbox_
                          ? Server::tr("Check the command of %1 under Hosts.").arg(options_.host)
                          : Server::tr("Build it beside cagtp-studio.")));
      deleteLater();
    }
  });
  connect(this, &QProcess::finished, this, [this](int code, ExitStatus status) {
    report(causeOfEnd(code, status));
    deleteLater();
  });
  setProgram(options_.command.value(0));
  setArguments(options_.command.mid(1));
  if (!options_.source.isEmpty()) {
    setArguments(arguments() << (options_.host.isEmpty() ? options_.source : "-"));
  }
  if (options_.host.isEmpty()) {
    return;
  }

  using Status = trace::Done::Status;
  outbox_.emplace(
      *this, Outbox::Reports{[this](const QString& text, double fraction) {
                               reports_.event(trace::Progress{text.toStdString(), fraction});
                             },
                             [this](std::uint64_t request, const QString& problem) {
                               deliver(trace::Done{
                                   request, problem.isEmpty() ? Status::stopped : Status::bad_input,
                                   problem.toStdString()});
                             }});
  connect(this, &QProcess::bytesWritten, this, [this] {
    if (!reported_) {
      outbox_->pump();
    }
  });
  const auto sayAlive = [this] {
    if (!reported_ && state() == Running) {
      write(QByteArray::fromStdString(std::string{trace::link::alive} + ' ' +
                                      std::to_string(2 * options_.silence.count()) + '\n'));
    }
  };
  auto* pulse = new QTimer(this);
  connect(pulse, &QTimer::timeout, this, sayAlive);
  connect(this, &QProcess::started, this, sayAlive);
  pulse->start(std::chrono::milliseconds{options_.silence} / 8);
}

void Child::sendSource() {
  if (!outbox_ || options_.source.isEmpty() || reported_) {
    return;
  }
  const std::filesystem::path source = options_.source.toStdString();
  const auto names = source_and_headers(source);
  for (std::size_t at = 0; at < names.size(); ++at) {
    QFile file{source.parent_path() / names[at]};
    if (!file.open(QIODevice::ReadOnly)) {
      abandon(Server::tr("%1 cannot be read: %2.").arg(file.fileName(), file.errorString()));
      return;
    }
    write(QByteArray::fromStdString(trace::link::encode_source(names.size() - at - 1, names[at],
                                                               file.readAll().toStdString())));
  }
}

void Child::send(trace::Request request, const trace::ExperimentInfo& experiment) {
  if (outbox_) {
    try {
      downloads_.expect(request, experiment);
    } catch (const std::exception& error) {
      reports_.event(trace::Done{request.id, trace::Done::Status::bad_input, error.what()});
      return;
    }
    outbox_->send(std::move(request), experiment);
  } else {
    write(QByteArray::fromStdString(trace::encode_request(request)));
  }
}

void Child::abandon(const QString& why) {
  report(why);
  // srun releases its job only if it gets the chance.
  outbox_ ? dismiss() : kill();
}

void Child::dismiss() {
  reported_ = true;
  closeWriteChannel();
  QTimer::singleShot(exitWaitMs, this, &QProcess::terminate);
  QTimer::singleShot(3 * exitWaitMs, this, &QProcess::kill);
}

void Child::finish() {
  dismiss();
  for (const auto end : {&QProcess::terminate, &QProcess::kill}) {
    if (state() != NotRunning && !waitForFinished(exitWaitMs)) {
      (this->*end)();
    }
  }
  waitForFinished(exitWaitMs);
}

void Child::readErrors() {
  const QByteArray said = readAllStandardError();
  errorTail_ = (errorTail_ + said).right(errorTailBytes);
  if (isBuilding()) {
    buildOutput_ += said.left(longestBuildOutput - buildOutput_.size());
  }
  if (outbox_ && !streaming_ && !reported_) {
    // "srun: job 12 queued and waiting for resources"
    const QString last = QString::fromUtf8(errorTail_).trimmed().section('\n', -1);
    reports_.event(trace::Progress{(options_.host + ": " + last).toStdString()});
  }
}

QByteArray Child::afterBanner(const QByteArray& bytes) {
  banner_ += bytes;
  const qsizetype start =
      banner_.indexOf(QByteArray::fromStdString(trace::stream_header()).left(magicBytes));
  if (start < 0) {
    if (banner_.size() > longestBanner) {
      errorTail_ = banner_.right(errorTailBytes);
      abandon(Server::tr("%1 sends text, and no stream of cagtp serve. Check its command under "
                         "Hosts: it must not ask for a terminal.")
                  .arg(options_.host));
    }
    return {};
  }
  streaming_ = true;
  errorTail_.clear();
  return std::exchange(banner_, {}).mid(start);
}

void Child::decode() {
  QByteArray bytes = readAllStandardOutput();
  // An experiment may print before it serves.
  if (!reported_ && (outbox_ || isBuilding()) && !streaming_) {
    bytes = afterBanner(bytes);
  }
  if (reported_ || bytes.isEmpty()) {
    return;
  }
  reports_.heard();
  try {
    decoder_.feed({bytes.constData(), static_cast<std::size_t>(bytes.size())});
    while (auto event = decoder_.next()) {
      const auto* catalog = std::get_if<trace::Catalog>(&*event);
      const QString ours = QCoreApplication::applicationVersion();
      if (outbox_ && catalog != nullptr && !agree(QString::fromStdString(catalog->version), ours)) {
        abandon(
            Server::tr("%1 has cagtp %2, and this window is %3. Install the same version there.")
                .arg(options_.host, QString::fromStdString(catalog->version), ours));
        return;
      }
      deliver(std::move(*event));
    }
  } catch (const std::exception& error) {
    abandon(Server::tr("The output of cagtp serve cannot be read: %1")
                .arg(QString::fromUtf8(error.what())));
  }
}

void Child::deliver(trace::Event event) {
  if (const auto* piece = std::get_if<trace::FilePiece>(&event)) {
    downloads_.add(*piece);
    return;
  }
  if (auto* done = std::get_if<trace::Done>(&event)) {
    downloads_.finish(*done);
  }
  reports_.event(std::move(event));
}

QString Child::causeOfEnd(int code, ExitStatus status) const {
  if (isBuilding() && status == NormalExit && code != notFoundStatus && code != sshStatus) {
    return Server::tr("%1 could not be built and started.")
        .arg(QFileInfo{options_.source}.fileName());
  }
  if (!outbox_) {
    return (status == CrashExit ? Server::tr("cagtp serve died of signal %1.")
                                : Server::tr("cagtp serve exited with status %1."))
        .arg(code);
  }
  const QString& host = options_.host;
  if (streaming_) {
    return status == CrashExit || code == sshStatus
               ? Server::tr("The link to %1 has dropped, or cagtp serve was killed there.")
                     .arg(host)
               : Server::tr("cagtp serve on %1 exited with status %2.")
                     .arg(host, QString::number(code));
  }
  if (code == notFoundStatus || errorTail_.contains("execve()")) {
    return Server::tr(
               "cagtp was not found on %1. Install it there, or give its full path under Hosts.")
        .arg(host);
  }
  return Server::tr(
             "%1 could not be reached: %2 ended with status %3 before cagtp serve answered. "
             "The command must work without a password, as ssh does with a key.")
      .arg(host, program(), QString::number(code));
}

void Child::report(const QString& what) {
  if (!std::exchange(reported_, true)) {
    reports_.ended(what, isBuilding()
                             ? QString::fromUtf8(buildOutput_)
                             : QString::fromUtf8(banner_.right(errorTailBytes) + errorTail_)
                                   .trimmed()
                                   .section('\n', -errorTailLines));
  }
}

}  // namespace cagtp::ui
