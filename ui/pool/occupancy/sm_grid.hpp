#pragma once

#include <QWidget>
#include <vector>

#include "engine/profiler/index/occupancy.hpp"
#include "ui/model/cursor.hpp"

namespace cagtp::ui {

/// The fill and the outline of a slot in a state; the legend uses the same.
std::pair<QColor, QColor> markColors(trace::Mark::State state, const QColor& kind);

/// A cell per SM or CPU worker, a mark a slot, and a group a device. A click or the arrow keys
/// select.
class SmGrid : public QWidget {
  Q_OBJECT

 public:
  SmGrid(const Session& session, Cursor& cursor);

  /// With `instant`, the marks are the states of slots; otherwise they are busy shares.
  /// `kinds` names and colours the marks, if they are not the run's kinds of tasks.
  using Kinds = std::vector<std::pair<QString, QColor>>;
  void setCells(trace::RunPtr run, std::vector<trace::Cell> cells, bool instant, Kinds kinds = {});
  [[nodiscard]] const std::vector<trace::Cell>& cells() const { return cells_; }
  [[nodiscard]] QRect cellRect(std::size_t index) const { return arrange().cells.at(index); }
  [[nodiscard]] QString describe(std::size_t index) const;

 protected:
  void keyPressEvent(QKeyEvent* event) override;
  void paintEvent(QPaintEvent* event) override;
  void mousePressEvent(QMouseEvent* event) override;

 private:
  struct Places {
    int columns = 1;
    std::vector<QRect> cells;
    std::vector<std::pair<QRect, std::uint8_t>> headings;
  };

  [[nodiscard]] std::pair<QString, QColor> kindOf(const trace::Mark& mark) const;
  [[nodiscard]] Places arrange() const;
  /// The number of cells if there is none at the point.
  [[nodiscard]] std::size_t indexAt(QPoint point) const;
  void paintCell(QPainter& painter, const trace::Cell& cell, const QRect& place) const;
  void paintMarks(QPainter& painter, const trace::Cell& cell, const QRect& area) const;

  const Session& session_;
  Cursor& cursor_;
  trace::RunPtr run_;
  std::vector<trace::Cell> cells_;
  Kinds kinds_;
  bool instant_ = false;
};

}  // namespace cagtp::ui
