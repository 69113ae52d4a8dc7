#include "ui/link/server.hpp"

#include <QCoreApplication>
#include <utility>

#include "ui/link/child.hpp"

namespace cagtp::ui {
namespace {

constexpr std::chrono::milliseconds tick{250};

/// Heartbeats leave twice per second, so the rest of this time they were behind other events.
constexpr std::chrono::seconds slowLink{2};

}  // namespace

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

void Server::moveTo(ServerOptions options) {
  options_ = std::move(options);
  ++generation_;
  forgetChild();
  queueCall(anchor_, [this] {
    if (child_ != nullptr) {
      std::exchange(child_, nullptr)->dismiss();
    }
    processId_ = 0;
    heard_ = false;
  });
}

void Server::send(const trace::Request& request, const trace::ExperimentInfo& experiment) {
  if (!std::exchange(started_, true)) {
    watchdog_.start();
    queueCall(anchor_, [this, options = options_, generation = generation_] {
      startChild(options, generation);
    });
  }
  queueCall(anchor_, [this, request, experiment] {
    // Without a child, the report of its end is already on its way.
    if (child_ != nullptr) {
      child_->send(request, experiment);
    }
  });
}

void Server::startChild(const ServerOptions& options, int generation) {
  const auto deliver = [this, generation](const trace::Event& event) {
    if (generation == generation_) {
      silentTicks_ = 0;
      laggingTicks_ = std::holds_alternative<trace::Heartbeat>(event) ? 0 : laggingTicks_;
      emit received(event);
    }
  };
  const auto ended = [this, generation](const QString& what, const QString& errorOutput) {
    child_ = nullptr;
    processId_ = 0;
    heard_ = false;
    inbox_.post([this, generation, what, errorOutput] {
      if (generation == generation_) {
        forgetChild();
        emit lost(what, errorOutput);
      }
    });
  };
  auto* child = new Child(
      options,
      {[this] { heard_ = true; },
       [this, deliver](trace::Event event) { inbox_.post(std::move(event), deliver); }, ended},
      anchor_);
  child_ = child;
  connect(child, &QProcess::started, child, [this, child] {
    if (child == child_) {
      processId_ = child->processId();
    }
  });
  child->start();
  child->sendSource();
}

void Server::watch() {
  const bool remote = !options_.host.isEmpty();
  const bool heard = heard_.exchange(false);
  answered_ = answered_ || heard;
  silentTicks_ = heard ? 0 : silentTicks_ + 1;
  laggingTicks_ += heard ? 1 : 0;
  // A cluster may keep a job waiting for hours, and a compiler takes its time too.
  const bool builds = !options_.source.isEmpty();
  if ((remote || builds) && !answered_ && stopTicks_ < 0) {
    if (!builds && silentTicks_ * tick == options_.silence) {
      emit received(trace::Notice{
          trace::Notice::Level::warning,
          tr("%1 has not answered yet. The window waits on, until you choose another device.")
              .arg(options_.host)
              .toStdString()});
    }
    return;
  }
  const bool slow = remote && laggingTicks_ * tick > slowLink;
  if (slow && !std::exchange(toldSlow_, true)) {
    emit received(trace::Notice{
        trace::Notice::Level::warning,
        tr("The link to %1 is slow, so the views lag behind. Times are taken on the host and are "
           "not affected.")
            .arg(options_.host)
            .toStdString()});
  }
  QString why;
  if (silentTicks_ * tick > options_.silence) {
    const QString seconds = QString::number(options_.silence.count());
    why = remote
              ? tr("Nothing has come from %1 for %2 s, so the link has dropped or the host hangs. "
                   "cagtp serve ends there by itself, and its kernel with it.")
                    .arg(options_.host, seconds)
              : tr("cagtp serve hung: it sent nothing for %1 s, so it was ended.").arg(seconds);
  } else if (stopTicks_ >= 0 && !slow && ++stopTicks_ * tick > options_.stopAnswer) {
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

void Server::forgetChild() {
  started_ = answered_ = toldSlow_ = false;
  silentTicks_ = laggingTicks_ = 0;
  watchdog_.stop();
  stopAnswered();
}

}  // namespace cagtp::ui
