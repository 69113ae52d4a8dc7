#pragma once

#include <cstdint>
#include <map>
#include <string>

#include "engine/algorithms/fpga/circuit.hpp"
#include "engine/harness/interrupt.hpp"

namespace cagtp::fpga {

/// Of a Xilinx 7-series part, before placement.
struct Resources {
  std::uint64_t luts = 0;  // those that serve as memory included
  std::uint64_t flip_flops = 0;
  std::uint64_t dsps = 0;
  double block_rams = 0;  // of 36 Kb

  [[nodiscard]] bool fit(const Resources& part) const {
    return luts <= part.luts && flip_flops <= part.flip_flops && dsps <= part.dsps &&
           block_rams <= part.block_rams;
  }
};

inline constexpr Resources zynq_7020{53'200, 106'400, 220, 140};

/// Adds up Yosys's cells. Throws Error for a cell that it does not know, rather than leave it out.
Resources resources_of(const std::map<std::string, std::uint64_t>& cells);

/// Runs `yosys` on the Verilog that is compiled into this program. Throws InputError if it is not
/// installed, Error if it fails, and Cancelled.
Resources synthesise(Width width, const Interrupt& interrupt);

}  // namespace cagtp::fpga
