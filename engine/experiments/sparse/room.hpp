#pragma once

#include <string>

#include "engine/runtime/device.hpp"

namespace cagtp::experiments::sparse {

/// What some work will take. Reals, because the sizes that are refused can overflow an integer.
struct Needs {
  std::string what;  // the work, with its sizes
  double indices;    // the most of any one array
  double device_bytes;
  double host_bytes;  // for making the input and checking the result
};

/// Throws InputError, with both sizes, if the work does not fit the device or the host.
void require_room(const Device& device, const Needs& needs);

}  // namespace cagtp::experiments::sparse
