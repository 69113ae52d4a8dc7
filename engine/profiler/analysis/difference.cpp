#include "engine/profiler/analysis/difference.hpp"

#include <map>

#include "engine/profiler/analysis/parts.hpp"

namespace cagtp::trace {

std::optional<Difference> difference(const Answers& run, const Answers& baseline) {
  if (run.cycles != baseline.cycles) {
    return std::nullopt;
  }
  Difference result{run.range.length(), baseline.range.length(), run.cycles};
  std::map<std::pair<std::optional<Span::Category>, std::string>, std::size_t> places;
  const auto add = [&](const Answers& answers, Difference::Side Difference::Row::* member) {
    for (const Distribution& each : answers.distributions) {
      const auto [place, added] =
          places.try_emplace({each.category, each.name}, result.rows.size());
      if (added) {
        result.rows.push_back({each.category, each.name});
      }
      // Two kinds may share a name. The larger comes first, and gives the median.
      Difference::Side& side = result.rows[place->second].*member;
      side = {side.count + each.count, detail::plus(side.total, each.total),
              side.count == 0 ? each.median : side.median};
    }
  };
  add(run, &Difference::Row::run);
  add(baseline, &Difference::Row::baseline);
  std::ranges::stable_sort(result.rows, {}, [](const Difference::Row& row) {
    return std::pair{detail::rank_of(row.category), -std::abs(row.change())};
  });
  return result;
}

}  // namespace cagtp::trace
