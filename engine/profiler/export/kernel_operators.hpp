#pragma once

#include <span>

#include "engine/profiler/argument_lists.hpp"
#include "engine/profiler/detail/names.hpp"

namespace cagtp::trace::detail {

/// Whether a span can tell a kernel's operator: an API call, or an operator.
bool tells_operator(const Span& span, const Arguments& arguments);

/// Gives each kernel of `spans` that has no argument `operator` the innermost operator around its
/// call, as the sums by operator do. Calls and operators may also be among `others`.
void name_operators(std::span<Span> spans, std::span<const Span> others, const Names& names,
                    ArgumentLists& lists);

}  // namespace cagtp::trace::detail
