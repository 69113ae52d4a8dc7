#include "engine/experiments/dataset.hpp"

#include <filesystem>

#include <fmt/core.h>

#include "engine/experiments/matrix_preview.hpp"
#include "engine/experiments/scene_preview.hpp"

namespace cagtp::experiments {
namespace {

std::string stamp_of(const std::string& path) {
  std::error_code missing;
  return fmt::format("{}\n{}\n{}\n", path, std::filesystem::file_size(path, missing),
                     std::filesystem::last_write_time(path, missing).time_since_epoch().count());
}

}  // namespace

std::shared_ptr<const Dataset> Datasets::open_scene(const std::string& input,
                                                    const std::string& labels,
                                                    const std::string& variable) {
  const std::string key = "scene\n" + stamp_of(input) + stamp_of(labels) + variable;
  if (!latest_ || key != key_) {
    auto dataset = std::make_shared<Dataset>();
    dataset->scene = input.empty() ? data::sample_scene() : data::read_scene(input, variable);
    if (!labels.empty()) {
      dataset->truth = data::read_ground_truth(labels, dataset->scene);
    } else if (input.empty()) {
      dataset->truth = data::sample_ground_truth();
    }
    latest_ = std::move(dataset);
    key_ = key;
  }
  return latest_;
}

std::shared_ptr<const Dataset> Datasets::open(const DatasetFiles& files) {
  return open_scene(files.input, files.labels, files.variable);
}

std::shared_ptr<const Dataset> Datasets::open_matrix(const std::string& input) {
  if (input.empty()) {
    return nullptr;
  }
  if (const std::string key = "matrix\n" + stamp_of(input); key != key_) {
    latest_ = std::make_shared<Dataset>(Dataset{.matrix = data::read_matrix(input)});
    key_ = key;
  }
  return latest_;
}

void send_preview(const Dataset& dataset, trace::Sink& sink) {
  dataset.matrix ? send_matrix_preview(*dataset.matrix, sink) : send_scene_preview(dataset, sink);
}

}  // namespace cagtp::experiments
