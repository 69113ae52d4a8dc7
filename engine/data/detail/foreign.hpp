#pragma once

#include <string_view>

namespace cagtp::data::detail {

/// For a file that begins so, and is in a known format that is not read: the format's name and the
/// way out, as they follow the file's name in a message. Otherwise empty.
std::string_view foreign_format(std::string_view first_bytes);

}  // namespace cagtp::data::detail
