#pragma once

#include <QObject>
#include <QStringList>
#include <QThreadPool>
#include <cstdint>
#include <functional>
#include <memory>
#include <vector>

#include "engine/profiler/export/export.hpp"
#include "ui/link/file_feed.hpp"
#include "ui/model/recording.hpp"
#include "ui/model/session.hpp"

namespace cagtp::ui {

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

  explicit TraceFiles(Session& session);

  /// What is shown stays until the file proves to be a trace.
  void open(const QString& path);
  /// The file that is being read for the first time, or nothing.
  [[nodiscard]] QString opening() const;
  /// Gives up on that file.
  void cancel();
  void close();
  [[nodiscard]] const State& state() const { return state_; }

  /// Its file is opened as soon as it begins, and only the newest records of it are kept.
  [[nodiscard]] Recording& recording() { return recording_; }

  void save(const QString& path, bool allPasses = false);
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
  void follow(const QString& path, trace::History::Bound bound);
  void adopt(const FileFeed* feed, const QString& path, trace::History::Bound bound);
  void announce();
  void write(const QString& path, std::vector<trace::Pass> passes,
             std::function<void(const std::vector<trace::Pass>&)> job);

  Session& session_;
  State state_;
  Recording recording_;
  QString candidatePath_;
  std::unique_ptr<FileFeed> candidate_;
  std::unique_ptr<FileFeed> feed_;
  int writing_ = 0;
  QThreadPool writer_;  // last, so that a write ends before the rest is destroyed
};

}  // namespace cagtp::ui
