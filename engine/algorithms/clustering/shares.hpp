#pragma once

#include <cstdint>
#include <vector>

#include "engine/algorithms/clustering/points.hpp"
#include "engine/harness/experiment.hpp"

namespace cagtp::clustering {

/// The points that one process would cluster, divided among the ranks of the setup's dataset. Each
/// rank has whole tasks of that one process, so all round their FP32 sums as it would.
class SharedPoints {
 public:
  /// Collective. Each rank reads its rows of a scene. A table is the leader's, which deals it out.
  explicit SharedPoints(const Setup& setup);

  [[nodiscard]] const Points& own() const { return own_; }
  [[nodiscard]] const Share& share() const { return share_; }

  /// On the leader, all points. Those of a scene on several ranks lack their values.
  [[nodiscard]] const Points& outline() const { return share_.ranks.alone() ? own_ : outline_; }

  /// Collective: as `seed_starts` of all points.
  [[nodiscard]] std::vector<float> seeds(int k, const Setup& setup) const;

  /// Collective: on the leader, those of all points, which ascend.
  [[nodiscard]] Points gather(const std::vector<std::uint32_t>& rows) const;

 private:
  [[nodiscard]] std::vector<float> own_among(const std::vector<std::uint32_t>& rows) const;
  [[nodiscard]] Points with_values(std::vector<float> values) const;
  void deal_out(const Points& held);

  Share share_;
  Points own_;
  Points outline_;
};

}  // namespace cagtp::clustering
