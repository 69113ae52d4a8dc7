#pragma once

#include <QObject>
#include <QStringList>
#include <QThreadPool>
#include <cstdint>
#include <functional>
#include <memory>
#include <vector>

#include "ui/link/file_feed.hpp"
#include "ui/model/session.hpp"

namespace cagtp::ui {

/// The recordings that are built into the program, as paths that `TraceFiles::open` takes.
QStringList recordings();

/// Opens, follows, saves and exports traces, all off the UI thread.
class TraceFiles : public QObject {
  Q_OBJECT

 public:
  struct State {
    QString path;  // empty while no file is shown
    bool recording = false;
    bool reading = false;  // for the first time
    bool grown = false;    // since then
    qint64 unreadBytes = 0;
  };

  explicit TraceFiles(Session& session);

  /// What is shown stays until the file proves to be a trace.
  void open(const QString& path);
  void close();
  [[nodiscard]] const State& state() const { return state_; }

  void save(const QString& path, bool allPasses = false);
  void exportTo(const QString& path);
  [[nodiscard]] bool isWriting() const { return writing_ > 0; }

 signals:
  void stateChanged();
  void progressed(const QString& text, double fraction);
  void opened();
  void openFailed(const QString& message);
  void written(const QString& path);
  void writeFailed(const QString& message);

 private:
  void adopt(const FileFeed* feed, const QString& path);
  void write(const QString& path, std::vector<trace::Pass> passes,
             std::function<void(const std::vector<trace::Pass>&)> job);

  Session& session_;
  State state_;
  std::unique_ptr<FileFeed> candidate_;
  std::unique_ptr<FileFeed> feed_;
  int writing_ = 0;
  QThreadPool writer_;  // last, so that a write ends before the rest is destroyed
};

}  // namespace cagtp::ui
