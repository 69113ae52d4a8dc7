#include "engine/experiments/spectral/search.hpp"

#include <algorithm>
#include <atomic>
#include <thread>

#include "engine/base/divide_up.hpp"
#include "kernels/learn/distance.hpp"
#include "kernels/learn/sketch.hpp"

namespace cagtp::clustering {
namespace {

using namespace kernels::neighbours;

/// Between pieces the run can be stopped and shown, and the device waits for the CPU.
constexpr std::uint64_t waves_a_piece = 64;

/// A GPU writes tiles many times as fast as one core merges them. A CPU's cores are busy with the
/// tiles themselves.
std::uint32_t mergers_for(const Device& device) {
  return device.has_gpu() ? static_cast<std::uint32_t>(std::clamp(cpu().sms() / 2, 1, 8)) : 1;
}

}  // namespace

Search::Search(const Device& device, const Points& points, std::size_t length, Selection selection,
               std::uint32_t mergers)
    : points_{points},
      selection_{selection},
      mergers_{mergers > 0 ? mergers : mergers_for(device)},
      values_{device, points.values},
      merged_{.length = length} {
  Cloud cloud{.points = values_.data(),
              .count = static_cast<std::uint32_t>(points.count),
              .stride = static_cast<int>(points.stride)};
  BatchOptions after_sketch;
  if (device.has_gpu()) {
    frame_ = {device, points.stride + 1};
    sketch_ = {device, std::size_t{cloud.panels()} * cloud.steps() * step_words};
    offsets_ = {device, std::size_t{cloud.panels()} * panel_points};
    cloud.frame = frame_.data();
    cloud.sketch = sketch_.data();
    cloud.offsets = offsets_.data();
    const Step centred = opening_.add(Centre{cloud});
    after_sketch.after = {opening_.add(cloud.panels(), Sketch{cloud}, {.after = {centred}})};
  }
  const std::size_t bands = divide_up(points.count, task_rows);
  if (selection == Selection::fused) {
    selected_ = {device, points.count * length};
    opening_.add(bands, Nearest{cloud, selected_.data(), static_cast<int>(length)}, after_sketch);
    return;
  }

  const std::size_t tiles = bands * divide_up(points.count, Tile::columns);
  const auto at_once = static_cast<std::size_t>(device.sms()) * (device.has_gpu() ? 1 : 8);
  wave_count_ = divide_up(tiles, at_once);
  wave_tiles_ = static_cast<std::uint32_t>(divide_up(tiles, wave_count_));
  for (int queue = 0; Wave & wave : waves_) {
    wave.first = {device, 1, Place::host};
    wave.bounds = {device, wave_tiles_ * Tile::values, Place::host};
    wave.task = {cloud, wave.first.data(), wave.bounds.data()};
    wave.plan.add(wave_tiles_, wave.task, {.completion_queue = queue++});
  }
}

void Search::reset(Executor& executor) {
  waves_done_ = 0;
  if (opening_.tasks() > 0) {
    executor.prepare(opening_);
  }
  if (selection_ == Selection::cpu) {
    merged_.all.assign(points_.count * merged_.length, nobody);
    for (int queue = 0; const Wave& wave : waves_) {
      executor.prepare(wave.plan);
      // A run that was stopped leaves its completions behind.
      while (executor.next_completion(queue)) {
      }
      ++queue;
    }
  }
}

bool Search::advance(Executor& executor, HostWork& host) {
  if (waves_done_ == 0 && opening_.tasks() > 0) {
    executor.run(opening_);
  }
  if (selection_ == Selection::cpu) {
    merge_waves(executor, host, std::min(waves_done_ + waves_a_piece, wave_count_));
  }
  return waves_done_ < wave_count_;
}

void Search::merge_waves(Executor& executor, HostWork& host, std::uint64_t end) {
  const auto start = [&](std::uint64_t number) {
    if (number < end) {
      Wave& wave = waves_[number % 2];
      *wave.first.data() = number * wave_tiles_;
      executor.start(wave.plan);
    }
  };
  start(waves_done_);
  start(waves_done_ + 1);
  for (; waves_done_ < end; ++waves_done_) {
    merge_wave(executor, host, static_cast<int>(waves_done_ % 2));
    start(waves_done_ + 2);
  }
  executor.finish();
}

/// A row belongs to one merger, so its list needs no lock. This thread is merger 0, and tells the
/// others which tiles have finished.
void Search::merge_wave(Executor& executor, HostWork& host, int queue) {
  const Tile& task = waves_.at(queue).task;
  std::vector<std::uint32_t> finished(wave_tiles_);
  std::atomic<std::uint32_t> known = 0;
  const auto follow = [&](const std::stop_token& stop, std::uint32_t merger) {
    for (std::uint32_t next = 0; next < wave_tiles_ && !stop.stop_requested();) {
      if (next < known) {
        merge(task, finished[next++], merger);
      } else {
        std::this_thread::yield();
      }
    }
  };
  std::vector<std::jthread> others;
  for (std::uint32_t merger = 1; merger < mergers_; ++merger) {
    others.emplace_back(follow, merger);
  }
  for (std::uint32_t& index : finished) {
    const auto done = executor.next_completion(queue);
    if (!done) {
      executor.finish();
      throw Cancelled{};
    }
    index = done->index;
    ++known;
    host.run("merge a tile", [&] { merge(task, index, 0); });
  }
  for (std::jthread& other : others) {
    other.join();
  }
}

void Search::merge(const Tile& tile, std::uint32_t index, std::uint32_t merger) {
  constexpr std::uint32_t run =
      Tile::side;  // bounds that are tested together, and mostly all too large
  const auto [first_row, first_column] = tile.corner(index);
  const std::uint32_t count = tile.cloud.count;
  const std::uint32_t columns = std::min<std::uint32_t>(Tile::columns, count - first_column);
  const auto length = static_cast<int>(merged_.length);
  const std::uint32_t end = std::min(first_row + (merger + 1) * task_rows / mergers_, count);
  for (std::uint32_t row = first_row + merger * task_rows / mergers_; row < end; ++row) {
    Neighbour* list = &merged_.all[row * merged_.length];
    float limit = squared_distance_of(list[length - 1]);
    for (std::uint32_t first = 0; first < columns; first += run) {
      const float* bounds =
          tile.bounds + index * Tile::values + Tile::place(row - first_row, first);
      int within = 0;
      for (std::size_t c = 0; c < run; ++c) {
        within += bounds[c] <= limit ? 1 : 0;
      }
      for (std::uint32_t c = first; within > 0 && c < std::min(first + run, columns); ++c) {
        if (const std::uint32_t other = first_column + c;
            bounds[c - first] <= limit && other != row) {
          float distance = 0;
          kernels::squared_distances(points_.row(row), points_.row(other), 1, points_.stride,
                                     &distance);
          offer(list, length, neighbour(distance, other));
          limit = squared_distance_of(list[length - 1]);
        }
      }
    }
  }
}

double Search::progress() const {
  return wave_count_ > 0 ? static_cast<double>(waves_done_) / static_cast<double>(wave_count_) : 1;
}

std::uint64_t Search::tasks() const { return opening_.tasks() + wave_count_ * wave_tiles_; }

Lists Search::lists() const {
  return selection_ == Selection::cpu ? merged_ : Lists{merged_.length, selected_.read()};
}

}  // namespace cagtp::clustering
