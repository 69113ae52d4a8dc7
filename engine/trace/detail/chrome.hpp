#pragma once

#include <functional>
#include <string_view>

#include "engine/trace/export.hpp"

namespace cagtp::trace::detail {

/// Hands `write` the trace as Chrome JSON, a block at a time.
void write_chrome_json(const EventSource& source,
                       const std::function<void(std::string_view)>& write);

}  // namespace cagtp::trace::detail
