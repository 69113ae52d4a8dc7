#include "engine/algorithms/fpga/circuit.hpp"
#include "engine/base/errors.hpp"

namespace cagtp::fpga {

std::string no_simulator_reason() {
  return "This cagtp was built without Verilator, so it cannot simulate the FPGA. Install the "
         "verilator package and build again.";
}

std::unique_ptr<Circuit> make_circuit(Width /*width*/) { throw InputError{no_simulator_reason()}; }

}  // namespace cagtp::fpga
