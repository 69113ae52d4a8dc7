#pragma once

#include <QSaveFile>
#include <QStringList>
#include <map>
#include <memory>

#include "engine/trace/events.hpp"
#include "engine/trace/protocol/requests.hpp"

namespace cagtp::ui {

/// Writes on this machine what a `cagtp serve` on another was asked to save. Earlier files stay
/// as they are until all of a save has arrived.
class Downloads {
 public:
  /// Makes a `save` ask for its files, unless its path is marked as on the host.
  void expect(trace::Request& request, const trace::ExperimentInfo& experiment);

  void add(const trace::FilePiece& piece);

  /// Puts the files in place, or turns `done` into the reason why not.
  void finish(trace::Done& done);

 private:
  struct Download {
    QString path;
    QStringList expected;                                 // all that the save may write
    std::map<QString, std::unique_ptr<QSaveFile>> files;  // by path
    QString problem;
  };

  std::map<std::uint64_t, Download> downloads_;  // by request
};

}  // namespace cagtp::ui
