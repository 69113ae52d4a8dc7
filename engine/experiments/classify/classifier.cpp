#include "engine/experiments/classify/classifier.hpp"

#include <optional>

#include "engine/algorithms/networks/network.hpp"
#include "engine/algorithms/svm/reference.hpp"

namespace cagtp::experiments::classification {
namespace {

/// Any model, as tasks of the executor.
class TaskClassifier final : public Classifier {
 public:
  TaskClassifier(const Device& device, const Model& model) : model_{model} {
    if (model.network) {
      network_.emplace(device, model.network->architecture, model.machine.has_value());
      network_->set_weights(model.network->weights);
    }
    if (model.machine) {
      machine_.emplace(device, *model.machine, kernel_bytes);
    }
  }

  Labels classify(Executor& executor, const Strip& strip) override {
    Labels labels;
    std::vector<float> hidden;
    if (network_) {
      network_->load(strip.windows);
      auto [classes, confidence, features] = network_->predict(executor);
      labels = {std::move(classes), std::move(confidence), network_->tasks()};
      hidden = std::move(features);
    }
    if (machine_) {
      const std::uint64_t before = machine_->tasks();
      auto [classes, confidence] =
          machine_->predict(executor, network_ ? hidden : strip.windows.spectra);
      labels = {{classes.begin(), classes.end()},
                std::move(confidence),
                labels.tasks + machine_->tasks() - before};
    }
    return labels;
  }

  [[nodiscard]] std::string verify(const Strip& sample, const Labels& found) const override {
    const auto& network = model_.network;
    if (const auto& machine = model_.machine) {
      std::vector<float> hidden;
      for (std::size_t p = 0; network && p < sample.pixels.size(); ++p) {
        const auto own = reference(network->architecture, network->weights, sample.windows, p);
        hidden.insert(hidden.end(), own.features.begin(), own.features.end());
      }
      return svm::verify_prediction(*machine, network ? hidden : sample.windows.spectra,
                                    std::vector<int>{found.classes.begin(), found.classes.end()});
    }
    return network ? networks::verify(network->architecture, network->weights, sample.windows,
                                      {found.classes, found.confidence}, found.classes.size())
                   : "There is no model.";
  }

 private:
  const Model& model_;
  std::optional<networks::Predictor> network_;
  std::optional<svm::Predictor> machine_;
};

}  // namespace

std::unique_ptr<Classifier> make_classifier(const Device& device, const Model& model) {
  return std::make_unique<TaskClassifier>(device, model);
}

}  // namespace cagtp::experiments::classification
