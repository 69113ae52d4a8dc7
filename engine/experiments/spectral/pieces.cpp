#include "engine/experiments/spectral/pieces.hpp"

#include <algorithm>
#include <cmath>

namespace cagtp::clustering {
namespace {

constexpr std::size_t most_compared = 2048;

double squared_gap(const Points& points, std::uint32_t a, std::uint32_t b) {
  double sum = 0;
  for (std::size_t f = 0; f < points.features; ++f) {
    const double difference = double{points.row(a)[f]} - points.row(b)[f];
    sum += difference * difference;
  }
  return sum;
}

}  // namespace

std::vector<std::uint32_t> join_pieces(const Points& points, const Laplacian& graph,
                                       std::size_t k) {
  std::vector<std::vector<std::uint32_t>> compared(graph.pieces);
  std::vector<std::size_t> sizes(graph.pieces);
  const std::size_t step = points.count / most_compared + 1;
  for (std::uint32_t p = 0; p < points.count; ++p) {
    if (sizes[graph.piece_of[p]]++ % step == 0) {
      compared[graph.piece_of[p]].push_back(p);
    }
  }

  // Prim's algorithm, from k roots. A piece that has joined leaves `waiting`.
  std::vector<std::uint32_t> joined(graph.pieces);
  std::vector<double> gaps(graph.pieces, HUGE_VAL);
  std::vector<std::size_t> waiting;
  for (std::size_t piece = k; piece < graph.pieces; ++piece) {
    waiting.push_back(piece);
  }
  const auto reach_from = [&](std::size_t piece) {
    for (const std::size_t other : waiting) {
      for (const std::uint32_t a : compared[piece]) {
        for (const std::uint32_t b : compared[other]) {
          if (const double gap = squared_gap(points, a, b); gap < gaps[other]) {
            gaps[other] = gap;
            joined[other] = joined[piece];
          }
        }
      }
    }
  };
  for (std::size_t piece = 0; piece < std::min(k, graph.pieces); ++piece) {
    joined[piece] = compared[piece].front();
    reach_from(piece);
  }
  while (!waiting.empty()) {
    const auto nearest = std::ranges::min_element(waiting, {}, [&](auto at) { return gaps[at]; });
    const std::size_t piece = *nearest;
    waiting.erase(nearest);
    reach_from(piece);
  }
  return joined;
}

}  // namespace cagtp::clustering
