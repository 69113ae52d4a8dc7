#pragma once

#include <algorithm>
#include <string>
#include <string_view>

#include "engine/base/text.hpp"
#include "engine/profiler/detail/operators.hpp"
#include "engine/trace/events.hpp"

/// Which spans are communication among the ranks of a job, and which of them belong together.
namespace cagtp::trace {

/// PyTorch names the ranks that take part in a kernel of NCCL in this argument.
inline constexpr std::string_view group_argument = "Process Group Ranks";

/// A kernel of NCCL or RCCL, or on the host an operation of gloo or one of MPI that all ranks
/// must have joined before any leaves it.
inline bool is_communication(Span::Category category, std::string_view name) {
  if (category != Span::Category::kernel) {
    return name.starts_with("gloo:") || name.starts_with("MPI_All") || name == "MPI_Barrier";
  }
  const std::string lower = lowercase(name);
  return lower.find("nccl") != std::string::npos || lower.starts_with("rccl");
}

/// Equal for the calls of one collective on all of its ranks. In NVTX, PyTorch adds ", op_id = 7".
inline std::string collective_key(std::string_view name, const Arguments& arguments) {
  return std::string{name.substr(0, std::min(name.find('('), name.find(", op_id")))}
      .append(1, '\n')
      .append(detail::text_argument(arguments, group_argument));
}

}  // namespace cagtp::trace
