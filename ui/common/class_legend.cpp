#include "ui/common/class_legend.hpp"

#include <QMenu>
#include <QMouseEvent>
#include <utility>

#include "ui/common/text.hpp"
#include "ui/common/theme.hpp"

namespace cagtp::ui {

QColor classColor(int value, const trace::Image* picture) {
  if (value <= 0) {
    return Qt::gray;
  }
  if (picture != nullptr && value <= UINT8_MAX) {
    const auto given = picture->colors.find(static_cast<std::uint8_t>(value));
    if (given != picture->colors.end() && QColor::isValidColorName(text(given->second))) {
      return QColor::fromString(text(given->second));
    }
  }
  return classColor(value);
}

ClassLegend::ClassLegend() : Legend(2) {
  setCursor(Qt::PointingHandCursor);
  setFocusPolicy(Qt::TabFocus);
  setAccessibleName(tr("Classes"));
  setToolTip(
      tr("Click a class to hide it, and double-click to see it alone.\n"
         "A right click lists them all."));
}

void ClassLegend::setClasses(std::vector<Class> classes) {
  if (classes != classes_) {
    classes_ = std::move(classes);
    showEntries();
  }
}

void ClassLegend::setHidden(std::set<int> hidden) {
  if (hidden != hidden_) {
    hidden_ = std::move(hidden);
    showEntries();
    emit hiddenChanged();
  }
}

void ClassLegend::mousePressEvent(QMouseEvent* event) {
  beforeClick_ = hidden_;
  const Class* pressed = classAt(event->pos());
  if (pressed != nullptr && event->button() == Qt::LeftButton) {
    toggle(pressed->value);
  } else {
    showMenu(event->pos());
  }
}

void ClassLegend::mouseDoubleClickEvent(QMouseEvent* event) {
  if (const Class* pressed = classAt(event->pos())) {
    std::set<int> others;
    for (const Class& other : classes_) {
      others.insert(other.value);
    }
    others.erase(pressed->value);
    setHidden(others == beforeClick_ ? std::set<int>{} : others);
  }
}

void ClassLegend::keyPressEvent(QKeyEvent* event) {
  if (event->key() == Qt::Key_Return || event->key() == Qt::Key_Menu) {
    showMenu({});
  } else {
    Legend::keyPressEvent(event);
  }
}

const ClassLegend::Class* ClassLegend::classAt(QPoint point) const {
  const std::vector<QRect> boxes = places();
  for (std::size_t index = 0; index < boxes.size(); ++index) {
    if (boxes[index].adjusted(-2, 0, 2, 0).contains(point)) {
      return &classes_[index];
    }
  }
  return nullptr;
}

void ClassLegend::toggle(int value) {
  std::set<int> hidden = hidden_;
  if (hidden.erase(value) == 0) {
    hidden.insert(value);
  }
  setHidden(std::move(hidden));
}

void ClassLegend::showMenu(QPoint point) {
  auto* menu = new QMenu(this);
  menu->setAttribute(Qt::WA_DeleteOnClose);
  menu->addAction(tr("Show All Classes"), this, [this] { setHidden({}); })
      ->setEnabled(!hidden_.empty());
  menu->addSeparator();
  for (const Class& entry : classes_) {
    const bool hidden = hidden_.contains(entry.value);
    QPixmap swatch{12, 12};
    swatch.fill(hidden ? Qt::transparent : entry.color);
    menu->addAction(swatch,
                    QString{entry.name}.replace('&', "&&") + (hidden ? tr(" (hidden)") : ""), this,
                    [this, value = entry.value] { toggle(value); });
  }
  menu->popup(mapToGlobal(point));
}

void ClassLegend::showEntries() {
  std::vector<Entry> entries;
  entries.reserve(classes_.size());
  for (const Class& entry : classes_) {
    const bool hidden = hidden_.contains(entry.value);
    entries.push_back({entry.name, hidden ? theme().surface : entry.color, entry.color, hidden});
  }
  setEntries(std::move(entries));
}

}  // namespace cagtp::ui
