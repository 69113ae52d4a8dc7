#pragma once

#include <QProcess>
#include <atomic>
#include <functional>
#include <optional>

#include "engine/trace/stream.hpp"
#include "ui/link/downloads.hpp"
#include "ui/link/outbox.hpp"
#include "ui/link/server.hpp"

namespace cagtp::ui {

/// One `cagtp serve`, here or behind a prefix. It deletes itself when the process has ended.
/// While a report blocks it reads nothing, and the full pipe holds the process back.
class Child : public QProcess {
 public:
  struct Reports {
    std::function<void()> heard;  // some of the stream has arrived
    std::function<void(trace::Event)> event;
    std::function<void(const QString& what, const QString& errorOutput)> ended;  // the last report
  };

  Child(ServerOptions options, Reports reports, QObject* parent);
  ~Child() override { disconnect(); }

  /// Once, right after `start`: gives a host the files of the experiment that it is to build.
  void sendSource();
  void send(trace::Request request, const trace::ExperimentInfo& experiment);
  void abandon(const QString& why);
  /// Closes its input and reports nothing more. It is killed if it does not end soon.
  void dismiss();
  /// The same, and waits.
  void finish();

 private:
  void decode();
  void deliver(trace::Event event);
  void readErrors();
  [[nodiscard]] bool isBuilding() const { return !options_.source.isEmpty() && !streaming_; }
  /// Returns what follows any text that came before the stream.
  QByteArray afterBanner(const QByteArray& bytes);
  [[nodiscard]] QString causeOfEnd(int code, ExitStatus status) const;
  void report(const QString& what);

  ServerOptions options_;
  Reports reports_;
  std::optional<Outbox> outbox_;  // for a host
  Downloads downloads_;
  trace::Decoder decoder_;
  QByteArray banner_;
  QByteArray errorTail_;
  QByteArray buildOutput_;
  bool streaming_ = false;
  bool reported_ = false;
};

}  // namespace cagtp::ui
