#include "engine/experiments/svm/instance.hpp"

#include <algorithm>
#include <numeric>
#include <optional>
#include <utility>

#include <fmt/core.h>

#include "engine/algorithms/svm/reference.hpp"
#include "engine/base/units.hpp"
#include "engine/datasets/labels.hpp"
#include "engine/datasets/scene_preview.hpp"
#include "engine/experiments/svm/report.hpp"
#include "engine/experiments/svm/search.hpp"

namespace cagtp::svm {
namespace {

/// A watched or stepped run pauses after this many iterations, and then at every doubling.
constexpr std::uint32_t first_pause = 4;

Options options_of(const Parameters& parameters, const Input& input) {
  const std::string& kernel = parameters.text("kernel");
  const double gamma = parameters.real("gamma");
  const auto features = static_cast<double>(std::max<std::size_t>(input.features_in_training, 1));
  return {.kernel = {.type = kernel == "rbf"      ? Kernel::Type::rbf
                             : kernel == "linear" ? Kernel::Type::linear
                                                  : Kernel::Type::polynomial,
                     .gamma = gamma > 0 ? gamma : 1 / features,
                     .degree = static_cast<int>(parameters.integer("degree")),
                     .coef0 = parameters.real("coef0")},
          .c = parameters.real("c"),
          .tolerance = parameters.real("tolerance"),
          .max_iterations = static_cast<std::uint32_t>(parameters.integer("iterations")),
          .kernel_bytes = static_cast<std::size_t>(parameters.real("kernel-mib") * (1U << 20U)),
          .working_set = static_cast<std::size_t>(parameters.integer("working-set")),
          .always_working_sets = parameters.text("solver") == "working-sets"};
}

Grid grid_of(const Parameters& parameters, const Kernel& kernel) {
  const double gamma = kernel.gamma;
  const std::string& gammas = parameters.text("gamma-grid");
  return {.cs = parse_axis("c-grid", parameters.text("c-grid")),
          .gammas = kernel.type == Kernel::Type::linear ? std::vector{gamma}
                    : gammas.empty()
                        ? std::vector{gamma / 16, gamma / 4, gamma, gamma * 4, gamma * 16}
                        : parse_axis("gamma-grid", gammas),
          .folds = static_cast<std::size_t>(parameters.integer("folds")),
          .seed = static_cast<std::uint64_t>(parameters.integer("seed"))};
}

class Svm final : public Instance {
 public:
  explicit Svm(const Setup& setup)
      : setup_{setup},
        timed_{setup.parameters.text("timed")},
        input_{setup},
        options_{options_of(setup.parameters, input_)},
        samples_{setup.device, input_.all.values} {
    const bool searches = setup.parameters.text("search") == "on";
    if (input_.loaded && (searches || timed_ == "fit")) {
      throw InputError{
          "A model that is loaded is not trained. Leave out load, or else search and timed."};
    }
    if (input_.loaded) {
      model_ = *input_.loaded;
      check_range(input_.all.values, model_.features, model_.kernel);
    } else if (searches) {
      grid_ = grid_of(setup.parameters, options_.kernel);
      search_.emplace(setup.device, input_.training.values, input_.training.features, input_.labels,
                      options_, *grid_);
    } else {
      make_trainer();
    }
  }

  void reset(Executor& executor, Purpose purpose) override {
    purpose_ = purpose;
    executor_ = &executor;
    if (purpose == Purpose::time && timed_ == "predict") {
      if (!whole_) {
        start_over();
        while (advance(executor)) {
        }
      }
      executor.prepare(*plan_);
      phase_ = Phase::predict;
      return;
    }
    if (shows() && !scatter_) {
      scatter_.emplace(input_.all, input_.dataset);
    }
    start_over();
  }

  bool advance(Executor& executor) override {
    if (phase_ == Phase::search) {
      search(executor);
    } else if (phase_ == Phase::train) {
      train(executor);
    } else {
      classify(executor);
      whole_ = true;
      return false;
    }
    return phase_ != Phase::predict || purpose_ != Purpose::time || timed_ != "fit";
  }

  void snapshot() override {
    if (trainer_ && phase_ != Phase::search) {
      convergence_.note(trainer_->progress());
    }
    snapshot_time_ = trace::now();
  }

