#include "engine/profiler/import/occupancy_limits.hpp"

#include <algorithm>
#include <array>

#include "engine/base/text.hpp"
#include "engine/profiler/detail/operators.hpp"
#include "engine/trace/argument_names.hpp"

namespace cagtp::trace::detail {
namespace {

struct SmCapacity {
  std::int64_t capability;
  std::int64_t warps;
  std::int64_t blocks;
  std::int64_t shared_kibibytes;
};

constexpr auto sm_capacities = std::to_array<SmCapacity>({{70, 64, 32, 96},
                                                          {75, 32, 16, 64},
                                                          {80, 64, 32, 164},
                                                          {86, 48, 16, 100},
                                                          {87, 48, 16, 164},
                                                          {89, 48, 24, 100},
                                                          {90, 64, 32, 228},
                                                          {100, 64, 32, 228},
                                                          {103, 64, 32, 228},
                                                          {120, 48, 24, 100},
                                                          {121, 48, 24, 100}});
constexpr std::int64_t most_threads_a_block = 1024;

std::int64_t rounded_up(std::int64_t value, std::int64_t unit) {
  return (value + unit - 1) / unit * unit;
}

/// At most 2²⁴, so that products of a few cannot overflow.
std::int64_t small_argument(const Arguments& arguments, std::string_view name) {
  const auto found = std::ranges::find(arguments, name, &Argument::name);
  const auto* number =
      found != arguments.end() ? std::get_if<std::int64_t>(&found->value) : nullptr;
  return number != nullptr ? std::clamp<std::int64_t>(*number, 0, 1 << 24) : 0;
}

}  // namespace

KernelNeeds needs_of(const Arguments& kernel, std::int64_t capability) {
  std::string_view sides = text_argument(kernel, argument::block);
  std::int64_t threads = sides.starts_with('[') ? 1 : 0;
  while (sides.size() > 1 && threads <= most_threads_a_block) {
    sides.remove_prefix(sides.starts_with(", ") ? 2 : 1);
    const std::string_view side = sides.substr(0, sides.find_first_of(",]"));
    threads *= parse<std::uint16_t>(side).value_or(0);
    sides.remove_prefix(side.size());
  }
  return {capability, threads, small_argument(kernel, argument::registers),
          small_argument(kernel, argument::shared_memory)};
}

Arguments occupancy_arguments(const KernelNeeds& needs) {
  const auto sm = std::ranges::find(sm_capacities, needs.capability, &SmCapacity::capability);
  if (sm == sm_capacities.end() || needs.threads == 0 || needs.threads > most_threads_a_block ||
      needs.registers == 0) {
    return {};
  }
  // Each quarter of an SM has its own 16,384 registers, and gives them to a warp 256 at a time.
  const std::int64_t warps = rounded_up(needs.threads, 32) / 32;
  const std::int64_t warps_with_registers = 16'384 / rounded_up(32 * needs.registers, 256) * 4;
  const std::int64_t shared = needs.capability >= 80 ? rounded_up(needs.shared_memory + 1024, 128)
                                                     : rounded_up(needs.shared_memory, 256);
  const std::array<std::pair<const char*, std::int64_t>, 4> limits{
      {{"registers", warps_with_registers / warps},
       {"shared memory", sm->shared_kibibytes * 1024 / std::max<std::int64_t>(shared, 1)},
       {"threads per SM", sm->warps / warps},
       {"blocks per SM", sm->blocks}}};
  const std::int64_t blocks =
      std::ranges::min(limits, {}, [](const auto& limit) { return limit.second; }).second;
  if (blocks == 0) {
    return {};
  }
  std::string limiting;
  for (const auto& [name, limit] : limits) {
    if (limit == blocks) {
      limiting.append(limiting.empty() ? "" : " and ").append(name);
    }
  }
  return {{argument::resident_blocks, blocks},
          {argument::occupancy, (100 * blocks * warps + sm->warps / 2) / sm->warps},
          {argument::limited_by, limiting}};
}

}  // namespace cagtp::trace::detail
