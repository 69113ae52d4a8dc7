#pragma once

#include <QObject>
#include <QStringList>
#include <QThreadPool>
#include <cstdint>
#include <functional>
#include <memory>
#include <vector>

#include "engine/base/output_plan.hpp"
#include "engine/profiler/export/export.hpp"
#include "ui/link/file_feed.hpp"
#include "ui/model/recording.hpp"
#include "ui/model/session.hpp"

namespace cagtp::ui {

class Controller;

/// For a file dialog: every format that is read.
QString anyTraceFilter();

/// The recordings that are built into the program, as paths that `TraceFiles::open` takes.
QStringList recordings();

/// Opens, records, follows, saves and exports traces, all off the UI thread.
class TraceFiles : public QObject {
  Q_OBJECT

 public:
  struct State {
    QString path;  // empty while no file is shown
    bool recording = false;
    bool reading = false;  // for the first time
    bool grown = false;    // since then
    qint64 unreadBytes = 0;
    QString warning;  // the latest that the trace itself gives
  };

  TraceFiles(Session& session, const Controller& controller);

  /// What is shown stays until the file proves to be a trace.
  void open(const QString& path);
  /// The files and folders of one job. The first stands for it in `state`.
  void openJob(const QStringList& paths);
  /// The file that is being read for the first time, or nothing.
  [[nodiscard]] QString opening() const;
  /// Gives up on that file.
  void cancel();
  void close();
  [[nodiscard]] const State& state() const { return state_; }

  /// Its file is opened as soon as it begins, and only the newest records of it are kept.
  [[nodiscard]] Recording& recording() { return recording_; }

  /// For any file that the window writes: it must not be the open trace, a dataset or a model.
  [[nodiscard]] OutputPlan outputPlan() const;

  /// The user's data and a recorded program's arguments are left out, unless `withData`.
  void save(const QString& path, bool allPasses = false, bool withData = false);
  /// They are left out of a live run. A trace that was opened is exported with what it has.
  void exportTo(const QString& path, bool allPasses = false, const trace::ExportRange& range = {});
  [[nodiscard]] bool isWriting() const { return writing_ > 0; }

 signals:
  void stateChanged();
  void progressed(const QString& text, double fraction);
  void opened();
  void openFailed(const QString& message);
  void written(const QString& path);
  void writeFailed(const QString& message);

 private:
  void follow(const QStringList& paths, trace::History::Bound bound);
  void adopt(const FileFeed* feed, const QString& path, trace::History::Bound bound);
  void announce();
  void write(const QString& path, bool allPasses, bool withData,
             std::function<void(const trace::EventSource&)> job);

  Session& session_;
  const Controller& controller_;
  State state_;
  Recording recording_;
  QString candidatePath_;
  QStringList candidatePaths_;
  QStringList shownPaths_;
  std::unique_ptr<FileFeed> candidate_;
  std::unique_ptr<FileFeed> feed_;
  int writing_ = 0;
  QThreadPool writer_;  // last, so that a write ends before the rest is destroyed
};

}  // namespace cagtp::ui
