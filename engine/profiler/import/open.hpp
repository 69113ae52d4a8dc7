#pragma once

#include <cstdint>
#include <filesystem>
#include <functional>
#include <map>
#include <optional>
#include <string>

#include "engine/trace/events.hpp"

namespace cagtp::trace {

enum class TraceFormat : std::uint8_t { none, cagtp, chrome_json };

/// Judged by a regular file's first bytes, gzipped or not. `none` also if it cannot be read.
TraceFormat trace_format(const std::filesystem::path& path);

/// What a Chrome JSON file held. An imported trace also says this in words, in a Notice.
struct ImportReport {
  std::uint64_t events = 0;
  std::map<std::string, std::uint64_t> phases;    // events by their "ph"
  std::map<std::string, std::uint64_t> oddities;  // only those that occurred
};

struct Opened {
  bool cancelled = false;
  bool cut = false;                // the file ends inside a frame or an event
  std::uint64_t unread_bytes = 0;  // after the last whole one
  std::optional<ImportReport> imported;
};

/// Is told the share done, from 0 to 1, many times a second. Returning false cancels.
using OnProgress = std::function<bool(double)>;

/// Hands `consume` each event of a .cagtp file or of Chrome JSON, plain or gzipped, on the calling
/// thread. JSON is read to its end before its first event is handed over.
/// Throws InputError, naming the file and the cause.
Opened open_trace(const std::filesystem::path& path, const std::function<void(Event)>& consume,
                  const OnProgress& progress = {});

}  // namespace cagtp::trace
