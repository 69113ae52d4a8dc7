#pragma once

#include <QColor>
#include <QFrame>
#include <QLabel>
#include <QWidget>
#include <functional>
#include <vector>

class QKeyEvent;
class QMenu;
class QPainter;
class QScrollArea;
class QToolButton;

namespace cagtp::ui {

/// A wrapping label that never takes its text for HTML. Tones are "muted", "good" and "bad".
QLabel* plainLabel(const QString& text = {}, const char* tone = "");
void setTone(QLabel* label, const char* tone);
void setBold(QWidget* widget, bool bold = true);
/// Sets a label's text, and hides the label while there is none.
void showText(QLabel* label, const QString& text);

/// Gives a widget the background of a view.
void makePanel(QWidget* widget);
QScrollArea* scrolling(QWidget* content);
QToolButton* framedButton(const QString& text);
/// Makes a click on the button open the menu beneath it.
void attachMenu(QToolButton* button, QMenu* menu);

QFont smallFont(const QWidget& widget);
/// Says, in the middle of an empty view, what to do.
void paintHint(QPainter& painter, const QRect& area, const QString& hint);
/// Shows plain text at the mouse, or hides the tooltip if there is none.
void showTip(QWidget* widget, const QPoint& globalPosition, const QString& text);

/// One step in the direction of an arrow key, and none for another key.
QPoint arrowOf(const QKeyEvent& event);

/// One line that is cut to its width, with the whole text as its tooltip.
class ElidedLabel : public QLabel {
 public:
  ElidedLabel();
  void setLine(const QString& line);

 protected:
  void paintEvent(QPaintEvent* event) override;
};

/// Swatches with names, flowing over as many lines as they need, up to a limit.
class Legend : public QWidget {
 public:
  struct Entry {
    QString name;
    QColor fill;
    QColor outline;
    bool struck = false;
    bool operator==(const Entry&) const = default;
  };

  explicit Legend(int mostLines);
  void setEntries(std::vector<Entry> entries);
  void setMostLines(int lines);

 protected:
  bool event(QEvent* event) override;
  void paintEvent(QPaintEvent* event) override;
  /// The places of the entries that fit.
  [[nodiscard]] std::vector<QRect> places() const;

 private:
  void fitHeight();

  std::vector<Entry> entries_;
  int mostLines_;
};

/// A message across the window, with at most one thing to do about it.
class Banner : public QFrame {
 public:
  explicit Banner(bool closable);

  /// `level` is "info", "warning" or "error".
  void present(const char* level, const QString& message, const QString& actionText = {},
               std::function<void()> action = {});
  [[nodiscard]] QString message() const { return label_->text(); }

 private:
  QLabel* label_;
  QToolButton* button_;
  std::function<void()> action_;
};

}  // namespace cagtp::ui
