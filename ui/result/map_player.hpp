#pragma once

#include <QObject>
#include <QTimer>
#include <cstdint>
#include <vector>

#include "ui/model/cursor.hpp"

namespace cagtp::ui {

/// Chooses the map to show. A GPU sends all of a run's maps within milliseconds, so they are played
/// at a pace that can be watched, and passes that come meanwhile are skipped.
class MapPlayer : public QObject {
  Q_OBJECT

 public:
  MapPlayer(const Session& session, const Cursor& cursor);

  /// Null if there is none.
  [[nodiscard]] const trace::ImagePtr& map() const { return map_; }
  /// Goes on by one frame. A timer calls it.
  void advance();
  void skipToEnd();

 signals:
  void changed();

 private:
  void follow();
  void show(trace::ImagePtr map);

  const Session& session_;
  const Cursor& cursor_;
  trace::ImagePtr map_;
  std::vector<trace::ImagePtr> frames_;  // of the pass being played, which may no longer be shown
  std::uint32_t pass_ = 0;
  std::size_t played_ = 0;
  int rested_ = 0;
  bool atPlayhead_ = false;
  QTimer timer_;
};

}  // namespace cagtp::ui
