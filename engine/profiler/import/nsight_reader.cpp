// What `nsys export --type sqlite` writes. Tables and columns come and go between its versions, so
// each is optional. The file also holds the program's environment, arguments and output: a text is
// taken from it only where a span, a thread, a process or a GPU is named by it.

#include <algorithm>
#include <array>
#include <unordered_map>

#include <fmt/core.h>

#include "engine/profiler/detail/operators.hpp"
#include "engine/profiler/detail/times.hpp"
#include "engine/profiler/import/database.hpp"
#include "engine/profiler/import/foreign_run.hpp"
#include "engine/profiler/import/reader.hpp"
#include "engine/trace/argument_names.hpp"
#include "engine/trace/categories.hpp"
#include "engine/trace/detail/reading.hpp"

namespace cagtp::trace::detail {
namespace {

/// A global id has the thread in its lowest 24 bits, and the process in the next 24.
std::string pid_in(std::int64_t global) { return std::to_string(global >> 24 & 0xFF'FFFF); }
std::string tid_in(std::int64_t global) { return std::to_string(global & 0xFF'FFFF); }

/// "cudaLaunchKernel_v7000" is a version of cudaLaunchKernel.
std::string_view without_version(std::string_view call) {
  const std::size_t mark = call.rfind("_v");
  const bool version = mark != std::string_view::npos && call.size() >= mark + 6 &&
                       call.find_first_not_of("0123456789", mark + 2) == std::string_view::npos;
  return version ? call.substr(0, mark) : call;
}

class NsightExport {
 public:
  using Row = Database::Row;

  NsightExport(const std::filesystem::path& path, const std::function<void(double)>& tell)
      : path_(path), database_(path), tell_(tell) {}

  ImportReport read(const std::function<void(Event)>& consume) {
    static constexpr std::array tables{
        std::pair{"CUPTI_ACTIVITY_KIND_KERNEL", &NsightExport::add_kernel},
        std::pair{"CUPTI_ACTIVITY_KIND_GRAPH_TRACE", &NsightExport::add_graph},
        std::pair{"CUPTI_ACTIVITY_KIND_MEMCPY", &NsightExport::add_copy},
        std::pair{"CUPTI_ACTIVITY_KIND_MEMSET", &NsightExport::add_fill},
        std::pair{"CUPTI_ACTIVITY_KIND_RUNTIME", &NsightExport::add_call},
        std::pair{"NVTX_EVENTS", &NsightExport::add_range}};
    if (std::ranges::none_of(
            tables, [&](const auto& table) { return database_.tables().contains(table.first); })) {
      refuse_other_database();
    }
    read_descriptions();
    constexpr double share_per_table = 0.8 / tables.size();
    constexpr std::uint64_t rows_between_reports = 4096;
    double share = 0;
    for (const auto& table : tables) {
      tell_(share);
      database_.each_row(table.first, [&](const Row& row) {
        if (++report_.events % rows_between_reports == 0) {
          tell_(share);
        }
        if (row.integer("start")) {
          (this->*table.second)(row);
        } else {
          ++oddities_[Oddity::without_time];
        }
      });
      share += share_per_table;
    }

    ImportedRun run = std::move(run_).finish(path_.filename());
    const std::size_t total = run.slices();
    std::size_t done = 0;
    std::move(run).hand_over(consume, [&](std::size_t slices) {
      done += slices;
      tell_(share + (1 - share) * static_cast<double>(done) / static_cast<double>(total));
    });
    consume(oddities_.notice(total, path_.filename()));
    report_.oddities = oddities_.by_name();
    return report_;
  }

 private:
  [[noreturn]] void refuse_other_database() const {
    const bool rocm = std::ranges::any_of(
        database_.tables(), [](const std::string& name) { return name.starts_with("rocpd_"); });
    throw unreadable(path_, rocm ? "It is a database of rocprofv3. Convert it with `rocpd convert "
                                   "-i FILE --output-format pftrace`, and that with Perfetto's "
                                   "`traceconv json`."
                                 : "It is an SQLite database with none of Nsight Systems' tables "
                                   "of CUDA or NVTX. Record with `nsys profile -t cuda,nvtx`.");
  }

  void read_descriptions() {
    database_.each_row("StringIds", [&](const Row& row) {
      strings_[row.integer("id").value_or(-1)] = row.text("value");
    });
    database_.each_row("PROCESSES", [&](const Row& row) {
      run_.group(run_.group_number(pid_in(row.integer("globalPid").value_or(0)))).name =
          row.text("name");
    });
    database_.each_row("ThreadNames", [&](const Row& row) {
      const std::int64_t thread = row.integer("globalTid").value_or(0);
      run_.track(run_.track_number(pid_in(thread), tid_in(thread))).name =
          fmt::format("thread {} ({})", tid_in(thread), text(row, "nameId"));
    });
    database_.each_row("TARGET_INFO_GPU", [&](const Row& row) {
      const auto ordinal = row.integer("cuDevice").value_or(row.integer("id").value_or(0));
      run_.gpu_properties[std::to_string(ordinal)] = {
          .name = std::string(row.text("name")),
          .sms = static_cast<std::uint16_t>(row.integer("smCount").value_or(0))};
      run_.capabilities[std::to_string(ordinal)] =
          10 * (row.integer("computeMajor").value_or(0) & 0xFF) +
          (row.integer("computeMinor").value_or(0) & 0xFF);
    });
    database_.each_row("TARGET_INFO_SYSTEM_ENV", [&](const Row& row) {
      if (row.text("name") == "Hostname") {
        run_.host = row.text("value");
      }
    });
    database_.each_row("TARGET_INFO_SESSION_START_TIME", [&](const Row& row) {
      report_.epoch = row.integer("utcEpochNs").value_or(0);
    });
  }

  /// Of the first of the columns that has one, itself or by its id.
  template <class... Others>
  [[nodiscard]] std::string_view text(const Row& row, std::string_view column,
                                      Others... others) const {
    const auto id = row.integer(column);
    const auto known = id ? strings_.find(*id) : strings_.end();
    const std::string_view found = known != strings_.end() ? known->second : row.text(column);
    if constexpr (sizeof...(others) > 0) {
      return found.empty() ? text(row, others...) : found;
    }
    return found;
  }

  Span span_of(const Row& row, Span::Category category, std::string_view name) {
    const bool work = on_stream(category);
    const std::int64_t owner = row.integer(work ? "globalPid" : "globalTid").value_or(0);
    const Time started = row.integer("start").value_or(0);
    Span span{.started = started,
              .ended = std::max(started, row.integer("end").value_or(started)),
              .name = run_.name_number(name),
              .correlation = static_cast<std::uint32_t>(row.integer("correlationId").value_or(0)),
              .lane = run_.track_number(
                  pid_in(owner),
                  work ? std::to_string(row.integer("streamId").value_or(0)) : tid_in(owner)),
              .category = category,
              .arguments = run_.arguments().finish()};
    ForeignRun::Track& track = run_.track(span.lane);
    track.categorised = true;
    run_.group(track.group).is_process = true;
    if (work) {
      span.bytes = static_cast<std::uint64_t>(row.integer("bytes").value_or(0));
      span.device =
          run_.gpu_number(track.group, std::to_string(row.integer("deviceId").value_or(0)));
    }
    return span;
  }

  void keep(const Row& row, std::string_view column, std::string_view name) {
    if (const auto integer = row.integer(column)) {
      run_.arguments().add(name, *integer);
    } else if (const auto real = row.real(column)) {
      run_.arguments().add(name, *real);
    }
  }

  /// The launch has the names that PyTorch gives it.
  void add_kernel(const Row& row) {
    for (const std::string shape : {"grid", "block", "cluster"}) {
      if (const std::int64_t x = row.integer(shape + 'X').value_or(0); x != 0) {
        run_.arguments().add(shape,
                             fmt::format("[{}, {}, {}]", x, row.integer(shape + 'Y').value_or(1),
                                         row.integer(shape + 'Z').value_or(1)));
      }
    }
    keep(row, "registersPerThread", "registers per thread");
    if (const auto fixed = row.integer("staticSharedMemory")) {
      run_.arguments().add("shared memory",
                           plus(*fixed, row.integer("dynamicSharedMemory").value_or(0)));
    }
    keep(row, "localMemoryPerThread", "local memory per thread");
    keep(row, "contextId", "context");
    keep(row, "graphNodeId", "graph node id");
    run_.add(span_of(row, Span::Category::kernel, text(row, "demangledName", "shortName", "name")));
  }

  /// Unless it is asked for their nodes, Nsight records a graph's launch as one piece of work.
  void add_graph(const Row& row) {
    run_.add(span_of(row, Span::Category::kernel,
                     fmt::format("CUDA graph {}", row.integer("graphId").value_or(0))));
  }

  void add_copy(const Row& row) {
    static constexpr std::array kinds{
        "",      " HtoD",           " DtoH",           " HtoA",          " AtoH",
        " AtoA", " AtoD",           " DtoA",           " DtoD",          " HtoH",
        " PtoP", " HtoD (unified)", " DtoH (unified)", " DtoD (unified)"};
    const auto kind = static_cast<std::size_t>(row.integer("copyKind").value_or(0));
    constexpr std::int64_t pageable = 0;
    if (row.integer("srcKind") == pageable) {
      run_.arguments().add(argument::pageable, std::string_view{argument::pageable_source});
    } else if (row.integer("dstKind") == pageable) {
      run_.arguments().add(argument::pageable, std::string_view{argument::pageable_destination});
    }
    keep(row, "contextId", "context");
    run_.add(span_of(row, Span::Category::copy,
                     std::string{"Memcpy"} + kinds.at(kind < kinds.size() ? kind : 0)));
  }

  void add_fill(const Row& row) {
    keep(row, "value", "value");
    keep(row, "contextId", "context");
    run_.add(span_of(row, Span::Category::copy, "Memset"));
  }

  void add_call(const Row& row) {
    if (row.integer("returnValue").value_or(0) != 0) {
      keep(row, "returnValue", "returned");
    }
    run_.add(span_of(row, Span::Category::api, without_version(text(row, "nameId"))));
  }

  void add_range(const Row& row) {
    constexpr std::int64_t pushed = 59;
    constexpr std::int64_t started = 60;
    const std::int64_t type = row.integer("eventType").value_or(0);
    const bool open = !row.integer("end");
    if (open && type != pushed && type != started) {
      ++oddities_[Oddity::not_shown];
      return;
    }
    // PyTorch's emit_nvtx follows an operator's name with numbers that differ in every call.
    std::string_view name = text(row, "text", "textId");
    if (const std::size_t numbers = std::min(name.find(", seq = "), name.find(", op_id = "));
        numbers != std::string_view::npos) {
      run_.arguments().add(category_argument, operator_category);
      run_.arguments().add("details", name.substr(numbers + 2));
      name = name.substr(0, numbers);
    }
    for (const char* column :
         {"uint64Value", "int64Value", "doubleValue", "uint32Value", "int32Value", "floatValue"}) {
      keep(row, column, "payload");
    }
    const Span span = span_of(row, Span::Category::range, name);
    open ? run_.add("", Edge{span, true}) : run_.add(span);
  }

  std::filesystem::path path_;
  Database database_;
  const std::function<void(double)>& tell_;
  Oddities oddities_;
  ForeignRun run_{oddities_};
  std::unordered_map<std::int64_t, std::string> strings_;
  ImportReport report_;
};

bool begins_as_database(std::string_view bytes) { return bytes.starts_with("SQLite format 3"); }

Opened read_nsight(Blocks& blocks, const std::function<void(Event)>& consume,
                   const std::function<void(double)>& tell) {
  if (blocks.packed() || !is_regular_file(blocks.path())) {
    throw unreadable(blocks.path(),
                     "An SQLite database is read in place. Unpack it into a plain file first.");
  }
  return {.imported = NsightExport{blocks.path(), tell}.read(consume)};
}

}  // namespace

Reader nsight_reader() {
  return {"Nsight Systems' SQLite", {".sqlite"}, begins_as_database, read_nsight};
}

}  // namespace cagtp::trace::detail
