#include "engine/experiments/spectral/laplacian.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

namespace cagtp::clustering {
namespace {

using kernels::neighbours::point_of;

constexpr std::uint32_t none = UINT32_MAX;

void find_pieces(Laplacian& graph) {
  const std::size_t count = graph.root_degrees.size();
  graph.piece_of.assign(count, none);
  std::vector<std::size_t> sizes;
  std::vector<std::uint32_t> reached;
  for (std::uint32_t root = 0; root < count; ++root) {
    if (graph.piece_of[root] != none) {
      continue;
    }
    const auto piece = static_cast<std::uint32_t>(sizes.size());
    graph.piece_of[root] = piece;
    reached.assign(1, root);
    for (std::size_t next = 0; next < reached.size(); ++next) {
      const std::uint32_t point = reached[next];
      for (auto entry = graph.row_starts[point]; entry < graph.row_starts[point + 1]; ++entry) {
        if (std::exchange(graph.piece_of[graph.column_of[entry]], piece) == none) {
          reached.push_back(graph.column_of[entry]);
        }
      }
    }
    sizes.push_back(reached.size());
  }

  graph.pieces = sizes.size();
  std::vector<std::uint32_t> by_size(sizes.size());
  std::iota(by_size.begin(), by_size.end(), 0);
  std::ranges::stable_sort(by_size, std::greater{}, [&](auto piece) { return sizes[piece]; });
  std::vector<std::uint32_t> rank(sizes.size());
  for (std::uint32_t place = 0; place < by_size.size(); ++place) {
    rank[by_size[place]] = place;
  }
  for (std::uint32_t& piece : graph.piece_of) {
    piece = rank[piece];
  }
}

}  // namespace

Laplacian laplacian_of(const Lists& lists) {
  const std::size_t count = lists.count();
  // Aᵀ: the points that chose p are choosers[starts[p]] up to choosers[starts[p + 1]].
  std::vector<std::uint32_t> starts(count + 2);
  for (const Neighbour neighbour : lists.all) {
    ++starts[point_of(neighbour) + 2];
  }
  std::partial_sum(starts.begin(), starts.end(), starts.begin());
  std::vector<std::uint32_t> choosers(lists.all.size());
  for (std::uint32_t p = 0; p < count; ++p) {
    for (const Neighbour neighbour : lists.of(p)) {
      choosers[starts[point_of(neighbour) + 1]++] = p;
    }
  }

  Laplacian graph{.row_starts = {0}};
  for (std::size_t p = 0; p < count; ++p) {
    graph.root_degrees.push_back(
        std::sqrt(static_cast<double>(lists.length + starts[p + 1] - starts[p]) / 2));
  }
  graph.column_of.resize(2 * lists.all.size());
  graph.weights.resize(2 * lists.all.size());
  std::vector<std::uint32_t> latest_entry(count, none);  // of each column
  std::uint32_t end = 0;
  for (std::size_t p = 0; p < count; ++p) {
    const std::uint32_t first = end;
    // Without a branch, since no CPU can foresee which neighbours are mutual. An entry of an
    // earlier row wraps around, so the column gets a new one.
    const auto add = [&](std::uint32_t other) {
      const std::uint32_t entry = first + std::min(latest_entry[other] - first, end - first);
      end += entry == end ? 1 : 0;
      latest_entry[other] = entry;
      graph.column_of[entry] = other;
      graph.weights[entry] += 0.5 / (graph.root_degrees[p] * graph.root_degrees[other]);
    };
    std::for_each(choosers.begin() + starts[p], choosers.begin() + starts[p + 1], add);
    std::ranges::for_each(lists.of(p), add, point_of);
    graph.row_starts.push_back(end);
  }
  graph.column_of.resize(end);
  graph.weights.resize(end);
  find_pieces(graph);
  return graph;
}

}  // namespace cagtp::clustering
