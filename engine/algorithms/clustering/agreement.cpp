#include "engine/algorithms/clustering/agreement.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

namespace cagtp::clustering {
namespace {

using Table = std::vector<std::vector<std::int64_t>>;

/// The row for each column (or -1) that makes the sum of gains[column][row] largest. There are at
/// least as many columns as rows. Rows join one by one along a shortest augmenting path.
std::vector<int> best_assignment(const Table& gains, std::size_t rows) {
  const std::size_t columns = gains.size();
  std::vector<std::int64_t> row_price(rows);
  std::vector<std::int64_t> column_price(columns + 1);
  std::vector<int> owner(columns + 1, -1);  // the extra column holds the row that is joining
  for (std::size_t joining = 0; joining < rows; ++joining) {
    std::vector<std::int64_t> slack(columns, INT64_MAX);
    std::vector<std::size_t> reached_from(columns);
    std::vector<bool> in_tree(columns + 1);
    std::size_t column = columns;
    owner[column] = static_cast<int>(joining);
    while (owner[column] >= 0) {
      in_tree[column] = true;
      const auto row = static_cast<std::size_t>(owner[column]);
      std::size_t next = columns;
      for (std::size_t c = 0; c < columns; ++c) {
        if (in_tree[c]) {
          continue;
        }
        if (const auto cost = -gains[c][row] - row_price[row] - column_price[c]; cost < slack[c]) {
          slack[c] = cost;
          reached_from[c] = column;
        }
        next = next == columns || slack[c] < slack[next] ? c : next;
      }
      const std::int64_t step = slack[next];
      for (std::size_t c = 0; c <= columns; ++c) {
        if (in_tree[c]) {
          row_price[static_cast<std::size_t>(owner[c])] += step;
          column_price[c] -= step;
        } else {
          slack[c] -= step;
        }
      }
      column = next;
    }
    for (; column != columns; column = reached_from[column]) {
      owner[column] = owner[reached_from[column]];
    }
  }
  owner.pop_back();
  return owner;
}

double entropy_term(double count, double total) {
  return count > 0 ? -count / total * std::log(count / total) : 0;
}

}  // namespace

void Agreement::add(std::size_t cluster, std::uint16_t class_id) {
  if (class_id != 0) {
    ++counts_.try_emplace(class_id, clusters_).first->second[cluster];
  }
}

double Agreement::nmi() const {
  std::vector<double> cluster_sizes(clusters_);
  for (const auto& [id, counts] : counts_) {
    std::ranges::transform(
        cluster_sizes, counts, cluster_sizes.begin(),
        [](double size, std::int64_t count) { return size + static_cast<double>(count); });
  }
  const double total = std::reduce(cluster_sizes.begin(), cluster_sizes.end());
  double separate = 0;  // both entropies
  double joint = 0;
  for (const double size : cluster_sizes) {
    separate += entropy_term(size, total);
  }
  for (const auto& [id, counts] : counts_) {
    separate += entropy_term(static_cast<double>(std::reduce(counts.begin(), counts.end())), total);
    for (const std::int64_t count : counts) {
      joint += entropy_term(static_cast<double>(count), total);
    }
  }
  return separate > 0 ? std::max(0.0, 2 * (separate - joint) / separate) : 1;
}

std::vector<std::uint16_t> Agreement::match() const {
  std::vector<std::uint16_t> ids;
  Table gains;
  for (const auto& [id, counts] : counts_) {
    ids.push_back(id);
    gains.push_back(counts);
  }
  for (std::uint16_t id = 1; ids.size() < clusters_; ++id) {
    if (!is_class(id)) {
      ids.push_back(id);
      gains.emplace_back(clusters_);
    }
  }
  std::vector<std::uint16_t> matched(clusters_);
  const std::vector<int> owners = best_assignment(gains, clusters_);
  for (std::size_t column = 0; column < owners.size(); ++column) {
    if (owners[column] >= 0) {
      matched[static_cast<std::size_t>(owners[column])] = ids[column];
    }
  }
  return matched;
}

}  // namespace cagtp::clustering
