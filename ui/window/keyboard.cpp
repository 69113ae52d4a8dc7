#include "ui/window/keyboard.hpp"

#include <QAbstractItemView>
#include <QApplication>
#include <QKeyEvent>
#include <QMainWindow>
#include <QMenuBar>
#include <QScrollArea>
#include <QSlider>
#include <algorithm>
#include <utility>

#include "ui/common/widgets.hpp"

namespace cagtp::ui {
namespace {

template <class... Types>
bool isOneOf(const QObject* object) {
  return (... || (qobject_cast<const Types*>(object) != nullptr));
}

bool needsKey(const QObject* widget, int key) {
  return key == Qt::Key_Space ? isOneOf<QAbstractButton, QComboBox>(widget)
                              : (key == Qt::Key_Home || key == Qt::Key_End) &&
                                    isOneOf<QAbstractItemView, QComboBox, QSlider>(widget);
}

/// The dock, the bar or the timeline that holds a widget.
const QWidget* viewOf(const QWidget* widget) {
  while (!widget->isWindow() && !isOneOf<QMainWindow>(widget->parentWidget())) {
    widget = widget->parentWidget();
  }
  return widget;
}

/// Views go by column and then downwards. Within one, widgets keep the order of their layouts.
QList<QWidget*> tabStops(const QWidget& window) {
  const auto placeOf = [&](const QWidget* widget) {
    return viewOf(widget)->mapTo(&window, QPoint{});
  };
  QList<QWidget*> stops = window.findChildren<QWidget*>();
  // A dock behind another's tab counts as visible, and lies outside the window.
  stops.removeIf([&](const QWidget* widget) {
    return widget->window() != &window || (widget->focusPolicy() & Qt::TabFocus) == 0 ||
           widget->focusProxy() != nullptr || !widget->isVisible() || !widget->isEnabled() ||
           widget->size().isEmpty() || viewOf(widget)->size().isEmpty() ||
           !window.rect().contains(placeOf(widget));
  });
  std::ranges::stable_sort(stops, {}, [&](const QWidget* widget) {
    return std::pair{placeOf(widget).x(), placeOf(widget).y()};
  });
  return stops;
}

}  // namespace

Keyboard::Keyboard(QWidget& window) : QObject(&window), window_(window) {
  qApp->installEventFilter(this);
  connect(qApp, &QApplication::focusChanged, this, &Keyboard::outlineFocus);
}

bool Keyboard::moveFocus(bool forward, bool toAnotherView) {
  QList<QWidget*> stops = tabStops(window_);
  if (!forward) {
    std::ranges::reverse(stops);
  }
  const QWidget* focused = window_.focusWidget();
  const qsizetype from = stops.indexOf(focused);
  for (qsizetype step = 1; step <= stops.size(); ++step) {
    QWidget* next = stops[(from + step) % stops.size()];
    if (!toAnotherView || from < 0 || viewOf(next) != viewOf(focused)) {
      next->setFocus(forward ? Qt::TabFocusReason : Qt::BacktabFocusReason);
      outlineFocus();
      return true;
    }
  }
  return false;
}

bool Keyboard::eventFilter(QObject* watched, QEvent* event) {
  if (event->type() == QEvent::MouseButtonPress) {
    inUse_ = false;
    outlineFocus();
  } else if (event->type() == QEvent::ShortcutOverride) {
    const int key = static_cast<QKeyEvent*>(event)->key();
    inUse_ = inUse_ || key == Qt::Key_Tab || key == Qt::Key_Backtab;
    if (inUse_ && needsKey(watched, key)) {
      event->accept();
      return true;
    }
  }
  return false;
}

void Keyboard::outlineFocus() {
  delete outline_;
  QWidget* focused = QApplication::focusWidget();
  if (!inUse_ || focused == nullptr || isOneOf<QMenuBar>(focused) ||
      focused->window()->windowType() == Qt::Popup) {
    return;
  }
  outline_ = new Outline(focused);
  outline_->setObjectName("focusOutline");
  for (QWidget* around = focused->parentWidget(); around != nullptr;
       around = around->parentWidget()) {
    if (auto* area = qobject_cast<QScrollArea*>(around)) {
      area->ensureWidgetVisible(focused);
    }
  }
}

}  // namespace cagtp::ui
