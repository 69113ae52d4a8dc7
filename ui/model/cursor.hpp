#pragma once

#include <QElapsedTimer>
#include <QObject>
#include <QTimer>
#include <cstdint>
#include <optional>
#include <variant>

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

/// A SM or CPU worker, in whichever runs are shown.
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

/// The selection and the playhead, which all views share. A playhead pins the pass in view.
class Cursor : public QObject {
  Q_OBJECT

 public:
  explicit Cursor(Session& session);

  [[nodiscard]] const Selection& selection() const { return selection_; }
  /// The selected SM, or the one on which the selected task ran.
  [[nodiscard]] std::optional<UnitPick> selectedUnit() const;
  /// The selected tile, or the one that the selected task wrote.
  [[nodiscard]] std::optional<std::uint32_t> selectedTile() const;
  void select(Selection selection);

  /// Counted from each run's origin.
  [[nodiscard]] std::optional<trace::Time> playhead() const { return playhead_; }
  [[nodiscard]] bool isPlaying() const { return timer_.isActive(); }
  void seek(trace::Time time);
  void setPlaying(bool playing);
  /// In nanoseconds of the trace a second. 0 plays any pass in ten seconds.
  void setSpeed(double speed) { speed_ = speed; }

  /// These select a task of the selected task's run, or else of the first, and seek to its start.
  void toFirstTask();
  void toPreviousTask();
  void toNextTask();
  void toLastTask();

  /// Drops the selection and the playhead.
  void clear();

 signals:
  void selectionChanged();
  void playheadChanged();

 private:
  enum class Direction : std::uint8_t { forward, backward };

  void advance();
  void dropPlayhead();
  void stepFrom(std::optional<trace::Time> time, Direction direction);

  Session& session_;
  Selection selection_;
  std::optional<trace::Time> playhead_;
  std::optional<trace::Time> playheadAtSelection_;
  double speed_ = 0;
  QTimer timer_;
  QElapsedTimer sinceFrame_;
};

}  // namespace cagtp::ui
