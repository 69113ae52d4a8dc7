#pragma once

#include <cstdint>
#include <map>
#include <utility>
#include <vector>

#include "engine/algorithms/clustering/points.hpp"
#include "engine/runtime/executor.hpp"
#include "engine/runtime/task_set.hpp"
#include "kernels/learn/kmeans.hpp"

namespace cagtp::clustering {

TaskSet kmeans_tasks();

/// Of all ranks' `count` points. It decides how sums are rounded.
std::size_t points_a_task(const Device& device, std::size_t count);

/// Where one start has got to.
struct Clustering {
  std::vector<std::uint8_t> labels;  // nearest among `previous`
  std::vector<float> previous;
  std::vector<float> centres;   // the means of the labels
  std::vector<double> history;  // inertia by iteration
  bool operator==(const Clustering&) const = default;
};

/// Lloyd's algorithm from several starts, with everything on the device. The starts share
/// what a round hands to the next, so they run one after another.
///
/// On several ranks each has its own points and labels, and all have the same centres. Making it,
/// `run` and `refill` are then collective.
class Lloyd {
 public:
  struct Options {
    int clusters;
    std::uint32_t iterations;  // at most
    double tolerance;
    bool stop_when_converged;
    Share share = {};
  };

  /// `seeds` holds the first centres of each start, one after another.
  Lloyd(const Device& device, const Points& points, std::vector<float> seeds, Options options);

  [[nodiscard]] std::size_t starts() const { return progress_.size(); }
  [[nodiscard]] std::uint64_t tasks_a_round() const { return tasks_a_round_; }

  /// Replaces the points and the seeds by as many others, and resets.
  void load(const Points& points, std::vector<float> seeds);
  void reset();

  /// Up to that many rounds of one start.
  void prepare(Executor& executor, std::size_t start, std::uint32_t rounds);
  void run(Executor& executor, std::size_t start, std::uint32_t rounds);

  [[nodiscard]] kernels::kmeans::Progress progress(std::size_t start) const {
    return progress_.at(start);
  }
  /// A start that has converged is `starved` if a cluster has been empty since the last `refill`.
  enum class State : std::uint8_t { moving, converged, starved };
  /// Of the latest round, whichever start it belonged to.
  [[nodiscard]] State state() const;
  /// Gives empty clusters new centres. False if there are none, or no round is left to use them.
  bool refill(const Points& points, std::size_t start);
  [[nodiscard]] std::vector<std::uint8_t> labels(std::size_t start) const;
  [[nodiscard]] std::vector<double> history(std::size_t start) const;
  [[nodiscard]] Clustering clustering(std::size_t start) const;

 private:
  [[nodiscard]] std::size_t update_tasks() const { return k_ * pieces_ + 1; }
  [[nodiscard]] kernels::kmeans::Assign assign(std::size_t start) const;
  [[nodiscard]] kernels::kmeans::Update update(std::size_t start, bool joined) const;
  const Plan& plan(std::size_t start, std::uint32_t rounds);
  /// A round's two batches, between which the ranks join their sums.
  const std::pair<Plan, Plan>& halves(std::size_t start);
  void join_sums();
  /// After the host has set the centres of those starts.
  void forget_rounds(std::size_t start, std::size_t count);

  Options options_;
  std::size_t k_;
  std::size_t count_;
  std::size_t stride_;
  std::size_t points_a_task_;
  std::size_t assign_tasks_;
  std::size_t pieces_;
  std::uint64_t tasks_a_round_;
  std::vector<float> seeds_;
  Buffer<float> points_;
  Buffer<float> bounds_;
  // By task, and then those of all ranks; see join_sums.
  Buffer<float> sums_;
  Buffer<std::uint32_t> counts_;
  Buffer<kernels::kmeans::Tally> tallies_;
  Buffer<int> flags_;  // converged, and a cluster was empty
  // A part of each for every start.
  Buffer<float> centres_;
  Buffer<float> previous_;
  Buffer<kernels::kmeans::Move> moves_;
  Buffer<std::uint8_t> labels_;
  Buffer<kernels::kmeans::Progress> progress_;
  Buffer<double> history_;
  std::map<std::pair<std::size_t, std::uint32_t>, Plan> plans_;
  std::map<std::size_t, std::pair<Plan, Plan>> halves_;
};

}  // namespace cagtp::clustering
