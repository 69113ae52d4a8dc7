#include "engine/experiments/fpga/device.hpp"

#include "engine/experiments/fpga/circuit.hpp"
#include "engine/trace/errors.hpp"

namespace cagtp::experiments::fpga {

Device simulator() {
  if (const std::string reason = no_simulator_reason(); !reason.empty()) {
    throw InputError{reason};
  }
  Processor host = cpu().processors().front();
  host.id = simulator_id;
  host.name = "Simulated FPGA, fed by the CPU";
  return Device{{host}};
}

}  // namespace cagtp::experiments::fpga
