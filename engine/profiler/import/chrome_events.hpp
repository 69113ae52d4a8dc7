#pragma once

#include <string>
#include <string_view>

#include "engine/profiler/import/foreign_run.hpp"
#include "engine/profiler/import/object.hpp"

namespace cagtp::trace::detail {

/// Puts the events of another program's Chrome JSON into a ForeignRun.
class ChromeEvents {
 public:
  explicit ChromeEvents(Oddities& oddities) : oddities_(oddities), run_(oddities) {}

  void add_slice(const ObjectParser& event, Time started, Time duration);
  void add_edge(const ObjectParser& event, Time time, bool begins);
  void add_asynchronous_edge(const ObjectParser& event, Time time, bool begins);
  void add_flow(const ObjectParser& event, Time time, char phase);
  void add_metadata(const ObjectParser& event);
  /// What PyTorch writes beside the events.
  void add_header(const Members& header);

  [[nodiscard]] ForeignRun& run() { return run_; }
  [[nodiscard]] Time epoch() const { return epoch_; }

 private:
  Span span_of(const ObjectParser& event, Time started);
  Edge edge_of(const ObjectParser& event, Time time, bool begins);
  void add_argument(const Members::Member& member);
  void note_order(const Span& span);

  Oddities& oddities_;
  ForeignRun run_;
  Time epoch_ = 0;
  int ranks_stated_ = 0;
  std::string text_;
};

}  // namespace cagtp::trace::detail
