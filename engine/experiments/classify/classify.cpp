#include <algorithm>
#include <filesystem>

#include <fmt/core.h>

#include "engine/algorithms/learning/options.hpp"
#include "engine/datasets/labels.hpp"
#include "engine/experiments/classify/alternatives.hpp"
#include "engine/experiments/classify/draft.hpp"
#include "engine/experiments/classify/shared_map.hpp"
#include "engine/experiments/classify/simulation.hpp"
#include "engine/experiments/classify/trials.hpp"
#include "engine/harness/modes.hpp"

namespace cagtp::experiments {
namespace classification {
namespace {

/// A larger scene is mapped once, when training has ended.
constexpr std::size_t most_watched_pixels = 1'000'000;

class Classify final : public Instance {
 public:
  explicit Classify(const Setup& setup) : setup_{setup} {
    const Dataset& dataset = *setup.dataset;
    if (dataset.scene.pixels() > INT32_MAX) {
      throw InputError{
          fmt::format("{} has more than 2³¹ pixels. Classify it in parts.", dataset.scene.name)};
    }
    alternatives_ = alternatives_of(setup.parameters, dataset.scene.bands);
    if (const std::string& file = setup.parameters.text("load"); !file.empty()) {
      if (!alternatives_.empty()) {
        throw InputError{"A loaded model has nothing to compare. Leave out load or compare."};
      }
      if (setup.parameters.integer("trials") > 1) {
        throw InputError{"A loaded model is not trained again. Leave out load or trials."};
      }
      saved_ = std::make_unique<Model>(read_model(file));
      std::vector<std::string> remarks;
      loaded_ = std::make_shared<Model>(suited_to(*saved_, dataset, remarks));
      learning::send_remarks(remarks, setup.sink);
      learning::Split split = learning::unseen_split(loaded_->origin, dataset);
      learning::send_remarks(split.remarks, setup.sink);
      report_ = std::make_unique<Report>(setup, std::move(split));
    } else {
      learning::Split split = split_for(dataset, setup.parameters);
      learning::send_remarks(split.remarks, setup.sink);
      TrainingSet set = gather_training_set(dataset, setup.parameters, split);
      learning::send_remarks(set.remarks, setup.sink);
      learner_ = std::make_unique<Learner>(setup, std::move(set));
      report_ = std::make_unique<Report>(setup, std::move(split));
    }
    const Model& model = loaded_ ? *loaded_ : learner_->untrained();
    if (setup.device.simulated()) {
      simulation_ = std::make_unique<Simulation>(
          setup, model, loaded_ ? model.kind() : setup.parameters.text("model"));
      return;
    }
    if (!setup.parameters.text("region").empty()) {
      learning::send_remarks({"Only fpga-sim keeps to a region. The whole scene is mapped."},
                             setup.sink);
    }
    mapper_ = std::make_unique<Mapper>(setup, model.preprocessing);
  }

  void reset(Executor& executor, Purpose purpose) override {
    watched_ = purpose == Purpose::watch || purpose == Purpose::step;
    tested_ = {.name = "test"};
    snapshots_.clear();
    split_sent_ = false;
    if (learner_) {
      learner_->reset(executor, purpose);
    }
  }

  bool advance(Executor& executor) override {
    try {
      const bool more = learner_ && learner_->advance(executor);
      if (more && !watched_) {
        return true;
      }
      Result result{loaded_ ? loaded_ : learner_->model()};
      const bool maps = more ? !simulation_ && setup_.dataset->scene.pixels() <= most_watched_pixels
                             : watched_ || loaded_ || setup_.parameters.text("timed") == "all";
      if (result.model && maps) {
        result.map = map_with(executor, *result.model);
      }
      result_ = std::move(result);
      return more;
    } catch (const Cancelled&) {
      keep_model_so_far();
      throw;
    }
  }

  void snapshot() override {
    if (result_.map) {
      snapshots_.push_back({result_, trace::now(), learner_ ? learner_->stage() : "as loaded",
                            learner_ ? learner_->epochs(learner_->steps_done()) : 0});
    }
  }

  void publish(std::uint32_t run) override {
    for (const auto& [result, time, stage, epochs] : snapshots_) {
      report_->meet(*result.map, *result.model);
      if (!std::exchange(split_sent_, true)) {
        report_->send_split(run, time);
      }
      std::string caption = fmt::format("{}, {}", result.model->kind(), stage);
      if (const auto scores = score(*result.map, report_->split(), *setup_.dataset);
          scores.total() > 0) {
        caption += fmt::format(": {} of test pixels right", learning::percent(scores.overall()));
        if (!result.model->machine) {
          tested_.x.push_back(epochs);
          tested_.y.push_back(100 * scores.overall());
        }
      }
      report_->send_pictures(*result.map, *result.model, caption, run, time);
    }
    if (!snapshots_.empty()) {
      report_->send_scores(*snapshots_.back().result.map, *snapshots_.back().result.model);
    }
    snapshots_.clear();
    if (learner_) {
      report_->send_curves(*learner_, tested_);
    }
  }

