#include "engine/profiler/detail/argument_json.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <limits>

#include <fmt/core.h>

#include "engine/base/text.hpp"
#include "engine/trace/categories.hpp"
#include "engine/trace/detail/json.hpp"

namespace cagtp::trace::detail {
namespace {

constexpr std::string_view key_prefix = "argument ";

bool is_field(Span::Category category, std::string_view key) {
  return key == "correlation" || (!key.empty() && key == info_of(category).amount);
}

/// PyTorch writes these two as lists, and the tools that read its traces expect that.
bool is_launch_shape(std::string_view name, std::string_view text) {
  if (name != "grid" && name != "block") {
    return false;
  }
  std::array<std::uint64_t, 3> sides{};
  const char* at = text.data();
  const char* const end = at + text.size();
  for (std::uint64_t& side : sides) {
    at = std::find_if(at, end, [](char letter) { return letter >= '0' && letter <= '9'; });
    at = std::from_chars(at, end, side).ptr;
  }
  return text == fmt::format("[{}, {}, {}]", sides[0], sides[1], sides[2]);
}

std::string json_of(std::int64_t integer) { return std::to_string(integer); }
std::string json_of(const std::string& text) { return json_string(text); }

/// JSON has no NaN or infinity, and a bare string would come back as text.
std::string json_of(double real) {
  if (!std::isfinite(real)) {
    return fmt::format(R"({{"real":"{}"}})", std::isnan(real) ? "nan" : real > 0 ? "inf" : "-inf");
  }
  const std::string digits = fmt::format("{}", real);
  return digits.find_first_of(".e") == std::string::npos ? digits + ".0" : digits;
}

}  // namespace

std::string exported_key(Span::Category category, const std::string& name) {
  return is_field(category, name) || name.starts_with(key_prefix) ? std::string{key_prefix} + name
                                                                  : name;
}

std::optional<std::string_view> argument_name(Span::Category category, std::string_view key) {
  if (is_field(category, key)) {
    return std::nullopt;
  }
  return key.substr(key.starts_with(key_prefix) ? key_prefix.size() : 0);
}

std::string json_value(const Argument::Value& value) {
  return std::visit([](const auto& held) { return json_of(held); }, value);
}

std::string json_members(Span::Category category, const Arguments& arguments) {
  std::string members;
  for (const auto& [name, value] : arguments) {
    const auto* text = std::get_if<std::string>(&value);
    members += fmt::format(
        "{}{}:{}", members.empty() ? "" : ",", json_string(exported_key(category, name)),
        text != nullptr && is_launch_shape(name, *text) ? *text : json_value(value));
  }
  return members;
}

Argument::Value unquoted_value(std::string_view json) {
  if (const auto integer = parse<std::int64_t>(json)) {
    return *integer;
  }
  if (const auto real = parse<double>(json)) {
    return *real;
  }
  using Limits = std::numeric_limits<double>;
  for (const double odd : {Limits::quiet_NaN(), Limits::infinity(), -Limits::infinity()}) {
    if (json == json_of(odd)) {
      return odd;
    }
  }
  return std::string{json};
}

}  // namespace cagtp::trace::detail
