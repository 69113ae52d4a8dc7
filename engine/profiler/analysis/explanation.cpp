#include "engine/profiler/analysis/explanation.hpp"

#include <unordered_map>

#include <fmt/core.h>

#include "engine/base/units.hpp"
#include "engine/profiler/analysis/parts.hpp"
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

/// `call` is null if the trace lacks it.
KernelOrigin origin_by(const RunIndex& run, const Span& kernel, const Span* call) {
  const Arguments& arguments = run.arguments()[kernel.arguments];
  const std::string_view captured = detail::text_argument(arguments, argument::ranges);
  const std::string_view stated = detail::text_argument(arguments, argument::operator_name);
  KernelOrigin origin{"", std::string{captured.substr(captured.rfind('\n') + 1)},
                      line_of(run, kernel)};
  bool stated_is_around = false;
  for (const Span* span : call != nullptr ? spans_around(run, *call) : std::vector<const Span*>{}) {
    const std::string& name = run.name_of(*span);
    if (detail::is_operator(run.arguments()[span->arguments])) {
      stated_is_around = stated_is_around || name == stated;
      origin.operator_name =
          origin.operator_name.starts_with("aten::") ? origin.operator_name : name;
    } else if (captured.empty() && span->category == Span::Category::range) {
      origin.range = name;
    }
  }
  // A graph's node states the operator that captured it. An export only repeats the innermost.
  if (!stated.empty() && !stated_is_around) {
    origin.operator_name = stated;
  }
  return origin;
}

}  // namespace

std::string line_of(const RunIndex& run, const Span& kernel) {
  const std::string_view stack =
      detail::text_argument(run.arguments()[kernel.arguments], argument::stack);
  return std::string{stack.substr(0, stack.find_first_of(" \n"))};
}

KernelOrigin origin_of(const RunIndex& run, const Span& kernel) {
  const std::vector<Span> calls =
      kernel.category == Span::Category::api ? std::vector{kernel} : correlated(run, kernel, 1);
  return origin_by(run, kernel, calls.empty() ? nullptr : &calls.front());
}

std::vector<KernelOrigin> origins_of(const RunIndex& run, std::span<const Span> kernels) {
  std::unordered_map<std::uint64_t, const Span*> calls;
  for (const Span& kernel : kernels) {
    calls[launch_key(kernel)] = nullptr;
  }
  if (!kernels.empty()) {
    detail::for_each_span(run, Span::Category::api, {}, [&](const Span& call) {
      if (const auto wanted = calls.find(launch_key(call));
          call.correlation != 0 && wanted != calls.end() && wanted->second == nullptr) {
        wanted->second = &call;
      }
    });
  }
  std::vector<KernelOrigin> origins;
  origins.reserve(kernels.size());
  for (const Span& kernel : kernels) {
    origins.push_back(origin_by(run, kernel, calls[launch_key(kernel)]));
  }
  return origins;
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
