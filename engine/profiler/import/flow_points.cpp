#include "engine/profiler/import/flow_points.hpp"

#include <algorithm>
#include <map>
#include <numeric>
#include <tuple>

#include "engine/profiler/flows.hpp"

namespace cagtp::trace::detail {
namespace {

constexpr std::size_t most_label_bytes = 40;

struct BoundPoint : FlowPoint {
  std::size_t span = 0;
};

std::vector<BoundPoint> bound_to_spans(std::vector<FlowPoint> points,
                                       const std::vector<Span>& spans) {
  std::vector<std::size_t> order(spans.size());
  std::iota(order.begin(), order.end(), 0);
  std::ranges::stable_sort(order, [&](std::size_t a, std::size_t b) {
    return std::tie(spans[a].lane, spans[a].started, spans[b].ended) <
           std::tie(spans[b].lane, spans[b].started, spans[a].ended);
  });
  const auto start_of = [&](std::size_t at) {
    return std::pair{spans[at].lane, spans[at].started};
  };
  const auto place_of = [](const FlowPoint& point) { return std::pair{point.track, point.time}; };
  std::ranges::stable_sort(points, {}, place_of);

  std::vector<BoundPoint> bound;
  std::vector<std::size_t> begun;
  auto next = order.begin();
  for (const FlowPoint& point : points) {
    for (; next != order.end() && start_of(*next) <= place_of(point); ++next) {
      begun.push_back(*next);
    }
    while (!begun.empty() &&
           std::pair{spans[begun.back()].lane, spans[begun.back()].ended} < place_of(point)) {
      begun.pop_back();
    }
    if (point.binds_next) {
      const auto later = std::ranges::lower_bound(order, place_of(point), {}, start_of);
      if (later != order.end() && spans[*later].lane == point.track) {
        bound.push_back({point, *later});
      }
    } else if (!begun.empty()) {
      bound.push_back({point, begun.back()});
    }
  }
  return bound;
}

/// Whole letters of the name, with none that would part two labels.
std::string flow_label(std::string_view name, std::uint64_t number) {
  std::size_t size = std::min(name.size(), most_label_bytes);
  while (size > 0 && size < name.size() &&
         (static_cast<unsigned char>(name[size]) & 0xC0U) == 0x80U) {
    --size;
  }
  std::string label{name.substr(0, size)};
  std::ranges::replace(label, flow_separator, '_');
  return label.append(1, '#').append(std::to_string(number));
}

}  // namespace

std::uint64_t bind_flows(std::vector<FlowPoint> points, ImportedRun& run) {
  const std::size_t all = points.size();
  if (all == 0) {
    return 0;
  }
  std::vector<BoundPoint> bound = bound_to_spans(std::move(points), run.spans);
  std::ranges::stable_sort(bound, {}, [](const BoundPoint& point) {
    return std::tie(point.flow, point.time, point.role);
  });
  std::map<std::pair<std::size_t, std::string_view>, std::string> labels;  // by span and argument
  std::uint64_t count = 0;
  for (std::size_t at = 1, source = 0; at < bound.size(); ++at) {
    const BoundPoint& to = bound[at];
    // Several ends may follow one start.
    source = bound[at - 1].role != FlowPoint::Role::end ? at - 1 : source;
    const BoundPoint& from = bound[source];
    const Span& cause = run.spans[from.span];
    if (from.flow != to.flow || from.role == FlowPoint::Role::end ||
        to.role == FlowPoint::Role::start || from.span == to.span ||
        (cause.correlation != 0 && cause.correlation == run.spans[to.span].correlation)) {
      continue;
    }
    const std::string label = flow_label(run.names[from.name], ++count);
    for (std::string* list :
         {&labels[{from.span, flow_out_argument}], &labels[{to.span, flow_in_argument}]}) {
      list->append(list->empty() ? 0 : 1, flow_separator).append(label);
    }
  }
  for (const auto& [place, list] : labels) {
    run.arguments.add(place.second, list);
    std::uint32_t& arguments = run.spans[place.first].arguments;
    arguments = run.arguments.joined(arguments, run.arguments.finish());
  }
  return all - bound.size();
}

}  // namespace cagtp::trace::detail
