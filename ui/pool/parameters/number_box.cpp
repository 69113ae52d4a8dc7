#include "ui/pool/parameters/number_box.hpp"

#include <algorithm>
#include <cmath>

namespace cagtp::ui {
namespace {

constexpr int realDecimals = 30;  // a spin box rounds its value to these
constexpr int realDigits = 12;

}  // namespace

NumberBox::NumberBox(const trace::ParameterInfo& info)
    : default_(QString::fromStdString(info.default_value)) {
  setLocale(QLocale::c());
  setDecimals(info.type == trace::ParameterInfo::Type::integer ? 0 : realDecimals);
  setStepType(AdaptiveDecimalStepType);
  setKeyboardTracking(false);
  setRange(info.minimum, info.maximum > info.minimum ? info.maximum : 1e15);
  if (default_.isEmpty() || default_.toDouble() < info.minimum) {
    setMinimum(info.minimum - 1);
    setSpecialValueText(tr("automatic"));
  } else if (info.zero_is_automatic) {
    setSpecialValueText(tr("automatic"));
  }
  if (!info.unit.empty()) {
    setSuffix(' ' + QString::fromStdString(info.unit));
  }
}

QString NumberBox::setting() const {
  return value() == defaultValue() ? default_ : textFromValue(value());
}

void NumberBox::setSetting(const QString& wanted) {
  if (wanted != setting()) {
    setValue(wanted == default_ ? defaultValue() : wanted.toDouble());
  }
}

/// A step in proportion to 0 would be the smallest decimal.
void NumberBox::stepBy(int steps) {
  if (value() == 0 && decimals() > 0) {
    setValue(steps * std::min(1.0, maximum() / 10));
  } else {
    QDoubleSpinBox::stepBy(steps);
  }
}

/// A number outside the range is accepted, and becomes the nearest inside.
QValidator::State NumberBox::validate(QString& typed, int& /*position*/) const {
  return numberIn(typed) ? QValidator::Acceptable : QValidator::Intermediate;
}

QString NumberBox::textFromValue(double number) const {
  return decimals() == 0 ? QString::number(number, 'f', 0)
                         : QString::number(number, 'g', realDigits);
}

double NumberBox::valueFromText(const QString& typed) const {
  const double number = numberIn(typed).value_or(value());
  return decimals() == 0 ? std::round(number) : number;
}

std::optional<double> NumberBox::numberIn(QString typed) const {
  if (!typed.isEmpty() && typed == specialValueText()) {
    return minimum();
  }
  bool read = false;
  const double number = typed.remove(suffix()).toDouble(&read);
  return read && std::isfinite(number) ? std::optional{number} : std::nullopt;
}

double NumberBox::defaultValue() const {
  return specialValueText().isEmpty() ? default_.toDouble() : minimum();
}

}  // namespace cagtp::ui
