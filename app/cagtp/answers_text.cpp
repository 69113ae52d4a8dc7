#include <map>

#include <fmt/core.h>

#include "app/cagtp/answers.hpp"
#include "engine/base/units.hpp"
#include "engine/profiler/analysis/caveats.hpp"
#include "engine/profiler/analysis/difference.hpp"
#include "engine/profiler/analysis/wording.hpp"
#include "engine/service/terminal.hpp"

namespace cagtp::app {

using namespace service;

namespace {

using Rows = std::vector<std::vector<std::string>>;

constexpr std::size_t most_rows = 10;
constexpr std::size_t name_letters = 44;

/// Two bins a letter.
std::string sparkline(const trace::Distribution& each) {
  static constexpr std::array bars{"▁", "▂", "▃", "▄", "▅", "▆", "▇", "█"};
  std::array<std::uint64_t, trace::Distribution::bins / 2> counts{};
  for (std::size_t bin = 0; bin < each.histogram.size(); ++bin) {
    counts[bin / 2] += each.histogram[bin];
  }
  const std::uint64_t peak = std::ranges::max(counts);
  std::string line;
  for (const std::uint64_t count : counts) {
    line += count == 0 ? "·" : bars[count * (bars.size() - 1) / peak];
  }
  return line;
}

/// A table for each category, of its first few items. That of the kernels may have a note.
void print_by_category(const auto& items, const std::vector<std::string>& columns,
                       const auto& cells_of, const char* kernels_note = nullptr) {
  for (auto first = items.begin(); first != items.end();) {
    const auto end = std::find_if(
        first, items.end(), [&](const auto& item) { return item.category != first->category; });
    const bool of_kernels = first->category == trace::Span::Category::kernel;
    Rows rows{columns};
    rows[0].emplace(rows[0].begin(), trace::category_title(first->category));
    std::map<std::string, int> uses;  // different names may be shortened alike
    for (; first != end && rows.size() <= most_rows; ++first) {
      std::vector<std::string>& row = rows.emplace_back(cells_of(*first));
      const std::string name = trace::short_name(first->name, name_letters);
      const int use = ++uses[name];
      row.insert(row.begin(), use == 1 ? name : fmt::format("{} ({})", name, use));
    }
    if (first != end) {
      rows.push_back({fmt::format("and {} more, which --json lists", end - first)});
    }
    fmt::print("\n");
    print_table(rows, "  ");
    if (of_kernels && kernels_note != nullptr) {
      fmt::print("  {}\n", kernels_note);
    }
    first = end;
  }
}

void print_workers(const trace::WorkersTime& workers, const trace::Answers& answers) {
  Rows rows{{"Workers' time", "All", "Least", "Most"}};
  for (const trace::PartName& name : trace::part_names) {
    const trace::Time part = workers.total.*name.part;
    if (workers.each.empty() || (part == 0 && name.part == &trace::TimeParts::unrecorded)) {
      continue;
    }
    const auto of = [&](const trace::WorkerTime& worker) { return worker.parts.*name.part; };
    const auto [least, most] = std::ranges::minmax(workers.each, {}, of);
    rows.push_back({name.title, trace::share_text(part, workers.total.whole()),
                    trace::share_text(of(least), answers.range.length()),
                    trace::share_text(of(most), answers.range.length())});
  }
  fmt::print("\n");
  print_table(rows, "  ");
}

/// The first few of `all`, if there are any.
void print_first(const auto& all, const std::vector<std::string>& columns, const auto& cells_of) {
  Rows rows{columns};
  for (std::size_t at = 0; at < std::min(all.size(), most_rows); ++at) {
    rows.push_back(cells_of(all[at]));
  }
  if (all.size() > most_rows) {
    rows.push_back({fmt::format("and {} more, which --json lists", all.size() - most_rows)});
  }
  if (!all.empty()) {
    fmt::print("\n");
    print_table(rows, "  ");
  }
}

void print_gpus(const trace::Answers& answers) {
  using Cells = std::vector<std::string>;
  const auto time = [&](trace::Time length) { return trace::time_text(length, answers.cycles); };
  print_first(
      answers.gpus, {"GPU", "Kernels", "Busy", "Compute", "Communication", "Exposed", "Idle"},
      [&](const trace::GpuTime& gpu) {
        const bool whose = gpu.rank.stated || answers.gpus.back().rank.number > 0;
        return Cells{
            fmt::format("{}{}{}", gpu.device, whose ? " of " + trace::rank_text(gpu.rank) : "",
                        gpu.host.empty() ? "" : " on " + trace::short_name(gpu.host)),
            units::count(gpu.kernels),
            trace::share_text(gpu.busy, gpu.busy + gpu.idle),
            time(gpu.compute),
            time(gpu.communication),
            time(gpu.exposed()),
            time(gpu.idle)};
      });
  const auto kernels_of = [&](const trace::KernelsOf& each) {
    return Cells{trace::short_name(each.name, name_letters), units::count(each.kernels),
                 time(each.time)};
  };
  print_first(answers.launchers.operators, {"By operator", "Kernels", "GPU time"}, kernels_of);
  print_first(answers.launchers.ranges, {"By range", "Kernels", "GPU time"}, kernels_of);

  std::vector<trace::Collective> longest = answers.collectives.matched;
  std::ranges::stable_sort(longest, std::greater{}, [](const trace::Collective& each) {
    return each.evidence.range.length();
  });
  print_first(longest, {"Collectives", "At", "Came last", "Longest wait"},
              [&](const trace::Collective& each) {
                return Cells{trace::short_name(each.name, name_letters),
                             time(each.evidence.range.to), trace::rank_text(each.last),
                             time(each.evidence.range.length())};
              });
  if (answers.collectives.unmatched != 0) {
    fmt::print("  Calls of collectives that have no match on the other ranks: {}.\n",
               units::count(answers.collectives.unmatched));
  }
}

void print_idle(const trace::Answers& answers) {
  using Cells = std::vector<std::string>;
  const auto time = [&](trace::Time length) { return trace::time_text(length, answers.cycles); };
  if (answers.launches) {
    constexpr std::size_t longest = 5;
    const std::span all{answers.launches->idle};
    print_first(all.first(std::min(all.size(), longest)), {"Idle gaps, by cause", "Length", "At"},
                [&](const trace::IdleGap& gap) {
                  return Cells{
                      trace::cause_text(gap), time(gap.range.length()),
                      trace::start_text(gap.range.from, gap.range.length(), answers.cycles)};
                });
  }
  if (!answers.blocks.empty() && answers.blocks.front().measured) {
    print_first(answers.blocks,
                {"Idle SMs, by kernel", "Grid", "Kernels", "GPU time", "Waves", "Tail", "Idle",
                 "Imbalance", "Could win", "Ends", "Operator", "Line"},
                [&](const trace::KernelBlocks& each) {
                  const trace::BlockSpread& sum = each.sum;
                  return Cells{
                      trace::short_name(each.name, name_letters),
                      trace::short_name(each.grid),
                      units::count(each.launches),
                      time(sum.duration),
                      fmt::format("{:.2f}", sum.waves),
                      trace::share_text(sum.tail, sum.duration),
                      trace::share_text(sum.even_win(), sum.duration),
                      fmt::format("{:.1f}×", sum.imbalance()),
                      time(each.waste),
                      sum.unmeasured != 0 ? "inferred" : "measured",
                      each.operator_name.empty() ? "–" : trace::short_name(each.operator_name),
                      each.line.empty() ? "–" : trace::short_name(each.line)};
                });
  }
}

void print_counters(const trace::CounterMeans& counters) {
  std::vector<std::string> titles;
  titles.reserve(counters.columns.size());
  for (const trace::CounterMeans::Column& column : counters.columns) {
    titles.push_back(trace::short_name(column.name));
  }
  std::vector<trace::CounterMeans::Row> rows = counters.rows;
  const std::size_t left_out = std::erase_if(rows, trace::is_too_short);
  print_by_category(rows, titles, [&](const trace::CounterMeans::Row& row) {
    std::vector<std::string> cells;
    cells.reserve(row.means.size());
    for (const std::optional<double>& mean : row.means) {
      cells.push_back(trace::counter_text(mean, counters.columns[cells.size()].unit));
    }
    return cells;
  });
  if (left_out != 0) {
    fmt::print("{}  Left out: {}. {}\n", rows.empty() ? "\n" : "", units::count(left_out),
               trace::too_short_note);
  }
}

void print_answers(const TraceAnswers::Run& run) {
  const trace::Answers& answers = run.answers;
  const auto time = [&](trace::Time length) { return trace::time_text(length, answers.cycles); };
  fmt::print("{}", answers.findings.empty() ? "" : "\n");
  for (const trace::Finding& finding : answers.findings) {
    const trace::Range range = finding.evidence.range;
    fmt::print("  • {} At {}, for {}.\n", finding.text,
               trace::start_text(range.from, range.length(), answers.cycles), time(range.length()));
  }
  if (answers.repetition) {
    fmt::print(
        "\n  The tables below cover the whole run, with the start-up that the findings leave "
        "out. For the steps alone, give --from {}ns --to {}ns.\n",
        answers.repetition->range.from, answers.repetition->range.to);
  }
  const char* watched = trace::blocks_were_watched(answers) ? trace::watched_note : nullptr;
  if (watched != nullptr) {
    fmt::print("\n  {}\n", watched);
  }
  print_gpus(answers);
  print_idle(answers);
  print_counters(answers.counters);
  print_by_category(
      answers.distributions,
      {"Count", "Total", "Min", "Median", "p90", "p99", "Max", "Histogram", "Stragglers"},
      [&](const trace::Distribution& each) {
        return std::vector{
            units::count(each.count), time(each.total), time(each.shortest),
            time(each.median),        time(each.p90),   time(each.p99),
            time(each.longest),       sparkline(each),  units::count(each.stragglers)};
      },
      watched);
  if (answers.workers) {
    print_workers(*answers.workers, answers);
  }
  if (const std::optional<trace::CriticalPath>& path = answers.path) {
    fmt::print("\n");
    print_table(
        {{"Critical path", fmt::format("{} of the tasks: {} running, {} between them{}",
                                       units::count(path->tasks.size()), time(path->running),
                                       time(path->between), path->inferred ? " (inferred)" : "")},
         {"Lower bound",
          fmt::format("{}: the longest chain is {}, the work shared evenly {}",
                      time(path->lower_bound()), time(path->chain_bound), time(path->work_bound))}},
        "  ");
    if (path->cut_short) {
      fmt::print("  {}\n", trace::cut_short_note);
    }
    if (answers.inferred) {
      fmt::print("  {}\n", trace::inferred_note);
    }
  }
}

void print_difference(const std::pair<const TraceAnswers::Run*, const TraceAnswers::Run*>& pair,
                      const std::string& baseline_file) {
  const auto name = [](const TraceAnswers::Run& run) {
    return fmt::format("{} ({})", run.begin.run, trace::short_name(run.begin.mode));
  };
  fmt::print("\nRun {} against run {}{}\n", name(*pair.first), name(*pair.second),
             baseline_file.empty() ? "" : " of " + baseline_file);
  const auto difference = trace::difference(pair.first->answers, pair.second->answers);
  if (!difference) {
    fmt::print("  {}\n", trace::incomparable_note);
    return;
  }
  const bool cycles = difference->cycles;
  const auto time = [cycles](trace::Time length) { return trace::time_text(length, cycles); };
  fmt::print("  {}{} against {}: {}\n", difference->basis(), time(difference->duration),
             time(difference->baseline_duration),
             trace::change_text(difference->duration - difference->baseline_duration, cycles));
  if (const std::optional<double> growth = difference->growth) {
    fmt::print("  GPU time {} against {}: {:+.2f}%{}\n", time(difference->kernel_time),
               time(difference->baseline_kernel_time), 100 * *growth,
               difference->steps > 0 ? " per step" : "");
  }
  print_by_category(difference->rows,
                    {"Count", "against", "Median", "against", "Total", "against", "Change"},
                    [&](const trace::Difference::Row& row) {
                      return std::vector{units::count(row.run.count),
                                         units::count(row.baseline.count),
                                         row.run.count > 0 ? time(row.run.median) : "-",
                                         row.baseline.count > 0 ? time(row.baseline.median) : "-",
                                         time(row.run.total),
                                         time(row.baseline.total),
                                         trace::change_text(row.change(), cycles)};
                    });
}

}  // namespace

void TraceAnswers::print_run(std::uint32_t run) const {
  if (const auto found = runs_.find(run); found != runs_.end()) {
    print_answers(found->second);
  }
}

void TraceAnswers::print_differences() const {
  if (!brief_) {
    for (const auto& pair : pairs()) {
      print_difference(pair, baseline_file_);
    }
  }
}

}  // namespace cagtp::app
