#pragma once

#include <cstdint>
#include <string_view>

#include "engine/profiler/detail/operators.hpp"

/// Which copies touch host memory that is not pinned.
namespace cagtp::trace {

/// The argument of a copy that says which of its sides is pageable, and its values.
inline constexpr const char* pageable_argument = "pageable";
inline constexpr const char* pageable_source = "source";
inline constexpr const char* pageable_destination = "destination";

enum class Pageable : std::uint8_t { no, source, destination };

/// `no` also where the trace does not tell. PyTorch tells by the copy's name:
/// "Memcpy HtoD (Pageable -> Device)".
inline Pageable pageable_side(std::string_view name, const Arguments& arguments) {
  const std::string_view stated = detail::text_argument(arguments, pageable_argument);
  if (stated == pageable_source || name.find("(Pageable -> ") != std::string_view::npos) {
    return Pageable::source;
  }
  return stated == pageable_destination || name.ends_with(" -> Pageable)") ? Pageable::destination
                                                                           : Pageable::no;
}

inline constexpr const char* pageable_note =
    "The driver passes such a copy through a buffer of its own, which is slower and can hold up "
    "the host. Pin the memory, with cudaMallocHost or PyTorch's pin_memory.";

}  // namespace cagtp::trace
