#pragma once

#include <QObject>
#include <optional>

#include "ui/window/job.hpp"
#include "ui/window/main_window.hpp"

namespace cagtp::ui {

/// What the command line asks of the window.
struct StartupOptions {
  QString file;  // a trace, a project or a dataset
  trace::Settings settings;
  bool run = false;
  QString screenshot;
  QString save;
  bool withData = false;  // in the saved trace
  std::optional<std::pair<trace::Time, trace::Time>> zoom;
  std::optional<trace::Time> playhead;
  int tourStop = 0;        // from 1
  std::optional<Job> job;  // in place of the one that suits the rest
  bool enlarge = false;

  /// Whether the program ends by itself once it has written its files.
  [[nodiscard]] bool unattended() const { return !screenshot.isEmpty() || !save.isEmpty(); }
};

/// Opens, runs, and then saves, each once the step before has ended.
class Startup : public QObject {
  Q_OBJECT

 public:
  Startup(StartupOptions options, Workspace& workspace, MainWindow& window);

 signals:
  /// Only when unattended. The status is 0, 1 for a failed run or write, or 2 for bad input.
  void finished(int status, const QString& problem);

 private:
  void fail(int status, const QString& problem);
  void planOutputs();
  void followWork();
  void resume();
  void chooseJob();
  void checkExperiment();
  void proceed();
  void writeScreenshot();

  StartupOptions options_;
  Workspace& workspace_;
  MainWindow& window_;
  QString project_;  // to open once there is a catalog
  bool resumes_ = false;
  bool opening_ = false;
  bool presented_ = false;
  bool ended_ = false;
  bool refused_ = false;  // a file that was to be written
  int status_ = 0;
  QString problem_;
};

}  // namespace cagtp::ui
