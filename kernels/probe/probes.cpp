#include "kernels/probe/probes.hpp"

#include <chrono>

namespace cagtp::kernels {

void spin_on_cpu(std::uint32_t nanoseconds) {
  if (nanoseconds > 0) {
    const auto end = std::chrono::steady_clock::now() + std::chrono::nanoseconds{nanoseconds};
    while (std::chrono::steady_clock::now() < end) {
    }
  }
}

}  // namespace cagtp::kernels
