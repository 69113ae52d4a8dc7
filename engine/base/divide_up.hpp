#pragma once

#include <cstddef>

namespace cagtp {

constexpr std::size_t divide_up(std::size_t value, std::size_t unit) {
  return (value + unit - 1) / unit;
}

}  // namespace cagtp
