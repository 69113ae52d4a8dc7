#include "engine/profiler/analysis/difference.hpp"

#include <map>
#include <utility>

#include <fmt/core.h>

#include "engine/base/divide_up.hpp"
#include "engine/base/units.hpp"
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

/// What is compared of one run.
struct Compared {
  Compared(const Answers& answers, const StepWork* work)
      : distributions{work != nullptr ? work->distributions : answers.distributions},
        steps{work != nullptr ? work->steps : 1},
        length{work != nullptr ? work->length : answers.range.length()} {}

  [[nodiscard]] Time per_step(Time time) const { return time / static_cast<Time>(steps); }
  [[nodiscard]] double kernel_time() const {
    return static_cast<double>(detail::kernel_time(distributions)) / static_cast<double>(steps);
  }
  [[nodiscard]] std::uint64_t kernels() const {
    std::uint64_t count = 0;
    for (const Distribution& each : distributions) {
      count += each.category == Span::Category::kernel ? each.count : 0;
    }
    return divide_up(count, steps);
  }

  const std::vector<Distribution>& distributions;
  std::uint64_t steps;
  Time length;
};

/// In one run the inferred step may be a layer of what is a step in the other.
bool have_like_steps(const Answers& run, const Answers& baseline) {
  if (!run.step_work || !baseline.step_work) {
    return false;
  }
  const std::uint64_t ours = Compared{run, &*run.step_work}.kernels();
  const std::uint64_t theirs = Compared{baseline, &*baseline.step_work}.kernels();
  return (run.step_work->stated && baseline.step_work->stated) ||
         std::max(ours, theirs) < 2 * std::min(ours, theirs);
}

}  // namespace

std::string Difference::basis() const {
  return steps == 0
             ? ""
             : fmt::format("Per step, of {} and {}{}: ", units::count(steps),
                           units::count(baseline_steps), steps_inferred ? " (inferred)" : "");
}

std::optional<Difference> difference(const Answers& run, const Answers& baseline) {
  if (run.cycles != baseline.cycles) {
    return std::nullopt;
  }
  const bool by_step = have_like_steps(run, baseline);
  const auto steps_of = [&](const Answers& answers) {
    return by_step && answers.step_work ? &*answers.step_work : nullptr;
  };
  const Compared now{run, steps_of(run)};
  const Compared before{baseline, steps_of(baseline)};
  Difference result{
      .duration = now.per_step(now.length),
      .baseline_duration = before.per_step(before.length),
      .cycles = run.cycles,
      .steps = by_step ? now.steps : 0,
      .baseline_steps = by_step ? before.steps : 0,
      .steps_inferred = by_step && !(steps_of(run)->stated && steps_of(baseline)->stated),
      .kernel_time = now.per_step(detail::kernel_time(now.distributions)),
      .baseline_kernel_time = before.per_step(detail::kernel_time(before.distributions))};
  if (now.kernel_time() > 0 && before.kernel_time() > 0) {
    result.growth = (now.kernel_time() - before.kernel_time()) / before.kernel_time();
  }
  std::map<std::pair<std::optional<Span::Category>, std::string>, std::size_t> places;
  const auto add = [&](const Compared& side, Difference::Side Difference::Row::* member) {
    for (const Distribution& each : side.distributions) {
      const auto [place, added] =
          places.try_emplace({each.category, each.name}, result.rows.size());
      if (added) {
        result.rows.push_back({each.category, each.name});
      }
      // Two kinds may share a name.
      add_side(result.rows[place->second].*member,
               {divide_up(each.count, side.steps), side.per_step(each.total), each.median});
    }
  };
  add(now, &Difference::Row::run);
  add(before, &Difference::Row::baseline);
  pair_kernels_by(result.rows, detail::normal_kernel_name);
  pair_kernels_by(result.rows, detail::bare_kernel_name);
  std::ranges::stable_sort(result.rows, {}, [](const Difference::Row& row) {
    return std::pair{detail::rank_of(row.category), -std::abs(row.change())};
  });
  return result;
}

}  // namespace cagtp::trace
