#include <algorithm>

#include "engine/algorithms/clustering/starts.hpp"

namespace cagtp::experiments {
namespace {

using namespace clustering;

/// Every mode gets the same seeds, so drawing them is part of the input and is not timed.
class KMeans final : public Instance {
 public:
  explicit KMeans(const Setup& setup)
      : setup_{setup},
        points_{points_of(*setup.dataset, setup.parameters)},
        k_{clusters_for(setup, points_)},
        report_{setup_, points_, k_},
        starts_{setup_, points_, k_, seed_starts(points_, k_, setup.parameters, setup.interrupt),
                report_} {
    learning::send_remarks(points_.remarks, setup.sink);
  }

  void reset(Executor& executor, Purpose purpose) override { starts_.reset(executor, purpose); }
  bool advance(Executor& executor) override { return starts_.advance(executor); }
  void snapshot() override { starts_.snapshot(); }
  void publish(std::uint32_t run) override { starts_.publish(run); }
  Outcome check() override { return starts_.check(); }
  [[nodiscard]] bool always_checkable() const override { return true; }
  [[nodiscard]] data::GroundTruth class_map() const override { return report_.class_map(); }
  bool save(const std::string& path) override { return report_.save(path); }

 private:
  const Setup setup_;
  Points points_;
  int k_;
  ClusterReport report_;
  Starts starts_;
};

PoolShape shape(const Parameters& /*parameters*/, int sms) {
  if (sms < 2) {
    return {};
  }
  const int updating = std::max(1, sms / 4);
  return {.partitions = {{sms - updating, {kernels::kmeans::Assign::name}},
                         {updating, {kernels::kmeans::Update::name}}}};
}

}  // namespace

Experiment kmeans() {
  return {
      .info = {.name = "kmeans",
               .title = "K-means",
               .group = "Scenes",
               .summary = "Clusters a scene's pixels or a table's rows from several k-means++ "
                          "starts and keeps the best. Colours are matched to the labels, which the "
                          "clustering never sees.",
               .look_for = "Each iteration is a wave of assign tasks, then short update tasks. The "
                           "gaps between waves are the cost of a dependency: compare them across "
                           "modes.",
               .input = "Indian Pines",
               .parameters = kmeans_parameters(),
               .input_kind = DatasetKind::scene,
               .takes_table = true,
               .outputs = ClusterReport::outputs(),
               .metrics = kmeans_metrics(),
               .featured = true},
      .tasks = [](const Parameters&) { return kmeans_tasks(); },
      .shape = shape,
      .make = [](const Setup& setup) -> std::unique_ptr<Instance> {
        return std::make_unique<KMeans>(setup);
      }};
}

}  // namespace cagtp::experiments
