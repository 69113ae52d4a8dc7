#pragma once

#include <QWidget>

#include "ui/common/table_model.hpp"
#include "ui/model/controller.hpp"

namespace cagtp::ui {

/// The chosen device's facts and, on demand, what was measured on it.
class DeviceView : public QWidget {
  Q_OBJECT

 public:
  explicit DeviceView(Controller& controller);

  [[nodiscard]] TableModel& model() { return model_; }

 private:
  TableModel model_;
};

}  // namespace cagtp::ui
