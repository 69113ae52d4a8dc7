#include <algorithm>
#include <atomic>
#include <cmath>
#include <thread>

#include <fmt/core.h>

#include "engine/experiments/experiment.hpp"
#include "engine/experiments/kmeans/agreement.hpp"
#include "engine/experiments/kmeans/lloyd.hpp"
#include "engine/experiments/kmeans/reference.hpp"
#include "engine/experiments/scene_preview.hpp"

namespace cagtp::experiments {
namespace {

/// A watched run pauses its first start after 1, 2, 4 … this many iterations.
constexpr std::uint32_t last_pause = 16;

/// Every mode gets the same seeds, so drawing them is part of the input and is not timed.
std::vector<float> all_seeds(const Points& points, const Setup& setup) {
  const auto k = static_cast<int>(setup.parameters.integer("k"));
  if (static_cast<std::size_t>(k) > points.count) {
    throw InputError{fmt::format("k is {}, but {} has only {} usable pixels.", k,
                                 setup.dataset->scene.name, points.count)};
  }
  const auto starts = static_cast<std::size_t>(setup.parameters.integer("starts"));
  const auto seed = static_cast<std::uint64_t>(setup.parameters.integer("seed"));
  const std::size_t size = static_cast<std::size_t>(k) * points.stride;
  std::vector<float> seeds(starts * size);
  std::atomic<std::size_t> next{0};
  {
    std::vector<std::jthread> threads(std::min(starts, static_cast<std::size_t>(cpu().sms())));
    for (auto& thread : threads) {
      thread = std::jthread{[&] {
        for (std::size_t start = 0; (start = next++) < starts && !setup.interrupt.raised();) {
          std::ranges::copy(seed_centres(points, k, (seed << 16U) + start), &seeds[start * size]);
        }
      }};
    }
  }
  setup.interrupt.check();
  return seeds;
}

class KMeans final : public Instance {
 public:
  explicit KMeans(const Setup& setup)
      : setup_{setup},
        k_{static_cast<int>(setup.parameters.integer("k"))},
        iterations_{static_cast<std::uint32_t>(setup.parameters.integer("iterations"))},
        points_{points_of(setup.dataset->scene, setup.parameters.text("scale"))},
        lloyd_{setup.device,
               points_,
               all_seeds(points_, setup),
               {k_, iterations_, setup.parameters.real("tolerance"),
                setup.parameters.text("stop") == "converged"}} {
    for (const auto& remark : points_.remarks) {
      warn(remark);
    }
  }

  void reset(Executor& executor, Purpose purpose) override {
    purpose_ = purpose;
    start_ = latest_ = 0;
    done_ = 0;
    shown_inertia_ = INFINITY;
    snapshots_.clear();
    lloyd_.reset();
    for (std::size_t start = 0; start < lloyd_.starts() && purpose != Purpose::step; ++start) {
      for (std::uint32_t done = 0; done < iterations_; done += rounds_after(start, done)) {
        executor.prepare(lloyd_.plan(start, rounds_after(start, done)));
      }
    }
  }

  bool advance(Executor& executor) override {
    const std::uint32_t rounds = rounds_after(start_, done_);
    executor.run(lloyd_.plan(start_, rounds));
    latest_ = start_;
    done_ += rounds;
    if (done_ == iterations_ || lloyd_.converged()) {
      done_ = 0;
      ++start_;
    }
    return start_ < lloyd_.starts();
  }

  void snapshot() override {
    const auto progress = lloyd_.progress(latest_);
    const bool ended = latest_ != start_;
    if (purpose_ == Purpose::step || latest_ == 0 || (ended && progress.inertia < shown_inertia_)) {
      shown_inertia_ = progress.inertia;
      snapshots_.push_back({trace::now(), latest_, progress, lloyd_.labels(latest_)});
    }
  }

  void publish(std::uint32_t run) override {
    // The newest decides the colours, so that a cluster keeps its own while the map forms.
    std::map<std::size_t, const Snapshot*> newest;
    for (const Snapshot& snapshot : snapshots_) {
      newest[snapshot.start] = &snapshot;
    }
    for (const Snapshot& snapshot : snapshots_) {
      trace::Image image =
          picture_of(map_of(snapshot.labels, newest[snapshot.start]->labels), *setup_.dataset);
      image.run = run;
      image.time = snapshot.time;
      image.caption = fmt::format("Start {}, iteration {}: inertia {:.4g}", snapshot.start + 1,
                                  snapshot.progress.iterations, snapshot.progress.inertia);
      setup_.sink.send(std::move(image));
    }
    snapshots_.clear();
    setup_.sink.send(inertia_plot());
  }

  Outcome check() override {
    Outcome outcome;
    std::size_t best = 0;
    for (std::size_t start = 0; start < lloyd_.starts(); ++start) {
      const auto progress = lloyd_.progress(start);
      outcome.tasks += progress.iterations * lloyd_.tasks_a_round();
      outcome.metrics["iterations"] += progress.iterations;
      best = progress.inertia < lloyd_.progress(best).inertia ? start : best;
    }
    Clustering clustering = lloyd_.clustering(best);
    // Modes give the same bits, and the same result needs no second look.
    if (clustering != verified_) {
      verdict_ = verify(points_, clustering);
      verified_ = std::move(clustering);
      if (verdict_.problem.empty() && verdict_.clusters < k_) {
        warn(fmt::format(
            "There are {} clusters, not {}: the others got no pixel. The scene may have "
            "fewer than {} different spectra.",
            verdict_.clusters, k_, k_));
      }
    }
    outcome.problem = verdict_.problem;
    outcome.metrics["inertia"] = verdict_.inertia;
    outcome.metrics["clusters"] = verdict_.clusters;
    if (outcome.problem.empty()) {
      if (const Agreement agreement = agreement_of(verified_.labels); !agreement.empty()) {
        outcome.metrics["nmi"] = agreement.nmi();
      }
    }
    return outcome;
  }

