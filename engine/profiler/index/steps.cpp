#include "engine/profiler/index/steps.hpp"

#include <algorithm>
#include <cmath>

#include "engine/profiler/detail/times.hpp"

namespace cagtp::trace {
namespace {

double integral_at(const Steps::Sample* sample, Time time) {
  return sample == nullptr
             ? 0
             : sample->integral +
                   sample->value * static_cast<double>(detail::elapsed(sample->time, time));
}

}  // namespace

void Steps::add(std::span<const Time> times, std::span<const double> values) {
  const auto before = std::ssize(samples_);
  Time earliest = detail::latest;
  for (std::size_t index = 0; index < std::min(times.size(), values.size()); ++index) {
    if (std::isfinite(values[index])) {
      samples_.push_back({times[index], values[index]});
      earliest = std::min(earliest, times[index]);
      lowest_ = std::min(lowest_, values[index]);
      highest_ = std::max(highest_, values[index]);
    }
  }
  auto changed = std::ranges::upper_bound(samples_.begin(), samples_.begin() + before, earliest, {},
                                          &Sample::time);
  if (!std::ranges::is_sorted(changed, samples_.end(), {}, &Sample::time)) {
    std::ranges::stable_sort(changed, samples_.end(), {}, &Sample::time);
  }
  for (; changed != samples_.end(); ++changed) {
    changed->integral =
        changed == samples_.begin() ? 0 : integral_at(&*(changed - 1), changed->time);
  }
}

void Steps::forget_before(Time time) {
  if (const Sample* kept = holding(time)) {
    samples_.erase(samples_.begin(), samples_.begin() + (kept - samples_.data()));
    const double forgotten = samples_.front().integral;
    for (Sample& sample : samples_) {
      sample.integral -= forgotten;
    }
  }
}

double Steps::at(Time time) const {
  const Sample* sample = holding(time);
  return sample != nullptr ? sample->value : 0;
}

std::vector<double> Steps::means(Time from, Time to, std::size_t parts) const {
  std::vector<double> result(parts);
  const double step = static_cast<double>(to - from) / static_cast<double>(parts);
  Time left = from;
  const Sample* first = holding(left);
  for (std::size_t part = 0; part < parts; ++part) {
    const Time right = from + static_cast<Time>(step * static_cast<double>(part + 1));
    const Sample* last = holding(right);
    if (first != last) {
      result[part] =
          (integral_at(last, right) - integral_at(first, left)) / static_cast<double>(right - left);
    } else if (first != nullptr) {
      result[part] = first->value;
    }
    left = right;
    first = last;
  }
  return result;
}

const Steps::Sample* Steps::holding(Time time) const {
  const auto after = std::ranges::upper_bound(samples_, time, {}, &Sample::time);
  return after == samples_.begin() ? nullptr : &*(after - 1);
}

}  // namespace cagtp::trace