  void publish(std::uint32_t run) override {
    trace::Sink& sink = setup_.sink;
    if (search_) {
      sink.send(search_->heat_map());
    }
    if (auto plot = convergence_.plot(input_.names, options_.tolerance)) {
      sink.send(std::move(*plot));
    }
    if (!std::exchange(unpublished_, false) || !scatter_) {
      return;
    }
    const Report report = latest_report();
    std::string caption =
        fmt::format("{}{} support vectors", phase_ == Phase::train ? "So far " : "",
                    units::count(classified_by_.support_vectors()));
    if (const std::string right = report.caption(); !right.empty()) {
      caption += ": " + right;
    }
    report.send_scores(sink);
    sink.send(scatter_->event(caption, report.classes(), input_.names));
    if (input_.split && !input_.dataset.table) {
      sink.send(learning::split_image(*input_.split, input_.dataset.scene));
    }
    if (!input_.dataset.table) {
      trace::Image image = picture_of(report.map(), input_.dataset);
      image.run = run;
      image.time = snapshot_time_;
      image.caption = caption;
      sink.send(std::move(image));
    }
  }

  Outcome check() override {
    const std::vector<int> predicted = predictor_->result().labels;
    // Modes give the same bits, and the same result needs no second look.
    const bool fresh = model_ != verified_ || predicted != verified_labels_;
    if (fresh) {
      problem_ = trainer_
                     ? verify_training(*trainer_, input_.training.values, input_.labels, options_)
                     : "";
      if (problem_.empty()) {
        problem_ = verify_prediction(model_, input_.all.values, predicted);
      }
      if (problem_.empty() && trainer_) {
        score_training();
      }
      verified_ = model_;
      verified_labels_ = predicted;
    }
    const Report report = latest_report();
    if (fresh) {
      report.send_scores(setup_.sink);
      if (search_) {
        setup_.sink.send(search_->heat_map());
      }
    }
    Outcome outcome{timed_ == "fit" ? 0 : plan_->tasks(), report.scores().metrics(), problem_};
    outcome.metrics.merge(training_metrics(report));
    outcome.metrics["support_vectors"] = static_cast<double>(model_.support_vectors());
    if (trainer_) {
      outcome.tasks +=
          timed_ == "predict" ? 0 : trainer_->tasks() + (search_ ? search_->tasks() : 0);
      outcome.metrics["kernel_mib"] = static_cast<double>(trainer_->kernel_bytes()) / (1U << 20U);
      for (const PairProgress& pair : trainer_->progress()) {
        outcome.metrics["iterations"] += pair.iterations;
      }
    }
    if (search_) {
      outcome.metrics["cv_accuracy"] = search_->best_accuracy();
      outcome.metrics["best_c"] = options_.c;
      outcome.metrics["best_gamma"] = options_.kernel.gamma;
    }
    return outcome;
  }

  [[nodiscard]] bool always_checkable() const override { return timed_ == "all"; }

  [[nodiscard]] data::GroundTruth class_map() const override {
    return classified_ && !input_.dataset.table ? latest_report().map() : data::GroundTruth{};
  }

  bool save(const std::string& path) override {
    const std::string name = plain_name(path);
    if (name.ends_with(".model")) {
      if (phase_ == Phase::search) {
        throw InputError{"There is no model to save until the search has ended."};
      }
      input_.save(path, trainer_ ? trainer_->model() : model_);
    } else if (name.ends_with(".scores.csv")) {
      const Report report = latest_report();
      learning::write_text(path, report.scores().csv(input_.names, training_metrics(report)));
    } else if (input_.dataset.table) {
      learning::write_text(path, latest_report().labels_csv());
    } else {
      return false;
    }
    return true;
  }

 private:
  enum class Phase : std::uint8_t { search, train, predict };

  [[nodiscard]] bool shows() const {
    return purpose_ == Purpose::watch || purpose_ == Purpose::step;
  }

  void make_trainer() {
    trainer_.reset();
    trainer_ = std::make_unique<Trainer>(setup_.device, input_.training.values,
                                         input_.training.features, input_.labels, options_);
  }

