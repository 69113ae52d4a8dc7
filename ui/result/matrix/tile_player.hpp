#pragma once

#include <QObject>
#include <QTimer>
#include <optional>
#include <vector>

#include "ui/model/cursor.hpp"

namespace cagtp::ui {

/// Chooses the runs and the instant that the tile maps show. A GPU fills a map within milliseconds,
/// so a new pass is replayed at a pace that can be watched, and passes that come meanwhile are
/// skipped. A playhead overrides that.
class TilePlayer : public QObject {
  Q_OBJECT

 public:
  TilePlayer(const Session& session, const Cursor& cursor);

  /// Each has a tile map.
  [[nodiscard]] const std::vector<trace::RunPtr>& runs() const { return runs_; }
  /// From each run's origin. Nothing means all that has arrived.
  [[nodiscard]] std::optional<trace::Time> time() const;
  /// Goes on by one frame. A timer calls it.
  void advance();
  void skipToEnd();

 signals:
  void changed();

 private:
  void follow();
  void takeRuns();

  const Session& session_;
  const Cursor& cursor_;
  std::vector<trace::RunPtr> runs_;  // of the pass being played, which may no longer be shown
  std::uint32_t pass_ = 0;
  int frame_ = 0;  // of the replay, while the timer runs
  QTimer timer_;
};

}  // namespace cagtp::ui
