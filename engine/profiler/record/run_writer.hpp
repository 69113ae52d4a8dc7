#pragma once

#include <cstdint>
#include <functional>
#include <set>
#include <string>
#include <tuple>
#include <vector>

#include "engine/profiler/record/round.hpp"
#include "engine/trace/events.hpp"

namespace cagtp::trace::detail {

/// Writes the rounds of a recording as one run.
class RunWriter {
 public:
  /// `draft` gets the events that wait, after a RunBegin that has no GPUs.
  RunWriter(RunBegin begin, Sink& sink, std::function<void(const Event&)> draft)
      : begin_(std::move(begin)), sink_(sink), draft_(std::move(draft)) {}

  /// The run's number for a GPU whose id is its UUID. Processes may number their GPUs differently.
  std::uint8_t device_number(const RunDevice& gpu);

  /// The run begins only once its GPUs are known, so rounds wait for that unless they grow large.
  void write(Round round);
  void finish(Time time);

 private:
  void begin();
  void send(Event event);
  void name_lanes(Round& round);
  void write_doing(const Round& round);

  RunBegin begin_;
  Sink& sink_;
  std::function<void(const Event&)> draft_;
  bool begun_ = false;
  std::vector<Event> waiting_;
  std::size_t waiting_spans_ = 0;
  std::vector<std::string> uuids_;
  std::set<std::tuple<Span::Category, std::uint8_t, std::uint32_t>> named_;
  RunEnd end_{.run = begin_.run};
  Time last_round_ = begin_.time;
  Time last_table_ = 0;  // 0 while none is shown
  std::vector<Doing> left_doing_;
  std::uint64_t lost_marks_ = 0;
};

}  // namespace cagtp::trace::detail
