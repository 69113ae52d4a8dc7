#pragma once

#include <string>
#include <vector>

#include "engine/algorithms/fpga/synthesis.hpp"
#include "engine/trace/events.hpp"

namespace cagtp::fpga {

struct Design {
  Width width;
  Resources resources;
  double cycles_per_pixel;  // simulated, with the pipeline full
  double busy_share;
};

struct MeasuredRate {
  std::string device;
  std::string name;
  double pixels_per_second;
};

struct Sweep {
  std::vector<Design> designs;
  std::vector<MeasuredRate> rates;
};

/// The scene that the cycles and rates are for; the hardware is the same for all.
struct SweepOptions {
  int bands = 200;
  int classes = 16;
  double megahertz = 100;
};

/// Synthesises and simulates every width, and times the float network on this machine's devices.
/// Sends all that as a table and two plots.
Sweep sweep_widths(const SweepOptions& options, trace::Sink& sink, Interrupt& interrupt);

}  // namespace cagtp::fpga
