#pragma once

#include <algorithm>
#include <optional>
#include <string>
#include <string_view>

#include "engine/trace/events.hpp"

namespace cagtp::trace::detail {

/// The argument that keeps the category which another program gave a span of the host.
inline constexpr std::string_view category_argument = "category";
/// PyTorch's category for its operators.
inline constexpr std::string_view operator_category = "cpu_op";
/// How the names of the threads begin on which PyTorch runs backward passes.
inline constexpr std::string_view backward_thread = "pt_autograd";

/// A recording has a range of this category, on this lane, for each part that it captured.
inline constexpr std::string_view capture_category = "capture";
inline constexpr std::uint32_t capture_lane = 0xFFFF'3000;

inline Arguments capture_arguments() {
  return {{std::string{category_argument}, std::string{capture_category}}};
}

/// Empty unless there is such an argument, and it is text.
inline std::string_view text_argument(const Arguments& arguments, std::string_view name) {
  const auto found = std::ranges::find(arguments, name, &Argument::name);
  const auto* text = found != arguments.end() ? std::get_if<std::string>(&found->value) : nullptr;
  return text != nullptr ? *text : std::string_view{};
}

inline std::optional<std::int64_t> integer_argument(const Arguments& arguments,
                                                    std::string_view name) {
  const auto found = std::ranges::find(arguments, name, &Argument::name);
  const auto* number =
      found != arguments.end() ? std::get_if<std::int64_t>(&found->value) : nullptr;
  return number != nullptr ? std::optional{*number} : std::nullopt;
}

inline bool is_capture(const Arguments& arguments) {
  return text_argument(arguments, category_argument) == capture_category;
}

inline bool is_operator(const Arguments& arguments) {
  const std::string_view category = text_argument(arguments, category_argument);
  return category == operator_category || category == "Operator";
}

}  // namespace cagtp::trace::detail
