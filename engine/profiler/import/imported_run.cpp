#include "engine/profiler/import/imported_run.hpp"

#include <algorithm>
#include <span>
#include <unordered_map>
#include <utility>

#include <malloc.h>

#include "engine/trace/detail/pieces.hpp"

namespace cagtp::trace::detail {
namespace {

template <class Row>
void in_pieces(const std::vector<Row>& rows, const auto& visit) {
  if (!rows.empty()) {
    for_each_piece(std::span{rows}, visit);
  }
}

/// With only the names and the arguments that they use.
Spans unpacked(const ImportedRun& run, std::span<const Span> spans) {
  Spans piece{.spans = {spans.begin(), spans.end()}};
  std::unordered_map<std::uint32_t, std::uint32_t> names;
  std::unordered_map<std::uint32_t, std::uint32_t> lists{{0, 0}};
  for (Span& span : piece.spans) {
    const auto [name, new_name] = names.try_emplace(span.name, piece.names.size());
    if (new_name) {
      piece.names.push_back(run.names[span.name]);
    }
    const auto [list, new_list] = lists.try_emplace(span.arguments, piece.arguments.size() + 1);
    if (new_list) {
      piece.arguments.push_back(run.arguments[span.arguments]);
    }
    span.name = name->second;
    span.arguments = list->second;
  }
  return piece;
}

}  // namespace

void ImportedRun::hand_over(const std::function<void(Event)>& consume,
                            const std::function<void(std::size_t)>& sent) && {
  const auto send = [&](auto event) {
    event.run = begin.run;
    consume(std::move(event));
  };
  send(begin);
  if (lanes != Lanes{}) {
    send(std::move(lanes));
  }

  std::ranges::for_each(plans, send);
  std::ranges::stable_sort(tasks, {}, &TaskRecord::started);
  in_pieces(tasks, [&](std::span<const TaskRecord> some) {
    send(Tasks{.records = {some.begin(), some.end()}});
    sent(some.size());
  });

  std::ranges::stable_sort(spans, {}, &Span::started);
  in_pieces(spans, [&](std::span<const Span> some) {
    send(unpacked(*this, some));
    sent(some.size());
  });
  // Whoever takes the run does most of its work at the end, and needs the memory then.
  spans = std::vector<Span>{};
  names = {};
  arguments = {};
  malloc_trim(0);

  for (auto& [key, samples] : counters) {
    std::ranges::stable_sort(samples, {}, &std::pair<Time, double>::first);
    in_pieces(samples, [&, &counted = key](const auto& some) {
      Counter counter = counted.event();
      for (const auto& [time, value] : some) {
        counter.times.push_back(time);
        counter.values.push_back(value);
      }
      send(std::move(counter));
    });
  }
  std::ranges::for_each(gaps, send);
  if (end) {
    send(*end);
  }
}

}  // namespace cagtp::trace::detail
