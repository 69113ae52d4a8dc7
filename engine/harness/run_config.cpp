#include "engine/harness/run_config.hpp"

#include <algorithm>

#include <fmt/core.h>

#include "engine/data/companions.hpp"
#include "engine/datasets/dataset_files.hpp"
#include "engine/harness/modes.hpp"

namespace cagtp {
namespace {

Parameters parameters_on(const Device& device, const Experiment& experiment,
                         const Registry& registry,
                         const std::map<std::string, std::string>& given) {
  const Experiment* owner = registry.simulating(device.id());
  if (owner == nullptr || !owner->simulator) {
    return {experiment.info_here().parameters, given};
  }
  if (owner != &experiment) {
    throw InputError{fmt::format("{} runs {} alone, not {}. Choose that, or another device.",
                                 device.id(), owner->info.name, experiment.info.name)};
  }
  return Parameters{experiment.info.parameters, owner->simulator->defaults}.with(given);
}

}  // namespace

RunConfig::RunConfig(const Registry& registry, const trace::Settings& settings)
    : experiment{&registry.find(settings.experiment)},
      device{registry.device(settings.device)},
      parameters{parameters_on(device, *experiment, registry, settings.parameters)},
      input{settings.input},
      labels{settings.labels},
      test{settings.test},
      split{settings.split} {
  parse_partitions(parameters.text("partitions"));
}

RunConfig::RunConfig(const Setup& setup, const std::map<std::string, std::string>& changes)
    : experiment{&setup.experiment},
      device{setup.device},
      parameters{setup.parameters.with(changes)} {}

std::unique_ptr<Executor> RunConfig::open(const std::string& mode) const {
  // The fewest SMs that any processor gives the pool.
  const auto asked = static_cast<int>(parameters.integer("sms"));
  const int sms =
      asked > 0 ? asked : std::ranges::min(device.processors(), {}, &Processor::sms).sms;
  return open_mode(mode, device, experiment->tasks(parameters), parameters,
                   experiment->shape != nullptr && variant_named(mode)
                       ? experiment->shape(parameters, sms)
                       : PoolShape{});
}

DatasetFiles RunConfig::files() const {
  return files_of({.input = input,
                   .labels = labels,
                   .parameters = parameters.all(),
                   .test = test,
                   .split = split},
                  experiment);
}

std::string RunConfig::parameter_stamps() const {
  std::string stamps;
  for (const ParameterInfo& info : parameters.declared()) {
    if (info.type == ParameterInfo::Type::file) {
      stamps += stamps_of(parameters.text(info.name), info.file.companions);
    }
  }
  return stamps;
}

std::vector<std::filesystem::path> RunConfig::files_read() const {
  return data::files_read_by({.input = input,
                              .labels = labels,
                              .parameters = parameters.all(),
                              .test = test,
                              .split = split},
                             experiment->info);
}

std::shared_ptr<const Dataset> RunConfig::dataset(Datasets& datasets) const {
  if (experiment->info.input_kind == DatasetKind::scene) {
    return datasets.open(files());
  }
  return experiment->info.input_kind == DatasetKind::matrix ? datasets.open_matrix(input) : nullptr;
}

ParameterInfo variable_parameter() {
  auto info =
      text_parameter("variable", "Variable",
                     "Which array of a MATLAB, HDF or netCDF file, or which page of a TIFF.");
  info.affects_reading = true;
  return info;
}

ParameterInfo axes_parameter() {
  auto info = text_parameter(
      "axes", "Axes",
      "The order of an array's sides, as in bands,rows,columns, where its file does not say.");
  info.affects_reading = true;
  return only(with_dataset(DatasetKind::scene), std::move(info));
}

ParameterInfo label_field_parameter() {
  auto info = text_parameter("label-field", "Label field",
                             "The field of polygons or points that holds their classes, or the "
                             "array of a MATLAB file of labels.");
  info.affects_reading = true;
  return only(with_dataset(DatasetKind::scene), std::move(info));
}

ParameterInfo label_layer_parameter() {
  auto info = text_parameter("label-layer", "Label layer",
                             "Which layer of a GeoPackage that holds several.");
  info.affects_reading = true;
  return only(with_dataset(DatasetKind::scene), std::move(info));
}

ParameterInfo label_zero_parameter() {
  auto info = choice_parameter("label-zero", "Label 0 means", {"ask", "class", "unlabelled"},
                               "What polygons or points of the value 0 are.");
  info.affects_reading = true;
  return only(with_dataset(DatasetKind::scene), std::move(info));
}

ParameterInfo label_parameter(const std::string& preset) {
  auto info = text_parameter("label", "Label column",
                             "Of a table: a name, a position from 1, first, last or none.");
  info.default_value = preset;
  info.affects_reading = true;
  return info;
}

std::vector<ParameterInfo> table_parameters() {
  std::vector all{
      text_parameter("drop-columns", "Leave out",
                     "A table's columns that are not read: names, or positions from 1, with commas "
                     "between them."),
      text_parameter("keep-columns", "Keep",
                     "A table's columns that are features although they count up by one, as an id "
                     "does."),
      choice_parameter("missing", "Missing values", {"refuse", "drop"},
                       "Whether a table that lacks a value is refused, or loses that row.")};
  for (ParameterInfo& info : all) {
    info.affects_reading = true;
  }
  return all;
}

DatasetFiles files_of(const trace::Settings& settings, const Experiment* experiment) {
  const bool any = experiment == nullptr || experiment->info.input_kind != DatasetKind::scene;
  DatasetFiles files{.input = settings.input,
                     .labels = settings.labels,
                     .test = any || experiment->info.takes_test ? settings.test : "",
                     .split = any || experiment->info.takes_split ? settings.split : "",
                     .takes_table = any ? !plain_name(settings.input).ends_with(".npy")
                                        : experiment->info.takes_table,
                     .in_strips = any || experiment->in_strips};
  if (!any) {
    files.ranks = experiment->part != nullptr ? Ranks::world() : Ranks{};
    const auto& declared = experiment->info.parameters;
    const auto label = std::ranges::find(declared, "label", &ParameterInfo::name);
    files.label = label != declared.end() ? label->default_value : "";
  }
  std::map<std::string, std::string> plain;
  for (const auto& [name, value] : settings.parameters) {
    const bool choice = plain_name(name) == "label-zero" || plain_name(name) == "missing";
    plain[plain_name(name)] = choice ? plain_name(value) : value;
  }
  choose_reading(files, plain);
  return files;
}

}  // namespace cagtp
