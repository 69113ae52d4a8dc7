#pragma once

#include <string>
#include <vector>

#include "engine/runtime/buffer.hpp"
#include "kernels/text/match.hpp"

namespace cagtp::experiments::matching {

/// The automaton of some patterns, on a device. Throws InputError if its table is too large.
class DeviceAutomaton {
 public:
  DeviceAutomaton(const Device& device, const std::vector<std::string>& patterns);

  [[nodiscard]] const kernels::match::Automaton* get() const { return automaton_.data(); }

 private:
  Buffer<std::uint32_t> next_;
  Buffer<kernels::match::Automaton::Ending> endings_;
  Buffer<kernels::match::Automaton> automaton_;
};

}  // namespace cagtp::experiments::matching
