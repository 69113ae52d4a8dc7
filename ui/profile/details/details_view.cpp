#include "ui/profile/details/details_view.hpp"

#include <QBoxLayout>
#include <QTableView>

#include "engine/profiler/pageable.hpp"
#include "engine/trace/argument_names.hpp"
#include "ui/common/run_text.hpp"
#include "ui/common/theme.hpp"
#include "ui/common/widgets.hpp"
#include "ui/profile/details/kernel_facts.hpp"
#include "ui/profile/details/totals_table.hpp"
#include "ui/profile/timeline/task_marks.hpp"

namespace cagtp::ui {
namespace {

constexpr std::size_t mostListedTasks = 200;
constexpr std::size_t mostListedArguments = 200;
constexpr std::size_t longestCell = 160;
constexpr std::size_t longestTip = 4000;

Table factTable(std::initializer_list<Table::Row> rows) { return {{"Name", "Value"}, false, rows}; }

void add(Table& table, const QString& name, const QString& value, const QString& tip = {}) {
  table.rows.push_back({.cells = {name, value}, .tip = tip});
}

void addClockError(Table& table, const trace::RunIndex& run) {
  const std::optional<trace::RunEnd>& end = run.end();
  if (end && end->clock_error > 0) {
    add(table, "Clock error", "±" + durationText(run, end->clock_error),
        "How far the device's times may lie from the host's and CUPTI's.");
  }
}

/// Text from a trace may be of any length, so the cell has its beginning and the tip has more.
void addText(Table& table, const std::string& name, const std::string& value) {
  add(table, text(trace::short_name(name)), text(trace::short_name(value, longestCell)),
      text(value.substr(0, longestTip)));
}

void addProcess(Table& table, const trace::RunIndex& run, std::uint16_t number) {
  const trace::ProcessInfo* process = run.processes().find(number);
  if (process == nullptr) {
    return;
  }
  if (!process->name.empty()) {
    addText(table, "Process", process->name);
  }
  if (process->pid != 0) {
    add(table, "Process id", QString::number(process->pid));
  }
  if (!process->host.empty()) {
    addText(table, "Host", process->host);
  }
  if (process->rank >= 0) {
    add(table, "Rank", QString::number(process->rank));
  }
}

void addArguments(Table& table, std::span<const trace::Argument> arguments) {
  if (!arguments.empty()) {
    table.rows.push_back({{"Arguments"}});
  }
  for (const trace::Argument& argument :
       arguments.first(std::min(arguments.size(), mostListedArguments))) {
    const std::string value = trace::value_text(argument.value);
    if (argument.name == trace::argument::stack || argument.name == trace::argument::ranges) {
      add(table, text(argument.name), text(value.substr(0, longestTip)));
    } else {
      addText(table, argument.name, value);
    }
  }
  if (arguments.size() > mostListedArguments) {
    table.rows.push_back({{"and " + countText(arguments.size() - mostListedArguments) + " more"}});
  }
}

void addRelated(Table& table, const QString& name, const Related& related) {
  if (related.items.empty()) {
    return;
  }
  const auto [run, item] = itemOf(related.items.front());
  const auto* task = std::get_if<trace::TaskRecord>(&item);
  add(table, name,
      (task != nullptr ? text(run->kind_name(task->kind)) + ", " + text(trace::task_text(*task))
                       : nameText(run->name_of(std::get<trace::Span>(item)))) +
          (related.items.size() > 1 ? ", and others" : "") +
          (related.inferred ? " (inferred)" : ""),
      related.inferred ? trace::inferred_note : "");
}

void addPageable(Table& table, trace::Pageable side) {
  if (side != trace::Pageable::no) {
    add(table, "Host memory",
        QString{"%1 pageable memory. %2"}.arg(side == trace::Pageable::source ? "From" : "To",
                                              trace::pageable_note));
  }
}

Table taskTable(const TaskPick& pick, const Session& session, const Related& related) {
  const trace::RunIndex& run = *pick.run;
  const trace::TaskRecord& task = pick.task;
  const auto at = [&](trace::Time time) { return instantText(run, time - run.origin()); };
  Table table = factTable(
      {{{text(run.kind_name(task.kind))}, kindColor(session.colorIndex(run, task.kind))}});
  add(table, "Task",
      QString::number(trace::task_number(task)) +
          ((task.flags & trace::TaskRecord::spawned) != 0 ? ", spawned" : "") +
          ((task.flags & trace::TaskRecord::failed) != 0 ? ", failed" : ""));
  if (const trace::TileIndex* index = run.tiles()) {
    if (const std::optional<std::uint32_t> tile = index->tile_of(task)) {
      add(table, "Writes", tileText(index->tiles(), *tile));
    }
  }
  add(table, "Duration", durationText(run, task.ended - task.started));
  add(table, "Wait", durationText(run, task.started - task.submitted),
      "From when it was free to run until it started.");
  addRelated(table, "Waited for", related);
  for (const MarkNote& mark : marksOf(task)) {
    add(table, mark.name, mark.meaning);
  }
  add(table, "Mode", modeText(run));
  add(table, "Device", deviceText(run, task.device));
  addProcess(table, run, run.device(task.device).process);
  const bool gpu = run.device(task.device).gpu;
  if (gpu) {
    add(table, "SM", QString::number(task.sm));
  }
  add(table,
      !gpu               ? "CPU worker"
      : run.begin().pool ? "Worker"
                         : "Lane",
      QString::number(task.worker));
  if (run.begin().pool) {
    add(table, "Slot", QString::number(task.slot));
  }
  add(table, "Submitted", at(task.submitted));
  if (task.filled() != 0) {
    add(table, "Put in its slot", at(task.filled()));
  }
  add(table, "Started", at(task.started));
  add(table, "Ended", at(task.ended));
  add(table, "Collected", task.collected() != 0 ? at(task.collected()) : "not by the host");
  addClockError(table, run);
  return table;
}

Table spanTable(const SpanPick& pick, const Related& related) {
  const trace::RunIndex& run = *pick.run;
  const trace::Span& span = pick.span;
  const trace::Time duration = span.ended - span.started;
  Table table = factTable({});
  if (const std::optional<IdleTime>& gap = related.gap) {
    table.rows.push_back({{"Idle gap"}});
    add(table, "Length", durationText(run, gap->range.length()));
    add(table, "Cause", gap->cause);
    add(table, "Time", rangeText(run, gap->range));
  }
  table.rows.push_back(
      {.cells = {(related.gap ? "Ended by " : "") + nameText(run.name_of(span), longestCell)},
       .tip = text(run.name_of(span))});
  add(table, "Duration", durationText(run, duration));
  addKernelFacts(table, run, span);
  add(table, "Category", trace::info_of(span.category).noun);
  addRelated(table, trace::on_stream(span.category) ? "Called by" : "Launched", related);
  addRelated(table, "Flows from", {related.flowsFrom});
  addRelated(table, "Flows to", {related.flowsTo});
  add(table, "Mode", modeText(run));
  if (trace::on_stream(span.category)) {
    add(table, "Device", deviceText(run, span.device));
  }
  addProcess(table, run, span.process);
  const std::string lane = run.lane_name(trace::track_key(span));
  add(table, trace::lane_noun(span.category),
      lane.empty() ? QString::number(span.lane) : text(lane));
  add(table, "Started", instantText(run, span.started - run.origin()));
  add(table, "Ended", instantText(run, span.ended - run.origin()));
  if (trace::on_sm(span.category)) {
    add(table, "Block", QString::number(span.bytes));
  } else if (span.bytes > 0 && duration > 0 && !run.begin().cycles) {
    const double rate = static_cast<double>(span.bytes) * 1e9 / static_cast<double>(duration);
    add(table, "Size", text(units::bytes(span.bytes)));
    add(table, "Rate", text(units::bytes(static_cast<std::uint64_t>(rate))) + "/s");
  }
  if (span.category == trace::Span::Category::copy) {
    addPageable(table, trace::pageable_side(run.name_of(span), run.arguments()[span.arguments]));
  }
  if (span.correlation != 0) {
    add(table, "Correlation", QString::number(span.correlation),
        "Shared by an API call and its kernel or copy.");
  }
  addArguments(table, run.arguments()[span.arguments]);
  return table;
}

Table unitTable(UnitPick pick, const Session& session, std::optional<trace::Range> range) {
  Table table{{"Lane", "Tasks", "Busy", "Share"}, true};
  for (const trace::RunPtr& run : session.shown().runs) {
    table.rows.push_back({{unitText(*run, pick.device, pick.sm) + " in " + modeText(*run) +
                           (range ? ", " + rangeText(*run, *range) : "")}});
    const trace::Range whole =
        range.value_or(trace::Range{0, std::max<trace::Time>(run->last(), 1)});
    for (const trace::Unit& unit : run->units()) {
      if (unit.device != pick.device || unit.sm != pick.sm) {
        continue;
      }
      for (const trace::WorkerLane* lane : unit.lanes) {
        const trace::Time busy =
            lane->tasks.busy_within(run->origin() + whole.from, run->origin() + whole.to);
        const auto length = static_cast<double>(whole.length());
        table.rows.push_back(
            {{QString{run->begin().pool ? "worker %1" : "lane %1"}.arg(lane->worker),
              countText(trace::within(*run, lane->tasks, range).size()), durationText(*run, busy),
              percentText(static_cast<double>(busy) / length)}});
      }
    }
  }
  return table;
}

Table tileTable(TilePick pick, const Session& session) {
  Table table{{"Task", "Started", "Took"}, true};
  for (const trace::RunPtr& run : session.shown().runs) {
    const trace::TileIndex* index = run->tiles();
    if (index == nullptr || pick.tile >= index->size()) {
      continue;
    }
    const std::span<const trace::TaskRecord> tasks = index->tasks_of(pick.tile);
    table.rows.push_back(
        {{QString{"%1 in %2: %3"}.arg(tileText(index->tiles(), pick.tile), text(run->begin().mode),
                                      countText(tasks.size(), "task"))}});
    for (const trace::TaskRecord& task : tasks.first(std::min(tasks.size(), mostListedTasks))) {
      table.rows.push_back(
          {{text(run->kind_name(task.kind)), durationText(*run, task.started - run->origin()),
            durationText(*run, task.ended - task.started)},
           kindColor(session.colorIndex(*run, task.kind)),
           QString{"Task %1 on %2"}
               .arg(trace::task_number(task))
               .arg(unitText(*run, task.device, task.sm))});
    }
    if (tasks.size() > mostListedTasks) {
      table.rows.push_back({{"and " + countText(tasks.size() - mostListedTasks) + " more"}});
    }
  }
  return table;
}

}  // namespace

Table detailsOf(const Selection& selection, const Session& session,
                std::optional<trace::Range> range, const Related& related) {
  if (const auto* task = std::get_if<TaskPick>(&selection)) {
    return taskTable(*task, session, related);
  }
  if (const auto* span = std::get_if<SpanPick>(&selection)) {
    return spanTable(*span, related);
  }
  if (const auto* tile = std::get_if<TilePick>(&selection)) {
    return tileTable(*tile, session);
  }
  const auto* unit = std::get_if<UnitPick>(&selection);
  return unit != nullptr ? unitTable(*unit, session, range) : totalsTable(session, range);
}

DetailsView::DetailsView(const Session& session, const Cursor& cursor) {
  makePanel(this);
  QTableView* view = tableView(&model_);
  view->setAccessibleName(tr("Details"));
  QLabel* hint = plainLabel(tr("After a run, this shows statistics by task kind. Click a task, a "
                               "span, a tile or a cell of Occupancy for its own facts."),
                            "muted");
  hint->setAlignment(Qt::AlignCenter);
  auto* column = new QVBoxLayout(this);
  column->setContentsMargins(6, 2, 6, 2);
  column->addWidget(view);
  column->addWidget(hint);

  const auto refresh = [this, &session, &cursor, view, hint] {
    model_.setTable(detailsOf(cursor.selection(), session, cursor.range(), cursor.related()));
    view->setVisible(!model_.table().rows.empty());
    hint->setVisible(model_.table().rows.empty());
  };
  connect(&session, &Session::changed, this, refresh);
  connect(&cursor, &Cursor::selectionChanged, this, refresh);
  connect(&cursor, &Cursor::rangeChanged, this, refresh);
  refresh();
}

}  // namespace cagtp::ui
