#include "engine/profiler/analysis/difference.hpp"

#include <map>
#include <utility>

#include "engine/profiler/analysis/kernel_names.hpp"
#include "engine/profiler/analysis/parts.hpp"

namespace cagtp::trace {
namespace {

/// Of several, the one that is added first is the largest, and gives the median.
void add_side(Difference::Side& sum, const Difference::Side& more) {
  sum = {sum.count + more.count, detail::plus(sum.total, more.total),
         sum.count == 0 ? more.median : sum.median};
}

/// Joins the kernels that only one side has, where both sides have some with the same key.
void pair_kernels_by(std::vector<Difference::Row>& rows, std::string (*key)(const std::string&)) {
  std::map<std::string, std::vector<Difference::Row*>> groups;
  for (Difference::Row& row : rows) {
    if (row.category == Span::Category::kernel && (row.run.count == 0 || row.baseline.count == 0)) {
      groups[key(row.name)].push_back(&row);
    }
  }
  for (const auto& [shared, group] : groups) {
    // The run's rows precede those that only the baseline has.
    if (group.front()->run.count == 0 || group.back()->baseline.count == 0) {
      continue;
    }
    Difference::Row joined{Span::Category::kernel, group.size() == 2 ? group[0]->name : shared};
    joined.baseline_name = group.size() == 2 ? group[1]->name : "";
    for (Difference::Row* row : group) {
      add_side(joined.run, std::exchange(row->run, {}));
      add_side(joined.baseline, std::exchange(row->baseline, {}));
    }
    *group.front() = std::move(joined);
  }
  std::erase_if(rows,
                [](const Difference::Row& row) { return row.run.count + row.baseline.count == 0; });
}

}  // namespace

GpuWork gpu_work(const Answers& answers) {
  GpuWork work;
  for (const Distribution& each : answers.distributions) {
    work.time = detail::plus(work.time, each.category == Span::Category::kernel ? each.total : 0);
    work.steps +=
        each.category == Span::Category::range && each.name.starts_with("ProfilerStep#") ? 1 : 0;
  }
  return work;
}

std::optional<double> growth(const GpuWork& run, const GpuWork& baseline) {
  if (run.time <= 0 || baseline.time <= 0) {
    return std::nullopt;
  }
  const bool by_step = run.steps > 0 && baseline.steps > 0;
  const double now =
      static_cast<double>(run.time) * static_cast<double>(by_step ? baseline.steps : 1);
  const double before =
      static_cast<double>(baseline.time) * static_cast<double>(by_step ? run.steps : 1);
  return (now - before) / before;
}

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
      // Two kinds may share a name.
      add_side(result.rows[place->second].*member, {each.count, each.total, each.median});
    }
  };
  add(run, &Difference::Row::run);
  add(baseline, &Difference::Row::baseline);
  pair_kernels_by(result.rows, detail::normal_kernel_name);
  pair_kernels_by(result.rows, detail::bare_kernel_name);
  std::ranges::stable_sort(result.rows, {}, [](const Difference::Row& row) {
    return std::pair{detail::rank_of(row.category), -std::abs(row.change())};
  });
  return result;
}

}  // namespace cagtp::trace
