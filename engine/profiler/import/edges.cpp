#include "engine/profiler/import/edges.hpp"

#include <algorithm>
#include <tuple>

namespace cagtp::trace::detail {
namespace {

bool may_close(const Edge& end, const Edge& begin) {
  return begin.begins && !end.begins && begin.span.started <= end.span.started &&
         (!end.named || end.span.name == begin.span.name);
}

bool pair_as_they_are(const std::vector<Edge>& edges) {
  std::vector<const Edge*> open;
  for (const Edge& edge : edges) {
    if (edge.begins) {
      open.push_back(&edge);
    } else if (!open.empty() && may_close(edge, *open.back())) {
      open.pop_back();
    } else {
      return false;
    }
  }
  return open.empty();
}

/// At one time ends come first, apart from those of spans that have no length.
std::vector<Edge> in_order_of_time(const std::vector<Edge>& edges) {
  std::vector<std::tuple<Time, bool, std::size_t>> order;
  std::vector<std::size_t> begun_now;
  for (std::size_t at = 0; at < edges.size(); ++at) {
    const Edge& edge = edges[at];
    if (at > 0 && edges[at - 1].span.started != edge.span.started) {
      begun_now.clear();
    }
    const bool closes_at_once = !begun_now.empty() && may_close(edge, edges[begun_now.back()]);
    if (edge.begins) {
      begun_now.push_back(at);
    } else if (closes_at_once) {
      begun_now.pop_back();
    }
    order.emplace_back(edge.span.started, edge.begins || closes_at_once, at);
  }
  std::ranges::sort(order);
  std::vector<Edge> sorted;
  sorted.reserve(edges.size());
  for (const auto& [time, late, at] : order) {
    sorted.push_back(edges[at]);
  }
  return sorted;
}

}  // namespace

void pair_edges(std::vector<Edge> edges, Time end_of_trace, ImportedRun& run, Oddities& oddities) {
  if (!pair_as_they_are(edges)) {
    edges = in_order_of_time(edges);
  }
  std::vector<std::size_t> open;
  for (const Edge& edge : edges) {
    if (edge.begins) {
      open.push_back(run.spans.size());
      run.spans.emplace_back(edge.span).ended = end_of_trace;
    } else if (open.empty()) {
      ++oddities[Oddity::end_without_begin];
    } else {
      Span& span = run.spans[open.back()];
      span.ended = edge.span.started;
      span.arguments = run.arguments.joined(span.arguments, edge.span.arguments);
      open.pop_back();
    }
  }
  oddities[Oddity::begin_without_end] += open.size();
}

}  // namespace cagtp::trace::detail