  void start_over() {
    phase_ = search_ ? Phase::search : trainer_ ? Phase::train : Phase::predict;
    whole_ = unpublished_ = false;
    paused_at_ = 0;
    convergence_.clear();
    if (search_) {
      search_->reset();
    }
    if (trainer_) {
      trainer_->reset();
    }
  }

  void search(Executor& executor) {
    if (search_ && !search_->advance(executor, purpose_ == Purpose::step ? 1 : SIZE_MAX)) {
      const Options best = search_->best();
      if (!trainer_ || best.c != options_.c || best.kernel != options_.kernel) {
        options_ = best;
        make_trainer();
      }
      phase_ = Phase::train;
    }
  }

  void train(Executor& executor) {
    const std::uint32_t iterations =
        shows() ? std::clamp(paused_at_, first_pause, Trainer::longest_piece)
                : Trainer::longest_piece;
    paused_at_ = std::min(paused_at_ + iterations, Trainer::longest_piece);
    const bool more = trainer_->advance(executor, iterations);
    if (!more || purpose_ == Purpose::step) {
      model_ = trainer_->model();
    }
    if (!more) {
      phase_ = Phase::predict;
    } else if (purpose_ == Purpose::step) {
      classify(executor);
    }
  }

  /// A repeat finds its model on the device, as it finds its samples there.
  void classify(Executor& executor) {
    classified_ = false;
    if (!whole_ && (!predictor_ || model_ != classified_by_)) {
      predictor_.reset();
      predictor_ = std::make_unique<Predictor>(setup_.device, model_, options_.kernel_bytes);
      plan_ = &predictor_->plan(samples_.data(), input_.all.count);
      classified_by_ = model_;
    }
    executor.run(*plan_);
    classified_ = unpublished_ = true;
  }

  [[nodiscard]] Report latest_report() const {
    if (!classified_) {
      throw InputError{"Nothing has been classified yet. Let a run go on until it shows a result."};
    }
    return {input_, predictor_->result().labels,
            validation_ && phase_ == Phase::predict ? &*validation_ : nullptr};
  }

  /// The scores that take more work than the run has done. That work is neither timed nor traced.
  void score_training() {
    const Interrupt::Watch watch{setup_.interrupt, *executor_};
    if (input_.dataset.test) {
      Predictor predictor{setup_.device, model_, options_.kernel_bytes};
      const std::vector<int> labels = predictor.predict(*executor_, input_.training.values).labels;
      training_accuracy_ =
          std::transform_reduce(labels.begin(), labels.end(), input_.labels.begin(), 0.0,
                                std::plus{}, std::equal_to{}) /
          static_cast<double>(labels.size());
    }
    if (input_.needs_folds() && !validation_) {
      validation_ = cross_validate(setup_, *executor_, input_, options_, grid_);
    }
    if (validation_) {
      problem_ = validation_->problem;
    }
    executor_->rest();
  }

  [[nodiscard]] Metrics training_metrics(const Report& report) const {
    return training_accuracy_ && phase_ == Phase::predict
               ? Metrics{{"training_accuracy", *training_accuracy_}}
               : report.training_metrics();
  }

  const Setup setup_;
  std::string timed_;
  Input input_;
  Options options_;  // after a search, with its choice
  Buffer<float> samples_;
  std::optional<Grid> grid_;
  std::optional<Search> search_;
  std::unique_ptr<Trainer> trainer_;
  std::unique_ptr<Predictor> predictor_;
  const Plan* plan_ = nullptr;  // the predictor's
  Model model_;
  Model classified_by_;

  Executor* executor_ = nullptr;  // of the latest run
  Purpose purpose_ = Purpose::time;
  Phase phase_ = Phase::train;  // of the next piece
  std::uint32_t paused_at_ = 0;
  bool whole_ = false;       // the latest run came to its end
  bool classified_ = false;  // the predictor holds a result
  bool unpublished_ = false;
  trace::Time snapshot_time_ = 0;
  Convergence convergence_;
  std::optional<learning::ScatterPlot> scatter_;

  Model verified_;
  std::vector<int> verified_labels_;
  std::string problem_;
  std::optional<Validation> validation_;
  std::optional<double> training_accuracy_;  // where the training rows are not among the samples
};

}  // namespace

std::unique_ptr<Instance> make_instance(const Setup& setup) { return std::make_unique<Svm>(setup); }

}  // namespace cagtp::svm
