#include "engine/experiments/spectral/views.hpp"

#include <algorithm>
#include <cmath>

#include <fmt/core.h>

namespace cagtp::clustering {
namespace {

using kernels::neighbours::point_of;
using kernels::neighbours::squared_distance_of;

trace::Series numbered(std::string name, std::span<const double> values, std::size_t first = 1) {
  trace::Series series{.name = std::move(name), .y = {values.begin(), values.end()}};
  for (std::size_t i = 0; i < values.size(); ++i) {
    series.x.push_back(static_cast<double>(first + i));
  }
  return series;
}

}  // namespace

trace::Plot distance_plot(const Lists& lists) {
  trace::Plot plot{.title = "Neighbours",
                   .x_label = "Share of the points (%)",
                   .y_label = "Distance",
                   .note =
                       "That share of the points has this neighbour within that distance. A "
                       "steep end is outliers."};
  const auto add = [&](std::string name, std::size_t rank) {
    std::vector<float> distances(lists.count());
    for (std::size_t p = 0; p < distances.size(); ++p) {
      distances[p] = squared_distance_of(lists.of(p)[rank]);
    }
    std::ranges::sort(distances);
    trace::Series& series = plot.series.emplace_back(trace::Series{.name = std::move(name)});
    for (std::size_t percent = 0; percent <= 100; ++percent) {
      series.x.push_back(static_cast<double>(percent));
      series.y.push_back(std::sqrt(distances[(distances.size() - 1) * percent / 100]));
    }
  };
  add("nearest", 0);
  if (lists.length > 1) {
    add(fmt::format("last of {} others", lists.length), lists.length - 1);
  }
  return plot;
}

trace::Plot eigenvalue_plot(const Eigensolver& solver, std::size_t wanted) {
  const std::span values{solver.ritz().values};
  trace::Plot plot{.title = "Eigenvalues",
                   .x_label = "Number",
                   .y_label = "Eigenvalue of the Laplacian",
                   .series = {numbered("used", values.first(wanted))},
                   .note =
                       "There is a zero for each piece of the graph. A jump after the k-th "
                       "suggests k clusters."};
  if (values.size() > wanted) {
    plot.series.push_back(numbered("next, at most", values.subspan(wanted), wanted + 1));
  }
  return plot;
}

trace::Plot residual_plot(const Eigensolver& solver) {
  std::vector<double> residuals = solver.residuals();
  for (double& residual : residuals) {
    residual = std::max(residual, 1e-16);  // the axis is logarithmic
  }
  return {.title = "Eigensolver",
          .x_label = "Pass",
          .y_label = "Largest residual",
          .log_y = true,
          .series = {numbered("residual", residuals),
                     numbered("tolerance", std::vector(residuals.size(), solver.tolerance()))},
          .note = "A pass filters the block of vectors on the device, and sorts it on the host."};
}

std::string neighbours_csv(const Points& points, const Lists& lists) {
  std::string text = "point,rank,neighbour,distance\n";
  for (std::size_t p = 0; p < points.count; ++p) {
    for (std::size_t rank = 0; const Neighbour neighbour : lists.of(p)) {
      text += fmt::format("{},{},{},{}\n", points.origins[p] + 1, ++rank,
                          points.origins[point_of(neighbour)] + 1,
                          std::sqrt(squared_distance_of(neighbour)));
    }
  }
  return text;
}

}  // namespace cagtp::clustering
