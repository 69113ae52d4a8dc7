#include "ui/pool/occupancy/occupancy_view.hpp"

#include <QBoxLayout>
#include <QTabBar>
#include <algorithm>

#include "ui/common/run_text.hpp"
#include "ui/common/theme.hpp"
#include "ui/common/widgets.hpp"
#include "ui/pool/occupancy/activity_strip.hpp"
#include "ui/pool/occupancy/sm_grid.hpp"
#include "ui/profile/blocks/block_occupancy.hpp"

namespace cagtp::ui {
namespace {

QString workersText(const trace::RunIndex& run, const std::vector<trace::Cell>& cells) {
  std::size_t onCpu = 0;
  std::size_t onGpu = 0;
  std::size_t sms = 0;
  for (const trace::Cell& cell : cells) {
    const bool gpu = run.device(cell.device).gpu;
    (gpu ? onGpu : onCpu) += cell.workers();
    sms += gpu && !cell.marks.empty() ? 1 : 0;
  }
  QStringList parts;
  if (sms > 0) {
    parts << countText(onGpu, run.begin().pool ? "worker" : "lane") + " on " + countText(sms, "SM");
  }
  if (onCpu > 0) {
    parts << countText(onCpu, "CPU worker");
  }
  return parts.empty() ? "0 workers" : parts.join(" and ");
}

/// Empty if no task is running. It begins with its own separator.
QString runningText(const trace::RunIndex& run, const std::vector<trace::Cell>& cells) {
  std::uint64_t running = 0;
  std::uint64_t overdue = 0;
  trace::Time oldest = 0;
  for (const trace::Cell& cell : cells) {
    for (std::size_t index = 0; index < cell.marks.size(); index += cell.slots_per_worker) {
      const trace::Mark& mark = cell.marks[index];
      running += mark.age ? 1 : 0;
      overdue += mark.overdue ? 1 : 0;
      oldest = std::max(oldest, mark.age.value_or(0));
    }
  }
  return running == 0 ? QString{}
                      : (overdue > 0 ? OccupancyView::tr("; %1 still running after %2")
                                     : OccupancyView::tr("; %1 running, the oldest for %2"))
                            .arg(countText(overdue > 0 ? overdue : running, "task"),
                                 durationText(run, oldest));
}

/// A run that was cut off still shows what it was running last.
bool hasRunningTasks(const trace::RunIndex& run) {
  return !run.end() && !run.occupancy().empty() &&
         std::ranges::any_of(run.occupancy().back().workers, &trace::WorkerLoad::running_since);
}

bool hasWorkers(const trace::RunPtr& run) {
  return run && (run->begin().pool || !run->begin().kinds.empty() || !run->lanes().empty()) &&
         !run->begin().cycles && run->begin().mode != libraryMode;
}

}  // namespace

OccupancyView::OccupancyView(const Session& session, Cursor& cursor)
    : session_(session),
      cursor_(cursor),
      runs_(new QTabBar),
      caption_(new ElidedLabel),
      grid_(new SmGrid(session, cursor)),
      legend_(new Legend(2)),
      strip_(new ActivityStrip(session, cursor)) {
  makePanel(this);
  runs_->setExpanding(false);
  runs_->setAccessibleName(tr("Run"));
  caption_->setFont(smallFont(*this));
  caption_->setObjectName("occupancyCaption");

  auto* column = new QVBoxLayout(this);
  column->setContentsMargins(8, 0, 8, 2);
  column->setSpacing(3);
  column->addWidget(runs_);
  column->addWidget(caption_);
  column->addWidget(grid_, 3);
  column->addWidget(legend_);
  column->addWidget(strip_, 1);

  connect(runs_, &QTabBar::currentChanged, this, [this](int index) {
    chosen_ = index;
    showRuns();
  });
  connect(&session, &Session::changed, this, &OccupancyView::showRuns);
  connect(&cursor, &Cursor::playheadChanged, this, &OccupancyView::showCells);
  connect(&cursor, &Cursor::rangeChanged, this, &OccupancyView::showCells);
  connect(&cursor, &Cursor::selectionChanged, this, [this] {
    const std::vector<trace::RunPtr>& runs = session_.shown().runs;
    const auto* pick = std::get_if<TaskPick>(&cursor_.selection());
    const auto found = pick != nullptr ? std::ranges::find(runs, pick->run) : runs.end();
    if (found != runs.end()) {
      runs_->setCurrentIndex(static_cast<int>(found - runs.begin()));
    } else if (run_ && trace::has_blocks(*run_)) {
      showBlocks();
    }
  });
  showRuns();
}

void OccupancyView::showRuns() {
  const std::vector<trace::RunPtr>& runs = session_.shown().runs;
  const int count = static_cast<int>(runs.size());
  const QSignalBlocker quiet{runs_};
  setTabs(*runs_, modeTexts(runs));
  int current = std::min(chosen_, count - 1);
  for (int index = 0; index < count; ++index) {
    const trace::RunIndex& run = *runs[static_cast<std::size_t>(index)];
    if (session_.isArriving(run) && !session_.pinned() && !session_.showsFile()) {
      current = index;
    }
  }
  runs_->setCurrentIndex(current);
  run_ = current < 0 ? nullptr : runs[static_cast<std::size_t>(current)];
  runs_->setVisible(count > 1 || !run_ || !trace::has_blocks(*run_));
  strip_->setRun(run_);
  strip_->setVisible(hasWorkers(run_));
  showCells();
}

void OccupancyView::showBlocks() {
  BlockOccupancy blocks{run_, cursor_, session_.isArriving(*run_)};
  std::vector<Legend::Entry> entries;
  entries.reserve(blocks.kernels.size());
  for (const auto& [name, color] : blocks.kernels) {
    entries.push_back({name, color});
  }
  legend_->setEntries(std::move(entries));
  caption_->setLine(blocks.caption);
  grid_->setCells(run_, std::move(blocks.cells), blocks.instant, std::move(blocks.kernels));
}

void OccupancyView::showCells() {
  if (run_ && trace::has_blocks(*run_)) {
    return showBlocks();
  }
  if (!hasWorkers(run_)) {
    grid_->setCells(run_, {}, false);
    caption_->setLine({});
    legend_->setEntries({});
    return;
  }
  const std::optional<trace::Time> playhead = cursor_.playhead();
  const bool arriving = session_.isArriving(*run_) || hasRunningTasks(*run_);
  const std::optional<trace::Range> range = cursor_.range();
  std::vector<trace::Cell> cells = playhead   ? trace::cells_at(*run_, *playhead)
                                   : range    ? trace::cells_within(*run_, range->from, range->to)
                                   : arriving ? trace::cells_lately(*run_)
                                              : trace::cells_overall(*run_);
  double busy = 0;
  std::size_t workers = 0;
  for (const trace::Cell& cell : cells) {
    busy += cell.busy_workers;
    workers += cell.workers();
  }
  const QString who = workersText(*run_, cells);
  if (playhead) {
    const bool inGap = run_->has_gap(*playhead, *playhead);
    caption_->setLine(
        inGap ? tr("At %1: tasks were not recorded here").arg(durationText(*run_, *playhead))
              : tr("At %1: %2 of %3 running")
                    .arg(durationText(*run_, *playhead),
                         countText(static_cast<std::uint64_t>(busy)), who));
  } else {
    const QString share =
        percentText(busy / static_cast<double>(std::max<std::size_t>(workers, 1)));
    QString period = run_->end() ? tr("Whole run") : tr("So far");
    if (range) {
      period = rangeText(*run_, *range);
    } else if (arriving && !run_->occupancy().empty()) {
      const trace::Occupancy& latest = run_->occupancy().back();
      period = tr("Last %1").arg(durationText(*run_, latest.to - latest.from));
    }
    caption_->setLine(tr("%1: %2 busy, %3").arg(period, share, who) + runningText(*run_, cells));
  }
  grid_->setCells(run_, std::move(cells), playhead.has_value());
  showLegend(*run_, playhead.has_value());
}

void OccupancyView::showLegend(const trace::RunIndex& run, bool instant) {
  using State = trace::Mark::State;
  std::vector<trace::Mark> marks;
  for (const trace::Cell& cell : grid_->cells()) {
    marks.insert(marks.end(), cell.marks.begin(), cell.marks.end());
  }
  std::vector<Legend::Entry> entries;
  for (std::size_t kind = 0; kind < std::max(run.kinds().size(), run.begin().kinds.size());
       ++kind) {
    if ((kind < run.kinds().size() && run.kinds()[kind].tasks > 0) ||
        std::ranges::any_of(
            marks, [&](const trace::Mark& mark) { return mark.age && mark.kind == kind; })) {
      entries.push_back({text(run.kind_name(kind)), kindColor(session_.colorIndex(run, kind))});
    }
  }
  const auto addState = [&](const QString& name, State state) {
    const auto [fill, outline] = markColors(state, theme().muted);
    entries.push_back({name, fill, outline});
  };
  if (std::ranges::any_of(marks, &trace::Mark::overdue)) {
    entries.push_back({tr("running for unusually long"), theme().bad});
  }
  if (instant && run.begin().pool) {
    addState(tr("ready"), State::ready);
    addState(tr("finished"), State::finished);
  }
  addState(tr("idle"), State::idle);
  legend_->setEntries(std::move(entries));
}

}  // namespace cagtp::ui
