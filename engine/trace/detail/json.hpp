#pragma once

#include <cstddef>
#include <stdexcept>
#include <string>
#include <string_view>

#include "engine/trace/events.hpp"
#include "engine/trace/protocol/requests.hpp"

/// Events and requests as JSON, less their records and pixels. Missing fields keep the values that
/// they had, and unknown ones are ignored.
namespace cagtp::trace::detail {

inline constexpr std::size_t max_json_depth = 32;

/// Its text is a clause for the caller's message: `"rows" is not a whole number`.
class BadJson : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

/// A name that no value of an enumeration has. It may come from a later version.
class UnknownValue : public BadJson {
 public:
  using BadJson::BadJson;
};

/// Throws BadJson past the limits on nesting and on lists and objects, before any is built.
void check_structure(std::string_view text);

std::string to_json(const Event& event);
std::string to_json(const Request& request);

/// Fills the alternative that `event` holds. An item of a list that has an UnknownValue is left
/// out.
void from_json(std::string_view text, Event& event);
void from_json(std::string_view text, Request& request);

/// A JSON string. Bytes that are not UTF-8 become U+FFFD.
std::string json_string(std::string_view text);

}  // namespace cagtp::trace::detail
