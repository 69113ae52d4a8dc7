#pragma once

#include <memory>
#include <string>
#include <vector>

#include "engine/trace/events.hpp"

namespace cagtp::trace::detail {

/// Why a kernel was launched, as far as the trace's own ranges cannot tell.
struct Origin {
  std::string operator_name;
  std::string ranges;
  std::string python;
  std::vector<void*> native;

  void describe(const std::string& kernel, Arguments& arguments) const;
};

using OriginPtr = std::shared_ptr<const Origin>;

/// Of a launch that the calling thread is making. Null without --stacks.
OriginPtr launch_origin();

/// Ranges that began earlier are no part of the graph that is captured from now on.
void note_graph_begins();
/// Of a kernel that the calling thread is adding to a graph.
OriginPtr node_origin();

}  // namespace cagtp::trace::detail
