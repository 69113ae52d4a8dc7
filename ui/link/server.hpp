#pragma once

#include <QObject>
#include <QStringList>
#include <QThread>
#include <QTimer>
#include <atomic>
#include <chrono>

#include "engine/trace/events.hpp"
#include "engine/trace/protocol/requests.hpp"
#include "ui/link/inbox.hpp"

namespace cagtp::ui {

class Child;

struct ServerOptions {
  QStringList command;                  // the program and its arguments
  std::chrono::seconds silence{8};      // without a byte for this long, the child has hung
  std::chrono::seconds stopAnswer{10};  // and so it has if a Stop takes this long
  QString host = {};                    // its name, if the command reaches another machine
  QString source = {};                  // a user's experiment on this machine, to build and serve
};

/// `cagtp serve`, with the `cagtp` that lies beside this program.
QStringList localServerCommand();

/// The child process. Its output is read and decoded on a thread of its own.
class Server : public QObject {
  Q_OBJECT

 public:
  explicit Server(ServerOptions options);
  ~Server() override;

  /// Ends the child, of which nothing more is heard. The next is started with these options.
  void moveTo(ServerOptions options);
  [[nodiscard]] const ServerOptions& options() const { return options_; }

  /// Starts a child if there is none.
  /// `experiment` declares which of its parameters are files, and what goes with each.
  void send(const trace::Request& request, const trace::ExperimentInfo& experiment = {});

  /// Reports a hang unless `stopAnswered` is called in time.
  void expectStop() { stopTicks_ = 0; }
  void stopAnswered() { stopTicks_ = -1; }

  /// 0 if there is no child.
  [[nodiscard]] qint64 processId() const { return processId_; }

 signals:
  void received(const cagtp::trace::Event& event);
  /// The child is gone, and none of its requests will be answered.
  void lost(const QString& what, const QString& errorOutput);

 private:
  void startChild(const ServerOptions& options, int generation);
  void watch();
  void forgetChild();

  ServerOptions options_;
  Inbox inbox_;
  QThread thread_;
  QObject* anchor_;         // lives in thread_, and owns the children
  Child* child_ = nullptr;  // used only in thread_
  std::atomic<qint64> processId_ = 0;
  std::atomic<bool> heard_ = false;  // since the last tick
  int generation_ = 0;               // tells what an earlier child left in the inbox
  // Ticks, not clock time: a suspended machine or a busy window must not look like a hung child.
  QTimer watchdog_;
  int silentTicks_ = 0;
  int laggingTicks_ = 0;  // in which bytes have come, since the last heartbeat
  int stopTicks_ = -1;
  bool started_ = false;
  bool answered_ = false;
  bool toldSlow_ = false;
};

}  // namespace cagtp::ui
