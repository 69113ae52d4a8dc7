#include <algorithm>

#include "engine/algorithms/learning/options.hpp"
#include "engine/algorithms/svm/svm.hpp"
#include "engine/experiments/svm/instance.hpp"
#include "engine/experiments/svm/model_files.hpp"
#include "kernels/learn/svm_smo.hpp"

namespace cagtp::experiments {
namespace {

using kernels::svm::Solve;

std::vector<ParameterInfo> parameters() {
  const svm::Options usual;
  ParameterInfo scale = learning::scale_parameter("auto");
  scale.help =
      "Each feature as stored, with mean 0 and variance 1, or from −1 to 1. auto is standard for a "
      "scene, none for a table, and a loaded model's own.";
  ParameterInfo cs = text_parameter("c-grid", "C values", "Those that the search tries.");
  cs.default_value = "0.1, 1, 10, 100, 1000";
  ParameterInfo load = file_parameter("load", "Load model", svm::model_file(),
                                      "A LIBSVM model file to use in place of training.");
  load.affects_reading = true;
  const auto polynomial = with_parameter("kernel", {"polynomial"});
  const auto searching = with_parameter("search", {"on"});
  std::vector all{
      choice_parameter("kernel", "Kernel", {"rbf", "linear", "polynomial"},
                       "exp(−gamma |u − v|²), u·v, or (gamma u·v + coef0) to the degree."),
      real_parameter("c", "C", usual.c, {1e-9, 1e12}, "",
                     "The cost of a sample on the wrong side of its margin."),
      only(with_parameter("kernel", {"rbf", "polynomial"}),
           automatic(
               real_parameter("gamma", "Gamma", 0, {0, 1e12}, "",
                              "Of the RBF and polynomial kernels. 0 stands for 1 / features."))),
      only(polynomial, integer_parameter("degree", "Degree", usual.kernel.degree, {1, 20},
                                         "Of the polynomial kernel.")),
      only(polynomial, real_parameter("coef0", "Constant", usual.kernel.coef0, {-1e6, 1e6}, "",
                                      "Of the polynomial kernel.")),
      scale,
      label_field_parameter(),
      label_layer_parameter(),
      label_zero_parameter(),
      label_parameter("last"),
      axes_parameter(),
      variable_parameter(),
      load};
  add_group(all, "Table", table_parameters());
  add_group(all, "Split", learning::split_parameters());
  add_group(all, "Split",
            {only(with_dataset(DatasetKind::table),
                  real_parameter(
                      "test-share", "Test share", 0, {0, 0.99}, "",
                      "Of each class of a table: the rows that are held out and scored, unless a "
                      "test file is given."))});
  add_group(
      all, "Search",
      {choice_parameter("search", "Search", {"off", "on"},
                        "Whether cross-validation on the training samples chooses C and gamma."),
       only(searching, cs),
       only(searching,
            text_parameter(
                "gamma-grid", "Gamma values",
                "Those that the search tries. Empty is gamma times 1/16, 1/4, 1, 4 and 16.")),
       integer_parameter("folds", "Folds", 5, {2, 20},
                         "Of the cross-validation: in the search, and for the accuracy of a table "
                         "that has no test rows."),
       integer_parameter("seed", "Seed", 0, {0, 1e9}, "Draws the folds.")});
  add_group(
      all, "Solver",
      {choice_parameter("solver", "Solver", {"auto", "working-sets"},
                        "auto gives a pair of classes with up to 4,096 samples to one task, and "
                        "uses working sets for larger ones."),
       integer_parameter("working-set", "Working set", static_cast<int>(usual.working_set),
                         {4, Solve::most}, "Samples in one; the CPU renews half in each round."),
       real_parameter("kernel-mib", "Kernel memory", 1024, {0.01, 65'536}, "MiB",
                      "The most for kernel values, in each of search, training and prediction."),
       real_parameter("tolerance", "Tolerance", usual.tolerance, {1e-6, 1}, "",
                      "A pair is solved when no violation of optimality is this large."),
       integer_parameter(
           "iterations", "Iterations", usual.max_iterations, {1, 1e9},
           "The most for one pair of classes. A pair that needs more fails the check."),
       choice_parameter("timed", "Timed", {"all", "fit", "predict"},
                        "The part that the comparison times. Both parts are checked.")});
  return all;
}

/// Solving is bound by latency and takes few SMs. The other phases want them all.
PoolShape shape(const Parameters& /*parameters*/, int sms) {
  const int solving = sms / 8;
  return solving == 0 ? PoolShape{.partitions = {{sms}}}
                      : PoolShape{.partitions = {{sms - solving}, {solving, {Solve::name}}}};
}

}  // namespace

Experiment svm_experiment() {
  return {
      .info = {.name = "svm",
               .title = "Support vector machine",
               .group = "Learning",
               .summary = "Trains a classifier for each pair of classes with SMO, on a table or a "
                          "scene, and lets them vote. Models are saved and loaded in LIBSVM's "
                          "format.",
               .look_for =
                   "A wave of kernel tiles, then one task per pair of classes, of very unequal "
                   "length. With working sets, the gaps between rounds are the CPU "
                   "choosing. The search is one flood of thousands of pairs.",
               .input = "Indian Pines",
               .parameters = parameters(),
               .input_kind = DatasetKind::scene,
               .takes_table = true,
               .takes_test = true,
               .takes_split = true,
               .outputs = learning::outputs_with_maps(
                   {{".csv", "Predicted labels as CSV", FileInfo::Role::labels},
                    svm::model_file(),
                    {".scores.csv", "Scores as CSV", FileInfo::Role::scores}},
                   {{".npy", "Map as a NumPy array", FileInfo::Role::map}}),
               .metrics = learning::accuracy_metrics(
                   {{"training_accuracy", "Training accuracy", MetricInfo::share},
                    {"support_vectors", "Support vectors"},
                    {"iterations", "Iterations"},
                    {"kernel_mib", "Kernel memory", "MiB"},
                    {"cv_accuracy", "Best accuracy in the search", MetricInfo::share},
                    {"best_c", "Best C"},
                    {"best_gamma", "Best gamma"}})},
      .tasks = [](const Parameters&) { return svm::experiment_tasks(); },
      .shape = shape,
      .make = svm::make_instance};
}

}  // namespace cagtp::experiments
