#pragma once

#include <QStandardItemModel>
#include <QTreeView>

#include "ui/model/controller.hpp"

namespace cagtp::ui {

/// The catalog's experiments under their groups. Choosing one makes it the current experiment.
class ExperimentList : public QTreeView {
  Q_OBJECT

 public:
  explicit ExperimentList(Controller& controller);

 protected:
  void changeEvent(QEvent* event) override;

 private:
  void showCatalog();
  void showChoice();

  Controller& controller_;
  QStandardItemModel model_;
};

}  // namespace cagtp::ui
