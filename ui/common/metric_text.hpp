#pragma once

#include <QString>
#include <algorithm>
#include <string>

#include "engine/trace/events.hpp"

namespace cagtp::ui {

/// What a comparison declares of a metric. One that it does not declare goes by its key.
inline trace::MetricInfo metricOf(const trace::Comparison& comparison, const std::string& name) {
  const auto found = std::ranges::find(comparison.metrics, name, &trace::MetricInfo::name);
  return found != comparison.metrics.end() ? *found : trace::MetricInfo{name, name, {}};
}

/// With its unit, or in percent.
inline QString metricText(const trace::MetricInfo& metric, double value, int digits = 7) {
  if (metric.unit == trace::MetricInfo::share) {
    return QString::number(value * 100, 'f', 2) + '%';
  }
  return (QString::number(value, 'g', digits) + ' ' + QString::fromStdString(metric.unit))
      .trimmed();
}

}  // namespace cagtp::ui
