#include "engine/profiler/analysis/waits.hpp"

#include <algorithm>
#include <functional>
#include <numeric>
#include <optional>

#include "engine/profiler/detail/times.hpp"

namespace cagtp::trace {
namespace {

using detail::elapsed;
using detail::plus;

constexpr Time release_reach = 3000;
constexpr Time stamp_slack = 100;  // a worker may release a task just before it stamps its own end
constexpr std::size_t lane_margin = 1024;
constexpr std::size_t lane_lookback = 4096;
constexpr std::uint64_t link_steps_a_task = 256;

/// A task that ended later than this cannot be what `task` is inferred to have waited for.
Time cutoff(const RunIndex& run, const TaskRecord& task) {
  return run.begin().pool ? std::min(task.started, plus(task.submitted, stamp_slack))
                          : task.started;
}

bool plausible(const RunIndex& run, const TaskRecord& task, const TaskRecord* last) {
  return last != nullptr && last->started < task.started &&
         (run.begin().pool ? released_by(run, task, *last) : last->ended > task.submitted);
}

/// A plan that stops on a flag has fewer rounds than it states, and the next may take their ids.
struct Plan {
  const Dependencies* stated = nullptr;
  std::uint64_t rounds = 1;

  /// The round that holds `id`, or else the nearest.
  [[nodiscard]] std::uint64_t round_of(std::uint64_t id) const {
    return rounds <= 1 || id < stated->first
               ? 0
               : std::min((id - stated->first) / stated->period, rounds - 1);
  }
  [[nodiscard]] std::uint64_t first_of(std::uint64_t round) const {
    return stated->first + round * stated->period;
  }
};

std::vector<Plan> plans_of(const RunIndex& run) {
  std::vector<Plan> plans;
  for (const Dependencies& stated : run.dependencies()) {
    plans.push_back({&stated, stated.period == 0 ? 1 : std::max<std::uint64_t>(stated.rounds, 1)});
  }
  std::ranges::stable_sort(plans, {}, [](const Plan& plan) { return plan.stated->first; });
  for (std::size_t index = 0; index + 1 < plans.size(); ++index) {
    const std::uint64_t next = plans[index + 1].stated->first;
    if (next > plans[index].stated->first) {
      plans[index].rounds = plans[index].round_of(next - 1) + 1;
    }
  }
  return plans;
}

/// Ids, as the first and a count.
using Ids = std::pair<std::uint64_t, std::uint64_t>;

std::vector<Ids> awaited_ids(const RunIndex& run, std::uint64_t id) {
  std::vector<Ids> ranges;
  for (const Plan& plan : plans_of(run)) {
    const std::uint64_t round = plan.round_of(id);
    const std::uint64_t first = plan.first_of(round);
    const std::size_t before = ranges.size();
    for (const Link& link : plan.stated->links) {
      if (id - first - link.first < link.count) {
        ranges.emplace_back(first + link.after, link.after_count);
      }
    }
    if (ranges.size() == before && round > 0 && id - first < plan.stated->period) {
      ranges.emplace_back(plan.first_of(round - 1), plan.stated->period);
    }
  }
  return ranges;
}

/// The tasks by id, on which links are followed in the order of the tasks that wait.
class Graph {
 public:
  struct Node {
    std::uint64_t id = 0;
    const TaskRecord* task = nullptr;
    const TaskRecord** cause = nullptr;
    Time before = 0;  // the longest chain that ends before it
  };

