#include "ui/result/map_player.hpp"

#include <algorithm>
#include <utility>

namespace cagtp::ui {
namespace {

constexpr int frameMs = 100;
constexpr std::size_t framesInPlay = 16;
constexpr std::size_t allowedLag = 4;
constexpr int restFrames = 8;  // on a pass's final map

}  // namespace

MapPlayer::MapPlayer(const Session& session, const Cursor& cursor)
    : session_(session), cursor_(cursor) {
  timer_.setInterval(frameMs);
  connect(&timer_, &QTimer::timeout, this, &MapPlayer::advance);
  connect(&session, &Session::changed, this, &MapPlayer::follow);
  connect(&session, &Session::subjectChanged, this, &MapPlayer::skipToEnd);
  connect(&cursor, &Cursor::playheadChanged, this, &MapPlayer::follow);
}

void MapPlayer::advance() {
  const trace::Pass& shown = session_.shown();
  const bool newer = shown.number != pass_ && !shown.maps.empty();
  if (played_ >= frames_.size() && newer && (frames_.empty() || ++rested_ > restFrames)) {
    pass_ = shown.number;
    frames_ = shown.maps;
    played_ = 0;
    rested_ = 0;
  }
  if (played_ < frames_.size()) {
    const bool behind = played_ > 0 && frames_.size() - played_ > allowedLag;
    const std::size_t stride = behind ? (frames_.size() + framesInPlay - 1) / framesInPlay : 1;
    played_ = std::min(played_ + stride, frames_.size());
    show(frames_[played_ - 1]);
  } else if (!newer && ++rested_ > restFrames) {
    timer_.stop();
  }
}

void MapPlayer::skipToEnd() {
  timer_.stop();
  pass_ = session_.shown().number;
  frames_ = session_.shown().maps;
  played_ = frames_.size();
  rested_ = restFrames;
  show(frames_.empty() ? nullptr : frames_.back());
}

void MapPlayer::follow() {
  const trace::Pass& shown = session_.shown();
  const std::optional<trace::Time> playhead = cursor_.playhead();
  // Maps are dated by the clock, and a simulated run counts cycles.
  if (playhead && !shown.runs.empty() && !shown.runs.front()->begin().cycles) {
    timer_.stop();
    atPlayhead_ = true;
    const auto later = std::ranges::upper_bound(
        shown.maps, shown.runs.front()->origin() + *playhead, {}, &trace::Image::time);
    show(later == shown.maps.begin() ? nullptr : *std::prev(later));
  } else if (std::exchange(atPlayhead_, false) || session_.pinned() || shown.runs.empty()) {
    skipToEnd();
  } else {
    if (shown.number == pass_ && frames_ != shown.maps) {
      frames_ = shown.maps;
      // A long run's maps are thinned out now and then.
      played_ = std::min(played_, frames_.size() - 1);
      rested_ = 0;
    }
    if (!timer_.isActive()) {
      timer_.start();
      advance();
    }
  }
}

void MapPlayer::show(trace::ImagePtr map) {
  if (map != map_) {
    map_ = std::move(map);
    emit changed();
  }
}

}  // namespace cagtp::ui
