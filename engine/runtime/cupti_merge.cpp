#include "engine/runtime/cupti_merge.hpp"

#include <algorithm>
#include <cstdlib>

namespace cagtp::detail {
namespace {

using Category = trace::Span::Category;

trace::Time middle(std::int64_t began, std::int64_t ended) { return began + (ended - began) / 2; }

trace::Time middle(const trace::Span& span) { return middle(span.started, span.ended); }

trace::Time middle(const ClockSample& sample) {
  return middle(static_cast<std::int64_t>(sample.kernel_began),
                static_cast<std::int64_t>(sample.kernel_ended));
}

/// The kernel's stamps lie within CUPTI's span; centring them leaves half the slack as error.
trace::Time slack(const trace::Span& span, const ClockSample& sample) {
  const auto stamped = static_cast<trace::Time>(sample.kernel_ended - sample.kernel_began);
  return std::abs(span.ended - span.started - stamped) / 2;
}

bool is_resident(const std::string& kernel) {
  return kernel.starts_with("slot_kernel<") || kernel.starts_with("queue_kernel<");
}

}  // namespace

void CuptiMerge::note_residency(int ordinal, std::uint64_t began, std::uint64_t ended) {
  gpus_[ordinal].residencies.emplace_back(began, ended);
}

std::uint64_t CuptiMerge::unknown() const {
  std::uint64_t count = unknown_;
  for (const auto& [ordinal, gpu] : gpus_) {
    count += gpu.unfinished.size();
  }
  return count;
}

std::uint8_t CuptiMerge::processor_of(int ordinal) const {
  const auto& processors = device_.processors();
  const auto found = std::ranges::find_if(
      processors, [&](const Processor& p) { return p.gpu && p.ordinal == ordinal; });
  return static_cast<std::uint8_t>(found - processors.begin());
}

void CuptiMerge::fit(Gpu& gpu, const ClockFit& to_host) {
  if (gpu.clock_kernels.empty() || gpu.clock_kernels.size() != gpu.samples.size()) {
    return;  // without knowing which is which, they say nothing new
  }
  const trace::Span& first = gpu.clock_kernels.front();
  const trace::Span& last = gpu.clock_kernels.back();
  if (gpu.to_timer && gpu.placed_early) {
    const trace::Time expected = (*gpu.to_timer)(static_cast<std::uint64_t>(middle(last)));
    error_ = std::max(error_, std::abs(expected - middle(gpu.samples.back())));
  }
  gpu.to_timer = gpu.samples.size() == 1
                     ? ClockFit{middle(first), middle(gpu.samples.front()), -to_host.drift}
                     : ClockFit::through(middle(first), middle(gpu.samples.front()), middle(last),
                                         middle(gpu.samples.back()));
  error_ = std::max({error_, slack(first, gpu.samples.front()), slack(last, gpu.samples.back())});
}

/// Nothing for the tracer's own work, which is on the stream of its clock kernel.
std::optional<trace::Span> CuptiMerge::on_trace_clock(trace::Span span,
                                                      const std::vector<ClockFit>& fits) {
  const auto found = gpus_.find(span.device);
  const std::optional<ClockFit> to_timer =
      found != gpus_.end() ? found->second.to_timer : std::nullopt;
  if (!to_timer) {
    ++unknown_;
    return std::nullopt;
  }
  Gpu& gpu = found->second;
  if (span.lane == gpu.clock_kernels.front().lane) {
    return std::nullopt;
  }
  gpu.placed_early = gpu.placed_early || gpu.samples.size() == 1;
  span.device = processor_of(span.device);
  for (trace::Time* time : {&span.started, &span.ended}) {
    *time = fits[span.device](
        static_cast<std::uint64_t>((*to_timer)(static_cast<std::uint64_t>(*time))));
  }
  return span;
}

/// An unfinished record belongs to the kernel that was there when it was taken, or came next.
void CuptiMerge::finish_residents(int ordinal, Gpu& gpu, const ClockFit& to_host,
                                  trace::Spans& spans) const {
  for (const auto& [began, ended] : std::exchange(gpu.residencies, {})) {
    if (gpu.unfinished.empty() || to_host(ended) < gpu.unfinished.front().noticed) {
      continue;
    }
    trace::Span& span = spans.spans.emplace_back(gpu.unfinished.front().span);
    span.started = to_host(began);
    span.ended = to_host(ended);
    span.device = processor_of(ordinal);
    span.name = static_cast<std::uint32_t>(spans.names.size());
    spans.names.push_back(gpu.unfinished.front().name);
    spans.arguments.push_back(gpu.unfinished.front().arguments);
    span.arguments = static_cast<std::uint32_t>(spans.arguments.size());
    gpu.unfinished.erase(gpu.unfinished.begin());
  }
}

bool CuptiMerge::place(trace::Counter& counter, const std::vector<ClockFit>& fits,
                       const MergeLimits& limits) {
  const std::optional<ClockFit> to_timer = gpus_[counter.device].to_timer;
  counter.device = processor_of(counter.device);
  std::size_t kept = 0;
  for (std::size_t at = 0; to_timer && at < counter.times.size(); ++at) {
    const auto timer =
        static_cast<std::uint64_t>((*to_timer)(static_cast<std::uint64_t>(counter.times[at])));
    const trace::Time time = std::max(fits[counter.device](timer), limits.from);
    // Of the samples before the run, the last holds at its start.
    kept -= kept != 0 && counter.times[kept - 1] == time ? 1 : 0;
    if (time <= limits.to) {
      counter.times[kept] = time;
      counter.values[kept++] = counter.values[at];
    }
  }
  counter.times.resize(kept);
  counter.values.resize(kept);
  return kept != 0;
}

trace::Spans CuptiMerge::place(trace::Activities activities, const std::vector<ClockFit>& fits,
                               const MergeLimits& limits) {
  unknown_ += activities.lost;
  trace::Spans placed{.names = std::move(activities.names),
                      .arguments = std::move(activities.arguments)};
  std::ranges::sort(activities.spans, {}, &trace::Span::started);
  for (const trace::Span& span : activities.spans) {
    if (span.category == Category::kernel && span.ended != 0 && gpus_.contains(span.device) &&
        placed.names[span.name].find(clock_kernel_name) != std::string::npos) {
      gpus_[span.device].clock_kernels.push_back(span);
    }
  }
  for (auto& [ordinal, gpu] : gpus_) {
    fit(gpu, fits[processor_of(ordinal)]);
  }

  for (trace::Span span : activities.spans) {
    if (span.ended == 0) {
      if (gpus_.contains(span.device) && is_resident(placed.names[span.name])) {
        gpus_[span.device].unfinished.push_back(
            {span, placed.names[span.name], activities.taken,
             span.arguments != 0 ? placed.arguments[span.arguments - 1] : trace::Arguments{}});
      } else {
        ++unknown_;
      }
      continue;
    }
    if (span.category == Category::api) {
      span.started += activities.to_host;
      span.ended += activities.to_host;
    }
    const auto own = span.category != Category::api     ? on_trace_clock(span, fits)
                     : own_threads_.contains(span.lane) ? std::nullopt
                                                        : std::optional{span};
    if (!own || own->ended < limits.from || own->started > limits.to) {
      continue;
    }
    if (placed.spans.size() < limits.spans) {
      placed.spans.push_back(*own);
    } else {
      ++unknown_;
    }
  }
  for (auto& [ordinal, gpu] : gpus_) {
    finish_residents(ordinal, gpu, fits[processor_of(ordinal)], placed);
  }
  return placed;
}

}  // namespace cagtp::detail
