#pragma once

#include <QWidget>

#include "ui/model/scene/shown_runs.hpp"

class QLabel;

namespace cagtp::ui {

class TableModel;

/// How right the run in view is: in all, by class, and against another run.
class AccuracyView : public QWidget {
 public:
  explicit AccuracyView(const ShownRuns& runs);

 private:
  void refresh();

  const ShownRuns& runs_;
  QLabel* overall_;
  QLabel* words_;
  QLabel* verdict_;
  TableModel* classes_;
};

}  // namespace cagtp::ui
