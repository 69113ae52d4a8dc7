#include "engine/profiler/record/capture_filter.hpp"

#include <algorithm>
#include <span>

#include "engine/profiler/detail/operators.hpp"
#include "engine/profiler/record/wire.hpp"
#include "engine/trace/categories.hpp"

namespace cagtp::trace::detail {

void CaptureFilter::set_window(Time from, Time to) {
  if (from < to) {
    windows_[from] = to;
  } else {
    windows_.erase(from);
  }
}

bool CaptureFilter::covers(Time time) const {
  const auto later = windows_.upper_bound(time);
  return later != windows_.begin() && time < std::prev(later)->second;
}

bool CaptureFilter::keep(Span& span) const {
  if (span.correlation != 0) {
    const Call& call = calls_[span.correlation % calls_.size()];
    return call.correlation == span.correlation ? call.kept : covers(span.started);
  }
  if (on_device(span.category) || span.category == Span::Category::api) {
    return covers(span.started);
  }
  const auto later = windows_.lower_bound(std::max(span.ended, span.started + 1));
  if (later == windows_.begin() || std::prev(later)->second <= span.started) {
    return false;
  }
  span.started = covers(span.started) ? span.started : windows_.upper_bound(span.started)->first;
  span.ended = std::min(span.ended, std::prev(later)->second);
  return true;
}

void CaptureFilter::apply(Round& round, std::size_t first, bool last) {
  for (const Span& span : std::span{round.spans}.subspan(first)) {
    if (span.category == Span::Category::api && span.correlation != 0) {
      calls_[span.correlation % calls_.size()] = {span.correlation, covers(span.started)};
    }
  }
  std::size_t kept = first;
  for (Span span : std::span{round.spans}.subspan(first)) {
    if (keep(span)) {
      round.spans[kept++] = span;
    }
  }
  round.spans.resize(kept);

  // A process may be a little late in saying that a window has closed before its deadline.
  constexpr Time margin = 1'000'000'000;
  for (auto at = windows_.lower_bound(shown_until_);
       at != windows_.end() && at->first < round.time && (last || at->second < round.time - margin);
       ++at) {
    round.add({.started = at->first,
               .ended = std::min(at->second, round.time),
               .lane = capture_lane,
               .category = Span::Category::range,
               .arguments = round.arguments.number(capture_arguments())},
              "captured");
    shown_until_ = at->first + 1;
    round.captured = true;
  }
}

}  // namespace cagtp::trace::detail
