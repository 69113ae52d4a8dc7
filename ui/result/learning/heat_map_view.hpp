#pragma once

#include <QWidget>
#include <memory>
#include <optional>
#include <vector>

#include "engine/profiler/index/history.hpp"

namespace cagtp::ui {

using HeatMapPtr = std::shared_ptr<const trace::HeatMap>;

/// Whether each row has the name of the column of its number. Further columns are no true class.
bool hasDiagonal(const trace::HeatMap& map);

/// The sums of a confusion matrix, and the scores that follow from them. NaN where nothing counts.
struct Margins {
  /// The map must have a value for each cell.
  explicit Margins(const trace::HeatMap& map);

  [[nodiscard]] double producers(std::size_t row) const { return right[row] / rows[row]; }
  [[nodiscard]] double users(std::size_t column) const { return right[column] / columns[column]; }

  std::vector<double> rows;
  std::vector<double> columns;
  std::vector<double> right;  // the diagonal
};

/// A grid of values, or a confusion matrix with its accuracies in the margins. A cell is a column
/// and a row.
class HeatMapView : public QWidget {
  Q_OBJECT

 public:
  HeatMapView();

  /// One whose values do not fit its shape is not drawn. `truth` colours the classes, or is null.
  void setMap(const HeatMapPtr& map, trace::ImagePtr truth);
  [[nodiscard]] const HeatMapPtr& map() const { return map_; }
  [[nodiscard]] QRectF cellRect(QPoint cell) const;
  [[nodiscard]] QString describe(QPoint cell) const;
  /// Of a cell, or the whole name of a row or a column.
  [[nodiscard]] QString tipAt(QPointF point) const;
  [[nodiscard]] const std::optional<QPoint>& chosen() const { return chosen_; }
  void choose(std::optional<QPoint> cell);

 signals:
  void chosenChanged();

 protected:
  void paintEvent(QPaintEvent* event) override;
  void mousePressEvent(QMouseEvent* event) override;
  void mouseMoveEvent(QMouseEvent* event) override;
  void keyPressEvent(QKeyEvent* event) override;
  void resizeEvent(QResizeEvent* event) override;

 private:
  [[nodiscard]] bool isConfusion() const { return map_->role == trace::HeatMap::Role::confusion; }
  [[nodiscard]] QSize shape() const;
  [[nodiscard]] double value(QPoint cell) const;
  [[nodiscard]] QColor colorOf(QPoint cell) const;
  [[nodiscard]] QString nameOf(const std::vector<std::string>& names, int index) const;
  [[nodiscard]] std::optional<QPoint> cellAt(QPointF point) const;
  void arrange();
  void paintCells(QPainter& painter) const;
  void paintNames(QPainter& painter) const;
  void paintAccuracies(QPainter& painter) const;
  void paintScale(QPainter& painter) const;

  HeatMapPtr map_;
  trace::ImagePtr truth_;
  Margins margins_{{}};
  double lowest_ = 0;
  double highest_ = 0;
  std::optional<QPoint> chosen_;
  QRectF grid_;
  QFont font_;  // as large as a row allows
};

}  // namespace cagtp::ui
