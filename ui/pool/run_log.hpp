#pragma once

#include <QDateTime>
#include <QObject>
#include <deque>
#include <memory>

#include "ui/model/workspace.hpp"

namespace cagtp::ui {

struct PastRun {
  int number;
  QDateTime time;
  QString host;
  trace::Settings settings;
  QString outcome;
  std::shared_ptr<const trace::Pass> pass;  // null once its memory has been given up
  QString source = {};                      // of a user's experiment
};

/// `cagtp run` with those settings, quoted for a POSIX shell. `standard` is the opponent's
/// mode, or empty for none.
QString commandLine(const trace::Settings& settings, const std::string& standard);

/// Every Run, and the last pass of every Loop, the newest first. All but their passes outlast the
/// window.
class RunLog : public QObject {
  Q_OBJECT

 public:
  RunLog(Workspace& workspace, QObject* parent);

  [[nodiscard]] const std::deque<PastRun>& runs() const { return runs_; }
  [[nodiscard]] static QString commandOf(const PastRun& run);

 signals:
  void changed();

 private:
  void add(Controller::Verb verb, Controller::Status status);

  Workspace& workspace_;
  trace::Settings started_;
  std::uint32_t passBefore_ = 0;
  int count_ = 0;
  std::deque<PastRun> runs_;
};

}  // namespace cagtp::ui
