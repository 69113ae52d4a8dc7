#include "ui/model/cursor.hpp"

#include <algorithm>
#include <limits>
#include <utility>

#include "engine/profiler/analysis/waits.hpp"

namespace cagtp::ui {
namespace {

constexpr int frameMs = 25;
constexpr double secondsForPass = 10;
constexpr trace::Time farAway = std::numeric_limits<trace::Time>::max() / 4;
constexpr std::size_t mostRelated = 64;

Related relatedTo(const Selection& selection) {
  Related related;
  if (const auto* pick = std::get_if<TaskPick>(&selection)) {
    const trace::Awaited awaited = trace::awaited_by(*pick->run, pick->task, mostRelated);
    related.inferred = awaited.inferred;
    for (const trace::TaskRecord& task : awaited.tasks) {
      related.items.emplace_back(TaskPick{pick->run, task});
    }
  } else if (const auto* own = std::get_if<SpanPick>(&selection)) {
    for (const trace::Span& span : trace::correlated(*own->run, own->span, mostRelated)) {
      related.items.emplace_back(SpanPick{own->run, span});
    }
    for (const bool leaving : {true, false}) {
      for (const trace::Span& span :
           trace::along_flows(*own->run, own->span, leaving, mostRelated)) {
        (leaving ? related.flowsTo : related.flowsFrom).emplace_back(SpanPick{own->run, span});
      }
    }
  }
  return related;
}

/// The next span of the same name and category, or else `span` itself.
trace::Span nextOfItsGroup(const trace::RunIndex& run, const trace::Span& span, bool forward) {
  const trace::Search search{run, run.name_of(span)};
  for (trace::Item item = search.next(span, forward); !std::holds_alternative<std::monostate>(item);
       item = search.next(item, forward)) {
    const auto* other = std::get_if<trace::Span>(&item);
    if (other != nullptr && other->name == span.name && other->category == span.category) {
      return *other;
    }
  }
  return span;
}

}  // namespace

Selection pickOf(const trace::RunPtr& run, const trace::Item& item) {
  if (const auto* task = std::get_if<trace::TaskRecord>(&item)) {
    return TaskPick{run, *task};
  }
  const auto* span = std::get_if<trace::Span>(&item);
  return span != nullptr ? SpanPick{run, *span} : Selection{};
}

std::pair<trace::RunPtr, trace::Item> itemOf(const Selection& selection) {
  if (const auto* pick = std::get_if<TaskPick>(&selection)) {
    return {pick->run, pick->task};
  }
  if (const auto* pick = std::get_if<SpanPick>(&selection)) {
    return {pick->run, pick->span};
  }
  return {};
}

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
  if (const auto* pick = std::get_if<SpanPick>(&selection_);
      pick != nullptr && trace::on_sm(pick->span.category)) {
    return UnitPick{pick->span.device, static_cast<std::uint16_t>(pick->span.lane)};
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
  related_ = relatedTo(selection_);
  playheadAtSelection_ = playhead_;
  emit selectionChanged();
}

void Cursor::goTo(const trace::RunPtr& run, const trace::Item& item) {
  // Seeking refreshes the session, which may take away what the arguments refer to.
  const Selection pick = pickOf(run, item);
  if (const auto* task = std::get_if<trace::TaskRecord>(&item)) {
    seek(task->started - run->origin());
  } else if (const auto* span = std::get_if<trace::Span>(&item)) {
    seek(span->started - run->origin());
  } else {
    return;
  }
  select(pick);
}

void Cursor::setGap(IdleTime gap) {
  related_.gap = std::move(gap);
  emit selectionChanged();
}

void Cursor::reveal(const trace::RunPtr& run, const trace::Evidence& evidence) {
  if (isPlaying()) {
    dropPlayhead();
  }
  emit revealed(run, evidence.range);
  if (!std::holds_alternative<std::monostate>(evidence.item)) {
    select(pickOf(run, evidence.item));
  }
}

void Cursor::setRange(std::optional<trace::Range> range) {
  range = range && range->length() > 0 ? range : std::nullopt;
  if (std::exchange(range_, range) != range) {
    emit rangeChanged();
  }
}

void Cursor::setSearch(const QString& text) {
  if (std::exchange(search_, text.trimmed()) != text.trimmed()) {
    emit highlightChanged();
  }
}

void Cursor::setGroup(std::optional<SpanGroup> group) {
  if (group_ != group) {
    group_ = std::move(group);
    emit highlightChanged();
  }
}

void Cursor::setShowsPath(bool shows) {
  if (std::exchange(showsPath_, shows) != shows) {
    emit highlightChanged();
  }
}

void Cursor::setPaths(std::vector<Path> paths) {
  paths_ = std::move(paths);
  if (showsPath_) {
    emit highlightChanged();
  }
}

const std::vector<trace::TaskRecord>* Cursor::pathOf(const trace::RunIndex& run) const {
  const auto found =
      std::ranges::find_if(paths_, [&](const Path& path) { return path.run.get() == &run; });
  return showsPath_ && found != paths_.end() ? found->tasks.get() : nullptr;
}

void Cursor::setBaseline(Baseline baseline) {
  baseline_ = std::move(baseline);
  emit baselineChanged();
}

std::vector<trace::RunPtr> Cursor::runs() const {
  std::vector<trace::RunPtr> runs = session_.shown().runs;
  if (baseline_.run && !runs.empty() && std::ranges::count(runs, baseline_.run) == 0 &&
      baseline_.run->begin().cycles == runs.front()->begin().cycles) {
    runs.push_back(baseline_.run);
  }
  return runs;
}

trace::Time Cursor::duration() const {
  return std::max(session_.duration(),
                  runs().size() > session_.shown().runs.size() ? baseline_.run->last() : 0);
}

void Cursor::seek(trace::Time time) {
  if (session_.shown().runs.empty()) {
    return;
  }
  if (!session_.pinned()) {
    session_.pin(session_.shown().number);
  }
  playhead_ = std::min(time, duration());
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

void Cursor::playOver(trace::Range range) {
  seek(range.from);
  repeated_ = range;
  setPlaying(true);
}

void Cursor::toFirstTask() { stepFrom(-farAway, Direction::forward); }
void Cursor::toPreviousTask() { stepFrom(std::nullopt, Direction::backward); }
void Cursor::toNextTask() { stepFrom(std::nullopt, Direction::forward); }
void Cursor::toLastTask() { stepFrom(farAway, Direction::backward); }

void Cursor::clear() {
  dropPlayhead();
  setRange({});
  setSearch({});
  setGroup({});
  select({});
}

void Cursor::advance() {
  const trace::Time before = playhead_.value_or(0);
  if (repeated_ && (before < repeated_->from || before > repeated_->to)) {
    repeated_.reset();
  }
  const trace::Range whole = repeated_.value_or(trace::Range{0, session_.duration()});
  const double speed = speed_ > 0 ? speed_ : static_cast<double>(whole.length()) / secondsForPass;
  const double seconds = static_cast<double>(sinceFrame_.restart()) / 1000;
  const trace::Time time =
      before + std::max<trace::Time>(1, static_cast<trace::Time>(speed * seconds));
  if (time >= whole.to && !repeated_) {
    timer_.stop();
  }
  seek(time >= whole.to && repeated_ ? whole.from : time);
}

void Cursor::dropPlayhead() {
  if (playhead_) {
    timer_.stop();
    playhead_.reset();
    repeated_.reset();
    emit playheadChanged();
  }
}

void Cursor::stepFrom(std::optional<trace::Time> time, Direction direction) {
  const std::vector<trace::RunPtr> shown = runs();
  if (shown.empty()) {
    return;
  }
  const auto [owner, item] = itemOf(selection_);
  const bool picked = std::ranges::count(shown, owner) > 0;
  const trace::RunPtr run = picked ? owner : shown.front();
  const bool forward = direction == Direction::forward;
  const auto* pick = std::get_if<trace::TaskRecord>(&item);
  timer_.stop();
  if (const auto* span = std::get_if<trace::Span>(&item); span != nullptr && picked && !time) {
    if (group_ == SpanGroup{span->category, run->name_of(*span)}) {
      return goTo(run, nextOfItsGroup(*run, *span, forward));
    }
    const trace::Span* found = trace::neighbour(*run, *span, forward);
    return goTo(run, found != nullptr ? *found : *span);
  }
  if (run->task_count() == 0) {
    return goTo(run, trace::Search{*run, {}}.next({}, forward));
  }

  // From the selected task, unless playback has since moved on from it.
  trace::TaskRecord from;
  if (!time && picked && pick != nullptr && playhead_ == playheadAtSelection_) {
    from = *pick;
  } else {
    from.started = run->origin() + time.value_or(playhead_.value_or(forward ? -farAway : farAway));
  }
  if (const trace::TaskRecord* found = forward ? run->task_after(from) : run->task_before(from)) {
    goTo(run, *found);
  }
  emit playheadChanged();
}

}  // namespace cagtp::ui
