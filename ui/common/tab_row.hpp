#pragma once

#include <QStringList>
#include <QWidget>

class QTabBar;
class QToolButton;

namespace cagtp::ui {

/// As many tabs as fit whole, the current one among them, and a menu of the rest.
class TabRow : public QWidget {
  Q_OBJECT

 public:
  explicit TabRow(const QString& accessibleName);

  /// Emits no signal.
  void setTitles(const QStringList& titles, const QString& current);

 signals:
  void chosen(const QString& title);

 protected:
  void resizeEvent(QResizeEvent* event) override;

 private:
  void fit();

  QStringList titles_;
  QStringList shown_;
  QString current_;
  QTabBar* bar_;
  QToolButton* more_;
};

}  // namespace cagtp::ui
