#pragma once

#include <QFile>
#include <QHash>
#include <deque>
#include <functional>
#include <memory>
#include <vector>

#include "engine/trace/protocol/requests.hpp"

namespace cagtp::ui {

/// In front of a path, says that the file is on the host and not on this machine.
inline constexpr std::string_view onHostMark = "host:";

/// Writes requests to a `cagtp serve` on another machine, each after the files of this machine that
/// it names. A file goes once, piece by piece as the link takes it.
class Outbox {
 public:
  struct Reports {
    std::function<void(const QString& text, double fraction)> progress;
    std::function<void(std::uint64_t request, const QString& problem)> dropped;  // none: stopped
  };

  Outbox(QIODevice& link, Reports reports) : link_(link), reports_(std::move(reports)) {}

  /// A stop goes at once, and drops whatever still waits.
  void send(trace::Request request, const trace::ExperimentInfo& experiment);

  /// Call it whenever the link has taken something.
  void pump();

 private:
  struct Upload {
    quint64 folder;
    QString key;
    std::unique_ptr<QFile> file;
  };
  struct Parcel {
    trace::Request request;
    std::deque<Upload> uploads;
  };

  void relocate(std::string& path, const std::vector<std::string>& companions, Parcel& parcel);
  bool sendPiece(Upload& upload);
  void drop(const QString& problem);

  QIODevice& link_;
  Reports reports_;
  std::deque<Parcel> parcels_;
  QHash<QString, quint64> folders_;  // by a file's path, size and time
  quint64 lastFolder_ = 0;
};

}  // namespace cagtp::ui
