#pragma once

#include <QObject>
#include <optional>

#include "ui/model/workspace.hpp"
#include "ui/window/job.hpp"

class QAction;
class QActionGroup;

namespace cagtp::ui {

/// Which job the window is at: the user's choice, or that of what was opened or run.
class Jobs : public QObject {
  Q_OBJECT

 public:
  Jobs(Workspace& workspace, QObject* parent);

  [[nodiscard]] Job current() const { return current_; }
  /// One per job, in order. The current one is checked.
  [[nodiscard]] QList<QAction*> actions() const;

  void turnTo(Job job);
  /// As the user does: Scene then chooses an experiment that takes one.
  void choose(Job job);
  /// To Scene if the chosen experiment learns from a scene or a table, and else to Pool.
  void turnToDataset();
  /// To Scene if the chosen experiment is a long training, and else to Pool.
  void turnToRun();

 signals:
  void leaving();
  void changed(cagtp::ui::Job job);

 private:
  void followTrace();

  Workspace& workspace_;
  QActionGroup* actions_;
  Job current_ = Job::pool;
  Job beforeTrace_ = Job::pool;
  std::optional<Job> ofTrace_;
  QString profiled_;  // the trace that Profile showed last
};

}  // namespace cagtp::ui
