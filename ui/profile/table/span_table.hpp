#pragma once

#include <QSortFilterProxyModel>
#include <QWidget>

#include "ui/profile/table/span_rows.hpp"

class QTabBar;
class QTableView;
class QToolButton;

namespace cagtp::ui {

class ElidedLabel;

/// The wide table of a profile, for the first run in view and within the selected range. A row
/// leads the timeline to its spans.
class SpanTable : public QWidget {
  Q_OBJECT

 public:
  SpanTable(AnswersModel& answers, Cursor& cursor);

 protected:
  bool eventFilter(QObject* watched, QEvent* event) override;

 private:
  [[nodiscard]] const AnswersModel::Entry* entry() const;
  /// Null if the run has no kernel.
  [[nodiscard]] const trace::Distribution* slowestKernel() const;
  void addView();
  void present();
  void measureColumns();
  void fitNames();
  void showTabsWithRows();
  void showExtremes();
  void goTo(const trace::Evidence& evidence, const std::optional<SpanGroup>& group);
  void copy() const;

  AnswersModel& answers_;
  Cursor& cursor_;
  SpanRows rows_;
  QSortFilterProxyModel sorted_;
  QTabBar* tabs_;
  QToolButton* slowest_;
  QToolButton* longestGap_;
  QTableView* view_;
  ElidedLabel* note_;
  QList<int> widths_;  // that the columns would like
  std::weak_ptr<const trace::Answers> presented_;
  int presentedTab_ = -1;
};

}  // namespace cagtp::ui
