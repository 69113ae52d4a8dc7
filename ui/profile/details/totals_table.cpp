#include "ui/profile/details/totals_table.hpp"

#include "ui/common/run_text.hpp"
#include "ui/common/theme.hpp"
#include "ui/profile/timeline/task_marks.hpp"

namespace cagtp::ui {
namespace {

constexpr std::size_t mostListedNames = 50;
constexpr std::size_t longestName = 600;

/// A run without tasks lists its kernels in their place, or else all its spans.
void addSpans(Table& table, const trace::RunIndex& run, std::optional<trace::Range> range) {
  struct Totals {
    const std::string* name = nullptr;
    std::uint64_t count = 0;
    trace::Time busy = 0;
  };
  const auto isKernel = [](const auto& track) {
    return track.first.category == trace::Span::Category::kernel;
  };
  const bool kernels = std::ranges::any_of(run.tracks(), isKernel);
  std::vector<Totals> names(run.span_names().size());
  for (const auto& track : run.tracks()) {
    for (std::size_t row = 0; row < track.second.size() && (!kernels || isKernel(track)); ++row) {
      for (const trace::Span& span : trace::within(run, track.second[row], range)) {
        Totals& totals = names[span.name];
        totals = {&run.name_of(span), totals.count + 1, totals.busy + span.ended - span.started};
      }
    }
  }
  std::erase_if(names, [](const Totals& totals) { return totals.count == 0; });
  std::ranges::stable_sort(names, std::greater{}, &Totals::busy);
  table.rows.push_back({{modeText(run) + (names.empty()        ? ", which has no tasks"
                                          : kernels            ? ", by kernel"
                                          : run.begin().cycles ? ", in cycles"
                                                               : ", by name")}});
  const auto time = [&](trace::Time length) {
    return run.begin().cycles ? countText(static_cast<std::uint64_t>(length))
                              : durationText(run, length);
  };
  for (const Totals& totals : std::span{names}.first(std::min(names.size(), mostListedNames))) {
    table.rows.push_back({.cells = {nameText(*totals.name),
                                    countText(totals.count),
                                    time(totals.busy / static_cast<trace::Time>(totals.count)),
                                    {},
                                    time(totals.busy)},
                          .tip = text(trace::short_name(*totals.name, longestName))});
  }
  if (names.size() > mostListedNames) {
    table.rows.push_back({{"and " + countText(names.size() - mostListedNames) + " more"}});
  }
}

std::vector<trace::KindTotals> kindsWithin(const trace::RunIndex& run, trace::Range range) {
  std::vector<trace::KindTotals> kinds(run.kinds().size());
  for (const trace::WorkerLane& lane : run.lanes()) {
    for (const trace::TaskRecord& task : trace::within(run, lane.tasks, range)) {
      kinds[task.kind].count(task);
    }
  }
  return kinds;
}

}  // namespace

Table totalsTable(const Session& session, std::optional<trace::Range> range) {
  Table table{{"Kind", "Tasks", "Mean", "Wait", "Total"}, true};
  const std::vector<trace::RunPtr>& runs = session.shown().runs;
  if (range && !runs.empty()) {
    table.rows.push_back({{rangeText(*runs.front(), *range)}});
  }
  for (const trace::RunPtr& run : runs) {
    if (run->kinds().empty() && !run->begin().pool) {
      addSpans(table, *run, range);
      continue;
    }
    table.rows.push_back({{modeText(*run) + (run->dropped() > 0 ? ", recorded tasks only" : "")}});
    const auto ranged = range ? kindsWithin(*run, *range) : std::vector<trace::KindTotals>{};
    for (std::size_t kind = 0; kind < run->kinds().size(); ++kind) {
      const trace::KindTotals& totals = (range ? ranged : run->kinds())[kind];
      if (totals.tasks == 0) {
        continue;
      }
      const auto count = static_cast<trace::Time>(totals.tasks);
      const auto time = [&](trace::Time length) { return durationText(*run, length); };
      const QString name = text(run->kind_name(kind));
      table.rows.push_back(
          {{name, countText(totals.tasks), time(totals.busy / count), time(totals.waited / count),
            time(totals.busy)},
           kindColor(session.colorIndex(*run, kind)),
           QString{"%1\nShortest %2, longest %3\nMean wait before the start %4\n%5 failed"}.arg(
               name, time(totals.shortest), time(totals.longest), time(totals.waited / count),
               countText(totals.failed, "task"))});
      for (const QString& line : markCounts({&totals, 1})) {
        table.rows.back().tip += '\n' + line;
      }
    }
  }
  // Spans do not wait, and their names need the room.
  if (std::ranges::all_of(runs, [](const auto& run) { return run->kinds().empty(); })) {
    table.columns = {"Name", "Count", "Mean", "Total"};
    for (Table::Row& row : table.rows) {
      if (row.cells.size() > 1) {
        row.cells.removeAt(3);
      }
    }
  }
  return table;
}

}  // namespace cagtp::ui
