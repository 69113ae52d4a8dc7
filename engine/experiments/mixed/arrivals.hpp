#pragma once

#include <cstdint>
#include <vector>

#include "engine/harness/interrupt.hpp"
#include "engine/trace/records.hpp"

namespace cagtp::experiments::mix {

struct Arrival {
  std::size_t job;
  trace::Time due;  // after the first
};

/// All jobs in random order, as a Poisson process of that many a second; with rate 0, all at once.
std::vector<Arrival> draw_arrivals(std::size_t jobs, double rate, std::uint64_t seed);

/// Returns within a microsecond or so of `time`, or soon after an interrupt.
void wait_until(trace::Time time, const Interrupt& interrupt);

}  // namespace cagtp::experiments::mix
