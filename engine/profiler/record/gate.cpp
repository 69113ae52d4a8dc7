#include "engine/profiler/record/gate.hpp"

#include <utility>

#include "engine/profiler/record/wire.hpp"

namespace cagtp::trace::detail {

Gate::Gate(const RecordOptions& options, Sink& recorder) : options_(options), recorder_(recorder) {
  if (options.is_partial() && options.trigger == RecordOptions::Trigger::none) {
    enter(options.delay);
  }
}

void Gate::announce() {
  recorder_.send(Spans{.names = {""},
                       .spans = {{.started = from_,
                                  .ended = to_,
                                  .lane = capture_lane,
                                  .category = Span::Category::range}}});
}

void Gate::enter(Time time) {
  const std::scoped_lock lock(mutex_);
  if (depth_++ != 0) {
    depth_ = options_.trigger == RecordOptions::Trigger::profiler ? 1 : depth_;
    return;
  }
  from_ = std::max(time, options_.delay);
  if (deadline_ == 0) {
    deadline_ = options_.duration != 0 ? from_ + options_.duration : never;
  }
  to_ = std::max(from_, deadline_);
  announce();
}

void Gate::leave(Time time) {
  const std::scoped_lock lock(mutex_);
  if (std::exchange(depth_, std::max(depth_ - 1, 0)) != 1) {
    return;
  }
  to_ = std::clamp(time, from_, to_);
  // The duration does not run during the delay.
  deadline_ = time < options_.delay ? 0 : deadline_;
  announce();
}

bool Gate::is_open(Time time) const {
  if (!options_.is_partial()) {
    return true;
  }
  const std::scoped_lock lock(mutex_);
  return time >= from_ && time < to_;
}

}  // namespace cagtp::trace::detail
