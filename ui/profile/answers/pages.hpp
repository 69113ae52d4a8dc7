#pragma once

#include <QWidget>

#include "ui/profile/answers/answers_model.hpp"

namespace cagtp::ui {

/// One tab of the Answers view.
class AnswersPage : public QWidget {
 public:
  /// `entry` is the chosen run's, among the model's.
  virtual void present(const AnswersModel::Entry& entry) = 0;
};

AnswersPage* findingsPage(AnswersModel& model, Cursor& cursor);
AnswersPage* durationsPage(AnswersModel& model, const Session& session, Cursor& cursor);
AnswersPage* workersPage(Cursor& cursor);
AnswersPage* differencePage(AnswersModel& model, const Session& session, Cursor& cursor);

}  // namespace cagtp::ui
