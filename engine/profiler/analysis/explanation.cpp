#include "engine/profiler/analysis/explanation.hpp"

#include <fmt/core.h>

#include "engine/base/units.hpp"
#include "engine/profiler/analysis/wording.hpp"
#include "engine/profiler/detail/operators.hpp"
#include "engine/trace/argument_names.hpp"

namespace cagtp::trace {
namespace {

/// The host's spans that lie around the start of a call, from the outermost.
std::vector<const Span*> spans_around(const RunIndex& run, const Span& call) {
  std::vector<const Span*> around;
  for (const auto& [key, rows] : run.tracks()) {
    if (on_device(key.category) || key.category == Span::Category::api || key.lane != call.lane ||
        key.process != call.process) {
      continue;
    }
    for (const Lane<Span>& row : rows) {
      if (const Span* span = row.nearest(call.started, 0)) {
        around.push_back(span);
      }
    }
  }
  std::ranges::sort(around, std::greater{},
                    [](const Span* span) { return span->ended - span->started; });
  return around;
}

}  // namespace

std::string line_of(const RunIndex& run, const Span& kernel) {
  const std::string_view stack =
      detail::text_argument(run.arguments()[kernel.arguments], argument::stack);
  return std::string{stack.substr(0, stack.find_first_of(" \n"))};
}

KernelOrigin origin_of(const RunIndex& run, const Span& kernel) {
  const Arguments& arguments = run.arguments()[kernel.arguments];
  const std::string_view captured = detail::text_argument(arguments, argument::ranges);
  KernelOrigin origin{std::string{detail::text_argument(arguments, argument::operator_name)},
                      std::string{captured.substr(captured.rfind('\n') + 1)}, line_of(run, kernel)};
  const bool of_node = !origin.operator_name.empty();
  for (const Span& call :
       kernel.category == Span::Category::api ? std::vector{kernel} : correlated(run, kernel, 1)) {
    for (const Span* span : spans_around(run, call)) {
      if (!detail::is_operator(run.arguments()[span->arguments])) {
        origin.range = captured.empty() && span->category == Span::Category::range
                           ? run.name_of(*span)
                           : origin.range;
      } else if (!of_node && !origin.operator_name.starts_with("aten::")) {
        origin.operator_name = run.name_of(*span);
      }
    }
  }
  return origin;
}

std::string spread_text(const BlockSpread& spread) {
  const auto counted = [](std::uint64_t count, const char* noun) {
    return fmt::format("{} {}{}", units::count(count), noun, count == 1 ? "" : "s");
  };
  const std::string blocks = counted(spread.blocks, "block") + " on " + counted(spread.sms, "SM");
  const std::string duration = time_text(spread.duration, false);
  if (spread.sms_used < spread.sms) {
    return fmt::format("{}; {} idle for all {}.", blocks,
                       counted(spread.sms - spread.sms_used, "SM"), duration);
  }
  return fmt::format("{}{}; the tail takes {} of {}.", blocks,
                     spread.waves > 1 ? fmt::format(", in {:.2f} waves", spread.waves) : "",
                     time_text(spread.tail, false), duration);
}

std::string origin_text(const KernelOrigin& origin) {
  const std::string& place = origin.line.empty() ? origin.range : origin.line;
  if (origin.operator_name.empty()) {
    return place.empty() ? "" : fmt::format("Launched in {}.", short_name(place));
  }
  // One line of a model serves all its layers.
  const bool has_module = !origin.line.empty() && origin.range.starts_with("nn.Module: ");
  return fmt::format("Launched by {}{}{}.", short_name(origin.operator_name),
                     place.empty() ? "" : ", in " + short_name(place),
                     has_module ? ", within " + short_name(origin.range) : "");
}

}  // namespace cagtp::trace
