#pragma once

#include <string>
#include <string_view>

#include "engine/base/text.hpp"
#include "engine/profiler/detail/operators.hpp"
#include "engine/trace/events.hpp"

/// Which spans are communication among the ranks of a job, and which of them belong together.
namespace cagtp::trace {

/// PyTorch names the ranks that take part in a kernel of NCCL in this argument.
inline constexpr std::string_view group_argument = "Process Group Ranks";

/// A kernel of NCCL or RCCL, or an operation of gloo on the host.
inline bool is_communication(Span::Category category, std::string_view name) {
  if (category != Span::Category::kernel) {
    return name.starts_with("gloo:");
  }
  const std::string lower = lowercase(name);
  return lower.find("nccl") != std::string::npos || lower.starts_with("rccl");
}

/// Equal for the calls of one collective on all of its ranks.
inline std::string collective_key(std::string_view name, const Arguments& arguments) {
  return std::string{name.substr(0, name.find('('))}.append(1, '\n').append(
      detail::text_argument(arguments, group_argument));
}

}  // namespace cagtp::trace
