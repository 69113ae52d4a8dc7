#include "ui/result/learning/layer_view.hpp"

#include <QPainter>
#include <algorithm>
#include <utility>

#include "engine/profiler/analysis/coverage.hpp"
#include "ui/common/text.hpp"
#include "ui/common/theme.hpp"
#include "ui/common/widgets.hpp"

namespace cagtp::ui {
namespace {

using trace::detail::Coverage;

constexpr int recountMs = 2000;
constexpr int boxGap = 6;

}  // namespace

std::vector<LayerUse> layerUses(const trace::RunIndex& run) {
  const std::size_t kinds = run.kinds().size();
  const trace::Time from = run.origin() + run.first();
  const trace::Time to = run.origin() + run.last();
  std::vector<Coverage> anywhere(kinds);
  std::vector<trace::Time> unitTime(kinds);
  std::vector<trace::Time> firstStart(kinds, to);
  for (const trace::Unit& unit : run.units()) {
    std::vector<Coverage> here(kinds);
    for (const trace::WorkerLane* lane : unit.lanes) {
      for (const trace::TaskRecord& task : lane->tasks.items()) {
        here.at(task.kind).add(task.started, task.ended);
        anywhere[task.kind].add(task.started, task.ended);
        firstStart[task.kind] = std::min(firstStart[task.kind], task.started);
      }
    }
    for (std::size_t kind = 0; kind < kinds; ++kind) {
      here[kind].close();
      unitTime[kind] += here[kind].within(from, to);
    }
  }
  std::vector<LayerUse> uses;
  for (std::size_t kind = 0; kind < kinds; ++kind) {
    anywhere[kind].close();
    if (const trace::Time time = anywhere[kind].within(from, to); time > 0) {
      uses.push_back({kind, run.kinds()[kind].tasks, time,
                      static_cast<double>(unitTime[kind]) / static_cast<double>(time)});
    }
  }
  std::ranges::sort(uses, {}, [&](const LayerUse& use) { return firstStart[use.kind]; });
  return uses;
}

void LayerView::setRun(const trace::RunPtr& run) {
  const bool same = std::exchange(run_, run) == run;
  if (!run || (same && (counted_ == run->task_count() ||
                        (!run->end() && !uses_.empty() && sinceCounted_.elapsed() < recountMs)))) {
    return;
  }
  uses_ = layerUses(*run);
  units_ = std::max<std::size_t>(1, run->units().size());
  counted_ = run->task_count();
  sinceCounted_.start();
  setMinimumHeight(static_cast<int>(uses_.size() + 1) * lineHeight());
  update();
}

int LayerView::lineHeight() const { return QFontMetrics{smallFont(*this)}.height() + 2; }

void LayerView::paintEvent(QPaintEvent*) {
  QPainter painter{this};
  painter.setFont(smallFont(*this));
  if (!run_ || uses_.empty()) {
    paintHint(painter, rect(), tr("No task has been recorded."));
    return;
  }
  const QFontMetrics metrics = painter.fontMetrics();
  int names = metrics.horizontalAdvance(tr("Layer"));
  for (const LayerUse& use : uses_) {
    names = std::max(names, metrics.horizontalAdvance(text(run_->kind_name(use.kind))));
  }
  names = std::min(names, width() / 3) + boxGap;
  const int timeWidth = (width() - names) * 3 / 5;
  const int line = lineHeight();
  const auto write = [&](const QRect& box, const QString& words, const QColor& color) {
    painter.setPen(color);
    painter.drawText(box, Qt::AlignVCenter | Qt::TextSingleLine,
                     metrics.elidedText(words, Qt::ElideRight, box.width()));
  };
  const auto bar = [&](QRect box, double share, const QColor& color, const QString& words,
                       const QString& widest) {
    const int figure = metrics.horizontalAdvance(widest) + 2 * boxGap;
    write(box.adjusted(box.width() - figure + boxGap, 0, 0, 0), words, theme().muted);
    box.adjust(0, 3, -figure, -3);
    painter.fillRect(box, theme().sunken);
    box.setWidth(std::max(1, qRound(box.width() * share)));
    painter.fillRect(box, color);
  };

  QRect name{0, 0, names - boxGap, line};
  QRect time{names, 0, timeWidth, line};
  QRect units{names + timeWidth, 0, width() - names - timeWidth, line};
  write(name, tr("Layer"), theme().text);
  write(time, tr("Time, and share of the run"), theme().text);
  write(units, (run_->device(0).gpu ? tr("SMs, of %1") : tr("CPU workers, of %1")).arg(units_),
        theme().text);
  const auto longest = static_cast<double>(std::ranges::max(uses_, {}, &LayerUse::time).time);
  const auto whole = static_cast<double>(std::max<trace::Time>(1, run_->last()));
  for (const LayerUse& use : uses_) {
    for (QRect* box : {&name, &time, &units}) {
      box->translate(0, line);
    }
    const QColor color = kindColor(static_cast<int>(use.kind));
    write(name, text(run_->kind_name(use.kind)), theme().muted);
    bar(time, static_cast<double>(use.time) / longest, color,
        durationText(use.time) + ", " + percentText(static_cast<double>(use.time) / whole),
        "00.0 ms, 100%");
    bar(units, use.units / static_cast<double>(units_), color, QString::number(use.units, 'f', 1),
        "000.0");
  }
}

}  // namespace cagtp::ui
