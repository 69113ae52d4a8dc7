#pragma once

#include <bit>
#include <concepts>
#include <string>
#include <string_view>

#include "engine/base/errors.hpp"

/// Little-endian integers in strings of bytes.
namespace cagtp::trace::detail {

static_assert(std::endian::native == std::endian::little, "as is every host that CUDA supports");

[[noreturn]] inline void damaged(const std::string& how) {
  throw InputError("The trace is damaged: " + how + ". Copy or record it again.");
}

template <std::unsigned_integral T>
void put(std::string& out, T value) {
  out.append(reinterpret_cast<const char*>(&value), sizeof value);
}

/// Removes the first `size` bytes from `in`, and returns them.
inline std::string_view take_bytes(std::string_view& in, std::size_t size) {
  if (size > in.size()) {
    damaged("an event is shorter than it says");
  }
  const std::string_view taken = in.substr(0, size);
  in.remove_prefix(size);
  return taken;
}

template <std::unsigned_integral T>
T take(std::string_view& in) {
  T value = 0;
  take_bytes(in, sizeof value).copy(reinterpret_cast<char*>(&value), sizeof value);
  return value;
}

}  // namespace cagtp::trace::detail