  Outcome check() override {
    finish_map();
    const auto& [model, map] = result_;
    if (!watched_) {
      report_->send_scores(*map, *model);
    }
    Outcome outcome{map->tasks, report_->metrics(*map, *model),
                    simulation_ ? simulation_->problem() : mapper_->verify(*map, *model)};
    if (simulation_) {
      outcome.metrics.insert(simulation_->metrics().begin(), simulation_->metrics().end());
    }
    if (learner_) {
      outcome.tasks += learner_->tasks();
      outcome.problem = outcome.problem.empty() ? learner_->verify() : outcome.problem;
    }
    return outcome;
  }

  [[nodiscard]] bool always_checkable() const override { return true; }

  std::map<std::string, Metrics> survey(const std::vector<std::string>& modes) override {
    if (modes.empty()) {
      return {};
    }
    const std::string& mode = representative_mode(modes);
    Metrics metrics;
    if (!alternatives_.empty()) {
      metrics = compare_alternatives(setup_, alternatives_, report_->split(), mode);
    }
    if (setup_.parameters.integer("trials") > 1) {
      report_->keep_trials(repeat_trials(setup_, mode));
    }
    return {{mode, metrics}};
  }

  [[nodiscard]] data::GroundTruth class_map() const override {
    return result_.map ? report_->class_map(*result_.map, *result_.model) : data::GroundTruth{};
  }

  bool save(const std::string& path) override {
    if (!result_.model) {
      throw InputError{"There is no model yet. Run or step first."};
    }
    const std::string ending = plain_name(std::filesystem::path{path}.extension());
    if (ending == ".model") {
      write_model(path, saved_ ? *saved_ : *result_.model);
      return true;
    }
    finish_map();
    return report_->save(path, *result_.map, *result_.model);
  }

 private:
  struct Result {
    std::shared_ptr<const Model> model = {};
    std::shared_ptr<const Map> map = {};  // null until this model has mapped the scene
  };

  struct Snapshot {
    Result result;
    trace::Time time;
    std::string stage;
    double epochs;
  };

  std::shared_ptr<const Map> map_with(Executor& executor, const Model& model) {
    return std::make_shared<Map>(
        filtered(simulation_ ? simulation_->map(executor, model, *report_, watched_)
                             : mapper_->map(executor, model),
                 setup_));
  }

  /// A run that was stopped, or timed without its map, has left only a model.
  void finish_map() {
    if (!result_.map) {
      const auto executor =
          open_pool(setup_.device, tasks_for(result_.model->kind()), setup_.parameters);
      const Interrupt::Watch watch{setup_.interrupt, *executor};
      result_.map = map_with(*executor, *result_.model);
    }
    report_->meet(*result_.map, *result_.model);
  }

  /// A repeat that is only timed does not replace the model that was shown.
  void keep_model_so_far() {
    if (!learner_ || (!watched_ && result_.model)) {
      return;
    }
    if (auto model = learner_->model()) {
      result_ = {std::move(model)};
      setup_.sink.send(trace::Notice{
          trace::Notice::Level::info,
          fmt::format("Stopped at {}. The model so far is kept: it, its map and its scores can be "
                      "saved.",
                      learner_->stage())});
    }
  }

  const Setup setup_;
  std::vector<Alternative> alternatives_;
  std::unique_ptr<const Model> saved_;   // as its file has it
  std::shared_ptr<const Model> loaded_;  // the same, suited to the scene
  std::unique_ptr<Learner> learner_;     // null if a model was loaded
  std::unique_ptr<Report> report_;
  std::unique_ptr<Mapper> mapper_;
  std::unique_ptr<Simulation> simulation_;  // takes the mapper's place on fpga-sim

