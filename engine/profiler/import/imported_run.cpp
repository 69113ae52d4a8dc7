#include "engine/profiler/import/imported_run.hpp"

#include <algorithm>
#include <span>
#include <utility>

#include "engine/trace/detail/pieces.hpp"

namespace cagtp::trace::detail {
namespace {

template <class Row>
void in_pieces(const std::vector<Row>& rows, const auto& visit) {
  if (!rows.empty()) {
    for_each_piece(std::span{rows}, visit);
  }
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

  std::ranges::stable_sort(tasks, {}, &TaskRecord::started);
  in_pieces(tasks, [&](std::span<const TaskRecord> some) {
    send(Tasks{.records = {some.begin(), some.end()}});
    sent(some.size());
  });

  std::ranges::stable_sort(spans, {}, &Span::started);
  const Spans named{.names = names.all(), .arguments = arguments.all()};
  in_pieces(spans, [&](std::span<const Span> some) {
    send(excerpt(named, some));
    sent(some.size());
  });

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
