#include "engine/runtime/dependencies.hpp"

#include <map>
#include <set>

namespace cagtp::detail {

trace::Dependencies dependencies_of(const PlanData& plan, std::uint64_t first_id,
                                    std::size_t most_links) {
  const auto is_host_step = [&](Step step) { return plan.batches[step.batch].type == nullptr; };
  std::multimap<std::uint32_t, Step> before_host_steps;
  for (const auto& [earlier, later] : plan.dependencies) {
    if (is_host_step(later)) {
      before_host_steps.emplace(later.batch, earlier);
    }
  }
  const auto first_of = [&](Step step) {
    return plan.batches[step.batch].position + (step.task == Step::whole ? 0 : step.task);
  };
  const auto count_of = [&](Step step) {
    return step.task == Step::whole ? plan.batches[step.batch].count : 1;
  };

  trace::Dependencies result{.first = first_id, .period = plan.tasks, .rounds = plan.rounds};
  std::vector<Step> open;
  for (const auto& [earlier, later] : plan.dependencies) {
    if (is_host_step(later) || count_of(later) == 0) {
      continue;
    }
    std::set<std::uint32_t> seen;
    for (open.assign(1, earlier); !open.empty() && result.links.size() < most_links;) {
      const Step step = open.back();
      open.pop_back();
      if (!is_host_step(step) && count_of(step) > 0) {
        result.links.push_back({first_of(later), first_of(step), count_of(later), count_of(step)});
      } else if (seen.insert(step.batch).second) {
        for (auto [at, end] = before_host_steps.equal_range(step.batch); at != end; ++at) {
          open.push_back(at->second);
        }
      }
    }
  }
  return result;
}

}  // namespace cagtp::detail
