#include "engine/experiments/spectral/input.hpp"

#include <fmt/core.h>

#include "engine/algorithms/clustering/starts.hpp"
#include "engine/base/units.hpp"
#include "engine/experiments/spectral/eigensolver.hpp"
#include "engine/harness/memory_budget.hpp"

namespace cagtp::clustering {
namespace {

Points labelled_only(const Points& points, const Dataset& dataset) {
  std::vector<std::uint32_t> labelled;
  for (std::uint32_t p = 0; p < points.classes.size(); ++p) {
    if (points.classes[p] != 0) {
      labelled.push_back(p);
    }
  }
  if (labelled.empty()) {
    throw InputError{fmt::format(
        "pixels is labelled, but no pixel of {} has a label. Give its ground truth, or set pixels "
        "to all.",
        learning::name_of(dataset))};
  }
  return learning::subset(points, labelled);
}

Needs needs_of(const Input& input) {
  const std::size_t count = input.points.count;
  const auto edges = static_cast<double>(count * input.others);
  const auto values = static_cast<double>(input.points.values.size());
  const auto k = static_cast<std::size_t>(input.k);
  const auto block = static_cast<double>(count * Eigensolver::block_size(count, k));
  const bool whole = k > 0;
  return {
      fmt::format("Finding {} neighbours for each of {} points", input.others, units::count(count)),
      2 * edges, 6 * values + 8 * edges + (whole ? 24 * edges + 20 * block : 0),
      4 * values + 24 * edges + (whole ? 60 * edges + 28 * block : 0)};
}

}  // namespace

std::vector<ParameterInfo> spectral_parameters() {
  std::vector<ParameterInfo> list = kmeans_parameters();
  list.insert(
      list.begin() + 1,
      {integer_parameter("neighbours", "Neighbours", 10, {1, 1000},
                         "The t nearest points that each is joined to. By default t counts the "
                         "point itself, as scikit-learn does, so 10 is 9 others."),
       choice_parameter("itself", "The point itself", {"counted", "excluded"},
                        "Whether a point is one of its own t neighbours."),
       choice_parameter("selection", "Selection", {"fused", "cpu"},
                        "Who picks the nearest from a tile of distances: the task that computed "
                        "it, or the host, from a completion queue."),
       choice_parameter("until", "Run until", {"clusters", "neighbours"},
                        "Whether to go on to the clusters, or end with the neighbours."),
       only(with_dataset(DatasetKind::scene),
            choice_parameter("pixels", "Pixels", {"all", "labelled"},
                             "Which of a scene's to cluster.")),
       only(with_parameter("until", {"clusters"}),
            integer_parameter("passes", "Eigensolver passes", 200, {1, 100'000},
                              "The most. About ten are usual; a long, thin graph needs more."))});
  return list;
}

Input input_of(const Setup& setup) {
  const Dataset& dataset = *setup.dataset;
  const Parameters& parameters = setup.parameters;
  Points points = points_of(dataset, parameters);
  if (parameters.text("pixels") == "labelled" && !dataset.table) {
    points = labelled_only(points, dataset);
  }
  const auto asked = static_cast<std::size_t>(parameters.integer("neighbours"));
  const std::size_t others = asked - (parameters.text("itself") == "counted" ? 1 : 0);
  if (others == 0) {
    throw InputError{
        "neighbours is 1 and counts the point itself, which leaves it no other. Raise neighbours, "
        "or set itself to excluded."};
  }
  if (others >= points.count) {
    throw InputError{fmt::format(
        "neighbours is {}, which asks for {} other points, but {} has only {} in all. Choose fewer "
        "neighbours.",
        asked, others, learning::name_of(dataset), points.count)};
  }
  const int k = parameters.text("until") == "clusters" ? clusters_for(setup, points) : 0;
  Input input{std::move(points), others, k};
  require_memory(setup.device, needs_of(input));
  return input;
}

}  // namespace cagtp::clustering
