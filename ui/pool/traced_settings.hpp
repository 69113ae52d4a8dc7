#pragma once

#include <QWidget>

#include "ui/common/table_model.hpp"
#include "ui/model/controller.hpp"

namespace cagtp::ui {

/// What the pass of a trace ran with, as the trace has it: experiment, modes, devices, parameters.
class TracedSettings : public QWidget {
  Q_OBJECT

 public:
  /// The controller's catalog gives the labels and units of an experiment that it knows.
  TracedSettings(const Session& session, const Controller& controller);

  [[nodiscard]] const Table& table() const { return model_.table(); }

 private:
  TableModel model_;
};

}  // namespace cagtp::ui
