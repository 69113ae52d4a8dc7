#include <algorithm>
#include <cmath>
#include <optional>

#include <fmt/core.h>

#include "engine/algorithms/clustering/starts.hpp"
#include "engine/base/units.hpp"
#include "engine/datasets/labels.hpp"
#include "engine/experiments/spectral/input.hpp"
#include "engine/experiments/spectral/pieces.hpp"
#include "engine/experiments/spectral/reference.hpp"
#include "engine/experiments/spectral/tasks.hpp"
#include "engine/experiments/spectral/views.hpp"

namespace cagtp::experiments {
namespace {

using namespace clustering;
using kernels::neighbours::point_of;
using kernels::neighbours::squared_distance_of;

/// The first phase alone, and what the whole shares with it.
class Neighbours : public Instance {
 public:
  Neighbours(const Setup& setup, Input input)
      : setup_{setup},
        input_{std::move(input)},
        report_{setup_, input_.points, std::max(input_.k, 1)},
        search_{setup.device, input_.points, input_.others,
                setup.parameters.text("selection") == "cpu" ? Selection::cpu : Selection::fused} {
    learning::send_remarks(input_.points.remarks, setup.sink);
  }

  void reset(Executor& executor, Purpose purpose) override {
    host_.reset(purpose == Purpose::watch || purpose == Purpose::step);
    report_.prepare(purpose);
    found_ = false;
    search_.reset(executor);
  }

  bool advance(Executor& executor) override {
    found_ = !search_.advance(executor, host_);
    return !found_;
  }

  void publish(std::uint32_t run) override {
    host_.publish(run, setup_.sink);
    if (!found_) {
      setup_.sink.send(trace::Progress{"Merging tiles", search_.progress()});
      return;
    }
    setup_.sink.send(distance_plot(search_.lists()));
    report_.send_points({}, fmt::format("Each of {} points has its {} nearest others",
                                        units::count(input_.points.count), input_.others));
  }

  Outcome check() override {
    // Modes give the same bits, and the same result needs no second look.
    if (Lists lists = search_.lists(); lists != verified_) {
      problem_ = check_neighbours(input_.points, lists);
      verified_ = std::move(lists);
    }
    double sum = 0;
    for (const Neighbour neighbour : verified_.all) {
      sum += std::sqrt(squared_distance_of(neighbour));
    }
    return {search_.tasks(),
            {{"mean_distance", sum / static_cast<double>(verified_.all.size())}},
            problem_};
  }

  [[nodiscard]] bool always_checkable() const override { return true; }

  bool save(const std::string& path) override {
    if (!found_ || !names_csv(path)) {
      throw InputError{found_ ? "Neighbours are saved as CSV. End the file's name in .csv."
                              : "There are no neighbours yet. Run the experiment first."};
    }
    learning::write_text(path, neighbours_csv(input_.points, search_.lists()));
    return true;
  }

 protected:
  const Setup setup_;
  Input input_;
  ClusterReport report_;
  Search search_;
  HostWork host_;
  bool found_ = false;
  Lists verified_;
  std::string problem_;
};

class Spectral final : public Neighbours {
 public:
  Spectral(const Setup& setup, Input input)
      : Neighbours{setup, std::move(input)},
        k_{static_cast<std::size_t>(input_.k)},
        most_passes_{static_cast<std::size_t>(setup.parameters.integer("passes"))},
        solver_{setup.device, input_.points.count, 2 * input_.points.count * input_.others, k_},
        embedding_{blank_embedding(input_.points.count, k_)},
        starts_{setup_, embedding_, input_.k,
                std::vector<float>(static_cast<std::size_t>(setup.parameters.integer("starts")) *
                                   k_ * embedding_.stride),
                report_} {}

  void reset(Executor& executor, Purpose purpose) override {
    Neighbours::reset(executor, purpose);
    solver_.prepare(executor);
    starts_.reset(executor, purpose);
    next_ = latest_ = shown_ = Phase::neighbours;
  }

