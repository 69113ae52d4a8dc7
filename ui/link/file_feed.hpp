#pragma once

#include <QObject>
#include <QStringList>
#include <thread>

#include "engine/trace/events.hpp"
#include "ui/link/inbox.hpp"

namespace cagtp::ui {

/// Reads a trace on a thread of its own. Of a .cagtp file, it goes on to read whatever is added.
class FileFeed : public QObject {
  Q_OBJECT

 public:
  /// Several files, or a folder, are one job.
  explicit FileFeed(const QStringList& paths);
  ~FileFeed() override;

 signals:
  void received(const cagtp::trace::Event& event);
  /// The first reading has come this far, from 0 to 1.
  void progressed(double fraction);
  /// All that the file holds has been sent, but for the bytes after its last whole frame.
  void caughtUp(qint64 unreadBytes);
  /// The file was written anew; its events follow from the start.
  void rewritten();
  void failed(const QString& cause);

 private:
  void import(const QStringList& paths, const std::stop_token& stop);
  void follow(const QString& path, const std::stop_token& stop);

  Inbox inbox_;
  std::jthread thread_;
};

}  // namespace cagtp::ui
