#pragma once

#include <QDoubleSpinBox>
#include <QWheelEvent>
#include <optional>

#include "engine/trace/protocol/catalog.hpp"

namespace cagtp::ui {

/// Scrolling the form must not change the field that passes under the mouse.
template <class Editor>
class Calm : public Editor {
 public:
  Calm() { this->setFocusPolicy(Qt::StrongFocus); }

 protected:
  void wheelEvent(QWheelEvent* event) override {
    if (this->hasFocus()) {
      Editor::wheelEvent(event);
    } else {
      event->ignore();
    }
  }
};

/// Reads and writes numbers as `--set` does, 1e-10 too, in any locale. A default that is no number
/// in the range, or a 0 that leaves the choice to the program, is offered as "automatic" at the
/// bottom of the range.
class NumberBox : public Calm<QDoubleSpinBox> {
 public:
  explicit NumberBox(const trace::ParameterInfo& info);

  [[nodiscard]] QString setting() const;
  void setSetting(const QString& wanted);

  void stepBy(int steps) override;
  QValidator::State validate(QString& typed, int& position) const override;
  [[nodiscard]] QString textFromValue(double number) const override;
  [[nodiscard]] double valueFromText(const QString& typed) const override;

 private:
  [[nodiscard]] std::optional<double> numberIn(QString typed) const;
  [[nodiscard]] double defaultValue() const;

  QString default_;
};

}  // namespace cagtp::ui
