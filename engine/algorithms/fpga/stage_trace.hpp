#pragma once

#include <array>
#include <cstdint>

#include "engine/algorithms/fpga/circuit.hpp"
#include "engine/trace/events.hpp"

namespace cagtp::fpga {

/// A simulation as a run of its own, in cycles, with a lane per stage. A pixel makes thousands of
/// spans, so only the first pixels are traced.
class StageTrace {
 public:
  static constexpr int traced_pixels = 8;

  /// Sends RunBegin, with the run and pass numbered apart from those of pools.
  StageTrace(trace::Sink& sink, trace::RunBegin begin);
  /// Sends RunEnd, so that a simulation that was stopped is a whole run too.
  ~StageTrace();
  StageTrace(const StageTrace&) = delete;
  StageTrace& operator=(const StageTrace&) = delete;

  /// For every cycle, in order.
  void add(std::uint64_t cycle, const Outputs& outputs);

  [[nodiscard]] std::uint32_t run() const { return spans_.run; }
  [[nodiscard]] trace::Time now() const { return now_; }

 private:
  enum State : std::uint8_t { working, stalled, idle };

  void set(std::size_t stage, State state);
  void flush();

  trace::Sink& sink_;
  trace::Spans spans_;
  trace::Time now_ = 0;
  int pixels_ = 0;
  std::array<State, stage_names.size()> states_;
  std::array<trace::Time, stage_names.size()> since_ = {};
};

}  // namespace cagtp::fpga
