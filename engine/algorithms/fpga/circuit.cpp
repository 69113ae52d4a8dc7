#include "engine/algorithms/fpga/circuit.hpp"

#include <cstring>

#include <Vprobe10.h>
#include <Vprobe20.h>
#include <Vprobe4.h>

#include "engine/base/errors.hpp"

namespace cagtp::fpga {
namespace {

/// A design that relies on what its registers hold at power-on then gives wrong results.
std::unique_ptr<VerilatedContext> random_context() {
  auto context = std::make_unique<VerilatedContext>();
  context->randReset(2);
  context->randSeed(1);
  return context;
}

template <class Model>
class VerilatedCircuit final : public Circuit {
 public:
  Outputs cycle(const Inputs& inputs) override {
    top_.aresetn = inputs.reset ? 0 : 1;
    top_.s_axis_model_tvalid = inputs.model_valid ? 1 : 0;
    top_.s_axis_model_tdata = inputs.model;
    top_.s_axis_tvalid = inputs.band_valid ? 1 : 0;
    top_.s_axis_tlast = inputs.band_last ? 1 : 0;
    top_.m_axis_tready = inputs.score_ready ? 1 : 0;
    if (inputs.band != nullptr) {
      top_.s_axis_tdata[2] = 0;
      std::memcpy(top_.s_axis_tdata.data(), inputs.band, 9);
    }
    top_.aclk = 0;
    top_.eval();
    const auto word = [](std::uint32_t bits) { return static_cast<std::int32_t>(bits); };
    const auto byte = [](std::uint8_t bits) { return std::int32_t{bits} - 2 * (bits & 0x80); };
    const Outputs outputs{top_.s_axis_tready != 0,
                          top_.m_axis_tlast != 0,
                          top_.sends,
                          top_.works,
                          top_.stalls,
                          {0, word(top_.filtered), byte(top_.activated), byte(top_.pooled),
                           word(top_.summed), byte(top_.features), word(top_.m_axis_tdata)}};
    top_.aclk = 1;
    top_.eval();
    return outputs;
  }

 private:
  std::unique_ptr<VerilatedContext> context_ = random_context();
  Model top_{context_.get()};
};

}  // namespace

std::string no_simulator_reason() { return {}; }

std::unique_ptr<Circuit> make_circuit(Width width) {
  switch (width.filter_lanes) {
    case 4:
      return std::make_unique<VerilatedCircuit<Vprobe4>>();
    case 10:
      return std::make_unique<VerilatedCircuit<Vprobe10>>();
    case 20:
      return std::make_unique<VerilatedCircuit<Vprobe20>>();
    default:
      throw InputError{"No accelerator of that width was built."};
  }
}

}  // namespace cagtp::fpga
