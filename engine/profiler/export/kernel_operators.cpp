#include "engine/profiler/export/kernel_operators.hpp"

#include <algorithm>
#include <map>
#include <tuple>
#include <unordered_map>
#include <utility>
#include <vector>

#include "engine/profiler/detail/operators.hpp"
#include "engine/profiler/keys.hpp"
#include "engine/trace/argument_names.hpp"
#include "engine/trace/categories.hpp"

namespace cagtp::trace::detail {
namespace {

/// The name of the innermost operator around each call, by its launch key.
std::unordered_map<std::uint64_t, std::uint32_t> operators_by_call(std::vector<const Span*> told) {
  // An operator holds a call that starts with it, and the longer of two operators the shorter.
  std::ranges::sort(told, [](const Span* a, const Span* b) {
    return std::tuple{a->started, a->category == Span::Category::api, b->ended} <
           std::tuple{b->started, b->category == Span::Category::api, a->ended};
  });
  std::unordered_map<std::uint64_t, std::uint32_t> by_call;
  std::map<std::pair<std::uint16_t, std::uint32_t>, std::vector<const Span*>> open_by_thread;
  for (const Span* span : told) {
    std::vector<const Span*>& open = open_by_thread[{span->process, span->lane}];
    while (!open.empty() && open.back()->ended <= span->started) {
      open.pop_back();
    }
    if (span->category != Span::Category::api) {
      open.push_back(span);
    } else if (!open.empty()) {
      by_call.try_emplace(launch_key(*span), open.back()->name);
    }
  }
  return by_call;
}

}  // namespace

bool tells_operator(const Span& span, const Arguments& arguments) {
  return span.category == Span::Category::api ? span.correlation != 0
                                              : !on_device(span.category) && is_operator(arguments);
}

void name_operators(std::span<Span> spans, std::span<const Span> others, const Names& names,
                    ArgumentLists& lists) {
  std::vector<const Span*> told;
  for (const std::span<const Span> part : {std::span<const Span>{spans}, others}) {
    for (const Span& span : part) {
      if (tells_operator(span, lists[span.arguments])) {
        told.push_back(&span);
      }
    }
  }
  const auto by_call = operators_by_call(std::move(told));
  std::map<std::pair<std::uint32_t, std::uint32_t>, std::uint32_t> extended;  // by list and name
  for (Span& span : spans) {
    const auto found =
        span.category == Span::Category::kernel ? by_call.find(launch_key(span)) : by_call.end();
    if (found == by_call.end()) {
      continue;
    }
    const auto [entry, fresh] = extended.try_emplace({span.arguments, found->second});
    if (fresh) {
      Arguments arguments = lists[span.arguments];
      if (std::ranges::count(arguments, argument::operator_name, &Argument::name) == 0) {
        arguments.push_back({argument::operator_name, std::string{names[found->second]}});
      }
      entry->second = lists.number(arguments);
    }
    span.arguments = entry->second;
  }
}

}  // namespace cagtp::trace::detail
