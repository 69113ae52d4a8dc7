#include "engine/runtime/cupti_merge.hpp"

#include <algorithm>
#include <cstdlib>
#include <utility>

namespace cagtp::detail {
namespace {

using Category = trace::Span::Category;

struct GpuFit {
  ClockFit to_timer;
  std::uint8_t processor = 0;
};

trace::Time middle(std::int64_t began, std::int64_t ended) { return began + (ended - began) / 2; }

trace::Time middle(const ClockSample& sample) {
  return middle(static_cast<std::int64_t>(sample.kernel_began),
                static_cast<std::int64_t>(sample.kernel_ended));
}

/// The kernel's stamps lie within CUPTI's span; centring them leaves half the slack as error.
trace::Time slack(const trace::Span& span, const ClockSample& sample) {
  const auto stamped = static_cast<trace::Time>(sample.kernel_ended - sample.kernel_began);
  return std::abs(span.ended - span.started - stamped) / 2;
}

}  // namespace

MergedSpans merge_activities(trace::Activities activities, const ClockSamples& samples,
                             const Device& device, const std::vector<ClockFit>& fits,
                             const MergeLimits& limits) {
  MergedSpans merged{.unknown = activities.lost};
  auto& spans = activities.spans;
  merged.unknown += std::erase_if(spans, [](const auto& span) { return span.ended == 0; });
  std::ranges::sort(spans, {}, &trace::Span::started);
  const auto is_clock_kernel = [&](const trace::Span& span) {
    return span.category == Category::kernel &&
           activities.names[span.name].find(clock_kernel_name) != std::string::npos;
  };

  std::map<int, GpuFit> gpus;
  for (const auto& [ordinal, taken] : samples) {
    std::vector<trace::Span> seen;
    std::ranges::copy_if(spans, std::back_inserter(seen), [&, gpu = ordinal](const auto& span) {
      return span.device == gpu && is_clock_kernel(span);
    });
    if (seen.size() != taken.size() || seen.empty()) {
      continue;  // without both ends this GPU's records cannot be placed
    }
    const auto& processors = device.processors();
    const auto processor = std::ranges::find_if(
        processors, [gpu = ordinal](const Processor& p) { return p.gpu && p.ordinal == gpu; });
    gpus[ordinal] = {
        ClockFit::through(middle(seen.front().started, seen.front().ended), middle(taken.front()),
                          middle(seen.back().started, seen.back().ended), middle(taken.back())),
        static_cast<std::uint8_t>(processor - processors.begin())};
    merged.error = std::max(
        {merged.error, slack(seen.front(), taken.front()), slack(seen.back(), taken.back())});
  }

  for (trace::Span span : spans) {
    if (span.category == Category::api) {
      span.started += activities.to_host;
      span.ended += activities.to_host;
    } else if (is_clock_kernel(span)) {
      continue;
    } else if (const auto gpu = gpus.find(span.device); gpu != gpus.end()) {
      const auto& [to_timer, processor] = gpu->second;
      const auto to_host = [&, &timer = to_timer, p = processor](trace::Time time) {
        return fits[p](static_cast<std::uint64_t>(timer(static_cast<std::uint64_t>(time))));
      };
      span.started = to_host(span.started);
      span.ended = to_host(span.ended);
      span.device = processor;
    } else {
      ++merged.unknown;
      continue;
    }
    if (span.ended < limits.from || span.started > limits.to) {
      continue;
    }
    if (merged.spans.spans.size() < limits.spans) {
      merged.spans.spans.push_back(span);
    } else {
      ++merged.unknown;
    }
  }
  merged.spans.names = std::move(activities.names);
  return merged;
}

}  // namespace cagtp::detail
