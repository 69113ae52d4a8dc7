#include "ui/model/cursor.hpp"

#include <algorithm>
#include <limits>
#include <utility>

namespace cagtp::ui {
namespace {

constexpr int frameMs = 25;
constexpr double secondsForPass = 10;
constexpr trace::Time farAway = std::numeric_limits<trace::Time>::max() / 4;

}  // namespace

Cursor::Cursor(Session& session) : session_(session) {
  timer_.setInterval(frameMs);
  connect(&timer_, &QTimer::timeout, this, &Cursor::advance);
  connect(&session, &Session::subjectChanged, this, &Cursor::clear);
  connect(&session, &Session::changed, this, [this] {
    if (!session_.pinned()) {
      dropPlayhead();
    }
  });
}

std::optional<UnitPick> Cursor::selectedUnit() const {
  if (const auto* pick = std::get_if<TaskPick>(&selection_)) {
    return UnitPick{pick->task.device, pick->task.sm};
  }
  const auto* unit = std::get_if<UnitPick>(&selection_);
  return unit != nullptr ? std::optional{*unit} : std::nullopt;
}

std::optional<std::uint32_t> Cursor::selectedTile() const {
  if (const auto* pick = std::get_if<TaskPick>(&selection_)) {
    const trace::TileIndex* index = pick->run->tiles();
    return index != nullptr ? index->tile_of(pick->task) : std::nullopt;
  }
  const auto* pick = std::get_if<TilePick>(&selection_);
  return pick != nullptr ? std::optional{pick->tile} : std::nullopt;
}

void Cursor::select(Selection selection) {
  selection_ = std::move(selection);
  playheadAtSelection_ = playhead_;
  emit selectionChanged();
}

void Cursor::seek(trace::Time time) {
  if (session_.shown().runs.empty()) {
    return;
  }
  if (!session_.pinned()) {
    session_.pin(session_.shown().number);
  }
  playhead_ = std::min(time, session_.duration());
  emit playheadChanged();
}

void Cursor::setPlaying(bool playing) {
  timer_.stop();
  if (playing && !session_.shown().runs.empty()) {
    const trace::Time from = playhead_.value_or(0);
    seek(from < session_.duration() ? from : 0);
    sinceFrame_.start();
    timer_.start();
  }
  emit playheadChanged();
}

void Cursor::toFirstTask() { stepFrom(-farAway, Direction::forward); }
void Cursor::toPreviousTask() { stepFrom(std::nullopt, Direction::backward); }
void Cursor::toNextTask() { stepFrom(std::nullopt, Direction::forward); }
void Cursor::toLastTask() { stepFrom(farAway, Direction::backward); }

void Cursor::clear() {
  dropPlayhead();
  select({});
}

void Cursor::advance() {
  const double speed =
      speed_ > 0 ? speed_ : static_cast<double>(session_.duration()) / secondsForPass;
  const double seconds = static_cast<double>(sinceFrame_.restart()) / 1000;
  const trace::Time time =
      playhead_.value_or(0) + std::max<trace::Time>(1, static_cast<trace::Time>(speed * seconds));
  if (time >= session_.duration()) {
    timer_.stop();
  }
  seek(time);
}

void Cursor::dropPlayhead() {
  if (playhead_) {
    timer_.stop();
    playhead_.reset();
    emit playheadChanged();
  }
}

void Cursor::stepFrom(std::optional<trace::Time> time, Direction direction) {
  const std::vector<trace::RunPtr>& runs = session_.shown().runs;
  if (runs.empty()) {
    return;
  }
  const auto* pick = std::get_if<TaskPick>(&selection_);
  const bool picked = pick != nullptr && std::ranges::find(runs, pick->run) != runs.end();
  const trace::RunPtr run = picked ? pick->run : runs.front();
  const bool forward = direction == Direction::forward;

  // From the selected task, unless playback has since moved on from it.
  trace::TaskRecord from;
  if (!time && picked && playhead_ == playheadAtSelection_) {
    from = pick->task;
  } else {
    from.started = run->origin() + time.value_or(playhead_.value_or(forward ? -farAway : farAway));
  }
  timer_.stop();
  if (const trace::TaskRecord* found = forward ? run->task_after(from) : run->task_before(from)) {
    const trace::TaskRecord task = *found;
    seek(task.started - run->origin());
    select(TaskPick{run, task});
  }
  emit playheadChanged();
}

}  // namespace cagtp::ui
