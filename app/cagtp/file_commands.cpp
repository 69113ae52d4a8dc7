#include <algorithm>
#include <cmath>
#include <cstdio>
#include <filesystem>

#include <fmt/core.h>
#include <nlohmann/json.hpp>

#include "app/cagtp/answers.hpp"
#include "app/cagtp/commands.hpp"
#include "app/cagtp/json_writer.hpp"
#include "engine/base/errors.hpp"
#include "engine/base/output_plan.hpp"
#include "engine/base/printable.hpp"
#include "engine/base/units.hpp"
#include "engine/profiler/analysis/stats.hpp"
#include "engine/profiler/analysis/wording.hpp"
#include "engine/profiler/decimal_time.hpp"
#include "engine/profiler/export/export.hpp"
#include "engine/profiler/export/part.hpp"
#include "engine/profiler/import/job.hpp"
#include "engine/service/terminal.hpp"

namespace cagtp::app {

using namespace service;

namespace {

void print_row(std::string_view name, std::string_view value) {
  fmt::print("  {:<16}{}\n", name, printable(value));
}

std::string duration(trace::Time time) { return trace::time_text(time, false); }

/// Says on stderr what an import or a recording lost.
trace::Opened read_trace(const std::vector<std::string>& files,
                         const std::function<void(const trace::Event&)>& consume) {
  trace::Opened opened =
      trace::open_traces({files.begin(), files.end()}, [&](const trace::Event& event) {
        const auto* notice = std::get_if<trace::Notice>(&event);
        if (notice != nullptr && notice->level != trace::Notice::Level::info) {
          fmt::print(stderr, "{}\n", printable(notice->text));
        }
        consume(event);
      });
  if (opened.cut) {
    fmt::print(stderr, "{} is cut. It was read up to its last whole {}, which leaves out {}.\n",
               opened.files.empty() ? printable(files[0]) : "A file",
               opened.imported ? "event" : "frame", units::bytes(opened.unread_bytes));
  }
  return opened;
}

trace::ExportRange times_of(const TracePart& part) {
  trace::ExportRange range;
  range.from = part.from.empty() ? range.from : trace::parse_time(part.from);
  range.to = part.to.empty() ? range.to : trace::parse_time(part.to);
  if (range.from > range.to) {
    throw InputError(fmt::format("--from {} lies after --to {}. Swap them.", part.from, part.to));
  }
  return range;
}

/// With --range, only the ranges of that name.
trace::Opened read_part(const std::vector<std::string>& files, const TracePart& part,
                        const std::function<void(const trace::Event&)>& consume) {
  if (part.range.empty()) {
    return read_trace(files, consume);
  }
  trace::PartFilter filter{
      [&](const auto& learn) { trace::open_traces({files.begin(), files.end()}, learn); },
      part.range};
  return read_trace(files, [&](const trace::Event& event) { filter.apply(event, consume); });
}

void add_import(Json& json, const trace::Opened& opened) {
  if (const auto& report = opened.imported) {
    json.update(
        {{"events", report->events}, {"phases", report->phases}, {"oddities", report->oddities}});
  }
  for (const trace::JobFile& file : opened.files) {
    json["files"].push_back({{"file", file.name},
                             {"host", file.host},
                             {"rank", file.rank >= 0 ? Json(file.rank) : Json()},
                             {"stated_offset_ns", file.stated_offset},
                             {"shift_ns", file.shift},
                             {"spread_ns", file.spread},
                             {"collectives", file.collectives}});
  }
}

void print_import(const trace::Opened& opened) {
  if (const auto& report = opened.imported) {
    print_row("Events", fmt::format("{} of {}", units::count(report->events), opened.format));
    for (const auto& [oddity, count] : report->oddities) {
      std::string words = oddity;
      std::ranges::replace(words, '_', ' ');
      print_row("", fmt::format("{}: {}", words, units::count(count)));
    }
  }
}

void print_job(const std::vector<trace::JobFile>& files) {
  std::vector<std::vector<std::string>> rows{{"File", "Host", "Rank", "Clock"}};
  for (const trace::JobFile& file : files) {
    std::string clock =
        file.shift != 0 ? "shifted by " + trace::change_text(file.shift, false) : "not shifted";
    if (file.collectives != 0) {
      clock += fmt::format(": the ends of {} collectives agree to {}",
                           units::count(file.collectives), duration(file.spread));
    } else {
      clock += rows.size() == 1 ? ": the others follow it" : ": no collectives match";
    }
    rows.push_back({file.name, file.host.empty() ? "-" : file.host,
                    file.rank >= 0 ? std::to_string(file.rank) : "-", clock});
  }
  if (!files.empty()) {
    fmt::print("\n");
    print_table(rows, "  ");
  }
}

Json to_json(const trace::RunStats& run) {
  return {{"run", run.run},
          {"experiment", run.experiment},
          {"mode", run.mode},
          {"ended", run.ended},
          {"duration_ns", run.duration},
          {"cycles", run.cycles},
          {"tasks", run.tasks},
          {"tasks_by_kind", run.tasks_by_kind},
          {"found_kept", run.found_kept},
          {"early_prologues", run.early_prologues},
          {"kernels", run.kernels},
          {"dropped", run.dropped},
          {"clock_error_ns", run.clock_error},
          {"tasks_outside_kernels",
           run.tasks_outside_kernels ? Json(*run.tasks_outside_kernels) : Json()}};
}

Json to_json(const trace::Stats& stats, bool cut) {
  return {{"slices", stats.slices},
          {"tasks", stats.tasks},
          {"kernels", stats.kernels},
          {"blocks", stats.blocks},
          {"kernel_ns", stats.kernel_ns},
          {"busy_ns", stats.busy_ns},
          {"dropped", stats.dropped},
          {"unknown_spans", stats.unknown_spans},
          {"cut", cut}};
}

std::string describe_tasks(std::uint64_t kept, std::uint64_t dropped) {
  return units::count(kept) +
         (dropped == 0 ? "" : fmt::format(", and {} not recorded", units::count(dropped)));
}

void print_run(const trace::RunStats& run) {
  fmt::print("\nRun {}: {}, {}\n", run.run, trace::short_name(run.experiment),
             trace::short_name(run.mode));
  const std::string length =
      run.cycles ? units::count(static_cast<std::uint64_t>(run.duration)) + " cycles, simulated"
                 : duration(run.duration);
  print_row("Duration", length + (run.ended ? "" : ", unfinished"));
  if (run.mode != "recorded") {
    print_row("Tasks", describe_tasks(run.tasks, run.dropped));
  }
  for (const auto& [kind, count] : run.tasks_by_kind) {
    print_row("", fmt::format("{} {}", units::count(count), trace::short_name(kind)));
  }
  if (run.found_kept != 0) {
    print_row("Found kept data", units::count(run.found_kept) + " of the tasks");
  }
  if (run.early_prologues != 0) {
    print_row("Early prologues", units::count(run.early_prologues));
  }
  if (run.kernels != 0) {
    print_row("Kernels", units::count(run.kernels));
  }
  if (run.clock_error != 0) {
    print_row("Clock error", duration(run.clock_error));
  }
  if (run.tasks_outside_kernels && run.tasks != 0) {
    print_row("Outside kernels", units::count(*run.tasks_outside_kernels) +
                                     " of the tasks, by more than the clock error");
  }
}

/// Says on stderr why, if GPU time grew by more than `percent`.
bool grew_beyond(const TraceAnswers& answers, double percent) {
  const std::optional<double> growth = answers.growth();
  if (!growth) {
    throw InputError("--fail-above compares the time of kernels, and one of the traces has none.");
  }
  // Within rounding, a growth of exactly the limit passes.
  const bool beyond = 100 * *growth > percent + 1e-9;
  if (beyond) {
    say(fmt::format("GPU time grew by {:.2f}%, which is more than {}%.", 100 * *growth, percent));
  }
  return beyond;
}

void print_stats_json(const trace::Stats& stats, const trace::Opened& opened,
                      const TraceAnswers& answers) {
  Json totals = to_json(stats, opened.cut);
  add_import(totals, opened);
  JsonWriter out;
  out.object([&] {
    out.members(totals);
    out.list("runs", stats.runs, [&](const trace::RunStats& run) {
      out.object([&] {
        out.members(to_json(run));
        answers.write_run(run.run, out);
      });
    });
    answers.write_totals(out);
  });
  fmt::print("\n");
}

}  // namespace

int stats_command(const StatsArguments& arguments, bool json) {
  if (arguments.fail_above && !std::isfinite(*arguments.fail_above)) {
    throw InputError("--fail-above needs a number of percent, such as 5.");
  }
  trace::StatsBuilder builder;
  const trace::ExportRange times = times_of(arguments.part);
  trace::PartFilter within{times};
  trace::Scope scope;
  if (!arguments.part.from.empty() || !arguments.part.to.empty()) {
    constexpr trace::Time far = trace::Time{1} << 62;
    scope.range = {std::max(times.from, -far), std::min(times.to, far)};
  }
  // The answers get all of it, since a kernel's call and operator may lie before the part.
  TraceAnswers answers{arguments.brief, scope};
  const auto count = [&](const trace::Event& event) { builder.add(event); };
  const trace::Opened opened =
      read_part(arguments.files, arguments.part, [&](const trace::Event& event) {
        scope.range ? within.apply(event, count) : count(event);
        answers.add(event);
      });
  answers.finish();
  if (!arguments.against.empty()) {
    TraceAnswers baseline{false, scope};
    read_part({arguments.against}, arguments.part,
              [&](const trace::Event& event) { baseline.add(event); });
    baseline.finish();
    answers.compare_with(std::move(baseline), arguments.against);
  }
  const int status = arguments.fail_above && grew_beyond(answers, *arguments.fail_above) ? 1 : 0;
  const trace::Stats stats = builder.stats();
  if (json) {
    print_stats_json(stats, opened, answers);
    return status;
  }
  fmt::print("{}\n", opened.files.empty() ? printable(arguments.files[0])
                                          : fmt::format("A job of {} files", opened.files.size()));
  print_import(opened);
  print_row("Runs", units::count(stats.runs.size()));
  print_row("Slices", units::count(stats.slices));
  print_row("Tasks",
            describe_tasks(stats.tasks, stats.blocks != 0 && stats.tasks == 0 ? 0 : stats.dropped));
  print_row("Kernels", units::count(stats.kernels));
  if (stats.kernels != 0) {
    print_row("Kernel time", fmt::format("{} summed, {} busy", duration(stats.kernel_ns),
                                         duration(stats.busy_ns)));
  }
  if (stats.blocks != 0) {
    print_row("Blocks", describe_tasks(stats.blocks, stats.tasks == 0 ? stats.dropped : 0));
  }
  if (stats.unknown_spans != 0) {
    print_row("Unknown spans", units::count(stats.unknown_spans) + ", lost or without a time");
  }
  print_job(opened.files);
  for (const trace::RunStats& run : stats.runs) {
    print_run(run);
    answers.print_run(run.run);
  }
  answers.print_differences();
  return status;
}

int inspect_trace_command(const std::string& file, bool json) {
  trace::StatsBuilder builder;
  const trace::Opened opened =
      read_trace({file}, [&](const trace::Event& event) { builder.add(event); });
  const trace::Stats stats = builder.stats();
  if (json) {
    Json object{{"kind", "trace"}, {"shape", {stats.slices}}, {"runs", stats.runs.size()}};
    add_import(object, opened);
    print_json(object, one_line);
    return 0;
  }
  fmt::print("{}: a trace, which `cagtp stats` sums up\n", printable(file));
  print_import(opened);
  print_row("Runs", units::count(stats.runs.size()));
  print_row("Slices", units::count(stats.slices));
  return 0;
}

int export_command(const ExportArguments& arguments) {
  const std::string& output = arguments.output;
  OutputPlan{trace::trace_files({arguments.files.begin(), arguments.files.end()})}.add(output);
  const trace::ExportRange range = times_of(arguments.part);
  const std::uint64_t slices = trace::export_trace(
      [&](const auto& consume) { read_part(arguments.files, arguments.part, consume); }, output,
      range);
  fmt::print(stderr, "Wrote {} {} to {}.\n", units::count(slices), slices == 1 ? "slice" : "slices",
             printable(output));
  return 0;
}

}  // namespace cagtp::app
