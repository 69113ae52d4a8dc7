#pragma once

#include <QObject>
#include <QPointer>
#include <QWidget>

namespace cagtp::ui {

/// Working without a mouse. From a Tab until the next click, the focused widget has an outline, and
/// keeps those of the window's shortcuts that it needs itself, such as Space for a button.
class Keyboard : public QObject {
 public:
  explicit Keyboard(QWidget& window);

  /// Moves the focus in reading order, which follows the views wherever they are docked.
  bool moveFocus(bool forward, bool toAnotherView = false);

 protected:
  bool eventFilter(QObject* watched, QEvent* event) override;

 private:
  void outlineFocus();

  QWidget& window_;
  QPointer<QWidget> outline_;
  bool inUse_ = false;
};

}  // namespace cagtp::ui
