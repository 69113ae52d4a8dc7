#pragma once

#include <algorithm>
#include <cstdint>
#include <random>
#include <vector>

#include "engine/trace/events.hpp"

/// Events in the shape that a GPU gives them, for tests that must run where there is none.
namespace cagtp::testing {

// Past 2^53, where a double no longer holds every nanosecond.
inline constexpr trace::Time constructed_origin = (trace::Time{1} << 55) + 1;

struct PassShape {
  std::uint32_t pass = 1;
  std::uint16_t sms = 132;
  std::uint16_t batches = 20;
  double speedup = 1.8;
};

inline trace::Image striped_image(trace::Image::Role role, std::uint32_t shift) {
  constexpr std::uint32_t side = 24;
  trace::Image image{.role = role, .rows = side, .columns = side};
  const std::uint32_t channels = role == trace::Image::Role::scene ? 3 : 1;
  for (std::uint32_t index = 0; index < side * side * channels; ++index) {
    image.pixels.push_back(
        static_cast<std::uint8_t>(channels == 3 ? index : (index / side + shift) / 6 % 4));
  }
  image.classes = {{1, "<b>Corn</b>"}, {2, "Woods"}, {3, "Hay & oats"}};
  return image;
}

/// Each batch gives every worker three "assign" tasks, and then the first worker an "update".
inline void add_run(std::vector<trace::Event>& events, const PassShape& shape, bool pool) {
  using namespace trace;
  constexpr std::uint16_t workers_per_sm = 4;
  const std::uint32_t run = 2 * shape.pass - (pool ? 1 : 0);
  const Time origin = constructed_origin + run * Time{1'000'000'000};
  const auto workers = static_cast<std::uint16_t>(shape.sms * workers_per_sm);
  events.emplace_back(RunBegin{
      run,
      shape.pass,
      origin,
      "kmeans",
      pool ? "double-slot" : "graph",
      pool,
      {{"cuda:0", "Constructed GPU", true, shape.sms, pool ? workers_per_sm : 0U, pool ? 2U : 1U}},
      {"assign", "update"}});

  std::mt19937 random{run};
  Tasks tasks{run};
  Spans spans{run, {"cudaLaunchKernel", "assign_kernel", "plan"}};
  std::vector<WorkerLoad> loads(workers);
  Time time = origin;
  const auto add_task = [&](std::uint16_t worker, int turn, std::uint8_t kind, Time free) {
    const Time started = free + 500 + static_cast<Time>(random() % 8) * 128;
    const Time ended = started + 3000 + static_cast<Time>(random() % 9000);
    const auto sm = static_cast<std::uint16_t>(worker / workers_per_sm);
    tasks.records.push_back({tasks.records.size(),
                             time,
                             started,
                             ended,
                             {pool ? free : 0, started},
                             {pool ? ended + 400 : 0, ended},
                             worker,
                             sm,
                             kind,
                             0,
                             static_cast<std::uint8_t>(pool ? turn % 2 : 0)});
    loads[worker] = {loads[worker].busy + ended - started, loads[worker].tasks + 1, worker, sm};
    return ended;
  };
  for (std::uint16_t batch = 0; batch < shape.batches; ++batch) {
    const Time launched = time;
    time += pool ? 0 : 20'000;
    Time end = time;
    for (std::uint16_t worker = 0; worker < workers; ++worker) {
      Time free = time;
      for (int turn = 0; turn < 3; ++turn) {
        free = add_task(worker, turn, 0, free);
      }
      end = std::max(end, free);
    }
    if (!pool) {
      spans.spans.push_back({launched, launched + 6000, 0, 0, 1U + batch, 1, Span::Category::api});
      spans.spans.push_back({time, end, 0, 1, 1U + batch, 7, Span::Category::kernel});
    }
    time = end;
    time = add_task(0, 1, 1, time);
    if (pool) {
      Image map = striped_image(Image::Role::map, shape.batches - 1U - batch);
      map.run = run;
      map.time = time;
      events.emplace_back(std::move(map));
    }
  }
  spans.spans.push_back({origin, time, 0, 2, 0, 1, Span::Category::host});
  const std::uint64_t count = tasks.records.size();
  events.emplace_back(std::move(tasks));
  events.emplace_back(std::move(spans));
  events.emplace_back(Occupancy{run, origin, time, 0, loads});
  events.emplace_back(RunEnd{run, time, count, 400});
}

inline std::vector<trace::Event> gpu_pass(const PassShape& shape) {
  using namespace trace;
  std::vector<Event> events{Dataset{"Stripes"}, striped_image(Image::Role::scene, 0),
                            striped_image(Image::Role::truth, 0)};
  add_run(events, shape, true);
  events.emplace_back(Plot{
      "Inertia",
      "Iteration",
      "Inertia",
      false,
      true,
      {{"queue", false, {1, 2, 3}, {9e9, 4e8, 3e8}}, {"queue", true, {1, 2, 3}, {8e9, 5e8, 2e8}}}});
  add_run(events, shape, false);
  events.emplace_back(
      Comparison{"kmeans",
                 "cuda:0",
                 {{"double-slot", true, "", 0.01, 0.009, 0.012, 5, 100, true, "", 0.011},
                  {"graph", false, "", 0.01 * shape.speedup, 0.0095 * shape.speedup,
                   0.011 * shape.speedup, 5, 100, true},
                  {"streams", false, "", 0.4, 0.39, 0.42, 5, 100, false, "3 pixels differ."},
                  {"library", false, "No library does this job."}},
                 "double-slot",
                 "graph",
                 shape.speedup,
                 "A constructed headline.",
                 "A constructed reason."});
  return events;
}

}  // namespace cagtp::testing
