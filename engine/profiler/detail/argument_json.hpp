#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "engine/trace/events.hpp"

/// A span's arguments as our exports write them, and as the import reads them back.
namespace cagtp::trace::detail {

/// Its name, with a prefix if a field of the span is exported under the same one.
std::string exported_key(Span::Category category, const std::string& name);

/// The name of the argument that has this key. Nothing for a field of the span.
std::optional<std::string_view> argument_name(Span::Category category, std::string_view key);

/// A real always has a point or an exponent.
std::string json_value(const Argument::Value& value);

/// The members of a JSON object, without its braces.
std::string json_members(Span::Category category, const Arguments& arguments);

/// What json_members wrote as something other than a string. Any other JSON stays text.
Argument::Value unquoted_value(std::string_view json);

}  // namespace cagtp::trace::detail
