#pragma once

#include <QFileSystemWatcher>
#include <QTimer>
#include <functional>

#include "ui/model/controller.hpp"
#include "ui/model/cursor.hpp"

namespace cagtp::ui {

/// The user's own experiment. Whenever it or one of its headers is saved with other contents, it
/// is built and run again, and the run before becomes the baseline.
class ExperimentFile : public QObject {
  Q_OBJECT

 public:
  ExperimentFile(Session& session, Controller& controller, Cursor& cursor);

  /// Builds and runs it.
  void open(const QString& path);
  /// Before the controller connects. It will be built, but running it is left to the caller.
  void beginWith(const QString& path);
  void close();
  /// For what needs the built-in experiments: if a file is open, closes it, calls `then` once they
  /// are back, and returns true.
  bool closeAndThen(QObject* context, const std::function<void()>& then);

 signals:
  void changed();
  /// With all that the compiler said.
  void buildFailed(const QString& output);
  void built();

 private:
  /// Watches what the file now includes. Returns a digest of all of it; empty if the file is gone.
  QByteArray watch(const QString& path);
  void forgetRuns();
  void rebuildIfEdited();
  void build(const QString& path);
  void follow(Controller::Verb verb, Controller::Status status);

  Session& session_;
  Controller& controller_;
  Cursor& cursor_;
  QFileSystemWatcher watcher_;
  QTimer settle_;
  QByteArray digest_;
  trace::RunPtr latest_;  // of the program that is being served
  trace::RunPtr before_;  // of the one before, until it has become the baseline
  bool runsWhenBuilt_ = false;
};

}  // namespace cagtp::ui
