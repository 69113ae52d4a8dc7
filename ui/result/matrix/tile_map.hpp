#pragma once

#include <vector>

#include "ui/common/widgets.hpp"
#include "ui/model/cursor.hpp"
#include "ui/result/matrix/matrix_picture.hpp"

namespace cagtp::ui {

/// One run's tiles at one instant, each in the colour of the task that wrote it last.
class TileMap : public MatrixPicture {
  Q_OBJECT

 public:
  TileMap(const Session& session, Cursor& cursor);

  /// Nothing is drawn while there is no run or it has no tile map, which a long run lets go of.
  /// Without a `time`, all that has arrived is shown.
  void setRun(trace::RunPtr run, std::optional<trace::Time> time);
  [[nodiscard]] trace::TileState stateOf(QPoint cell) const;
  [[nodiscard]] QString describe(QPoint cell) const override;
  [[nodiscard]] std::vector<Legend::Entry> legend() const;

 protected:
  [[nodiscard]] QSize cells() const override;
  [[nodiscard]] QSizeF proportions() const override;
  [[nodiscard]] QString title() const override;
  [[nodiscard]] QRgb colorOf(const QRect& block) const override;
  void paintMarks(QPainter& painter) const override;

  void mousePressEvent(QMouseEvent* event) override;
  void keyPressEvent(QKeyEvent* event) override;

 private:
  [[nodiscard]] const trace::TileIndex* index() const { return run_ ? run_->tiles() : nullptr; }
  [[nodiscard]] std::uint32_t tileOf(QPoint cell) const;
  [[nodiscard]] std::optional<QPoint> selectedCell() const;

  const Session& session_;
  Cursor& cursor_;
  trace::RunPtr run_;
  trace::Time time_ = 0;
  std::vector<int> colorIndexes_;  // by kind
};

}  // namespace cagtp::ui
