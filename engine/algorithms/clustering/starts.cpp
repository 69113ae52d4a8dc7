#include "engine/algorithms/clustering/starts.hpp"

#include <algorithm>
#include <cmath>

#include <fmt/core.h>

#include "engine/algorithms/learning/options.hpp"
#include "engine/data/table.hpp"

namespace cagtp::clustering {
namespace {

using kernels::kmeans::max_clusters;

constexpr int usual_clusters = 16;

/// A watched run pauses its first start after 1, 2, 4 … this many iterations.
constexpr std::uint32_t last_pause = 16;

}  // namespace

std::vector<ParameterInfo> kmeans_parameters() {
  std::vector all{
      automatic(integer_parameter(
          "k", "Clusters", 0, {0, max_clusters},
          "How many clusters to form. 0 is 16, or as many as a table has labels.")),
      integer_parameter("starts", "Starts", 10, {1, 1000},
                        "Runs of K-means from different seeds; the lowest inertia wins."),
      integer_parameter("iterations", "Iterations", 300, {1, 100'000}, "The most for one start."),
      choice_parameter("stop", "Stop early", {"converged", "never"},
                       "Whether a start ends once it has converged."),
      only(with_parameter("stop", {"converged"}),
           real_parameter("tolerance", "Tolerance", 1e-5, {0, 1}, "",
                          "A start has converged when an iteration lowers the inertia by less than "
                          "this share.")),
      learning::scale_parameter("none"),
      integer_parameter("seed", "Seed", 0, {0, 1e9}, "Draws the first centres."),
      label_field_parameter(),
      label_layer_parameter(),
      label_zero_parameter(),
      label_parameter("none"),
      axes_parameter(),
      variable_parameter()};
  add_group(all, "Table", table_parameters());
  return all;
}

std::vector<MetricInfo> kmeans_metrics(const std::vector<MetricInfo>& more) {
  std::vector<MetricInfo> all{{"k", "Clusters asked for"},
                              {"clusters", "Clusters found"},
                              {"iterations", "Iterations"},
                              {"inertia", "Inertia"},
                              {"nmi", "Normalised mutual information"}};
  all.insert(all.end(), more.begin(), more.end());
  return all;
}

int clusters_for(const Setup& setup, const Points& points) {
  const auto& table = setup.dataset->table;
  auto k = static_cast<int>(setup.parameters.integer("k"));
  if (k == 0 && table && !table->labels.empty() && table->classes.size() <= max_clusters) {
    k = static_cast<int>(table->classes.size());
    setup.sink.send(trace::Notice{
        trace::Notice::Level::info,
        fmt::format("k is {}, the number of different labels in {}.", k, table->name)});
  }
  k = k == 0 ? usual_clusters : k;
  if (static_cast<std::size_t>(k) > points.count) {
    throw InputError{fmt::format("k is {}, but {} has only {} {}. Choose a smaller k.", k,
                                 learning::name_of(*setup.dataset), points.count,
                                 table ? "rows" : "usable pixels")};
  }
  return k;
}

Starts::Starts(const Setup& setup, const Points& points, int k, std::vector<float> seeds,
               ClusterReport& report, const Share& share)
    : setup_{setup},
      points_{points},
      report_{report},
      share_{share},
      k_{k},
      iterations_{static_cast<std::uint32_t>(setup.parameters.integer("iterations"))},
      lloyd_{setup.device,
             points,
             std::move(seeds),
             {k, iterations_, setup.parameters.real("tolerance"),
              setup.parameters.text("stop") == "converged", share}} {}

std::uint32_t Starts::rounds_after(std::size_t start, std::uint32_t done) const {
  if (purpose_ == Purpose::step) {
    return 1;
  }
  const bool pauses = purpose_ == Purpose::watch && start == 0 && done < last_pause;
  return std::min(iterations_ - done, pauses ? std::max(done, 1U) : iterations_);
}

void Starts::reset(Executor& executor, Purpose purpose) {
  purpose_ = purpose;
  start_ = latest_ = 0;
  done_ = 0;
  shown_inertia_ = INFINITY;
  snapshots_.clear();
  report_.prepare(purpose);
  lloyd_.reset();
  for (std::size_t start = 0; start < lloyd_.starts() && purpose != Purpose::step; ++start) {
    for (std::uint32_t done = 0; done < iterations_; done += rounds_after(start, done)) {
      lloyd_.prepare(executor, start, rounds_after(start, done));
    }
  }
}

bool Starts::advance(Executor& executor) {
  const std::uint32_t rounds = rounds_after(start_, done_);
  lloyd_.run(executor, start_, rounds);
  latest_ = start_;
  done_ += rounds;
  const Lloyd::State state = lloyd_.state();
  if (state == Lloyd::State::starved && lloyd_.refill(points_, start_)) {
    done_ = lloyd_.progress(start_).iterations;
  } else if (done_ == iterations_ || state != Lloyd::State::moving) {
    done_ = 0;
    ++start_;
  }
  return start_ < lloyd_.starts();
}

std::size_t Starts::best_start() const {
  std::size_t best = 0;
  for (std::size_t start = 1; start < lloyd_.starts(); ++start) {
    best = lloyd_.progress(start).inertia < lloyd_.progress(best).inertia ? start : best;
  }
  return best;
}

void Starts::snapshot() {
  // The last step shows the start that won, as a whole run does.
  const bool last_step = purpose_ == Purpose::step && start_ == lloyd_.starts();
  const std::size_t start = last_step ? best_start() : latest_;
  const std::vector<double> history = lloyd_.history(start);
  const bool ended = latest_ != start_;
  if (purpose_ == Purpose::step || latest_ == 0 || (ended && history.back() < shown_inertia_)) {
    shown_inertia_ = history.back();
    snapshots_.push_back({trace::now(), start, history.size(), history.back(),
                          share_.ranks.gather(lloyd_.labels(start))});
  }
}

void Starts::publish(std::uint32_t run) {
  // The newest decides the colours, so that a cluster keeps its own while the map forms.
  std::map<std::size_t, const Snapshot*> newest;
  for (const Snapshot& snapshot : snapshots_) {
    newest[snapshot.start] = &snapshot;
  }
  for (const Snapshot& snapshot : snapshots_) {
    const std::string caption =
        fmt::format("Start {}, iteration {}: inertia {:.4g}", snapshot.start + 1,
                    snapshot.iterations, snapshot.inertia);
    report_.send_map(snapshot.labels, newest[snapshot.start]->labels, run, snapshot.time, caption);
    if (&snapshot == &snapshots_.back()) {
      report_.send_points(snapshot.labels, caption);
      report_.keep(snapshot.labels);
    }
  }
  snapshots_.clear();
  setup_.sink.send(inertia_plot());
}

trace::Plot Starts::inertia_plot() const {
  trace::Plot plot{
      .title = "Inertia",
      .x_label = "Iteration",
      .y_label = "Inertia (sum of squared distances)",
      .log_x = true,
      .note = "Each curve is one start. The start that ends lowest gives the clusters."};
  for (std::size_t start = 0; start <= latest_; ++start) {
    trace::Series& series = plot.series.emplace_back(
        trace::Series{.name = fmt::format("start {}", start + 1), .y = lloyd_.history(start)});
    for (std::size_t i = 1; i <= series.y.size(); ++i) {
      series.x.push_back(static_cast<double>(i));
    }
  }
  return plot;
}

Outcome Starts::check() {
  Outcome outcome;
  for (std::size_t start = 0; start < lloyd_.starts(); ++start) {
    const std::uint32_t iterations = lloyd_.progress(start).iterations;
    outcome.tasks += iterations * lloyd_.tasks_a_round();
    outcome.metrics["iterations"] += iterations;
  }
  Clustering clustering = lloyd_.clustering(best_start());
  // Modes give the same bits, and the same result needs no second look.
  if (share_.ranks.any(clustering != verified_)) {
    verdict_ = verify(points_, clustering, share_);
    verified_ = std::move(clustering);
    if (verdict_.problem.empty() && verdict_.clusters < k_) {
      learning::send_remarks(
          {fmt::format("There {} {} cluster{}, not {}: the others got no point. {} may have fewer "
                       "than {} different {}.",
                       verdict_.clusters == 1 ? "is" : "are", verdict_.clusters,
                       verdict_.clusters == 1 ? "" : "s", k_, learning::name_of(*setup_.dataset),
                       k_, setup_.dataset->table ? "rows" : "spectra")},
          setup_.sink);
    }
  }
  outcome.problem = verdict_.problem;
  outcome.metrics["inertia"] = verdict_.inertia;
  outcome.metrics["k"] = k_;
  outcome.metrics["clusters"] = verdict_.clusters;
  if (outcome.problem.empty()) {
    report_.keep(share_.ranks.gather(verified_.labels));
    if (const auto nmi = report_.nmi()) {
      outcome.metrics["nmi"] = *nmi;
    }
  }
  return outcome;
}

}  // namespace cagtp::clustering
