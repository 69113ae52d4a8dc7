#include "ui/result/matrix/tile_player.hpp"

#include <algorithm>

#include "ui/common/text.hpp"

namespace cagtp::ui {
namespace {

constexpr int frameMs = 40;
constexpr int playFrames = 30;
constexpr int restFrames = 15;  // on the full map, while newer passes wait

/// A library has no tasks with which to fill a map.
bool hasTiles(const trace::RunPtr& run) {
  return run->tiles() != nullptr && run->begin().mode != libraryMode;
}

}  // namespace

TilePlayer::TilePlayer(const Session& session, const Cursor& cursor)
    : session_(session), cursor_(cursor) {
  timer_.setInterval(frameMs);
  connect(&timer_, &QTimer::timeout, this, &TilePlayer::advance);
  connect(&session, &Session::changed, this, &TilePlayer::follow);
  connect(&session, &Session::subjectChanged, this, &TilePlayer::skipToEnd);
  connect(&cursor, &Cursor::playheadChanged, this, &TilePlayer::skipToEnd);
}

std::optional<trace::Time> TilePlayer::time() const {
  if (!timer_.isActive() || frame_ >= playFrames) {
    return cursor_.playhead();
  }
  trace::Time longest = 0;
  for (const trace::RunPtr& run : runs_) {
    longest = std::max(longest, run->last());
  }
  return longest / playFrames * frame_;
}

void TilePlayer::advance() {
  if (++frame_ >= playFrames + restFrames) {
    timer_.stop();
    follow();
  } else if (frame_ <= playFrames) {
    emit changed();
  }
}

void TilePlayer::skipToEnd() {
  timer_.stop();
  takeRuns();
}

void TilePlayer::follow() {
  const trace::Pass& shown = session_.shown();
  if (session_.pinned() || session_.showsFile() || shown.runs.empty()) {
    skipToEnd();
  } else if (shown.number == pass_ && !runs_.empty()) {
    takeRuns();
  } else if (!timer_.isActive()) {
    if (hasTiles(shown.runs.front())) {
      frame_ = 0;
      timer_.start();
    }
    takeRuns();
  }
}

void TilePlayer::takeRuns() {
  pass_ = session_.shown().number;
  runs_ = session_.shown().runs;
  std::erase_if(runs_, [](const trace::RunPtr& run) { return !hasTiles(run); });
  emit changed();
}

}  // namespace cagtp::ui
