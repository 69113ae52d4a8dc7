#pragma once

#include <cstdint>
#include <filesystem>
#include <functional>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "engine/trace/events.hpp"

namespace cagtp::trace {

/// The usual endings of the formats that are read: ".cagtp", ".json" and so on.
std::vector<std::string_view> trace_endings();

/// The format's name, judged by a regular file's first bytes, packed or not. Empty if it is no
/// trace or cannot be read.
std::string_view trace_format(const std::filesystem::path& path);

/// Whether its name or its content says that it is meant as a trace.
bool is_trace(const std::filesystem::path& path);

/// What another program's file held. An imported trace also says this in words, in a Notice.
struct ImportReport {
  std::uint64_t events = 0;
  std::map<std::string, std::uint64_t> phases;    // events by their "ph"
  std::map<std::string, std::uint64_t> oddities;  // only those that occurred
  Time epoch = 0;  // since 1970, of the file's time 0; 0 unless it says so
};

/// One of several files that were opened as a job. Its times moved by the sum of the two shifts.
struct JobFile {
  std::string name;
  std::string host;
  std::int32_t rank = -1;
  Time stated_offset = 0;  // between the dates that it and the first file give their time 0
  Time shift = 0;          // inferred from the ends of `collectives`, which scatter by `spread`
  Time spread = 0;
  std::uint64_t collectives = 0;
};

struct Opened {
  bool cancelled = false;
  bool cut = false;                // the file ends inside a frame or an event
  std::uint64_t unread_bytes = 0;  // after the last whole one
  std::optional<ImportReport> imported;
  std::string_view format;     // as trace_format names it
  std::vector<JobFile> files;  // empty for one file
};

/// Is told the share done, from 0 to 1, many times per second. Returning false cancels.
using OnProgress = std::function<bool(double)>;

/// Hands `consume` each event of a trace in any format that is read, on the calling
/// thread. JSON is read to its end before its first event is handed over.
/// Throws InputError, naming the file and the cause.
Opened open_trace(const std::filesystem::path& path, const std::function<void(Event)>& consume,
                  const OnProgress& progress = {});

}  // namespace cagtp::trace
