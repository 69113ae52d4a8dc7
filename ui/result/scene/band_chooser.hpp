#pragma once

#include <QWidget>
#include <array>

#include "ui/model/controller.hpp"

class QDoubleSpinBox;
class QSpinBox;

namespace cagtp::ui {

/// The bands and the stretch of the false-colour picture.
class BandChooser : public QWidget {
 public:
  explicit BandChooser(Controller& controller);

  /// `bands` is how many the scene has, or 0 if that is not known.
  void setScene(const trace::Image& picture, int bands);

 private:
  void commit();

  Controller& controller_;
  std::array<QSpinBox*, 3> bands_{};
  QDoubleSpinBox* clip_;
};

}  // namespace cagtp::ui
