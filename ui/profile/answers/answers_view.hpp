#pragma once

#include <QWidget>

#include "ui/profile/answers/answers_model.hpp"

class QComboBox;
class QLabel;
class QStackedWidget;
class QTabBar;

namespace cagtp::ui {

class ElidedLabel;

/// Findings, durations, workers' time and the difference from another run, for one run in view.
class AnswersView : public QWidget {
  Q_OBJECT

 public:
  AnswersView(Session& session, Cursor& cursor);

  [[nodiscard]] AnswersModel& model() { return model_; }

 private:
  void addPages();
  void present();

  Session& session_;
  Cursor& cursor_;
  AnswersModel model_;
  QTabBar* tabs_;
  QComboBox* runs_;
  ElidedLabel* scope_;
  QLabel* hint_;
  QStackedWidget* pages_;
  int chosen_ = 0;
};

}  // namespace cagtp::ui
