#include "engine/profiler/index/search.hpp"

#include <algorithm>
#include <set>
#include <tuple>

#include "engine/base/text.hpp"
#include "engine/profiler/detail/argument_json.hpp"
#include "engine/profiler/flows.hpp"

namespace cagtp::trace {
namespace {

using Category = Span::Category;

/// Tells apart items that start together.
using Order = std::tuple<Time, bool, std::uint64_t, std::uint64_t, Time>;

Order order(const TaskRecord& task) { return {task.started, true, task.id, task.worker, 0}; }

Order order(const Span& span) {
  const std::uint64_t track = static_cast<std::uint64_t>(span.category) << 56U |
                              std::uint64_t{span.process} << 40U |
                              std::uint64_t{span.device} << 32U | span.lane;
  return {span.started, false, track, span.bytes << 32U | span.name, ~span.ended};
}

bool holds_lowercase(std::string_view text, std::string_view wanted) {
  const auto lower = [](char letter) {
    return letter >= 'A' && letter <= 'Z' ? static_cast<char>(letter - 'A' + 'a') : letter;
  };
  return wanted.empty() || !std::ranges::search(text, wanted, {}, lower).empty();
}

void each_span_of(const RunIndex& run, const auto& visit) {
  for (const auto& [key, rows] : run.tracks()) {
    for (const Lane<Span>& row : rows) {
      std::ranges::for_each(row.items(), visit);
    }
  }
}

}  // namespace

Search::Search(const RunIndex& run, std::string_view text)
    : run_(run), wanted_(lowercase(text)), kinds_(256) {
  if (text.starts_with('#')) {
    id_ = parse<std::uint64_t>(text.substr(1));
  }
  for (std::size_t kind = 0; kind < run.kinds().size(); ++kind) {
    kinds_[kind] = holds_lowercase(run.kind_name(kind), wanted_);
  }
  for (const SpanName& name : run.span_names()) {
    names_.push_back(holds_lowercase(name.text, wanted_));
  }
}

bool Search::has_argument(std::uint32_t list) const {
  const std::string_view wanted = wanted_;
  const std::size_t equals = wanted.find('=');
  return !id_ && std::ranges::any_of(run_.arguments()[list], [&](const Argument& argument) {
    const bool named =
        equals == argument.name.size() && holds_lowercase(argument.name, wanted.substr(0, equals));
    const std::string_view part = named ? wanted.substr(equals + 1) : wanted;
    if (const auto* text = std::get_if<std::string>(&argument.value)) {
      return holds_lowercase(*text, part);
    }
    // A number counts whole, or every id would hold what is typed.
    return part.empty() || (part.back() <= '9' && part == detail::json_value(argument.value));
  });
}

std::uint64_t Search::count() const {
  std::uint64_t count = id_ && std::holds_alternative<TaskRecord>(next({}, true)) ? 1 : 0;
  for (std::size_t kind = 0; kind < run_.kinds().size(); ++kind) {
    count += kinds_[kind] ? run_.kinds()[kind].tasks : 0;
  }
  for (std::size_t name = 0; name < names_.size(); ++name) {
    count += names_[name] ? run_.span_names()[name].spans : 0;
  }
  std::vector<bool> lists{false};
  for (std::uint32_t list = 1; list <= run_.arguments().size(); ++list) {
    lists.push_back(has_argument(list));
  }
  if (std::ranges::count(lists, true) > 0) {
    each_span_of(run_, [&](const Span& span) {
      count += !names_[span.name] && lists[span.arguments] ? 1 : 0;
    });
  }
  return count;
}

Item Search::next(const Item& item, bool forward) const {
  std::optional<Order> from;
  if (const auto* task = std::get_if<TaskRecord>(&item)) {
    from = order(*task);
  } else if (const auto* span = std::get_if<Span>(&item)) {
    from = order(*span);
  }
  const auto precedes = [forward](const auto& a, const auto& b) { return forward ? a < b : b < a; };

  Item best;
  std::optional<Order> best_order;
  const auto scan = [&](const auto& lane) {
    auto items = lane.items();
    if (from) {
      const Time time = std::get<0>(*from);
      items = forward ? items.subspan(lane.first_starting_from(time))
                      : items.first(lane.first_starting_from(time + 1));
    }
    for (std::size_t step = 0; step < items.size(); ++step) {
      const auto& other = items[forward ? step : items.size() - 1 - step];
      if (best_order && precedes(std::get<0>(*best_order), other.started)) {
        return;
      }
      if (matches(other) && (!from || precedes(*from, order(other))) &&
          (!best_order || precedes(order(other), *best_order))) {
        best = other;
        best_order = order(other);
      }
    }
  };
  if (id_ || std::ranges::count(kinds_, true) > 0) {
    for (const WorkerLane& lane : run_.lanes()) {
      scan(lane.tasks);
    }
  }
  for (const auto& [key, rows] : run_.tracks()) {
    std::ranges::for_each(rows, scan);
  }
  return best;
}

std::vector<Span> correlated(const RunIndex& run, const Span& span, std::size_t most) {
  std::vector<Span> found;
  if (span.correlation == 0 || (span.category != Category::api && !on_stream(span.category))) {
    return found;
  }
  for (const auto& [key, rows] : run.tracks()) {
    if (key.process != span.process ||
        (span.category == Category::api ? !on_stream(key.category)
                                        : key.category != Category::api)) {
      continue;
    }
    for (const Lane<Span>& row : rows) {
      for (const Span& other : row.items()) {
        if (other.correlation == span.correlation && found.size() < most) {
          found.push_back(other);
        }
      }
    }
  }
  return found;
}

std::vector<Span> along_flows(const RunIndex& run, const Span& span, bool leaving,
                              std::size_t most) {
  const std::vector<std::string_view> labels = flows_of(run.arguments()[span.arguments], leaving);
  const std::set own(labels.begin(), labels.end());
  std::vector<Span> found;
  if (!own.empty()) {
    each_span_of(run, [&](const Span& other) {
      if (found.size() < most &&
          std::ranges::any_of(flows_of(run.arguments()[other.arguments], !leaving),
                              [&](std::string_view label) { return own.contains(label); })) {
        found.push_back(other);
      }
    });
  }
  return found;
}

const Span* neighbour(const RunIndex& run, const Span& span, bool forward) {
  const auto track = run.tracks().find(track_key(span));
  if (track == run.tracks().end()) {
    return nullptr;
  }
  for (const Lane<Span>& row : track->second) {
    if (const std::optional<std::size_t> index = row.find(span)) {
      const std::size_t other = forward ? *index + 1 : *index - 1;
      return other < row.items().size() ? &row.items()[other] : nullptr;
    }
  }
  return nullptr;
}

}  // namespace cagtp::trace
