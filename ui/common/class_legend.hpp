#pragma once

#include <set>

#include "engine/trace/events.hpp"
#include "ui/common/widgets.hpp"

namespace cagtp::ui {

/// The colour that a picture's dataset gives a class, or else the window's own. `picture` may be
/// null.
QColor classColor(int value, const trace::Image* picture);

/// A legend whose entries hide and show their classes. Its menu also has those that do not fit.
class ClassLegend : public Legend {
  Q_OBJECT

 public:
  struct Class {
    int value = 0;
    QString name;
    QColor color;
    bool operator==(const Class&) const = default;
  };

  ClassLegend();

  void setClasses(std::vector<Class> classes);
  [[nodiscard]] const std::vector<Class>& classes() const { return classes_; }
  [[nodiscard]] const std::set<int>& hidden() const { return hidden_; }
  void setHidden(std::set<int> hidden);

 signals:
  void hiddenChanged();

 protected:
  void mousePressEvent(QMouseEvent* event) override;
  void mouseDoubleClickEvent(QMouseEvent* event) override;
  void keyPressEvent(QKeyEvent* event) override;

 private:
  [[nodiscard]] const Class* classAt(QPoint point) const;
  void toggle(int value);
  void showMenu(QPoint point);
  void showEntries();

  std::vector<Class> classes_;
  std::set<int> hidden_;
  std::set<int> beforeClick_;  // a double click begins as a click, which has changed `hidden_`
};

}  // namespace cagtp::ui
