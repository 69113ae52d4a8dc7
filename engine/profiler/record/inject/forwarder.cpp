#include "engine/profiler/record/inject/forwarder.hpp"

#include <algorithm>

#include <fmt/core.h>

#include "engine/profiler/record/inject/agent.hpp"
#include "engine/trace/argument_names.hpp"
#include "engine/trace/cupti/collector.hpp"

namespace cagtp::trace::detail {
namespace {

/// A launch's kernels may come in several buffers. It is whole once others follow, or none do.
constexpr std::int64_t quiet_calls = 40;
/// Of notes whose records may never come, as for a launch that failed.
constexpr std::size_t most_notes = 100'000;
constexpr Time node_afterlife = 10'000'000'000;

void drop_oldest(auto& notes) {
  while (notes.size() > most_notes) {
    notes.erase(notes.begin());
  }
}

}  // namespace

void Forwarder::note_launch(std::uint32_t correlation) {
  // The runtime's call and the driver's inside it have one id.
  thread_local std::uint32_t latest = 0;
  if (std::exchange(latest, correlation) == correlation) {
    return;
  }
  if (OriginPtr origin = launch_origin()) {
    const std::scoped_lock lock(mutex_);
    launches_[correlation] = std::move(origin);
    drop_oldest(launches_);
  }
}

void Forwarder::note_node(std::uint64_t node) {
  OriginPtr origin = node_origin();
  const std::scoped_lock lock(mutex_);
  nodes_.try_emplace(node, std::move(origin));
}

void Forwarder::note_clone(std::uint64_t node, std::uint64_t original) {
  const std::scoped_lock lock(mutex_);
  if (const auto found = nodes_.find(original); found != nodes_.end()) {
    nodes_[node] = found->second;
  }
}

void Forwarder::forget_node(std::uint64_t node) {
  const std::scoped_lock lock(mutex_);
  destroyed_.emplace(now(), node);
  for (; destroyed_.begin()->first < now() - node_afterlife; destroyed_.erase(destroyed_.begin())) {
    nodes_.erase(destroyed_.begin()->second);
  }
}

void Forwarder::note_no_migrations(std::string why) {
  const std::scoped_lock lock(mutex_);
  why_no_migrations_ = std::move(why);
}

void Forwarder::add_origins(Activities& activities) {
  std::vector<std::pair<Span*, OriginPtr>> found;
  {
    const std::scoped_lock lock(mutex_);
    for (const Activities::Launch& launch : activities.launches) {
      Span& kernel = activities.spans[launch.span];
      if (launch.graph == 0) {
        if (const auto noted = launches_.extract(kernel.correlation)) {
          found.emplace_back(&kernel, noted.mapped());
        }
      } else if (const auto node = nodes_.find(launch.node); node != nodes_.end()) {
        found.emplace_back(&kernel, node->second);
      }
    }
  }
  if (found.empty()) {
    return;
  }
  ArgumentLists lists;
  const std::vector<std::uint32_t> numbers = lists.numbers({.arguments = activities.arguments});
  for (Span& span : activities.spans) {
    span.arguments = numbers[span.arguments];
  }
  for (const auto& [kernel, origin] : found) {
    Arguments arguments = lists[kernel->arguments];
    origin->describe(activities.names[kernel->name], arguments);
    kernel->arguments = lists.number(arguments);
  }
  activities.arguments = lists.all();
}

void Forwarder::add_allocations(Activities& activities) {
  std::ranges::stable_sort(activities.allocations, {}, &Activities::Allocation::time);
  for (const Activities::Allocation& allocation : activities.allocations) {
    sizes_[allocation.correlation] += std::abs(allocation.bytes);
    if (allocation.device >= 0) {
      memory_.change(allocation.device, allocation.time, allocation.bytes);
    }
  }
  memory_.flush(Agent::get().link);
  for (Span& span : activities.spans) {
    if (span.category == Span::Category::api) {
      if (const auto size = sizes_.extract(span.correlation)) {
        activities.arguments.push_back({{argument::bytes, size.mapped()}});
        span.arguments = static_cast<std::uint32_t>(activities.arguments.size());
      }
    }
  }
  drop_oldest(sizes_);
}

/// Only a program that uses managed memory is told.
void Forwarder::explain_missing_migrations(const std::vector<std::string>& names) {
  const auto allocates = [](const std::string& name) {
    return name == "cudaMallocManaged" || name == "cuMemAllocManaged";
  };
  const std::scoped_lock lock(mutex_);
  if (!why_no_migrations_.empty() && std::ranges::any_of(names, allocates)) {
    Agent::get().warn("Migrations of unified memory are not recorded. " +
                      std::exchange(why_no_migrations_, {}));
  }
}

void Forwarder::extend_graph(const Span& kernel, std::uint32_t id) {
  const Span first{.started = kernel.started,
                   .correlation = kernel.correlation,
                   .lane = graph_lane,
                   .category = Span::Category::range,
                   .device = kernel.device};
  Graph& graph = graphs_.try_emplace(kernel.correlation, Graph{first, id}).first->second;
  graph.span.started = std::min(graph.span.started, kernel.started);
  graph.span.ended = std::max(graph.span.ended, kernel.ended);
  graph.last_call = calls_;
}

void Forwarder::end_graphs(std::int64_t before_call) {
  std::erase_if(graphs_, [&](const auto& entry) {
    const Graph& graph = entry.second;
    if (graph.last_call < before_call) {
      Agent::get().link.add(graph.span, fmt::format("graph {}", graph.id));
    }
    return graph.last_call < before_call;
  });
}

void Forwarder::forward(bool last) {
  CAGTP_CUPTI(cuptiActivityFlushAll)(last ? CUPTI_ACTIVITY_FLAG_FLUSH_FORCED : 0);
  Activities activities = take_activities();
  Link& link = Agent::get().link;
  ++calls_;
  explain_missing_migrations(activities.names);
  add_origins(activities);
  add_allocations(activities);
  for (Span& span : activities.spans) {
    span.lane = span.lane == no_stream ? migration_lane : span.lane;
  }
  for (const Activities::Launch& launch : activities.launches) {
    Span& kernel = activities.spans[launch.span];
    kernel.bytes = launch.grid;
    if (launch.graph != 0 && kernel.started != 0 && kernel.ended != 0) {
      extend_graph(kernel, launch.graph);
    }
  }
  if (!activities.spans.empty()) {
    link.send(Spans{.names = std::move(activities.names),
                    .spans = std::move(activities.spans),
                    .arguments = std::move(activities.arguments)});
    end_graphs(calls_);
  }
  if (const std::uint64_t lost = activities.lost + take_dropped(); lost != 0) {
    link.send(RunEnd{.unknown_spans = lost});
  }
  end_graphs(last ? calls_ + 1 : calls_ - quiet_calls);
  link.flush();
}

}  // namespace cagtp::trace::detail
