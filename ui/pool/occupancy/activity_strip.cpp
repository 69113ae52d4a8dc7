#include "ui/pool/occupancy/activity_strip.hpp"

#include <QMouseEvent>
#include <QPainter>
#include <algorithm>
#include <cmath>

#include "ui/common/run_text.hpp"
#include "ui/common/theme.hpp"
#include "ui/common/widgets.hpp"

namespace cagtp::ui {
namespace {

/// Draws `values` on top of `heights`, both as shares of the area's height, and raises them.
void stack(QPainter& painter, const QRect& area, std::vector<double>& heights,
           const std::vector<double>& values, double scale, const QColor& color) {
  const double step = area.width() / static_cast<double>(values.size());
  for (std::size_t part = 0; part < values.size(); ++part) {
    const double below = heights[part];
    heights[part] = std::min(1.0, below + values[part] * scale);
    painter.fillRect(QRectF{area.left() + static_cast<double>(part) * step,
                            area.top() + (1 - heights[part]) * area.height(), step,
                            (heights[part] - below) * area.height()},
                     color);
  }
}

}  // namespace

ActivityStrip::ActivityStrip(const Session& session, Cursor& cursor)
    : session_(session), cursor_(cursor) {
  setMinimumHeight(QFontMetrics{smallFont(*this)}.height() * 5 + 4);
  setMaximumHeight(minimumHeight() * 3 / 2);
  setAccessibleName(tr("Busy share and queue depth"));
  setTipAt(this, [this](QPoint point) { return run_ ? describe(point.x()) : QString{}; });
  connect(&cursor, &Cursor::playheadChanged, this, qOverload<>(&QWidget::update));
  connect(&cursor, &Cursor::rangeChanged, this, qOverload<>(&QWidget::update));
}

void ActivityStrip::setRun(trace::RunPtr run) {
  run_ = std::move(run);
  measure();
  update();
}

void ActivityStrip::resizeEvent(QResizeEvent*) { measure(); }

QString ActivityStrip::describe(int x) const {
  const auto parts = static_cast<int>(activity_.queued.size());
  const auto part = static_cast<std::size_t>(
      std::clamp((x - charts().left()) * parts / charts().width(), 0, parts - 1));
  double busy = 0;
  for (const std::vector<double>& kind : activity_.busy) {
    busy += kind[part];
  }
  return tr("At %1\n%2 of %3 busy\n%4 submitted and not yet ended")
      .arg(durationText(*run_, timeAt(x)), percentText(std::min(busy, 1.0)),
           countText(trace::worker_count(*run_), run_->begin().pool ? "worker" : "lane"),
           countText(static_cast<std::uint64_t>(std::llround(activity_.queued[part])), "task"));
}

void ActivityStrip::paintEvent(QPaintEvent*) {
  if (!run_) {
    return;
  }
  QPainter painter{this};
  painter.setFont(smallFont(*this));
  const QRect area = charts();
  const int half = area.height() / 2;
  const QRect busy = area.adjusted(0, 0, 0, -half - 1);
  const QRect queued = area.adjusted(0, area.height() - half + 2, 0, 0);
  painter.fillRect(busy, theme().sunken);
  painter.fillRect(queued, theme().sunken);

  std::vector<double> heights(activity_.queued.size());
  for (std::size_t kind = 0; kind < activity_.busy.size(); ++kind) {
    stack(painter, busy, heights, activity_.busy[kind], 1,
          kindColor(session_.colorIndex(*run_, kind)));
  }
  const double peak = std::max(1.0, std::ceil(std::ranges::max(activity_.queued) - 1e-6));
  std::ranges::fill(heights, 0);
  stack(painter, queued, heights, activity_.queued, 1 / peak,
        mix(theme().muted, theme().sunken, 0.25));

  const auto label = [&](const QRect& chart, const QString& name, const QString& range) {
    const QRect place{0, chart.top(), chart.left() - 5, chart.height()};
    painter.setPen(theme().muted);
    painter.drawText(place, Qt::AlignRight | Qt::AlignVCenter | Qt::TextDontClip,
                     name + '\n' + range);
  };
  label(busy, tr("Busy share"), "0–100%");
  label(queued, tr("Queued tasks"),
        "0–" + (peak < 1e5 ? countText(static_cast<std::uint64_t>(peak))
                           : text(units::compact(peak))));
  const QRect axis{area.left(), area.bottom() + 1, area.width(), height() - area.height()};
  painter.drawText(axis, Qt::AlignVCenter, run_->begin().cycles ? "0" : "0 s");
  painter.drawText(axis, Qt::AlignVCenter | Qt::AlignRight, durationText(*run_, run_->last()));

  if (const std::optional<trace::Range> range = cursor_.range()) {
    const auto x = [&](trace::Time time) {
      const double share =
          static_cast<double>(time) / static_cast<double>(std::max<trace::Time>(run_->last(), 1));
      return area.left() + qRound(std::clamp(share, 0.0, 1.0) * area.width());
    };
    QColor veil = theme().surface;
    veil.setAlpha(170);
    painter.fillRect(area.left(), 0, x(range->from) - area.left(), area.height(), veil);
    painter.fillRect(x(range->to), 0, width(), area.height(), veil);
  }
  const trace::Time playhead = cursor_.playhead().value_or(-1);
  if (playhead >= 0 && playhead <= run_->last() && run_->last() > 0) {
    const double share = static_cast<double>(playhead) / static_cast<double>(run_->last());
    painter.fillRect(area.left() + qRound(share * (area.width() - 1)), 0, 1, area.height(),
                     theme().text);
  }
}

void ActivityStrip::mousePressEvent(QMouseEvent* event) {
  cursor_.setPlaying(false);
  mouseMoveEvent(event);
}

void ActivityStrip::mouseMoveEvent(QMouseEvent* event) {
  if (run_) {
    cursor_.seek(timeAt(event->position().x()));
  }
}

QRect ActivityStrip::charts() const {
  const QFontMetrics metrics{smallFont(*this)};
  const int left = metrics.horizontalAdvance(tr("Queued tasks")) + 6;
  return {left, 0, std::max(1, width() - left), height() - metrics.height()};
}

trace::Time ActivityStrip::timeAt(double x) const {
  const double share = std::clamp((x - charts().left()) / charts().width(), 0.0, 1.0);
  return std::llround(share * static_cast<double>(run_->last()));
}

void ActivityStrip::measure() {
  if (run_) {
    const auto parts = static_cast<std::size_t>(std::ceil(charts().width() * devicePixelRatioF()));
    activity_ = trace::activity(*run_, run_->last(), parts);
  }
}

}  // namespace cagtp::ui
