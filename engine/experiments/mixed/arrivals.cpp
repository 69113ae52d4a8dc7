#include "engine/experiments/mixed/arrivals.hpp"

#include <algorithm>
#include <cmath>
#include <thread>

#include "engine/algorithms/sparse/matrices.hpp"

namespace cagtp::experiments::mix {

std::vector<Arrival> draw_arrivals(std::size_t jobs, double rate, std::uint64_t seed) {
  sparse::Random random{seed};
  std::vector<Arrival> arrivals(jobs);
  double seconds = 0;
  for (std::size_t i = 0; i < jobs; ++i) {
    arrivals[i] = {i, static_cast<trace::Time>(seconds * 1e9)};
    std::swap(arrivals[i].job, arrivals[random.below(i + 1)].job);
    const double gap = -std::log1p(-random.between(0, 1));
    seconds += rate > 0 ? gap / rate : 0;
  }
  return arrivals;
}

void wait_until(trace::Time time, const Interrupt& interrupt) {
  constexpr trace::Time oversleep = 200'000;
  constexpr trace::Time longest_sleep = 10'000'000;
  constexpr trace::Time yield_time = 5000;
  for (trace::Time left = 0; (left = time - trace::now()) > 0 && !interrupt.raised();) {
    if (left > oversleep) {
      std::this_thread::sleep_for(Duration{std::min(left - oversleep, longest_sleep)});
    } else if (left > yield_time) {
      std::this_thread::yield();
    }
  }
}

}  // namespace cagtp::experiments::mix
