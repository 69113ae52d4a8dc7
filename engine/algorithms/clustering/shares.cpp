#include "engine/algorithms/clustering/shares.hpp"

#include <algorithm>
#include <numeric>

#include <fmt/core.h>

#include "engine/algorithms/clustering/lloyd.hpp"
#include "engine/harness/memory_budget.hpp"

namespace cagtp::clustering {
namespace {

/// A rank holds its rows as they were read and as points, and then as points on its device.
void require_room_for_rows(const Setup& setup) {
  const Dataset& dataset = *setup.dataset;
  const data::Scene& scene = dataset.scene;
  const std::size_t rows = dataset.ranks.part(scene.rows).count;
  const auto bytes = static_cast<double>(rows * scene.columns * scene.bands * sizeof(float));
  require_memory(setup.device, {fmt::format("K-means on {} rows of {}, one of {} ranks' shares,",
                                            rows, scene.name, dataset.ranks.size()),
                                static_cast<double>(scene.pixels()), bytes,
                                (setup.device.has_gpu() ? 2 : 1) * bytes});
}

}  // namespace

SharedPoints::SharedPoints(const Setup& setup) : share_{setup.dataset->ranks} {
  const Dataset& dataset = *setup.dataset;
  const Ranks& ranks = dataset.ranks;
  if (ranks.alone()) {
    own_ = points_of(dataset, setup.parameters);
    share_.total = own_.count;
    return;
  }
  Points held;
  if (dataset.scene.pixels() > 0) {
    require_room_for_rows(setup);
    held = points_of(dataset, setup.parameters);
  } else if (dataset.table) {
    held = points_of(dataset, setup.parameters);
  }
  share_.total = ranks.reduced(held.count);
  share_.points_a_task = points_a_task(setup.device, share_.total);
  ranks.broadcast(share_.points_a_task);
  deal_out(held);
  std::vector<std::uint32_t> origins = ranks.gather(held.origins);
  if (!ranks.leads()) {
    return;
  }
  outline_ = std::move(held);
  if (!dataset.table) {
    outline_.count = share_.total;
    outline_.values = std::vector<float>{};
    outline_.origins = std::move(origins);
    learning::label_pixels(outline_, dataset);
  }
}

void SharedPoints::deal_out(const Points& held) {
  const Ranks& ranks = share_.ranks;
  own_.stride = ranks.reduced(held.stride, Ranks::Join::most);
  own_.features = ranks.reduced(held.features, Ranks::Join::most);
  const std::vector<std::size_t> counts = ranks.all_gather(held.count);
  const std::size_t first =
      std::reduce(counts.begin(), counts.begin() + static_cast<std::ptrdiff_t>(ranks.rank()));
  const auto place = [&](std::size_t point) {
    return (std::clamp(point, first, first + held.count) - first) * own_.stride;
  };
  std::vector<std::span<const float>> outgoing;
  for (std::size_t rank = 0; rank < ranks.size(); ++rank) {
    const Ranks::Part part = ranks.part(share_.total, share_.points_a_task, rank);
    outgoing.push_back(
        std::span{held.values}.first(place(part.first + part.count)).subspan(place(part.first)));
    share_.first = rank == ranks.rank() ? part.first : share_.first;
  }
  own_ = with_values(ranks.exchange(outgoing));
}

Points SharedPoints::with_values(std::vector<float> values) const {
  return {values.size() / own_.stride, own_.features, own_.stride, std::move(values)};
}

std::vector<float> SharedPoints::own_among(const std::vector<std::uint32_t>& rows) const {
  std::vector<float> values;
  for (const std::size_t row : rows) {
    if (row >= share_.first && row - share_.first < own_.count) {
      std::copy_n(own_.row(row - share_.first), own_.stride, std::back_inserter(values));
    }
  }
  return values;
}

Points SharedPoints::gather(const std::vector<std::uint32_t>& rows) const {
  Points points = with_values(share_.ranks.gather(own_among(rows)));
  points.columns = outline_.columns;
  for (std::size_t at = 0; at < rows.size() && !outline_.classes.empty(); ++at) {
    points.classes.push_back(outline_.classes[rows[at]]);
  }
  return points;
}

/// The ranks take the starts in turn, and each gathers the sample that its start draws from.
std::vector<float> SharedPoints::seeds(int k, const Setup& setup) const {
  const Ranks& ranks = share_.ranks;
  if (ranks.alone()) {
    return seed_starts(own_, k, setup.parameters, setup.interrupt);
  }
  const auto starts = static_cast<std::size_t>(setup.parameters.integer("starts"));
  std::vector<float> seeds;
  for (std::size_t first = 0; first < starts; first += ranks.size()) {
    setup.interrupt.check();
    std::vector<std::vector<float>> samples;
    for (std::size_t start = first; start < std::min(starts, first + ranks.size()); ++start) {
      samples.push_back(
          own_among(seeding_sample(share_.total, seed_of_start(setup.parameters, start))));
    }
    const Points sample = with_values(ranks.exchange<float>({samples.begin(), samples.end()}));
    const std::vector<float> centres =
        sample.count > 0
            ? seed_centres(sample, k, seed_of_start(setup.parameters, first + ranks.rank()))
            : std::vector<float>{};
    std::ranges::copy(ranks.exchange(std::vector(ranks.size(), std::span{centres})),
                      std::back_inserter(seeds));
  }
  return seeds;
}

}  // namespace cagtp::clustering
