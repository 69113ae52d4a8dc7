#include "ui/profile/timeline/tips.hpp"

#include "engine/profiler/detail/operators.hpp"
#include "engine/trace/argument_names.hpp"
#include "ui/common/run_text.hpp"
#include "ui/profile/timeline/painting.hpp"
#include "ui/profile/timeline/task_marks.hpp"

namespace cagtp::ui {
namespace {

constexpr std::size_t mostCounters = 12;

QString counterTip(const TimelineLayout& layout, const trace::RunIndex& run, const Band& band,
                   double x) {
  const trace::Time from = layout.timeAt(x, &run);
  const trace::Time to = std::max(layout.timeAt(x + 1, &run), from + 1);
  QStringList lines{"At " + instantText(run, from, from, to - from)};
  for (const CounterLine& counter :
       std::span{band.counters}.first(std::min(band.counters.size(), mostCounters))) {
    const double mean = counter.steps->means(run.origin() + from, run.origin() + to, 1).front();
    lines << counter.name + ": " + text(units::compact(mean));
  }
  return lines.join('\n');
}

QString labelTip(const Band& band) {
  if (band.key.type == LaneKey::Type::side) {
    return (trace::on_stream(band.key.track.category) ? "Copies and kernels"
                                                      : "Threads, ranges and API calls") +
           QString{"\nEnlarge the timeline (F12) for a lane each."};
  }
  QStringList lines{band.label};
  if (band.unit) {
    lines << "Click to select. Turn the wheel here to zoom the lanes.";
  } else if (band.open) {
    lines << "Click to expand or collapse.";
  }
  if (band.key.type != LaneKey::Type::category && band.key.type != LaneKey::Type::counters) {
    lines << (band.pinned ? "Right-click to unpin." : "Right-click to pin it to the top.");
  }
  return lines.join('\n');
}

}  // namespace

QString tipAt(const TimelineLayout& layout, QPointF point, const Session& session) {
  const Pane* pane = layout.paneAt(point.y());
  if (pane == nullptr) {
    return layout.panes.empty() ? "" : "Click or drag here to move the playhead.";
  }
  const trace::RunIndex& run = *pane->run;
  if (point.y() <= pane->header.bottom()) {
    return (runSummary(run, session).split("  ·  ") + markCounts(run.kinds())).join('\n');
  }
  const Selection item = layout.itemAt(point);
  if (const auto* pick = std::get_if<TaskPick>(&item)) {
    const trace::TaskRecord& task = pick->task;
    QString tip = QString{"%1, %2\n%3 on %4, after a wait of %5"}.arg(
        text(run.kind_name(task.kind)), text(trace::task_text(task)),
        durationText(run, task.ended - task.started), unitText(run, task.device, task.sm),
        durationText(run, task.started - task.submitted));
    for (const MarkNote& mark : marksOf(task)) {
      tip += '\n' + mark.name + ": " + mark.meaning;
    }
    return tip;
  }
  if (const auto* pick = std::get_if<SpanPick>(&item)) {
    const trace::Span& span = pick->span;
    const bool mark = trace::on_sm(span.category);
    const std::string_view end =
        trace::detail::text_argument(run.arguments()[span.arguments], trace::argument::end);
    const QString unsure = end.empty() ? "" : " (its end is " + nameText(std::string{end}) + ')';
    return QString{"%1\n%2, %3\n%4%5"}.arg(text(trace::short_name(run.name_of(span), 160)),
                                           QString{trace::info_of(span.category).noun},
                                           durationText(run, span.ended - span.started) + unsure,
                                           trackText(run, trace::track_key(span)),
                                           mark ? ", block " + QString::number(span.bytes) : "");
  }
  const Band* band = layout.bandAt(point.y());
  if (band == nullptr) {
    return {};
  }
  return point.x() < layout.tracks.left() ? labelTip(*band)
         : band->counters.empty()         ? QString{}
                                          : counterTip(layout, run, *band, point.x());
}

}  // namespace cagtp::ui