  [[nodiscard]] bool always_checkable() const override { return true; }

  [[nodiscard]] data::GroundTruth class_map() const override {
    return map_of(verified_.labels, verified_.labels);
  }

 private:
  struct Snapshot {
    trace::Time time;
    std::size_t start;
    kernels::kmeans::Progress progress;
    std::vector<std::uint8_t> labels;
  };

  void warn(const std::string& text) const {
    setup_.sink.send(trace::Notice{trace::Notice::Level::warning, text});
  }

  [[nodiscard]] std::uint32_t rounds_after(std::size_t start, std::uint32_t done) const {
    if (purpose_ == Purpose::step) {
      return 1;
    }
    const bool pauses = purpose_ == Purpose::watch && start == 0 && done < last_pause;
    return std::min(iterations_ - done, pauses ? std::max(done, 1U) : iterations_);
  }

  [[nodiscard]] Agreement agreement_of(const std::vector<std::uint8_t>& labels) const {
    Agreement agreement{static_cast<std::size_t>(k_)};
    if (const auto& truth = setup_.dataset->truth) {
      for (std::size_t p = 0; p < points_.count; ++p) {
        agreement.add(labels[p], truth->classes[points_.pixels[p]]);
      }
    }
    return agreement;
  }

  /// Each cluster takes the id of the class that it overlaps most in `matched_by`.
  [[nodiscard]] data::GroundTruth map_of(const std::vector<std::uint8_t>& labels,
                                         const std::vector<std::uint8_t>& matched_by) const {
    const Dataset& dataset = *setup_.dataset;
    const Agreement agreement = agreement_of(matched_by);
    const auto ids = agreement.match();
    data::GroundTruth map{dataset.scene.rows, dataset.scene.columns,
                          std::vector<std::uint16_t>(dataset.scene.pixels())};
    for (std::size_t p = 0; p < points_.count; ++p) {
      map.classes[points_.pixels[p]] = ids[labels[p]];
    }
    for (const std::uint16_t id : ids) {
      if (!agreement.is_class(id)) {
        map.names[id] = fmt::format("Cluster {}", id);
      } else if (dataset.truth && dataset.truth->names.contains(id)) {
        map.names[id] = dataset.truth->names.at(id);
      }
    }
    return map;
  }

  [[nodiscard]] trace::Plot inertia_plot() const {
    trace::Plot plot{.title = "Inertia",
                     .x_label = "Iteration",
                     .y_label = "Inertia (squared band values)",
                     .log_x = true,
                     .note = "A curve a start. The start that ends lowest gives the map."};
    for (std::size_t start = 0; start <= latest_; ++start) {
      trace::Series& series = plot.series.emplace_back(
          trace::Series{.name = fmt::format("start {}", start + 1), .y = lloyd_.history(start)});
      for (std::size_t i = 1; i <= series.y.size(); ++i) {
        series.x.push_back(static_cast<double>(i));
      }
    }
    return plot;
  }

  const Setup setup_;
  int k_;
  std::uint32_t iterations_;
  Points points_;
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

PoolShape shape(const Parameters& /*parameters*/, Variant /*variant*/, int sms) {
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
               .title = "K-means on a scene",
               .group = "Scenes",
               .summary =
                   "Clusters the pixels' spectra from several k-means++ starts and keeps the "
                   "best. Colours are matched to the ground truth, which the clustering "
                   "never sees.",
               .look_for = "Each iteration is a wave of assign tasks, then short update tasks. The "
                           "gaps between waves are the cost of a dependency: compare them across "
                           "modes.",
               .input = "Indian Pines",
               .parameters =
                   {integer_parameter("k", "Clusters", 16, {1, kernels::kmeans::max_clusters},
                                      "How many clusters to form."),
                    integer_parameter("starts", "Starts", 10, {1, 1000},
                                      "Runs from different seeds; the lowest inertia wins."),
                    integer_parameter("iterations", "Iterations", 300, {1, 100'000},
                                      "The most for one start."),
                    choice_parameter("stop", "Stop early", {"converged", "never"},
                                     "Whether a start ends once it has converged."),
                    real_parameter("tolerance", "Tolerance", 1e-5, {0, 1}, "",
                                   "A start has converged when an iteration lowers the inertia by "
                                   "less than this share."),
                    choice_parameter(
                        "scale", "Scale", {"none", "standard", "range"},
                        "Each band as stored, with mean 0 and variance 1, or from 0 to 1."),
                    integer_parameter("seed", "Seed", 0, {0, 1e9}, "Draws the first centres."),
                    text_parameter("variable", "Variable",
                                   "Which array of a MATLAB file that holds several.")},
               .input_kind = "scene"},
      .tasks = [](const Parameters&) { return kmeans_tasks(); },
      .shape = shape,
      .make = [](const Setup& setup) -> std::unique_ptr<Instance> {
        return std::make_unique<KMeans>(setup);
      },
      .cases = {{"kmeans",
                 "Indian Pines, k = 16, one iteration of 100",
                 {{"k", "16"}, {"starts", "1"}, {"iterations", "100"}, {"stop", "never"}},
                 "standard",
                 0.9,
                 100}}};
}

}  // namespace cagtp::experiments