  bool advance(Executor& executor) override {
    latest_ = next_;
    if (latest_ == Phase::neighbours) {
      next_ = Neighbours::advance(executor) ? Phase::neighbours : Phase::graph;
    } else if (latest_ == Phase::graph) {
      host_.run("build the Laplacian", [&] { build_graph(); });
      next_ = Phase::eigenvectors;
    } else if (latest_ == Phase::eigenvectors) {
      solver_.pass(executor, host_);
      if (solver_.converged() || solver_.residuals().size() == most_passes_) {
        spectrum_ = solver_.finish(executor);
        host_.run("embed and seed", [&] { embed(); });
        next_ = Phase::clusters;
      }
    } else {
      return starts_.advance(executor);
    }
    return true;
  }

  void snapshot() override {
    if (latest_ == Phase::clusters) {
      starts_.snapshot();
    }
  }

  void publish(std::uint32_t run) override {
    if (latest_ == Phase::neighbours) {
      Neighbours::publish(run);
      return;
    }
    host_.publish(run, setup_.sink);
    if (shown_ == Phase::neighbours) {
      setup_.sink.send(distance_plot(lists_));
    }
    if (latest_ != Phase::graph && shown_ != Phase::clusters) {
      setup_.sink.send(residual_plot(solver_));
      setup_.sink.send(eigenvalue_plot(solver_, k_));
    }
    shown_ = latest_;
    if (latest_ == Phase::clusters) {
      starts_.publish(run);
    } else if (latest_ == Phase::graph) {
      report_.send_points(
          {}, fmt::format("The graph has {} edges in {} piece{}",
                          units::count(graph_.column_of.size() / 2), units::count(graph_.pieces),
                          graph_.pieces == 1 ? "" : "s"));
    } else {
      report_.send_points({}, fmt::format("Eigensolver, pass {}: residual {:.2g}",
                                          solver_.residuals().size(), solver_.residuals().back()));
    }
  }

  Outcome check() override {
    Outcome outcome = Neighbours::check();
    if (!outcome.problem.empty()) {
      return outcome;
    }
    if (spectrum_ != verified_spectrum_) {
      spectrum_problem_ = check_spectrum(verified_, spectrum_, graph_.pieces);
      verified_spectrum_ = spectrum_;
      if (graph_.pieces > k_) {
        learning::send_remarks(
            {fmt::format(
                "The neighbour graph falls into {} pieces, more than k = {}, so the "
                "smaller ones join the nearest of the largest. Raise neighbours to connect them.",
                units::count(graph_.pieces), k_)},
            setup_.sink);
      }
    }
    Outcome clusters = starts_.check();
    outcome.tasks += solver_.tasks() + clusters.tasks;
    outcome.metrics.merge(clusters.metrics);
    outcome.metrics["pieces"] = static_cast<double>(graph_.pieces);
    outcome.metrics["passes"] = static_cast<double>(solver_.residuals().size());
    outcome.metrics["eigenvalue"] = spectrum_.values.back();
    outcome.problem = spectrum_problem_.empty() ? clusters.problem : spectrum_problem_;
    return outcome;
  }

  [[nodiscard]] data::GroundTruth class_map() const override { return report_.class_map(); }
  bool save(const std::string& path) override { return report_.save(path); }

 private:
  enum class Phase : std::uint8_t { neighbours, graph, eigenvectors, clusters };

  static Points blank_embedding(std::size_t count, std::size_t k) {
    constexpr std::size_t unit = kernels::kmeans::row_unit;
    const std::size_t stride = (k + unit - 1) / unit * unit;
    return {count, k, stride, std::vector<float>(count * stride)};
  }

