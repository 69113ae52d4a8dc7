#include "engine/profiler/record/inject/origin.hpp"

#include <atomic>

#include <unistd.h>

#include "engine/profiler/record/inject/agent.hpp"
#include "engine/profiler/record/inject/stacks.hpp"
#include "engine/trace/argument_names.hpp"

namespace cagtp::trace::detail {
namespace {

std::atomic<Time> graph_began{0};

void with_own_ranges(const auto& visit) {
  OpenRanges& ranges = Agent::get().ranges;
  const auto thread = static_cast<std::uint32_t>(gettid());
  const std::scoped_lock lock(ranges.mutex);
  for (auto at = ranges.pushed.lower_bound({thread, nullptr});
       at != ranges.pushed.end() && at->first.first == thread; ++at) {
    for (const OpenRanges::Range& range : at->second) {
      visit(range);
    }
  }
}

Origin stack_here() {
  if (!Agent::get().options.stacks) {
    return {};
  }
  if (!follows_python()) {
    return {.native = native_stack()};
  }
  Origin origin{.python = python_stack()};
  // A backward operator runs on a thread without Python, and has its forward operator's number.
  with_own_ranges([&](const OpenRanges::Range& range) {
    if (origin.python.empty() && range.sequence >= 0) {
      origin.python = Agent::get().ranges.forward_stack(range.sequence);
    }
  });
  return origin;
}

}  // namespace

void Origin::describe(const std::string& kernel, Arguments& arguments) const {
  std::string stack = native.empty() ? python : native_stack_text(native);
  // <<<>>> calls a function of the kernel's own name.
  const std::size_t line_end = stack.find('\n');
  const std::string_view first = std::string_view{stack}.substr(0, line_end);
  const std::string_view function = first.substr(first.find(' ') + 1);
  const std::string_view bare = std::string_view{kernel}.substr(0, kernel.find('<'));
  if (!native.empty() && line_end != std::string::npos &&
      bare.ends_with(function.substr(0, function.find('<')))) {
    stack.erase(0, line_end + 1);
  }
  const auto add = [&](const char* name, const std::string& text) {
    if (!text.empty()) {
      arguments.push_back({name, text});
    }
  };
  add(argument::operator_name, operator_name);
  add(argument::ranges, ranges);
  add(argument::stack, stack);
}

OriginPtr launch_origin() {
  return Agent::get().options.stacks ? std::make_shared<Origin>(stack_here()) : nullptr;
}

void note_graph_begins() { graph_began = now(); }

OriginPtr node_origin() {
  Origin origin = stack_here();
  with_own_ranges([&](const OpenRanges::Range& range) {
    if (range.is_operator) {
      origin.operator_name = range.name;
    } else if (range.span.started >= graph_began) {
      origin.ranges += (origin.ranges.empty() ? "" : "\n") + range.name;
    }
  });
  return std::make_shared<Origin>(std::move(origin));
}

}  // namespace cagtp::trace::detail
