#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <string>

#include "engine/runtime/device.hpp"

/// Work that is too large is refused with InputError, which gives what it needs and what there is.
namespace cagtp {

/// All of it, or the container's limit. Linux grants more, and kills the process that then uses it.
std::uint64_t host_memory();

/// What some work will take. Reals, because the sizes that are refused can overflow an integer.
struct Needs {
  std::string what;  // the work, with its sizes
  double indices;    // the most of any one array
  double device_bytes;
  double host_bytes;  // for making the input and checking the result
};

/// For work whose input takes long to make: asks beforehand.
void require_memory(const Device& device, const Needs& needs);

/// For buffers of about `bytes` in all that `allocate` makes at once. It does not ask a GPU first,
/// whose free memory leaves out the released buffers that an open pool keeps for reuse.
void allocate_or_refuse(const Device& device, std::size_t bytes, const std::string& what,
                        const std::function<void()>& allocate);

}  // namespace cagtp
