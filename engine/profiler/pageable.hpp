#pragma once

#include <cstdint>
#include <string_view>

#include "engine/profiler/detail/operators.hpp"
#include "engine/trace/argument_names.hpp"

/// Which copies touch host memory that is not pinned.
namespace cagtp::trace {

enum class Pageable : std::uint8_t { no, source, destination };

/// `no` also where the trace does not tell. PyTorch tells by the copy's name:
/// "Memcpy HtoD (Pageable -> Device)".
inline Pageable pageable_side(std::string_view name, const Arguments& arguments) {
  const std::string_view stated = detail::text_argument(arguments, argument::pageable);
  if (stated == argument::pageable_source || name.find("(Pageable -> ") != std::string_view::npos) {
    return Pageable::source;
  }
  return stated == argument::pageable_destination || name.ends_with(" -> Pageable)")
             ? Pageable::destination
             : Pageable::no;
}

inline constexpr const char* pageable_note =
    "The driver passes such a copy through a buffer of its own, which is slower and can hold up "
    "the host. Pin the memory, with cudaMallocHost or PyTorch's pin_memory.";

}  // namespace cagtp::trace