  void build_graph() {
    lists_ = search_.lists();
    if (std::ranges::any_of(lists_.all, [&](Neighbour neighbour) {
          return point_of(neighbour) >= input_.points.count;
        })) {
      throw Error{"The search left a point without its neighbours."};
    }
    graph_ = laplacian_of(lists_);
    solver_.load(graph_, std::min(graph_.pieces, k_),
                 static_cast<std::uint64_t>(setup_.parameters.integer("seed")));
  }

  /// A point's coordinates are its row of the eigenvectors, over the root of its degree.
  void embed() {
    const std::vector<std::uint32_t> joined =
        graph_.pieces > k_ ? join_pieces(input_.points, graph_, k_) : std::vector<std::uint32_t>{};
    for (std::size_t p = 0; p < embedding_.count; ++p) {
      // Copies of a point take the place of the first, which heads their lists, and so its cluster.
      const Neighbour nearest = lists_.of(p).front();
      const std::size_t from = graph_.piece_of[p] >= k_ ? joined[graph_.piece_of[p]]
                               : squared_distance_of(nearest) == 0
                                   ? std::min<std::size_t>(point_of(nearest), p)
                                   : p;
      for (std::size_t j = 0; j < k_; ++j) {
        embedding_.row(p)[j] =
            static_cast<float>(spectrum_.vectors[from * k_ + j] / graph_.root_degrees[from]);
      }
    }
    starts_.reload(seed_starts(embedding_, input_.k, setup_.parameters, setup_.interrupt));
  }

  std::size_t k_;
  std::size_t most_passes_;
  Eigensolver solver_;
  Points embedding_;
  Starts starts_;

  Phase next_ = Phase::neighbours;
  Phase latest_ = Phase::neighbours;
  Phase shown_ = Phase::neighbours;
  Lists lists_;
  Laplacian graph_;
  Spectrum spectrum_;
  Spectrum verified_spectrum_;
  std::string spectrum_problem_;
};

/// The phases follow one another, so only the kinds that have few tasks are set apart.
PoolShape shape(const Parameters& /*parameters*/, int sms) {
  if (sms < 2) {
    return {};
  }
  const int few = std::max(1, sms / 8);
  return {.partitions = {
              {sms - few, {"sketch", "nearest", "tile", "laplacian", "gram", "rotate", "assign"}},
              {few, {"centre", "sum", "update"}}}};
}

}  // namespace

Experiment spectral() {
  return {
      .info = {.name = "spectral",
               .title = "Spectral clustering",
               .group = "Learning",
               .summary = "Joins each point to its exact nearest neighbours, finds the lowest "
                          "eigenvectors of that graph's Laplacian, and clusters them by K-means. "
                          "It follows shapes that K-means alone cuts through.",
               .look_for = "Set Selection to cpu: the host merges finished tiles from a completion "
                           "queue while the workers compute the next. With fused, no distance "
                           "leaves its task, and the host has nothing to do.",
               .input = "Indian Pines",
               .parameters = spectral_parameters(),
               .input_kind = DatasetKind::scene,
               .takes_table = true,
               .outputs = clustering::ClusterReport::outputs(),
               .metrics =
                   clustering::kmeans_metrics({{"mean_distance", "Mean distance to a neighbour"},
                                               {"pieces", "Pieces of the graph"},
                                               {"passes", "Passes of the eigensolver"},
                                               {"eigenvalue", "Largest eigenvalue used"}})},
      .tasks =
          [](const Parameters&) {
            TaskSet tasks = spectral_tasks();
            // An embedding is small, and the other tasks would miss the cache that this takes.
            tasks.kinds[tasks.kind_of(task_type<kernels::kmeans::Assign>)].kept_bytes = 0;
            return tasks;
          },
      .shape = shape,
      .make = [](const Setup& setup) -> std::unique_ptr<Instance> {
        Input input = input_of(setup);
        if (input.k == 0) {
          return std::make_unique<Neighbours>(setup, std::move(input));
        }
        return std::make_unique<Spectral>(setup, std::move(input));
      }};
}

}  // namespace cagtp::experiments
