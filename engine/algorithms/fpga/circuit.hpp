#pragma once

#include <array>
#include <cstdint>
#include <memory>
#include <string>

/// The accelerator's RTL as Verilator runs it, a clock cycle at a time.
namespace cagtp::fpga {

inline constexpr auto simulator_id = "fpga-sim";

/// The parameters of kernels/fpga/cube_cnn.v.
struct Width {
  int filter_lanes;
  int dense_lanes;
  [[nodiscard]] constexpr int multipliers() const { return 9 * filter_lanes + dense_lanes + 1; }
};

/// Those that are simulated; CMakeLists.txt lists the same.
inline constexpr std::array<Width, 3> widths{{{4, 10}, {10, 25}, {20, 50}}};

inline constexpr std::array stage_names{"band window", "convolution", "tanh",        "max-pool",
                                        "dense",       "dense tanh",  "class scores"};

struct Inputs {
  bool reset = false;
  bool model_valid = false;
  std::uint64_t model = 0;
  bool band_valid = false;
  bool band_last = false;
  const std::int8_t* band = nullptr;  // a value per neighbour
  bool score_ready = false;
};

/// Bit n of a mask belongs to stage n.
struct Outputs {
  bool band_ready;
  bool score_last;
  std::uint8_t sends;
  std::uint8_t works;
  std::uint8_t stalls;
  std::array<std::int32_t, stage_names.size()> values;  // what each stage but the first sends
};

class Circuit {
 public:
  virtual ~Circuit() = default;
  /// Applies the inputs, and returns the outputs as they are just before the rising edge.
  virtual Outputs cycle(const Inputs& inputs) = 0;
};

/// Why this build cannot simulate; empty if it can.
std::string no_simulator_reason();

/// Registers and memories start with random contents. Throws InputError without a simulator.
std::unique_ptr<Circuit> make_circuit(Width width);

}  // namespace cagtp::fpga
