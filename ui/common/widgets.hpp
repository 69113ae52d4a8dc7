#pragma once

#include <QColor>
#include <QComboBox>
#include <QFrame>
#include <QLabel>
#include <QToolButton>
#include <QWidget>
#include <functional>
#include <vector>

class QKeyEvent;
class QMenu;
class QPainter;
class QScrollArea;
class QTabBar;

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

/// Gives the bar these tabs, as plain text and without a signal. The current index stays if it can.
void setTabs(QTabBar& bar, const QStringList& titles);

/// Adds an action to `owner`. Its tooltip is `tip`, or else the text, and then the key.
QAction* addCommand(QWidget& owner, const char* name, const QString& text,
                    const QKeySequence& key = {}, const QString& tip = {});

QFont smallFont(const QWidget& widget);
/// Says, in the middle of an empty view, what to do.
void paintHint(QPainter& painter, const QRect& area, const QString& hint);
/// Shows plain text at the mouse, or hides the tooltip if there is none.
void showTip(QWidget* widget, const QPoint& globalPosition, const QString& text);
/// Gives a widget a tooltip of plain text that depends on the point under the mouse.
void setTipAt(QWidget* widget, std::function<QString(QPoint)> tipAt);

/// One step in the direction of an arrow key, and none for another key.
QPoint arrowOf(const QKeyEvent& event);

/// Text that wraps over a few lines at most and is then cut, with the whole as its tooltip. Of a
/// list with " · " between its parts, it shows those that fit in the lines that the first two take.
class ElidedLabel : public QLabel {
 public:
  explicit ElidedLabel(int mostLines = 1);
  void setLine(const QString& line);
  /// As they are drawn.
  [[nodiscard]] QStringList lines() const;
  [[nodiscard]] QSize sizeHint() const override;
  /// One line, so that long text never makes a window taller.
  [[nodiscard]] QSize minimumSizeHint() const override;

 protected:
  void paintEvent(QPaintEvent* event) override;
  void resizeEvent(QResizeEvent* event) override;

 private:
  [[nodiscard]] QStringList linesWithin(int limit) const;

  int mostLines_;
};

/// A choice that gives way where room is short, and then shortens its text, which its tooltip has
/// whole.
class ElidedChoice : public QComboBox {
 public:
  /// `characters` is the width that it would like.
  explicit ElidedChoice(int characters);
  [[nodiscard]] QSize minimumSizeHint() const override;
  [[nodiscard]] QString shownText() const;

 protected:
  bool event(QEvent* event) override;
  void paintEvent(QPaintEvent* event) override;
};

/// A framed button that shows a name, cut to its width, and ▾ for the menu that it opens.
class NameButton : public QToolButton {
 public:
  NameButton();
  /// Without a name, the text is left to the caller.
  void setName(const QString& name);

 protected:
  void resizeEvent(QResizeEvent* event) override;

 private:
  QString name_;
};

/// A frame in the accent colour that lies over a widget and follows its size. The mouse goes
/// through it.
class Outline : public QWidget {
 public:
  explicit Outline(QWidget* around);

 protected:
  bool eventFilter(QObject* watched, QEvent* event) override;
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
