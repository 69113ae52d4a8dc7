#pragma once

#include <QWidget>
#include <memory>

#include "engine/profiler/index/history.hpp"

class QComboBox;

namespace cagtp::ui {

class Chart;
class ClassLegend;
class ElidedLabel;

/// Points in two dimensions, coloured by what a run found, by their labels, or by whether the two
/// agree.
class ScatterView : public QWidget {
  Q_OBJECT

 public:
  ScatterView();

  /// `truth` gives the classes their colours, and may be null.
  void setScatter(const std::shared_ptr<const trace::Scatter>& scatter, trace::ImagePtr truth);
  /// A series for each class that is not hidden.
  [[nodiscard]] const trace::Plot& drawn() const { return drawn_; }

 protected:
  bool event(QEvent* event) override;

 private:
  enum class Coloring : std::uint8_t { result, label, errors };

  void showColorings();
  void draw();

  std::shared_ptr<const trace::Scatter> scatter_;
  trace::ImagePtr truth_;
  trace::Plot drawn_;
  Coloring wanted_ = Coloring::result;
  ElidedLabel* caption_;
  QComboBox* coloring_;
  Chart* chart_;
  ClassLegend* legend_;
};

}  // namespace cagtp::ui
