#pragma once

#include <algorithm>
#include <string>
#include <string_view>

#include "engine/trace/events.hpp"

namespace cagtp::trace::detail {

/// The argument that keeps the category which another program gave a span of the host.
inline constexpr std::string_view category_argument = "category";
/// PyTorch's category for its operators.
inline constexpr std::string_view operator_category = "cpu_op";

/// Empty unless there is such an argument, and it is text.
inline std::string_view text_argument(const Arguments& arguments, std::string_view name) {
  const auto found = std::ranges::find(arguments, name, &Argument::name);
  const auto* text = found != arguments.end() ? std::get_if<std::string>(&found->value) : nullptr;
  return text != nullptr ? *text : std::string_view{};
}

inline bool is_operator(const Arguments& arguments) {
  const std::string_view category = text_argument(arguments, category_argument);
  return category == operator_category || category == "Operator";
}

}  // namespace cagtp::trace::detail
