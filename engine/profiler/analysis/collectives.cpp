#include "engine/profiler/collectives.hpp"

#include <map>

#include "engine/profiler/analysis/parts.hpp"

namespace cagtp::trace::detail {
namespace {

using CallsByProcess = std::map<std::uint16_t, std::vector<const Span*>>;

/// No rank leaves a collective before all have joined it, so its calls share an instant. A call
/// that ends before another rank's next one begins has no match.
void match_calls(const Question& question, CallsByProcess& calls,
                 std::map<std::uint16_t, Rank>& ranks, Collectives& result) {
  for (auto& [process, mine] : calls) {
    std::ranges::sort(mine, std::greater{}, &Span::started);
    result.unmatched += mine.size();
  }
  const auto next_start = [](const auto& entry) { return entry.second.back()->started; };
  while (std::ranges::none_of(calls, [](const auto& entry) { return entry.second.empty(); })) {
    const Span& last = *std::ranges::max_element(calls, {}, next_start)->second.back();
    bool together = true;
    for (auto& [process, mine] : calls) {
      for (; !mine.empty() && mine.back() != &last && mine.back()->ended < last.started;
           mine.pop_back()) {
        together = false;
      }
    }
    if (!together) {
      continue;
    }
    Collective& collective = result.matched.emplace_back();
    collective.name = question.run.name_of(last);
    collective.last = ranks[last.process];
    Time first = last.started;
    for (auto& [process, mine] : calls) {
      first = std::min(first, mine.back()->started);
      collective.waits.emplace_back(ranks[process].number,
                                    elapsed(mine.back()->started, last.started));
      mine.pop_back();
    }
    collective.evidence = question.evidence(first, last.started, last);
    result.unmatched -= calls.size();
  }
}

}  // namespace

Collectives collectives(const Question& question) {
  const RunIndex& run = question.run;
  Collectives result;
  if (run.processes().last() == 0) {
    return result;
  }
  std::map<std::string, CallsByProcess> kinds;
  for (const auto& [key, rows] : run.tracks()) {
    for (const Lane<Span>& row : rows) {
      for (const Span& span : question.within(row)) {
        if (const std::string& name = run.name_of(span); is_communication(key.category, name)) {
          kinds[collective_key(name, run.arguments()[span.arguments])][key.process].push_back(
              &span);
        }
      }
    }
  }
  std::map<std::uint16_t, Rank> ranks = ranks_of(run);
  for (auto& [key, calls] : kinds) {
    if (calls.size() > 1) {
      match_calls(question, calls, ranks, result);
    } else {
      result.unmatched += calls.begin()->second.size();
    }
  }
  std::ranges::stable_sort(result.matched, {},
                           [](const Collective& each) { return each.evidence.range.to; });
  return result;
}

}  // namespace cagtp::trace::detail
