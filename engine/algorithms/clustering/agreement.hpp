#pragma once

#include <cstddef>
#include <cstdint>
#include <map>
#include <vector>

namespace cagtp::clustering {

/// How clusters and the classes of a ground truth overlap.
class Agreement {
 public:
  explicit Agreement(std::size_t clusters) : clusters_{clusters} {}

  /// Class 0 is unlabelled, and never counts.
  void add(std::size_t cluster, std::uint16_t class_id);

  [[nodiscard]] bool empty() const { return counts_.empty(); }

  /// Mutual information over the arithmetic mean of the two entropies.
  [[nodiscard]] double nmi() const;

  /// A different id for every cluster: classes are shared out to give the largest total overlap,
  /// and clusters left over get ids that no class has.
  [[nodiscard]] std::vector<std::uint16_t> match() const;

  [[nodiscard]] bool is_class(std::uint16_t id) const { return counts_.contains(id); }

 private:
  std::size_t clusters_;
  std::map<std::uint16_t, std::vector<std::int64_t>> counts_;  // by class, then by cluster
};

}  // namespace cagtp::clustering
