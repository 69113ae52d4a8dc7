#include "engine/algorithms/clustering/lloyd.hpp"

#include <algorithm>
#include <array>
#include <cmath>

#include "engine/base/divide_up.hpp"
#include "engine/harness/buffers.hpp"

namespace cagtp::clustering {
namespace {

using kernels::kmeans::Assign;
using kernels::kmeans::Update;

/// Whole tiles: about a task per SM on a GPU, and several a worker on a CPU, whose cores differ in
/// what else they have to do. The cap keeps a task short and its FP32 sums accurate.
std::size_t points_a_task(const Device& device, std::size_t count) {
  const auto tasks = static_cast<std::size_t>(device.sms()) * (device.has_gpu() ? 1 : 8);
  return std::min<std::size_t>(divide_up(count, tasks * Assign::tile_points), 32) *
         Assign::tile_points;
}

}  // namespace

Lloyd::Lloyd(const Device& device, const Points& points, std::vector<float> seeds, Options options)
    : options_{options},
      k_{static_cast<std::size_t>(options.clusters)},
      count_{points.count},
      stride_{points.stride},
      points_a_task_{points_a_task(device, count_)},
      assign_tasks_{divide_up(count_, points_a_task_)},
      pieces_{device.has_gpu() ? divide_up(stride_ / 4, Update::tile_quads) : 1},
      seeds_{std::move(seeds)},
      points_{device, points.values},
      sums_{device, assign_tasks_ * k_ * stride_},
      counts_{device, assign_tasks_ * k_},
      tallies_{device, assign_tasks_},
      flags_{device, 2},
      centres_{device, seeds_.size()},
      previous_{device, seeds_.size()},
      labels_{device, seeds_.size() / (k_ * stride_) * count_},
      progress_{device, seeds_.size() / (k_ * stride_)},
      history_{device, starts() * options.iterations} {}

void Lloyd::load(const Points& points, std::vector<float> seeds) {
  points_.write(points.values);
  seeds_ = std::move(seeds);
  reset();
}

void Lloyd::reset() {
  centres_.write(seeds_);
  progress_.write(std::vector<kernels::kmeans::Progress>(starts()));
}

const Plan& Lloyd::plan(std::size_t start, std::uint32_t rounds) {
  const auto [entry, added] = plans_.try_emplace({start, rounds});
  Plan& plan = entry->second;
  if (!added) {
    return plan;
  }
  const std::size_t centres_at = start * k_ * stride_;
  const Step assigned =
      plan.add(assign_tasks_, Assign{.points = points_.data(),
                                     .centres = centres_.data() + centres_at,
                                     .labels = labels_.data() + start * count_,
                                     .sums = sums_.data(),
                                     .counts = counts_.data(),
                                     .tallies = tallies_.data(),
                                     .point_count = static_cast<std::uint32_t>(count_),
                                     .points_a_task = static_cast<std::uint32_t>(points_a_task_),
                                     .stride = static_cast<int>(stride_),
                                     .clusters = options_.clusters});
  plan.add(update_tasks(),
           Update{.sums = sums_.data(),
                  .counts = counts_.data(),
                  .tallies = tallies_.data(),
                  .centres = centres_.data() + centres_at,
                  .previous = previous_.data() + centres_at,
                  .progress = progress_.data() + start,
                  .history = history_.data() + start * options_.iterations,
                  .converged = flags_.data(),
                  .tolerance = options_.tolerance,
                  .assign_tasks = static_cast<int>(assign_tasks_),
                  .stride = static_cast<int>(stride_),
                  .clusters = options_.clusters,
                  .pieces = static_cast<int>(pieces_)},
           {.after = {assigned}});
  if (options_.stop_when_converged) {
    plan.repeat_until(flags_, rounds);
  } else {
    plan.repeat(rounds);
  }
  return plan;
}

Lloyd::State Lloyd::state() const {
  std::array<int, 2> flags{};
  if (options_.stop_when_converged) {
    flags_.read(flags);
  }
  if (flags[0] == 0) {
    return State::moving;
  }
  return flags[1] == 0 ? State::converged : State::starved;
}

bool Lloyd::refill(const Points& points, std::size_t start) {
  flags_.write(std::array<int, 2>{});
  const std::uint32_t done = progress(start).iterations;
  std::vector<float> centres = part_of(centres_, start * k_ * stride_, k_ * stride_);
  if (done == options_.iterations || !fill_empty_clusters(points, labels(start), centres)) {
    return false;
  }
  centres_.write(centres, start * k_ * stride_);
  // With no inertia to compare with, the next round cannot end the start on its tolerance.
  progress_.write(std::array{kernels::kmeans::Progress{done, INFINITY}}, start);
  return true;
}

std::vector<std::uint8_t> Lloyd::labels(std::size_t start) const {
  return part_of(labels_, start * count_, count_);
}

std::vector<double> Lloyd::history(std::size_t start) const {
  return part_of(history_, start * options_.iterations, progress(start).iterations);
}

Clustering Lloyd::clustering(std::size_t start) const {
  const std::size_t size = k_ * stride_;
  return {labels(start), part_of(previous_, start * size, size),
          part_of(centres_, start * size, size), history(start)};
}

}  // namespace cagtp::clustering
