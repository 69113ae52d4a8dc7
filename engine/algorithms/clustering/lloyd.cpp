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

/// Their digits together hold all of one.
constexpr std::size_t floats_a_double = 3;

/// Several per worker, since cores differ in what else they have to do. It does not go by their
/// number, which a launcher changes, so that the result does not either.
constexpr std::size_t tasks_on_a_cpu = 64;

}  // namespace

/// Whole tiles, and about a task per SM. The cap keeps a task short and its FP32 sums accurate.
std::size_t points_a_task(const Device& device, std::size_t count) {
  const auto tasks = device.has_gpu() ? static_cast<std::size_t>(device.sms()) : tasks_on_a_cpu;
  return std::min<std::size_t>(divide_up(count, tasks * Assign::tile_points), 32) *
         Assign::tile_points;
}

Lloyd::Lloyd(const Device& device, const Points& points, std::vector<float> seeds, Options options)
    : options_{options},
      k_{static_cast<std::size_t>(options.clusters)},
      count_{points.count},
      stride_{points.stride},
      points_a_task_{options.share.points_a_task > 0 ? options.share.points_a_task
                                                     : points_a_task(device, count_)},
      assign_tasks_{std::max<std::size_t>(divide_up(count_, points_a_task_), 1)},
      pieces_{device.has_gpu() ? divide_up(stride_ / 4, Update::tile_quads) : 1},
      tasks_a_round_{options.share.ranks.reduced(assign_tasks_ + update_tasks())},
      seeds_{std::move(seeds)},
      points_{device, points.values},
      bounds_{device, count_},
      sums_{device, (assign_tasks_ + floats_a_double) * k_ * stride_},
      counts_{device, sums_.size() / stride_},
      tallies_{device, counts_.size() / k_},
      flags_{device, 2},
      centres_{device, seeds_.size()},
      previous_{device, seeds_.size()},
      moves_{device, seeds_.size() / stride_ * pieces_},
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
  forget_rounds(0, starts());
}

void Lloyd::forget_rounds(std::size_t start, std::size_t count) {
  moves_.write(std::vector(count * k_ * pieces_, kernels::kmeans::Move{{INFINITY, 0}}),
               start * k_ * pieces_);
}

Assign Lloyd::assign(std::size_t start) const {
  return {.points = points_.data(),
          .centres = centres_.data() + start * k_ * stride_,
          .moves = moves_.data() + start * k_ * pieces_,
          .labels = labels_.data() + start * count_,
          .bounds = bounds_.data(),
          .sums = sums_.data(),
          .counts = counts_.data(),
          .tallies = tallies_.data(),
          .point_count = static_cast<std::uint32_t>(count_),
          .points_a_task = static_cast<std::uint32_t>(points_a_task_),
          .stride = static_cast<int>(stride_),
          .clusters = options_.clusters,
          .pieces = static_cast<int>(pieces_)};
}

Update Lloyd::update(std::size_t start, bool joined) const {
  const std::size_t first = joined ? assign_tasks_ : 0;
  return {.sums = sums_.data() + first * k_ * stride_,
          .counts = counts_.data() + first * k_,
          .tallies = tallies_.data() + first,
          .centres = centres_.data() + start * k_ * stride_,
          .previous = previous_.data() + start * k_ * stride_,
          .moves = moves_.data() + start * k_ * pieces_,
          .progress = progress_.data() + start,
          .history = history_.data() + start * options_.iterations,
          .converged = flags_.data(),
          .tolerance = options_.tolerance,
          .assign_tasks = static_cast<int>(joined ? floats_a_double : assign_tasks_),
          .stride = static_cast<int>(stride_),
          .clusters = options_.clusters,
          .pieces = static_cast<int>(pieces_)};
}

const Plan& Lloyd::plan(std::size_t start, std::uint32_t rounds) {
  const auto [entry, added] = plans_.try_emplace({start, rounds});
  Plan& plan = entry->second;
  if (!added) {
    return plan;
  }
  const bool fits = points_a_task_ * stride_ * sizeof(float) <= Assign::kept_bytes;
  const Step assigned = plan.add(assign_tasks_, assign(start), {.keeps = fits});
  plan.add(update_tasks(), update(start, false), {.after = {assigned}});
  if (options_.stop_when_converged) {
    plan.repeat_until(flags_, rounds);
  } else {
    plan.repeat(rounds);
  }
  return plan;
}

const std::pair<Plan, Plan>& Lloyd::halves(std::size_t start) {
  const auto [entry, added] = halves_.try_emplace(start);
  if (added) {
    // A rank without points has one task, whose sums are zeros.
    entry->second.first.add(assign_tasks_, assign(start));
    entry->second.second.add(update_tasks(), update(start, true));
  }
  return entry->second;
}

void Lloyd::prepare(Executor& executor, std::size_t start, std::uint32_t rounds) {
  if (options_.share.ranks.alone()) {
    executor.prepare(plan(start, rounds));
  } else {
    executor.prepare(halves(start).first);
    executor.prepare(halves(start).second);
  }
}

void Lloyd::run(Executor& executor, std::size_t start, std::uint32_t rounds) {
  if (options_.share.ranks.alone()) {
    executor.run(plan(start, rounds));
    return;
  }
  const auto& [assigning, updating] = halves(start);
  do {
    executor.run(assigning);
    join_sums();
    executor.run(updating);
  } while (--rounds > 0 && state() == State::moving);
}

/// Update adds the tasks' sums in FP64. This adds those of all ranks in the same way, and leaves
/// the totals for Update as the sums of `floats_a_double` tasks.
void Lloyd::join_sums() {
  const std::size_t size = k_ * stride_;
  std::vector<double> totals(size + k_ + 2);
  const auto add_rows = [&](const auto& buffer, std::size_t width, double* total) {
    const auto rows = part_of(buffer, 0, assign_tasks_ * width);
    for (std::size_t first = 0; first < rows.size(); first += width) {
      std::transform(total, total + width, &rows[first], total, std::plus{});
    }
  };
  add_rows(sums_, size, totals.data());
  add_rows(counts_, k_, &totals[size]);
  for (const kernels::kmeans::Tally& tally : part_of(tallies_, 0, assign_tasks_)) {
    totals[size + k_] += tally.inertia;
    totals[size + k_ + 1] += tally.changed;
  }
  options_.share.ranks.reduce(totals);

  std::vector<float> sums(floats_a_double * size);
  for (std::size_t at = 0; at < sums.size(); ++at) {
    sums[at] = static_cast<float>(totals[at % size]);
    totals[at % size] -= sums[at];
  }
  std::vector<std::uint32_t> counts(floats_a_double * k_);
  std::copy_n(&totals[size], k_, counts.begin());
  sums_.write(sums, assign_tasks_ * size);
  counts_.write(counts, assign_tasks_ * k_);
  tallies_.write(
      std::array<kernels::kmeans::Tally, floats_a_double>{
          {{totals[size + k_], static_cast<std::uint32_t>(totals[size + k_ + 1])}}},
      assign_tasks_);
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
  if (done == options_.iterations ||
      !fill_empty_clusters(points, labels(start), centres, options_.share.ranks)) {
    return false;
  }
  centres_.write(centres, start * k_ * stride_);
  forget_rounds(start, 1);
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
