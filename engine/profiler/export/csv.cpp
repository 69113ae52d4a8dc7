#include <map>
#include <string>
#include <unordered_map>

#include <fmt/compile.h>

#include "engine/base/csv_cell.hpp"
#include "engine/profiler/detail/operators.hpp"
#include "engine/profiler/export/arguments.hpp"
#include "engine/profiler/export/format.hpp"
#include "engine/trace/argument_names.hpp"

namespace cagtp::trace::detail {
namespace {

/// Starts are counted from the run's, since a spreadsheet keeps only 15 digits.
class Csv final : public Format {
 public:
  explicit Csv(Output& out) : out_(out) {
    out_.append(
        "run,experiment,mode,category,track,name,start,duration,unit,device,lane,sm,id,wait,"
        "failed,correlation,bytes,block,arguments,operator\n");
  }

  void add(const Process& process) override {
    cells_[process.id] =
        fmt::format("{},{},{}", process.begin.run, quoted_csv_cell(process.begin.experiment),
                    quoted_csv_cell(process.begin.mode));
  }

  void add(const Process& /*process*/, const Track& track) override {
    cells_[track.id] = quoted_csv_cell(track.name);
  }

  void add(const Process& process, int track, Name name, const TaskRecord& task) override {
    begin_row(process, track, "task", name, task, task.worker);
    cell_if(process.on_gpu(task.device), task.sm);
    fmt::format_to(out_.appender(), FMT_COMPILE(",{},{},{},,,,,\n"), task.id,
                   elapsed(task.submitted, task.started), task.flags & TaskRecord::failed);
  }

  void add(const Process& process, int track, Name name, const Span& span,
           const Arguments& arguments) override {
    const CategoryInfo& info = info_of(span.category);
    begin_row(process, track, info.name, name, span, span.lane);
    cell_if(on_sm(span.category), span.lane);
    out_.append(",,,");
    cell_if(span.correlation != 0, span.correlation);
    for (const std::string_view amount : {"bytes", "block"}) {
      cell_if(amount == info.amount, span.bytes);
    }
    const auto [cell, fresh] = arguments_.try_emplace({span.arguments, span.category});
    if (fresh) {
      cell->second = last_cells(span.category, arguments);
    }
    out_.append(",");
    out_.append(cell->second);
    out_.append("\n");
  }

 private:
  /// `arguments` and `operator`.
  static std::string last_cells(Span::Category category, const Arguments& arguments) {
    const std::string_view name = text_argument(arguments, argument::operator_name);
    return (arguments.empty()
                ? ""
                : quoted_csv_cell(fmt::format("{{{}}}", json_members(category, arguments)))) +
           ',' + (name.empty() ? "" : quoted_csv_cell(name));
  }

  void cell_if(bool applies, std::uint64_t value) {
    out_.append(",");
    if (applies) {
      fmt::format_to(out_.appender(), FMT_COMPILE("{}"), value);
    }
  }

  void begin_row(const Process& process, int track, std::string_view category, Name name,
                 const auto& record, std::uint32_t lane) {
    const auto [entry, fresh] = names_.try_emplace(name.number);
    if (fresh) {
      entry->second = quoted_csv_cell(name.text);
    }
    const Time origin = process.begin.time;
    out_.flush_if_full();
    fmt::format_to(out_.appender(), FMT_COMPILE("{},{},{},{},{},{},{},{},{}"), cells_[process.id],
                   category, cells_[track], entry->second,
                   elapsed(origin, record.started) - elapsed(record.started, origin),
                   elapsed(record.started, record.ended), process.begin.cycles ? "cycles" : "ns",
                   unsigned{record.device}, lane);
  }

  Output& out_;
  std::unordered_map<int, std::string> cells_;  // of processes and tracks
  std::unordered_map<std::uint32_t, std::string> names_;
  std::map<std::pair<std::uint32_t, Span::Category>, std::string> arguments_;
};

}  // namespace

std::unique_ptr<Format> csv_format(Output& output) { return std::make_unique<Csv>(output); }

}  // namespace cagtp::trace::detail
