#pragma once

#include <QElapsedTimer>
#include <QObject>
#include <QTimer>
#include <cstdint>
#include <optional>
#include <variant>

#include "engine/profiler/analysis/scope.hpp"
#include "ui/model/session.hpp"

namespace cagtp::ui {

struct TaskPick {
  trace::RunPtr run;
  trace::TaskRecord task;
};

struct SpanPick {
  trace::RunPtr run;
  trace::Span span;
};

/// An SM or CPU worker, in whichever runs are shown.
struct UnitPick {
  std::uint8_t device = 0;
  std::uint16_t sm = 0;
  bool operator==(const UnitPick&) const = default;
};

/// A tile of the matrix and the tasks that write it, in whichever runs are shown.
struct TilePick {
  std::uint32_t tile = 0;
};

using Selection = std::variant<std::monostate, TaskPick, SpanPick, UnitPick, TilePick>;

Selection pickOf(const trace::RunPtr& run, const trace::Item& item);
/// Both are empty unless a task or a span is selected.
std::pair<trace::RunPtr, trace::Item> itemOf(const Selection& selection);

/// Time in which a GPU ran nothing.
struct IdleTime {
  trace::Range range;
  QString cause;
};

/// What the selected task waited for, or the other end of the selected call, kernel or copy.
struct Related {
  std::vector<Selection> items;
  bool inferred = false;
  std::vector<Selection> flowsFrom = {};  // the far ends of the selected span's other flows
  std::vector<Selection> flowsTo = {};
  std::optional<IdleTime> gap = {};  // that the selected span ends, if it was selected for that
};

/// All spans of one category and exactly one name.
struct SpanGroup {
  trace::Span::Category category = trace::Span::Category::kernel;
  std::string name;
  bool operator==(const SpanGroup&) const = default;
};

/// A run that has ended, kept to compare others with.
struct Baseline {
  trace::RunPtr run;
  QString name;
};

/// The selection, the highlights and the playhead, which all views share. A playhead pins the pass
/// in view.
class Cursor : public QObject {
  Q_OBJECT

 public:
  struct Path {
    trace::RunPtr run;
    std::shared_ptr<const std::vector<trace::TaskRecord>> tasks;
  };

  explicit Cursor(Session& session);

  [[nodiscard]] const Selection& selection() const { return selection_; }
  /// The selected SM, or the one on which the selected task ran.
  [[nodiscard]] std::optional<UnitPick> selectedUnit() const;
  /// The selected tile, or the one that the selected task wrote.
  [[nodiscard]] std::optional<std::uint32_t> selectedTile() const;
  [[nodiscard]] const Related& related() const { return related_; }
  void select(Selection selection);
  /// Selects a task or a span, and seeks to its start.
  void goTo(const trace::RunPtr& run, const trace::Item& item);
  /// Says that the selection stands for the gap that it ends.
  void setGap(IdleTime gap);
  /// Ends playback, selects the evidence's item, and has the timeline show its time.
  void reveal(const trace::RunPtr& run, const trace::Evidence& evidence);

  /// A stretch of time, to which the views keep. It holds beside the selection.
  [[nodiscard]] std::optional<trace::Range> range() const { return range_; }
  void setRange(std::optional<trace::Range> range);

  [[nodiscard]] const QString& search() const { return search_; }
  void setSearch(const QString& text);

  /// The timeline shows other spans pale, and stepping from one of these keeps to them.
  [[nodiscard]] const std::optional<SpanGroup>& group() const { return group_; }
  void setGroup(std::optional<SpanGroup> group);

  [[nodiscard]] bool showsPath() const { return showsPath_; }
  void setShowsPath(bool shows);
  void setPaths(std::vector<Path> paths);
  /// The run's critical path, or null if it is not shown or not known yet.
  [[nodiscard]] const std::vector<trace::TaskRecord>* pathOf(const trace::RunIndex& run) const;

  /// It outlives passes and files.
  [[nodiscard]] const Baseline& baseline() const { return baseline_; }
  void setBaseline(Baseline baseline);
  /// The session's, and the baseline if its times are of the same unit.
  [[nodiscard]] std::vector<trace::RunPtr> runs() const;
  [[nodiscard]] trace::Time duration() const;

  /// Counted from each run's origin.
  [[nodiscard]] std::optional<trace::Time> playhead() const { return playhead_; }
  [[nodiscard]] bool isPlaying() const { return timer_.isActive(); }
  void seek(trace::Time time);
  /// Whether the playhead has moved since the selection was made.
  [[nodiscard]] bool hasMovedOn() const { return playhead_ != playheadAtSelection_; }
  void setPlaying(bool playing);
  /// Plays that stretch over and over, for as long as the playhead stays in it.
  void playOver(trace::Range range);
  /// In nanoseconds of the trace a second. 0 plays any pass in ten seconds.
  void setSpeed(double speed) { speed_ = speed; }

  /// These select a task of the selected task's run, or else of the first, and seek to its start.
  /// From a selected span, and in a run that has no tasks, they step through spans.
  void toFirstTask();
  void toPreviousTask();
  void toNextTask();
  void toLastTask();

  /// Drops the selection, the range, the search, the group and the playhead.
  void clear();

 signals:
  void selectionChanged();
  void playheadChanged();
  void rangeChanged();
  /// The search, the group, or the critical path.
  void highlightChanged();
  void baselineChanged();
  void revealed(const cagtp::trace::RunPtr& run, cagtp::trace::Range range);

 private:
  enum class Direction : std::uint8_t { forward, backward };

  void advance();
  void dropPlayhead();
  void stepFrom(std::optional<trace::Time> time, Direction direction);

  Session& session_;
  Selection selection_;
  Related related_;
  std::optional<trace::Range> range_;
  QString search_;
  std::optional<SpanGroup> group_;
  bool showsPath_ = false;
  std::vector<Path> paths_;
  Baseline baseline_;
  std::optional<trace::Time> playhead_;
  std::optional<trace::Time> playheadAtSelection_;
  std::optional<trace::Range> repeated_;
  double speed_ = 0;
  QTimer timer_;
  QElapsedTimer sinceFrame_;
};

}  // namespace cagtp::ui
