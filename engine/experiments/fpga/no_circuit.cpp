#include "engine/experiments/fpga/circuit.hpp"
#include "engine/trace/errors.hpp"

namespace cagtp::experiments::fpga {

std::string no_simulator_reason() {
  return "This cagtp was built without Verilator, so it cannot simulate the FPGA. Install the "
         "verilator package and build again.";
}

std::unique_ptr<Circuit> make_circuit(Width /*width*/) { throw InputError{no_simulator_reason()}; }

}  // namespace cagtp::experiments::fpga