  bool watched_ = false;
  bool split_sent_ = false;
  Result result_;
  std::vector<Snapshot> snapshots_;
  trace::Series tested_;
};

FileInfo model_file() { return {".model", "Model with its preprocessing", FileInfo::Role::model}; }

std::vector<ParameterInfo> parameters() {
  const auto of_network = with_parameter("model", {"residual", "cube-cnn", "cube-cnn-svm"});
  const auto of_svm = with_parameter("model", {"cube-cnn-svm", "svm"});
  std::vector all{
      choice_parameter("model", "Model", {"residual", "cube-cnn", "cube-cnn-svm", "svm"},
                       "A residual network, a small 3D convolution, an SVM on that one's hidden "
                       "features, or an SVM on spectra averaged over the window."),
      automatic(
          integer_parameter("window", "Window", 0, {0, networks::max_window},
                            "The odd number of pixels per side that the model sees. 0 is 7 for "
                            "residual, 3 for cube-cnn and 1 for svm.")),
      file_parameter("load", "Load model", model_file(),
                     "A saved .model file to apply, with its own preprocessing, instead of "
                     "training one."),
      label_field_parameter(),
      label_layer_parameter(),
      label_zero_parameter(),
      axes_parameter(),
      variable_parameter()};
  add_group(all, "Split", learning::split_parameters());
  add_group(
      all, "Preprocessing",
      {learning::scale_parameter("standard"),
       text_parameter("drop-bands", "Drop bands",
                      "Bands to leave out, counted from 1, like 104-108, 150-163, 220."),
       integer_parameter("components", "Components", 0, {0, networks::max_bands},
                         "How many principal components replace the bands. 0 keeps the bands."),
       text_parameter("compare", "Compare",
                      "Choices to compare first, by accuracy and time: preprocessing, or a list "
                      "like scale=range; components=30; drop-bands=1-10.")});
  add_group(
      all, "Training",
      {integer_parameter("seed", "Seed", 0, {0, 1e9}, "Draws a network's weights and batches."),
       only(of_network,
            automatic(integer_parameter(
                "steps", "Steps", 0, {0, networks::max_steps},
                "A network's training steps, of one batch each. 0 is the model's own number."))),
       only(of_network,
            integer_parameter("batch", "Batch", 100, {1, networks::max_batch}, "Pixels per step.")),
       only(of_network, real_parameter("rate", "Learning rate", 0.002, {1e-7, 1}, "",
                                       "AdamW's at the first step; it falls to 0.")),
       only(of_svm, real_parameter("c", "C", 100, {1e-6, 1e9}, "", "An SVM's penalty for errors.")),
       only(of_svm, automatic(real_parameter(
                        "gamma", "Gamma", 0, {0, 1e9}, "",
                        "Of an SVM's RBF kernel. 0 is 0.6 over the features' summed variance."))),
       integer_parameter("training-memory", "Training memory", 128, {1, 1e6},
                         "The MiB that training windows may take; beyond it they are sampled."),
       choice_parameter("timed", "Timed", {"all", "training"},
                        "Whether a run's time includes the map.")});
  add_group(all, "Results",
            {choice_parameter("majority", "Majority filter", {"none", "3", "5", "7", "9"},
                              "Gives each pixel the commonest class in a square of this side. The "
                              "map is scored before and after."),
             integer_parameter("trials", "Trials", 1, {1, 100},
                               "Repeats the training with this many splits and seeds, for the "
                               "scores' mean and spread.")});
  add_group(all, "Simulated FPGA", simulation_parameters());
  return all;
}

std::vector<MetricInfo> metrics() {
  constexpr auto share = MetricInfo::share;
  return learning::accuracy_metrics(
      {{"training_pixels", "Training pixels"},
       {"test_pixels", "Test pixels"},
       {"nearest_training_pixel", "Accuracy of the nearest training pixel's label", share},
       {"window_overlap", "Test windows that hold a training pixel", share},
       {"support_vectors", "Support vectors"},
       {"unfiltered_accuracy", "Overall accuracy before the majority filter", share},
       {"mean[*]", "Mean * of the trials"},
       {"deviation[*]", "Deviation of the trials' *"},
       {"validation_accuracy[*]", "Validation accuracy with *", share},
       {"seconds[*]", "Time with *", "s"},
       {"float_accuracy", "Accuracy in floats", share},
       {"mismatches", "Pixels that differ from the integer reference"},
       {"simulated_pixels", "Simulated pixels"},
       {"cycles_per_pixel", "Simulated cycles per pixel"},
       {"multipliers_busy", "Multipliers busy", share},
       {"projected_pixels_per_second", "Projected pixels per second"}});
}

}  // namespace
}  // namespace classification

Experiment classify() {
  return {.info = {.name = "classify",
                   .title = "Classify a scene",
                   .group = "Scenes",
                   .summary = "Trains a network or an SVM on labelled pixels, maps the whole scene "
                              "and scores the map on test pixels, beside a baseline that uses no "
                              "spectra.",
                   .look_for = "A training step is a short chain of small batches of tasks, so the "
                               "gaps between them decide the time. Watch the map sharpen, and "
                               "compare separate ground with a random split.",
                   .input = "Indian Pines",
                   .parameters = classification::parameters(),
                   .input_kind = DatasetKind::scene,
                   .takes_test = true,
                   .takes_split = true,
                   .outputs = learning::outputs_with_maps(
                       {}, {{".npy", "Map as a NumPy array", FileInfo::Role::map},
                            {classification::confidence_ending, "Confidence as GeoTIFF",
                             FileInfo::Role::map},
                            {".csv", "Scores as CSV", FileInfo::Role::scores},
                            classification::model_file()}),
                   .metrics = classification::metrics(),
                   .long_runs = true},
          .tasks =
              [](const Parameters& parameters) {
                const std::string& file = parameters.text("load");
                return classification::tasks_for(file.empty()
                                                     ? parameters.text("model")
                                                     : classification::read_model(file).kind());
              },
          .make = [](const Setup& setup) -> std::unique_ptr<Instance> {
            return std::make_unique<classification::Classify>(setup);
          },
          .simulator = classification::simulator(),
          .in_strips = true,
          .part = classification::mapping_part,
          .draft = classification::draft};
}

}  // namespace cagtp::experiments
