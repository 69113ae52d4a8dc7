#include "engine/algorithms/fpga/stage_trace.hpp"

#include <atomic>

namespace cagtp::fpga {

using Category = trace::Span::Category;

StageTrace::StageTrace(trace::Sink& sink, trace::RunBegin begin) : sink_{sink} {
  static std::atomic<std::uint32_t> next_run{1U << 31U};
  spans_.run = begin.run = begin.pass = next_run++;
  begin.cycles = true;
  states_.fill(idle);
  trace::Lanes lanes{.run = begin.run};
  for (std::uint32_t stage = 0; stage < stage_names.size(); ++stage) {
    const std::string name = stage_names[stage];
    lanes.names.push_back({Category::stage, 0, stage, name});
    spans_.names.push_back(name);
    spans_.names.push_back("stalled: " + name);
  }
  sink_.send(std::move(begin));
  sink_.send(std::move(lanes));
}

void StageTrace::add(std::uint64_t cycle, const Outputs& outputs) {
  if (pixels_ == traced_pixels) {
    return;
  }
  for (std::size_t stage = 0; stage < states_.size(); ++stage) {
    const bool stalls = (outputs.stalls >> stage & 1U) != 0;
    set(stage, (outputs.works >> stage & 1U) != 0 ? working : stalls ? stalled : idle);
  }
  now_ = static_cast<trace::Time>(cycle) + 1;
  if ((outputs.sends >> (states_.size() - 1)) != 0 && outputs.score_last &&
      ++pixels_ == traced_pixels) {
    flush();
  }
}

void StageTrace::set(std::size_t stage, State state) {
  if (state == states_[stage]) {
    return;
  }
  if (states_[stage] != idle) {
    spans_.spans.push_back({.started = since_[stage],
                            .ended = now_,
                            .name = static_cast<std::uint32_t>(2 * stage + states_[stage]),
                            .lane = static_cast<std::uint32_t>(stage),
                            .category = Category::stage});
  }
  states_[stage] = state;
  since_[stage] = now_;
}

void StageTrace::flush() {
  for (std::size_t stage = 0; stage < states_.size(); ++stage) {
    set(stage, idle);
  }
  if (!spans_.spans.empty()) {
    sink_.send(spans_);
    spans_.spans = {};
  }
}

StageTrace::~StageTrace() {
  try {
    flush();
    sink_.send(trace::RunEnd{.run = run(), .time = now_});
  } catch (const std::exception&) {
    return;  // a sink that has failed fails again at its next event
  }
}

}  // namespace cagtp::fpga
