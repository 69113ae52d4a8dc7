#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <unordered_map>
#include <unordered_set>

#include "engine/profiler/export/export.hpp"

namespace cagtp::trace {

/// Cuts a stream down to a part of each run. What reaches into the part stays whole.
class PartFilter {
 public:
  explicit PartFilter(ExportRange range) : range_(range) {}

  /// The ranges of that name, and all work that was launched during them, wherever it ran. This
  /// reads `source` once. Throws InputError if it has no such range.
  PartFilter(const EventSource& source, const std::string& range_name);

  /// Passes on what is left of the next event.
  void apply(const Event& event, const std::function<void(const Event&)>& consume);

 private:
  struct Run {
    std::map<Time, Time> windows;  // disjoint, by their starts
    std::unordered_set<std::uint64_t> kept_calls;
    std::unordered_set<std::uint64_t> other_calls;
    /// When the kernels of each call ran, of those that are kept. Their blocks stay with them.
    std::unordered_map<std::uint64_t, std::pair<Time, Time>> kernels;
    Time last = 0;  // the end of what is kept
    std::uint64_t tasks = 0;

    void add_window(Time from, Time to);
    void note_kernels(const Spans& spans);
    [[nodiscard]] bool touches(Time from, Time to) const;
    [[nodiscard]] bool keeps(const Span& span) const;
  };

  static Counter cut(const Counter& counter, const Run& run);

  std::optional<ExportRange> range_;
  std::map<std::uint32_t, Run> runs_;
};

}  // namespace cagtp::trace
