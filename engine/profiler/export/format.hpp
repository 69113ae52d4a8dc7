#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include <fmt/format.h>

#include "engine/profiler/export/export.hpp"
#include "engine/trace/events.hpp"

namespace cagtp::trace::detail {

/// Gathers a format's bytes, and passes them on a block at a time.
class Output {
 public:
  explicit Output(std::function<void(std::string_view)> write) : write_(std::move(write)) {}

  void append(std::string_view text) { buffer_.append(text); }
  [[nodiscard]] fmt::appender appender() { return fmt::appender(buffer_); }

  /// Call it between records.
  void flush_if_full() {
    if (buffer_.size() >= std::size_t{1} << 18) {
      flush();
    }
  }

  void flush() {
    write_({buffer_.data(), buffer_.size()});
    buffer_.clear();
  }

 private:
  std::function<void(std::string_view)> write_;
  fmt::memory_buffer buffer_;
};

/// A run. Processes and tracks are numbered from one series, as Perfetto, like Linux, wants.
struct Process {
  int id = 0;
  std::string name;
  RunBegin begin;
  bool begun = false;  // if not, `begin` holds only the run's number
  ExportRange range;   // on the trace's clock

  [[nodiscard]] bool reaches(Time from, Time to) const {
    return from <= range.to && to >= range.from;
  }
  [[nodiscard]] bool on_gpu(std::uint8_t device) const {
    return device < begin.devices.size() && begin.devices[device].gpu;
  }
};

/// A row in which slices nest, but never partly overlap. They come in the order of their starts.
struct Track {
  int id = 0;
  std::string name;
  std::int64_t order = 0;
  std::uint8_t device = 0;
  std::uint32_t lane = 0;                  // a task's worker, or a span's lane
  std::optional<Span::Category> category;  // nothing for tasks
  std::uint16_t process = 0;               // the trace's own, not the export's
  std::string label;                       // the lane's own name, on its first track
};

/// Names are numbered from 0 as they first appear, so a format prepares each of them once.
struct Name {
  std::uint32_t number = 0;
  std::string_view text;
};

/// Is told each process before its tracks, and each track before its slices. Span::arguments
/// numbers the distinct lists of the whole trace, which last as long as the names do.
class Format {
 public:
  virtual ~Format() = default;
  virtual void add(const Process& process) = 0;
  virtual void add(const Process& process, const Track& track) = 0;
  virtual void add(const Process& process, int track, Name name, const TaskRecord& task) = 0;
  virtual void add(const Process& process, int track, Name name, const Span& span,
                   const Arguments& arguments) = 0;
  virtual void add(const Process& /*process*/, const Gap& /*gap*/) {}
  virtual void add(const Process& /*process*/, const std::vector<ProcessInfo>& /*described*/) {}
  /// No other counter of the run has that title.
  virtual void add(const Process& /*process*/, const std::string& /*title*/,
                   const Counter& /*counter*/) {}
  virtual void add(const Process& /*process*/, const Dependencies& /*dependencies*/) {}
  /// A task that waits within the range, and runs after it.
  virtual void add_waiting(const Process& /*process*/, const TaskRecord& /*task*/) {}
  /// `end` is null if the run was cut short.
  virtual void close(const Process& /*process*/, const RunEnd* /*end*/) {}
  virtual void finish() {}
};

std::unique_ptr<Format> chrome_format(Output& output);
std::unique_ptr<Format> perfetto_format(Output& output);
std::unique_ptr<Format> csv_format(Output& output);

/// Lays the trace out in processes and tracks for `format`. Returns the number of slices.
std::uint64_t lay_out(const EventSource& source, const ExportRange& range, Format& format);

}  // namespace cagtp::trace::detail
