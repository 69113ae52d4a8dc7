#pragma once

#include <cstdint>

/// Fields that we add to Perfetto's TrackDescriptor, and that its viewers pass over.
namespace cagtp::trace::detail::perfetto_notes {

/// Repeated. Each is the `args` of a metadata event of our Chrome JSON.
inline constexpr std::uint32_t metadata = 9901;
/// Of a process: the trace's time that the timestamp 0 stands for.
inline constexpr std::uint32_t origin = 9902;
/// Of a counter that follows from the slices.
inline constexpr std::uint32_t derived = 9903;

}  // namespace cagtp::trace::detail::perfetto_notes
