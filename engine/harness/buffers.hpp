#pragma once

#include <cstddef>
#include <vector>

#include "engine/runtime/buffer.hpp"

namespace cagtp {

template <class T>
std::vector<T> part_of(const Buffer<T>& buffer, std::size_t first, std::size_t size) {
  std::vector<T> values(size);
  buffer.read(values, first);
  return values;
}

/// Makes a buffer at least that large. What it held may be lost.
template <class T>
void ensure_size(const Device& device, Buffer<T>& buffer, std::size_t size) {
  if (buffer.size() < size) {
    buffer = {};
    buffer = {device, size};
  }
}

}  // namespace cagtp
