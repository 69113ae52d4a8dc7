#include "engine/profiler/import/occupancy_limits.hpp"

#include <algorithm>
#include <array>

#include "engine/base/text.hpp"
#include "engine/profiler/detail/operators.hpp"
#include "engine/trace/argument_names.hpp"

namespace cagtp::trace::detail {
namespace {

constexpr std::int64_t kib = 1024;
constexpr auto known_sms = std::to_array<SmLimits>({{70, 64, 32, 96 * kib},
                                                    {75, 32, 16, 64 * kib},
                                                    {80, 64, 32, 164 * kib},
                                                    {86, 48, 16, 100 * kib},
                                                    {87, 48, 16, 164 * kib},
                                                    {89, 48, 24, 100 * kib},
                                                    {90, 64, 32, 228 * kib},
                                                    {100, 64, 32, 228 * kib},
                                                    {103, 64, 32, 228 * kib},
                                                    {120, 48, 24, 100 * kib},
                                                    {121, 48, 24, 100 * kib}});

/// At most 2²⁴, so that products of a few cannot overflow.
std::int64_t small_argument(const Arguments& arguments, std::string_view name) {
  const auto found = std::ranges::find(arguments, name, &Argument::name);
  const auto* number =
      found != arguments.end() ? std::get_if<std::int64_t>(&found->value) : nullptr;
  return number != nullptr ? std::clamp<std::int64_t>(*number, 0, 1 << 24) : 0;
}

}  // namespace

BlockNeeds needs_of(const Arguments& kernel) {
  std::string_view sides = text_argument(kernel, argument::block);
  std::int64_t threads = sides.starts_with('[') ? 1 : 0;
  while (sides.size() > 1 && threads <= BlockNeeds::most_threads) {
    sides.remove_prefix(sides.starts_with(", ") ? 2 : 1);
    const std::string_view side = sides.substr(0, sides.find_first_of(",]"));
    threads *= parse<std::uint16_t>(side).value_or(0);
    sides.remove_prefix(side.size());
  }
  return {threads, small_argument(kernel, argument::registers),
          small_argument(kernel, argument::shared_memory)};
}

SmLimits tabulated_limits(std::int64_t capability) {
  const auto sm = std::ranges::find(known_sms, capability, &SmLimits::capability);
  return sm != known_sms.end() ? *sm : SmLimits{};
}

}  // namespace cagtp::trace::detail