  explicit Graph(std::vector<Node> nodes)
      : nodes_(std::move(nodes)), steps_left_(link_steps_a_task * (nodes_.size() + 100'000)) {
    std::ranges::sort(nodes_, {}, &Node::id);
  }

  /// False once the links have cost far more than the tasks can justify.
  bool follow(const Plan& plan, const std::stop_token& stop) {
    std::vector<Link> links = plan.stated->links;
    std::ranges::stable_sort(links, {}, &Link::first);
    const std::uint64_t period = plan.stated->period;
    for (std::uint64_t round = 0; round < plan.rounds && steps_left_ > 0; ++round) {
      if (plan.rounds > 1) {
        const auto next = std::ranges::lower_bound(nodes_, plan.first_of(round), {}, &Node::id);
        if (next == nodes_.end() || stop.stop_requested()) {
          break;
        }
        round = std::max(round, plan.round_of(next->id));
      }
      const std::uint64_t first = plan.first_of(round);
      if (round > 0) {
        link({first, period}, {first - period, period});
      }
      for (const Link& each : links) {
        link({first + each.first, each.count}, {first + each.after, each.after_count});
      }
    }
    return steps_left_ > 0;
  }

  [[nodiscard]] Time longest_chain() const {
    Time longest = 0;
    for (const Node& node : nodes_) {
      longest = std::max(longest, through(node));
    }
    return longest;
  }

 private:
  static Time through(const Node& node) {
    return plus(node.before, elapsed(node.task->started, node.task->ended));
  }

  std::span<Node> find(Ids ids) {
    // Ids are nearly always consecutive, which spares the search.
    const auto place = [this](std::uint64_t id) {
      const std::uint64_t guess = nodes_.empty() ? 0 : id - nodes_.front().id;
      return guess < nodes_.size() && nodes_[guess].id == id &&
                     (guess == 0 || nodes_[guess - 1].id < id)
                 ? nodes_.begin() + static_cast<std::ptrdiff_t>(guess)
                 : std::ranges::lower_bound(nodes_, id, {}, &Node::id);
    };
    const auto first = place(ids.first);
    const std::span<Node> found{first, std::max(first, place(ids.first + ids.second))};
    steps_left_ -= std::min<std::uint64_t>(steps_left_, found.size() + 1);
    return steps_left_ > 0 ? found : std::span<Node>{};
  }

  void link(Ids waiting, Ids awaited) {
    if (std::exchange(awaited_, awaited) != awaited) {
      last_ = nullptr;
      chain_ = 0;
      for (const Node& node : find(awaited)) {
        last_ = last_ == nullptr || node.task->ended > last_->ended ? node.task : last_;
        chain_ = std::max(chain_, through(node));
      }
    }
    for (Node& node : find(waiting)) {
      if (last_ != nullptr && (*node.cause == nullptr || last_->ended > (*node.cause)->ended)) {
        *node.cause = last_;
      }
      node.before = std::max(node.before, chain_);
    }
  }

  std::vector<Node> nodes_;
  std::uint64_t steps_left_;
  // Many links in a row wait for the same tasks.
  Ids awaited_;
  const TaskRecord* last_ = nullptr;
  Time chain_ = 0;
};

}  // namespace

bool released_by(const RunIndex& run, const TaskRecord& task, const TaskRecord& cause) {
  const std::optional<RunEnd>& end = run.end();
  return elapsed(std::max(cause.ended, cause.collected()), task.submitted) <=
         plus(release_reach, end ? end->clock_error : 0);
}

Awaited awaited_by(const RunIndex& run, const TaskRecord& task, std::size_t most) {
  Awaited result{.inferred = run.dependencies().empty()};
  if (result.inferred) {
    const TaskRecord* last = nullptr;
    for (const WorkerLane& lane : run.lanes()) {
      const std::size_t end = lane.tasks.first_ending_from(plus(cutoff(run, task), 1));
      if (end > 0 && (last == nullptr || lane.tasks.items()[end - 1].ended > last->ended)) {
        last = &lane.tasks.items()[end - 1];
      }
    }
    if (last != nullptr && plausible(run, task, last)) {
      result.tasks.push_back(*last);
    }
    return result;
  }

  std::vector<Ids> ranges = awaited_ids(run, task.id);
  if (ranges.empty()) {
    return result;
  }
  std::ranges::sort(ranges);
  for (const WorkerLane& lane : run.lanes()) {
    const std::size_t end = lane.tasks.first_starting_from(plus(task.started, 1));
    for (const TaskRecord& other :
         lane.tasks.items().first(end).last(std::min(end, lane_lookback))) {
      const auto after = std::ranges::upper_bound(ranges, other.id, {}, &Ids::first);
      if (after != ranges.begin() && other.id - (after - 1)->first < (after - 1)->second) {
        result.tasks.push_back(other);
      }
    }
  }
  std::ranges::sort(result.tasks, std::greater{}, &TaskRecord::ended);
  result.tasks.resize(std::min(result.tasks.size(), most));
  return result;
}

Waits::Waits(const RunIndex& run, Time from, Time to, const std::stop_token& stop) : run_(run) {
  std::size_t count = 0;
  for (const WorkerLane& lane : run.lanes()) {
    const auto all = lane.tasks.items();
    const std::size_t first =
        std::max(lane.tasks.first_ending_from(from), lane_margin) - lane_margin;
    const std::size_t end = std::min(lane.tasks.first_starting_from(to) + lane_margin, all.size());
    offsets_.push_back(count);
    count += lanes_.emplace_back(all.subspan(first, std::max(first, end) - first)).size();
    for (const TaskRecord& task : lanes_.back()) {
      longest_chain_ = std::max(longest_chain_, elapsed(task.started, task.ended));
    }
  }
  by_address_.resize(lanes_.size());
  std::iota(by_address_.begin(), by_address_.end(), 0);
  std::ranges::sort(by_address_, {}, [this](std::size_t lane) { return lanes_[lane].data(); });

  causes_.resize(count);
  recorded_ = !run.dependencies().empty() && follow_links(stop);
  recorded_ ? follow_children() : infer(stop);
}

const TaskRecord* Waits::cause_of(const TaskRecord& task) const {
  const auto after = std::ranges::upper_bound(
      by_address_, &task, {}, [this](std::size_t lane) { return lanes_[lane].data(); });
  if (after == by_address_.begin()) {
    return nullptr;
  }
  const std::span<const TaskRecord> lane = lanes_[*(after - 1)];
  return std::less{}(&task, lane.data() + lane.size())
             ? causes(*(after - 1))[static_cast<std::size_t>(&task - lane.data())]
             : nullptr;
}

const TaskRecord* Waits::last_ended(Time time) const {
  if (ends_.empty()) {
    ends_.reserve(causes_.size());
    for (const std::span<const TaskRecord> lane : lanes_) {
      for (const TaskRecord& task : lane) {
        ends_.push_back({task.ended, &task});
      }
    }
    std::ranges::sort(ends_, {}, &End::time);
  }
  const auto later = std::ranges::upper_bound(ends_, time, {}, &End::time);
  return later == ends_.begin() ? nullptr : (later - 1)->task;
}

bool Waits::follow_links(const std::stop_token& stop) {
  std::vector<Graph::Node> nodes;
  nodes.reserve(causes_.size());
  for (const std::span<const TaskRecord> lane : lanes_) {
    for (const TaskRecord& task : lane) {
      nodes.push_back({task.id, &task, &causes_[nodes.size()]});
    }
  }
  Graph graph{std::move(nodes)};
  for (const Plan& plan : plans_of(run_)) {
    if (!graph.follow(plan, stop)) {
      return false;
    }
  }
  longest_chain_ = graph.longest_chain();
  return true;
}

/// A task also waits for what its dependencies have spawned, which no link names.
void Waits::follow_children() {
  if (std::ranges::none_of(lanes_,
                           [](auto lane) { return std::ranges::any_of(lane, is_spawned); })) {
    return;
  }
  auto cause = causes_.begin();
  for (const std::span<const TaskRecord> lane : lanes_) {
    for (const TaskRecord& task : lane) {
      const TaskRecord* last = *cause != nullptr ? last_ended(cutoff(run_, task)) : nullptr;
      if (last != nullptr && is_spawned(*last) && last->ended > (*cause)->ended &&
          plausible(run_, task, last)) {
        *cause = last;
      }
      ++cause;
    }
  }
}

void Waits::infer(const std::stop_token& stop) {
  auto cause = causes_.begin();
  for (std::size_t lane = 0; lane < lanes_.size() && !stop.stop_requested(); ++lane) {
    std::optional<Time> asked;
    const TaskRecord* last = nullptr;
    for (const TaskRecord& task : lanes_[lane]) {
      const Time time = cutoff(run_, task);
      last = std::exchange(asked, time) == time ? last : last_ended(time);
      *cause++ = plausible(run_, task, last) ? last : nullptr;
    }
  }
}

}  // namespace cagtp::trace
