#include <cmath>
#include <numeric>
#include <tuple>
#include <utility>

#include "engine/profiler/analysis/parts.hpp"

namespace cagtp::trace {

double Distribution::edge(std::size_t bin) const {
  const auto low = static_cast<double>(std::max<Time>(shortest, 1));
  return low * std::pow(std::max(1.0, static_cast<double>(longest) / low),
                        static_cast<double>(bin) / bins);
}

namespace detail {
namespace {

constexpr std::size_t fewest_for_stragglers = 8;

class Collector {
 public:
  void reserve(std::size_t count) { durations_.reserve(count); }

  template <class Item>
  void add(const Question& question, const Item& item) {
    const Time duration = elapsed(item.started, item.ended);
    durations_.push_back(duration);
    result_.total = plus(result_.total, duration);
    if constexpr (std::is_same_v<Item, TaskRecord>) {
      result_.waited = plus(result_.waited, elapsed(item.submitted, item.started));
    }
    std::vector<Evidence>& worst = result_.worst;
    if (worst.size() < Distribution::most_listed || duration > worst.back().range.length()) {
      const auto length = [](const Evidence& other) { return other.range.length(); };
      worst.insert(std::ranges::upper_bound(worst, duration, std::greater{}, length),
                   question.evidence(item));
      worst.resize(std::min(worst.size(), Distribution::most_listed));
    }
  }

  [[nodiscard]] bool empty() const { return durations_.empty(); }

  Distribution finish(std::optional<Span::Category> category, std::uint8_t kind, std::string name) {
    Distribution& result = result_;
    result.category = category;
    result.kind = kind;
    result.name = std::move(name);
    result.count = durations_.size();
    // Each selection leaves the larger values behind it, so the next searches only those.
    auto rest = durations_.begin();
    const auto percentile = [&](std::size_t percent) {
      const std::size_t rank = std::max<std::size_t>((result.count * percent + 99) / 100, 1);
      const auto place = durations_.begin() + static_cast<std::ptrdiff_t>(rank - 1);
      std::nth_element(std::exchange(rest, place), place, durations_.end());
      return *place;
    };
    result.shortest = std::ranges::min(durations_);
    const Time lower = percentile(25);
    result.median = percentile(50);
    const Time upper = percentile(75);
    result.p90 = percentile(90);
    result.p99 = percentile(99);
    result.longest = percentile(100);

    const Time spread = upper - lower;
    result.straggler_limit = result.count < fewest_for_stragglers
                                 ? result.longest
                                 : std::max(plus(result.median, result.median),
                                            plus(plus(upper, spread), plus(spread, spread)));
    result.longest_one = result.worst.front();
    std::erase_if(result.worst, [&](const Evidence& worst) {
      return worst.range.length() <= result.straggler_limit;
    });
    result.worst.shrink_to_fit();
    count_bins();
    durations_ = {};
    return std::move(result);
  }

 private:
  void count_bins() {
    std::array<double, Distribution::bins - 1> edges{};
    for (std::size_t bin = 0; bin < edges.size(); ++bin) {
      edges[bin] = result_.edge(bin + 1);
    }
    for (const Time duration : durations_) {
      const auto passed = std::ranges::count_if(
          edges, [&](double edge) { return edge <= static_cast<double>(duration); });
      ++result_.histogram[duration == result_.shortest ? 0 : static_cast<std::size_t>(passed)];
      result_.stragglers += duration > result_.straggler_limit ? 1 : 0;
    }
  }

  Distribution result_;
  std::vector<Time> durations_;
};

/// A counting sort. The spans of one name keep their order, and so stay grouped by category.
std::vector<const Span*> grouped_by_name(const std::vector<const Span*>& spans, std::size_t names) {
  std::vector<std::size_t> places(names + 1);
  for (const Span* span : spans) {
    ++places[span->name + 1];
  }
  std::partial_sum(places.begin(), places.end(), places.begin());
  std::vector<const Span*> grouped(spans.size());
  for (const Span* span : spans) {
    grouped[places[span->name]++] = span;
  }
  return grouped;
}

}  // namespace

int rank_of(std::optional<Span::Category> category) {
  return category ? info_of(*category).answer_rank : -1;
}

std::vector<Distribution> distributions(const Question& question) {
  const RunIndex& run = question.run;
  std::vector<Collector> kinds(run.kinds().size());
  for (std::size_t kind = 0; kind < kinds.size() && question.scope == Scope{}; ++kind) {
    kinds[kind].reserve(std::min(run.kinds()[kind].tasks, run.task_count()));
  }
  for (const WorkerLane& lane : run.lanes()) {
    if (question.includes(lane) && !question.stop.stop_requested()) {
      for (const TaskRecord& task : question.within(lane.tasks)) {
        kinds[task.kind].add(question, task);
      }
    }
  }
  // One name at a time, since a trace may have hundreds of thousands.
  std::vector<const Span*> spans;
  for (const auto& [key, rows] : run.tracks()) {
    const auto& unit = question.scope.unit;
    if (key.category == Span::Category::block) {
      continue;  // they have their own answers
    }
    if (unit && on_sm(key.category) && (key.device != unit->first || key.lane != unit->second)) {
      continue;
    }
    for (const Lane<Span>& row : rows) {
      for (const Span& span : question.within(row)) {
        spans.push_back(&span);
      }
    }
  }
  spans = grouped_by_name(spans, run.span_names().size());
  const auto ends_group = [&](std::size_t at) {
    return at + 1 == spans.size() || spans[at + 1]->name != spans[at]->name ||
           spans[at + 1]->category != spans[at]->category;
  };
  std::size_t groups = kinds.size();
  for (std::size_t at = 0; at < spans.size(); ++at) {
    groups += ends_group(at) ? 1 : 0;
  }

  std::vector<Distribution> result;
  result.reserve(groups);
  for (std::size_t kind = 0; kind < kinds.size() && !question.stop.stop_requested(); ++kind) {
    if (!kinds[kind].empty()) {
      result.push_back(
          kinds[kind].finish(std::nullopt, static_cast<std::uint8_t>(kind), run.kind_name(kind)));
    }
  }
  Collector collector;
  for (std::size_t at = 0; at < spans.size(); ++at) {
    collector.add(question, *spans[at]);
    if (ends_group(at)) {
      result.push_back(
          std::exchange(collector, {}).finish(spans[at]->category, 0, run.name_of(*spans[at])));
    }
  }
  std::ranges::sort(result, {}, [](const Distribution& distribution) {
    return std::tuple{rank_of(distribution.category), -distribution.total,
                      std::string_view{distribution.name}};
  });
  return result;
}

}  // namespace detail
}  // namespace cagtp::trace
