#include "ui/profile/answers/charts.hpp"

#include <QMouseEvent>
#include <QPainter>
#include <cmath>

#include "ui/common/run_text.hpp"
#include "ui/common/theme.hpp"
#include "ui/common/widgets.hpp"

namespace cagtp::ui {
namespace {

constexpr auto bins = static_cast<int>(trace::Distribution::bins);

}  // namespace

Histogram::Histogram() {
  setFixedHeight(3 * fontMetrics().height());
  setAccessibleName(tr("Histogram"));
  setTipAt(this, [this](QPoint point) { return describe(point.x()); });
}

void Histogram::present(const trace::Distribution& distribution, bool cycles, const QColor& color) {
  shown_ = distribution;
  cycles_ = cycles;
  color_ = color;
  update();
}

QString Histogram::describe(int x) const {
  const auto bin = static_cast<std::size_t>(std::clamp(x * bins / width(), 0, bins - 1));
  const auto edge = [this](std::size_t index) {
    return text(trace::time_text(std::llround(shown_.edge(index)), cycles_));
  };
  return tr("%1 to %2: %3").arg(edge(bin), edge(bin + 1), countText(shown_.histogram[bin]));
}

void Histogram::paintEvent(QPaintEvent*) {
  QPainter painter{this};
  painter.setFont(smallFont(*this));
  const int floor = height() - painter.fontMetrics().height();
  const auto peak = static_cast<double>(std::ranges::max(shown_.histogram));
  const double each = width() / static_cast<double>(bins);
  for (std::size_t bin = 0; bin < shown_.histogram.size(); ++bin) {
    if (const auto count = static_cast<double>(shown_.histogram[bin]); count > 0) {
      const double tall = std::max(2.0, std::round(count / peak * floor));
      const bool late = shown_.stragglers > 0 &&
                        shown_.edge(bin + 1) > static_cast<double>(shown_.straggler_limit);
      painter.fillRect(QRectF{std::round(static_cast<double>(bin) * each), floor - tall,
                              std::floor(each) - 1, tall},
                       late ? theme().bad : color_);
    }
  }
  painter.fillRect(0, floor, width(), 1, theme().line);
  painter.setPen(theme().muted);
  const QRect axis{0, floor, width(), height() - floor};
  painter.drawText(axis, Qt::AlignLeft, text(trace::time_text(shown_.shortest, cycles_)));
  painter.drawText(axis, Qt::AlignHCenter, tr("log scale"));
  painter.drawText(axis, Qt::AlignRight, text(trace::time_text(shown_.longest, cycles_)));
}

QColor partColor(std::size_t part) {
  // None is a task kind's colour.
  const std::array colors{mix(theme().good, theme().surface, 0.25),
                          mix(theme().muted, theme().surface, 0.55),
                          mix(theme().bad, theme().surface, 0.35),
                          mix(theme().text, theme().surface, 0.25), theme().sunken};
  return colors[part % colors.size()];
}

WorkerColumns::WorkerColumns(Cursor& cursor) : cursor_(cursor) {
  setMinimumHeight(3 * fontMetrics().height());
  setAccessibleName(tr("Each worker's time"));
  setTipAt(this, [this](QPoint point) { return describe(point.x()); });
}

void WorkerColumns::present(trace::RunPtr run, std::shared_ptr<const trace::WorkersTime> workers) {
  run_ = std::move(run);
  workers_ = std::move(workers);
  update();
}

QString WorkerColumns::describe(int x) const {
  QStringList lines;
  if (const trace::WorkerTime* worker = workerAt(x)) {
    lines << tr("Worker %1 on %2")
                 .arg(worker->worker)
                 .arg(unitText(*run_, worker->device, worker->sm));
    for (const trace::PartName& name : trace::part_names) {
      if (const trace::Time part = worker->parts.*name.part; part > 0) {
        lines << QString{"%1: %2, %3"}.arg(name.title, durationText(*run_, part),
                                           text(trace::share_text(part, worker->parts.whole())));
      }
    }
  }
  return lines.join('\n');
}

void WorkerColumns::paintEvent(QPaintEvent*) {
  if (!workers_ || workers_->each.empty()) {
    return;
  }
  QPainter painter{this};
  painter.setFont(smallFont(*this));
  const int floor = height() - painter.fontMetrics().height();
  const std::vector<trace::WorkerTime>& each = workers_->each;
  const std::size_t columns = std::min(each.size(), static_cast<std::size_t>(width()));
  const double pitch = width() / static_cast<double>(columns);
  for (std::size_t column = 0; column < columns; ++column) {
    trace::TimeParts parts;
    for (std::size_t index = column * each.size() / columns;
         index < (column + 1) * each.size() / columns; ++index) {
      parts.add(each[index].parts);
    }
    const int left = qRound(static_cast<double>(column) * pitch);
    const int right = qRound(static_cast<double>(column + 1) * pitch) - (pitch >= 5 ? 1 : 0);
    const double scale = floor / static_cast<double>(std::max<trace::Time>(parts.whole(), 1));
    double level = floor;
    for (std::size_t part = 0; part < trace::part_names.size(); ++part) {
      const int bottom = qRound(level);
      level -= static_cast<double>(parts.*trace::part_names[part].part) * scale;
      painter.fillRect(left, qRound(level), right - left, bottom - qRound(level), partColor(part));
    }
  }
  painter.setPen(theme().muted);
  const QRect axis{0, floor, width(), height() - floor};
  painter.drawText(axis, Qt::AlignLeft, tr("worker %1").arg(each.front().worker));
  painter.drawText(axis, Qt::AlignRight, tr("worker %1").arg(each.back().worker));
}

void WorkerColumns::mousePressEvent(QMouseEvent* event) {
  if (const trace::WorkerTime* worker = workerAt(event->pos().x())) {
    cursor_.select(UnitPick{worker->device, worker->sm});
  }
}

const trace::WorkerTime* WorkerColumns::workerAt(int x) const {
  return !workers_ || workers_->each.empty() || x < 0 || x >= width()
             ? nullptr
             : &workers_->each[static_cast<std::size_t>(x) * workers_->each.size() /
                               static_cast<std::size_t>(width())];
}

}  // namespace cagtp::ui
