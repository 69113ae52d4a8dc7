#pragma once

/// The host's spans in which it passes on tasks that cannot stay in the device queue.
namespace cagtp::relay {

inline constexpr const char* large_children = "relay large children";
inline constexpr const char* overflow = "relay the queue's overflow";

}  // namespace cagtp::relay
