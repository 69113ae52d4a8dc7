#include <algorithm>

#include "engine/algorithms/clustering/shares.hpp"
#include "engine/algorithms/clustering/starts.hpp"
#include "engine/harness/followers.hpp"

namespace cagtp::experiments {
namespace {

using namespace clustering;

using followers::order, followers::Verb;

/// Every mode gets the same seeds, so drawing them is part of the input and is not timed.
/// On several ranks each has one of these, with its own points.
class KMeans final : public Instance {
 public:
  explicit KMeans(const Setup& setup)
      : setup_{setup},
        ranks_{setup.dataset->ranks},
        points_{setup},
        k_{ranks_.reduced(ranks_.leads() ? clusters_for(setup, points_.outline()) : 0)},
        report_{setup_, points_.outline(), k_},
        starts_{setup_, points_.own(), k_, points_.seeds(k_, setup), report_, points_.share()} {
    learning::send_remarks(points_.outline().remarks, setup.sink);
    if (!ranks_.alone() && setup.dataset->scene.pixels() > 0) {
      std::vector<std::uint32_t> rows = seeding_sample(points_.share().total, 0);
      if (const Points sample = points_.gather(rows); ranks_.leads()) {
        report_.draw_only(std::move(rows), sample);
      }
    }
  }

  void reset(Executor& executor, Purpose purpose) override {
    order(ranks_, {Verb::reset, purpose}, &executor, [&] { starts_.reset(executor, purpose); });
  }
  bool advance(Executor& executor) override {
    bool more = false;
    order(ranks_, {Verb::advance}, &executor, [&] { more = starts_.advance(executor); });
    return more;
  }
  void snapshot() override {
    order(ranks_, {Verb::snapshot}, nullptr, [&] { starts_.snapshot(); });
  }
  Outcome check() override {
    Outcome outcome;
    order(ranks_, {Verb::check}, nullptr, [&] { outcome = starts_.check(); });
    return outcome;
  }
  void publish(std::uint32_t run) override { starts_.publish(run); }
  [[nodiscard]] bool always_checkable() const override { return true; }
  [[nodiscard]] data::GroundTruth class_map() const override { return report_.class_map(); }
  bool save(const std::string& path) override { return report_.save(path); }

 private:
  const Setup setup_;
  Ranks ranks_;
  SharedPoints points_;
  int k_;
  ClusterReport report_;
  Starts starts_;
};

std::unique_ptr<Instance> make_kmeans(const Setup& setup) {
  return std::make_unique<KMeans>(setup);
}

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
      .make = make_kmeans,
      .part = make_kmeans};
}

}  // namespace cagtp::experiments
