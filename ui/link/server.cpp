#include "ui/link/server.hpp"

#include <QCoreApplication>
#include <QProcess>
#include <exception>
#include <utility>

#include "engine/trace/stream.hpp"

namespace cagtp::ui {
namespace {

constexpr std::chrono::milliseconds tick{250};
constexpr qsizetype errorTailBytes = 1500;
constexpr int errorTailLines = 5;
constexpr int exitWaitMs = 1500;

}  // namespace

/// While it is blocked on a full inbox it reads nothing, and the full pipe holds the child back.
class Server::Child : public QProcess {
 public:
  explicit Child(Server& server) : QProcess(server.anchor_), server_(server) {
    const QStringList& command = server.options_.command;
    connect(this, &QProcess::started, this, [this] { server_.processId_ = processId(); });
    connect(this, &QProcess::readyReadStandardOutput, this, &Child::decode);
    connect(this, &QProcess::readyReadStandardError, this,
            [this] { errorTail_ = (errorTail_ + readAllStandardError()).right(errorTailBytes); });
    connect(this, &QProcess::errorOccurred, this, [this](ProcessError error) {
      if (error == FailedToStart) {
        report(Server::tr("%1 could not be started: %2. Build it beside cagtp-studio.")
                   .arg(program(), errorString()));
        deleteLater();
      }
    });
    connect(this, &QProcess::finished, this, [this](int code, ExitStatus status) {
      report((status == CrashExit ? Server::tr("cagtp serve died of signal %1.")
                                  : Server::tr("cagtp serve exited with status %1."))
                 .arg(code));
      deleteLater();
    });
    setProgram(command.value(0));
    setArguments(command.mid(1));
  }

  ~Child() override { disconnect(); }

  void abandon(const QString& why) {
    report(why);
    kill();
  }

  void finish() {
    reported_ = true;
    closeWriteChannel();
    if (!waitForFinished(exitWaitMs)) {
      kill();
      waitForFinished(exitWaitMs);
    }
  }

 private:
  void decode() {
    const QByteArray bytes = readAllStandardOutput();
    if (reported_) {
      return;
    }
    try {
      decoder_.feed({bytes.constData(), static_cast<std::size_t>(bytes.size())});
      while (auto event = decoder_.next()) {
        server_.inbox_.post(std::move(*event), [&server = server_](const trace::Event& arrived) {
          server.silentTicks_ = 0;
          emit server.received(arrived);
        });
      }
    } catch (const std::exception& error) {
      abandon(Server::tr("The output of cagtp serve cannot be read: %1")
                  .arg(QString::fromUtf8(error.what())));
    }
  }

  /// Nothing of this child follows its report through the inbox.
  void report(const QString& what) {
    if (std::exchange(reported_, true)) {
      return;
    }
    server_.child_ = nullptr;
    server_.processId_ = 0;
    const QString tail = QString::fromUtf8(errorTail_).trimmed().section('\n', -errorTailLines);
    server_.inbox_.post([&server = server_, what, tail] { server.childEnded(what, tail); });
  }

  Server& server_;
  trace::Decoder decoder_;
  QByteArray errorTail_;
  bool reported_ = false;
};

QStringList localServerCommand() {
  return {QCoreApplication::applicationDirPath() + "/cagtp", "serve"};
}

Server::Server(ServerOptions options) : options_(std::move(options)), anchor_(new QObject) {
  anchor_->moveToThread(&thread_);
  connect(&thread_, &QThread::finished, anchor_, &QObject::deleteLater);
  thread_.start();
  watchdog_.setInterval(tick);
  connect(&watchdog_, &QTimer::timeout, this, &Server::watch);
}

Server::~Server() {
  inbox_.close();
  queueCall(anchor_, [this] {
    if (child_ != nullptr) {
      child_->finish();
    }
    thread_.quit();
  });
  thread_.wait();
}

void Server::send(const trace::Request& request) {
  const bool fresh = !std::exchange(started_, true);
  if (fresh) {
    silentTicks_ = 0;
    watchdog_.start();
  }
  const QByteArray line = QByteArray::fromStdString(trace::encode_request(request));
  queueCall(anchor_, [this, fresh, line] {
    if (fresh) {
      child_ = new Child(*this);
      child_->start();
    }
    // Without a child, the report of its end is already on its way.
    if (child_ != nullptr) {
      child_->write(line);
    }
  });
}

void Server::watch() {
  QString why;
  if (++silentTicks_ * tick > options_.silence) {
    why = tr("cagtp serve hung: it sent nothing for %1 s, so it was ended.")
              .arg(options_.silence.count());
  } else if (stopTicks_ >= 0 && ++stopTicks_ * tick > options_.stopAnswer) {
    why = tr("cagtp serve hung: it did not stop within %1 s, so it was ended.")
              .arg(options_.stopAnswer.count());
  } else {
    return;
  }
  watchdog_.stop();
  queueCall(anchor_, [this, why] {
    if (child_ != nullptr) {
      child_->abandon(why);
    }
  });
}

void Server::childEnded(const QString& what, const QString& errorOutput) {
  started_ = false;
  watchdog_.stop();
  stopAnswered();
  emit lost(what, errorOutput);
}

}  // namespace cagtp::ui
