#pragma once

namespace cagtp {

/// The host's span in which it passes on tasks that the device queue has no room for.
inline constexpr const char* overflow_span = "relay the queue's overflow";

}  // namespace cagtp
