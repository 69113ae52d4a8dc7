#pragma once

#include <cstdint>
#include <filesystem>
#include <functional>
#include <string_view>

#include "engine/base/errors.hpp"
#include "engine/trace/events.hpp"

namespace cagtp::trace::detail {

/// A file's next bytes, valid until the next call. Empty at its end.
using NextBlock = std::function<std::string_view()>;

InputError unreadable(const std::filesystem::path& path, std::string_view why);

/// Decodes a .cagtp stream. Returns the number of bytes after its last whole frame.
std::uint64_t read_stream(const std::filesystem::path& path, const NextBlock& next_block,
                          const std::function<void(Event)>& consume);

}  // namespace cagtp::trace::detail
