#pragma once

#include <QDateTime>
#include <QProcess>
#include <QTimer>

namespace cagtp::ui {

/// Somebody's program, running under `cagtp record`.
class Recording : public QObject {
  Q_OBJECT

 public:
  struct Request {
    QString program;
    QStringList arguments;  // they reach the program as they are; no shell sees them
    QString folder;         // in which it runs; empty for the window's own
    QString output;
    bool withData = false;  // the arguments go into the trace
    QStringList options;    // of `cagtp record`
  };

  Recording();
  /// Stops the program.
  ~Recording() override;

  /// Does nothing while another is running.
  void start(const Request& request);
  /// Asks the program to end. Asking again kills the recorder.
  void stop();
  [[nodiscard]] bool isRunning() const { return process_.state() != QProcess::NotRunning; }
  [[nodiscard]] const Request& request() const { return request_; }

 signals:
  void runningChanged();
  /// The file is this recording's now, and can be followed.
  void began(const QString& path);
  /// `problem` is empty if the program ended well or was stopped.
  void ended(const QString& problem);

 private:
  void lookForFile();
  void finish(const QString& problem);

  Request request_;
  QProcess process_;
  QTimer poll_;
  QDateTime earlier_;  // when a file of that name was last written
  QByteArray said_;
  bool stopping_ = false;
};

}  // namespace cagtp::ui
