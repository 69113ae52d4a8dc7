#pragma once

#include <cstdint>
#include <vector>

#include "engine/algorithms/clustering/reference.hpp"
#include "engine/algorithms/clustering/report.hpp"
#include "engine/harness/experiment.hpp"

namespace cagtp::clustering {

/// The parameters of K-means, with `k` first.
std::vector<ParameterInfo> kmeans_parameters();

/// Those that the starts report, and then an experiment's own.
std::vector<MetricInfo> kmeans_metrics(const std::vector<MetricInfo>& more = {});

/// The parameter `k`, or for 0 what suits the dataset. Throws InputError if the points are fewer.
int clusters_for(const Setup& setup, const Points& points);

/// K-means as the pieces of a run: one start after another, of which the lowest inertia wins.
class Starts {
 public:
  /// `points` are what is clustered, and `report` shows what they stand for. All outlive this.
  /// On several ranks all but `publish` is collective, and the leader's report gets all labels.
  Starts(const Setup& setup, const Points& points, int k, std::vector<float> seeds,
         ClusterReport& report, const Share& share = {});

  void reset(Executor& executor, Purpose purpose);
  /// After `reset`, once the points have other values.
  void reload(std::vector<float> seeds) { lloyd_.load(points_, std::move(seeds)); }

  /// These do what an Instance's do.
  bool advance(Executor& executor);
  void snapshot();
  void publish(std::uint32_t run);
  Outcome check();

 private:
  struct Snapshot {
    trace::Time time;
    std::size_t start;
    std::size_t iterations;
    double inertia;
    std::vector<std::uint8_t> labels;
  };

  [[nodiscard]] std::uint32_t rounds_after(std::size_t start, std::uint32_t done) const;
  [[nodiscard]] std::size_t best_start() const;
  [[nodiscard]] trace::Plot inertia_plot() const;

  const Setup& setup_;
  const Points& points_;
  ClusterReport& report_;
  Share share_;
  int k_;
  std::uint32_t iterations_;
  Lloyd lloyd_;

  Purpose purpose_ = Purpose::time;
  std::size_t start_ = 0;   // of the next piece
  std::uint32_t done_ = 0;  // its iterations so far
  std::size_t latest_ = 0;  // the start of the last piece
  double shown_inertia_ = 0;
  std::vector<Snapshot> snapshots_;
  Clustering verified_;
  Verdict verdict_;
};

}  // namespace cagtp::clustering
