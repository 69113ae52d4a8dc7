#include "engine/trace/sm_occupancy.hpp"

#include <algorithm>
#include <array>

#include "engine/trace/argument_names.hpp"

namespace cagtp::trace {

Arguments occupancy_arguments(const BlockNeeds& needs, const SmLimits& sm) {
  if (needs.threads == 0 || needs.threads > BlockNeeds::most_threads || needs.registers == 0) {
    return {};
  }
  const auto rounded_up = [](std::int64_t value, std::int64_t unit) {
    return (value + unit - 1) / unit * unit;
  };
  // Each quarter of an SM has its own 16,384 registers, and gives them to a warp 256 at a time.
  const std::int64_t warps = rounded_up(needs.threads, 32) / 32;
  const std::int64_t warps_with_registers = 16'384 / rounded_up(32 * needs.registers, 256) * 4;
  const std::int64_t shared = sm.capability >= 80 ? rounded_up(needs.shared_memory + 1024, 128)
                                                  : rounded_up(needs.shared_memory, 256);
  const std::array<std::pair<const char*, std::int64_t>, 4> limits{
      {{"registers", warps_with_registers / warps},
       {"shared memory", sm.shared_memory / std::max<std::int64_t>(shared, 1)},
       {"threads per SM", sm.warps / warps},
       {"blocks per SM", sm.blocks}}};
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
          {argument::occupancy, (100 * blocks * warps + sm.warps / 2) / sm.warps},
          {argument::limited_by, limiting}};
}

}  // namespace cagtp::trace
