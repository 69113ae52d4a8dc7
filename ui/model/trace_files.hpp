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
  [[nodiscard]] State state() const { return shown_ != nullptr ? shown_->state : State{}; }

  /// A trace stays open behind the next one and behind live runs, up to `mostOpen` of them.
  static constexpr std::size_t mostOpen = 8;
  /// The first file of each, in the order of their opening.
  [[nodiscard]] QStringList openPaths() const;
  /// The first run of its last pass; null unless that has ended.
  [[nodiscard]] trace::RunPtr lastRunOf(std::size_t index) const;
  void bringForward(std::size_t index);
  /// Turns to this machine's runs.
  void setAside();
  /// Closes the trace in view, and shows the last of the others if there is any.
  void close();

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
  struct Open {
    State state;
    QStringList paths;
    trace::History::Bound bound;
    std::unique_ptr<FileFeed> feed;
    std::shared_ptr<trace::History> history;
  };

  void follow(const QStringList& paths, trace::History::Bound bound);
  void adopt(const Open* trace);
  /// Stops showing the trace in view. One that is half read, or built in, is not kept.
  void leaveShown();
  void forget(const Open* trace);
  void announce();
  void write(const QString& path, bool allPasses, bool withData,
             std::function<void(const trace::EventSource&)> job);

  Session& session_;
  const Controller& controller_;
  Recording recording_;
  std::unique_ptr<Open> candidate_;  // until it proves to be a trace
  bool refused_ = false;             // it did not
  std::vector<std::unique_ptr<Open>> open_;
  Open* shown_ = nullptr;
  int writing_ = 0;
  QThreadPool writer_;  // last, so that a write ends before the rest is destroyed
};

}  // namespace cagtp::ui
