#pragma once

#include <filesystem>
#include <memory>
#include <string>
#include <vector>

#include "engine/harness/registry.hpp"

namespace cagtp {

/// Settings with their names looked up and their values checked. Throws InputError.
struct RunConfig {
  RunConfig(const Registry& registry, const trace::Settings& settings);
  /// The run of that setup with other values for some parameters. It names no files.
  RunConfig(const Setup& setup, const std::map<std::string, std::string>& changes);

  /// An executor for the experiment's tasks. Fails as `open_mode` does.
  [[nodiscard]] std::unique_ptr<Executor> open(const std::string& mode) const;

  [[nodiscard]] DatasetFiles files() const;

  /// Changes when a file that a parameter names does.
  [[nodiscard]] std::string parameter_stamps() const;

  /// Every file that the run reads, companions included.
  [[nodiscard]] std::vector<std::filesystem::path> files_read() const;

  /// The dataset that the experiment takes; null if it takes none.
  [[nodiscard]] std::shared_ptr<const Dataset> dataset(Datasets& datasets) const;

  const Experiment* experiment;
  Device device;
  Parameters parameters;
  std::string input;
  std::string labels;
  std::string test;
  std::string split;
};

/// The parameters from which `files_of` learns how to read a file. `preset` is "none" or "last".
ParameterInfo variable_parameter();
ParameterInfo axes_parameter();
ParameterInfo label_field_parameter();
ParameterInfo label_layer_parameter();
ParameterInfo label_zero_parameter();
ParameterInfo label_parameter(const std::string& preset);
/// `drop-columns`, `keep-columns` and `missing`.
std::vector<ParameterInfo> table_parameters();

/// The files that `settings` name, as `experiment` reads them. With none, they are read as what
/// they hold.
DatasetFiles files_of(const trace::Settings& settings, const Experiment* experiment);

}  // namespace cagtp
