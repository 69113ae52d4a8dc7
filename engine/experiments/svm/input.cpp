#include "engine/experiments/svm/input.hpp"

#include <algorithm>
#include <numeric>

#include <fmt/core.h>

#include "engine/algorithms/learning/options.hpp"
#include "engine/base/text.hpp"
#include "engine/data/table.hpp"

namespace cagtp::svm {
namespace {

using learning::ClassId;
using learning::Samples;

/// Puts each feature at its column's place among `width`.
void widen(Samples& samples, std::size_t width) {
  if (samples.features == width) {
    return;
  }
  std::vector<float> values(samples.count * width);
  for (std::size_t s = 0; s < samples.count; ++s) {
    for (std::size_t f = 0; f < samples.features; ++f) {
      values[s * width + samples.columns[f]] = samples.row(s)[f];
    }
  }
  samples.values = std::move(values);
  samples.features = samples.stride = width;
  samples.columns.resize(width);
  std::iota(samples.columns.begin(), samples.columns.end(), 0);
}

/// As svm-scale does, `range` goes from −1 to 1.
learning::Scaling scaling_of(const Samples& training, learning::Scale scale, std::size_t width) {
  if (scale == learning::Scale::none && training.features == width) {
    return {};
  }
  const learning::Scaling fitted = learning::fit_scaling(training, scale);
  learning::Scaling scaling{std::vector<double>(width), std::vector<double>(width)};
  for (std::size_t f = 0; f < training.features; ++f) {
    double& origin = scaling.origins[training.columns[f]];
    double& unit = scaling.units[training.columns[f]];
    origin = fitted.units.empty() ? 0 : fitted.origins[f];
    unit = fitted.units.empty() ? 1 : fitted.units[f];
    if (scale == learning::Scale::range) {
      unit /= 2;
      origin += unit;
    }
  }
  return scaling;
}

}  // namespace

Input::Input(const Setup& setup)
    : dataset{*setup.dataset},
      all{dataset.test ? learning::samples_of(*dataset.test) : learning::samples_of(dataset)},
      names{learning::class_names(dataset)} {
  const std::string& model = setup.parameters.text("load");
  if (!dataset.table && (dataset.truth || model.empty())) {
    split = learning::split_of(dataset, setup.parameters);
    learning::send_remarks(split->remarks, setup.sink);
  } else if (const double share = setup.parameters.real("test-share");
             share > 0 && !dataset.test && !all.classes.empty()) {
    split = learning::random_split(
        all.classes, 1 - share, static_cast<std::uint64_t>(setup.parameters.integer("split-seed")));
    split->description = fmt::format("{:g}% of each class, at random", 100 * share);
  }
  if (split) {
    const char* const kind = dataset.table ? "rows" : "pixels";
    scored = split->rows(all, learning::testing);
    scored_on = fmt::format("the test {} ({})", kind, split->description);
    if (scored.empty() && dataset.table) {
      scored = split->rows(all, learning::training);
      scored_on = fmt::format("the training {0}, since there are no test {0}", kind);
    }
  } else {
    scored.resize(all.classes.size());
    std::iota(scored.begin(), scored.end(), 0);
    scored_on = dataset.test    ? dataset.test->name
                : model.empty() ? "the training rows, since there is no test file or test-share"
                                : learning::name_of(dataset);
  }
  model.empty() ? prepare_training(setup) : load(setup, model);
  scaling.apply(all);
  learning::send_remarks(all.remarks, setup.sink);
}

std::size_t Input::width() const {
  return dataset.table ? dataset.table->columns : dataset.scene.bands;
}

std::size_t Input::first_index() const {
  return dataset.table && dataset.table->indices ? dataset.table->indices->first : 1;
}

void Input::prepare_training(const Setup& setup) {
  training = split ? learning::subset(all, split->rows(all, learning::training))
                   : learning::samples_of(dataset);
  if (training.classes.empty()) {
    throw InputError{fmt::format("{} has no labelled {} to train on. {}",
                                 learning::name_of(dataset), dataset.table ? "rows" : "pixels",
                                 dataset.table ? "Set label to the column that holds them."
                                               : "Check the labels and the mask.")};
  }
  labels.assign(training.classes.begin(), training.classes.end());
  features_in_training =
      dataset.table && dataset.table->indices ? dataset.table->indices->columns : training.features;
  const learning::Scale scale = learning::scale_of(setup.parameters, dataset);
  if (std::string remark = learning::range_remark(training, dataset);
      scale == learning::Scale::none && !remark.empty()) {
    all.remarks.push_back(std::move(remark));
  }
  scaling = scaling_of(training, scale, width());
  widen(training, width());
  widen(all, width());
  scaling.apply(training);
}

void Input::load(const Setup& setup, const std::string& path) {
  const std::string& scale = setup.parameters.text("scale");
  if (scale != "auto" && scale != "none") {
    throw InputError{fmt::format(
        "A model needs the scaling that it was trained with, which is read from {}.range. Set "
        "scale to auto, or to none if the input is scaled already.",
        path)};
  }
  ModelFiles files = read_model_files(path, width(), first_index());
  if (scale == "none") {
    files.scaling = {};
  }
  check_width(files, path);
  widen(all, files.model.features);
  if (!files.scaling.units.empty()) {
    setup.sink.send(trace::Notice{trace::Notice::Level::info,
                                  fmt::format("The features are scaled as {}.range says.", path)});
  }
  const learning::ClassNames own = names;
  for (int& label : files.model.labels) {
    label = adopt(label, files);
  }
  if (!scored.empty() && std::ranges::none_of(files.model.labels, [&](int id) {
        return own.contains(static_cast<ClassId>(id));
      })) {
    all.remarks.push_back(fmt::format(
        "No class of {} is a label in {}. If its rows have no labels, set label to none.", path,
        learning::name_of(dataset)));
  }
  scaling = std::move(files.scaling);
  loaded = std::move(files.model);
}

/// Only a LIBSVM table may lack what the model uses, since it leaves out its zeros.
void Input::check_width(const ModelFiles& files, const std::string& path) {
  if (dataset.table && dataset.table->indices) {
    return;
  }
  const Model& model = files.model;
  std::vector<bool> used(model.features);
  for (std::size_t at = 0; at < model.vectors.size(); ++at) {
    used[at % model.features] = used[at % model.features] || model.vectors[at] != 0;
  }
  std::vector<std::size_t> lacking;
  std::size_t reach = 0;
  for (std::size_t f = 0; f < model.features; ++f) {
    reach = used[f] ? f + 1 : reach;
    if (used[f] && !std::ranges::binary_search(all.columns, f)) {
      lacking.push_back(f);
    }
  }
  const char* const kind = dataset.table ? "features" : "bands";
  if (!lacking.empty()) {
    throw InputError{fmt::format(
        "{} uses {} {}, which {} lacks. {}", path, kind, learning::band_list(lacking),
        learning::name_of(dataset),
        dataset.table ? "Give the columns that it was trained on; without a label column, set "
                        "label to none."
                      : "Give a scene with the bands that it was trained on.")};
  }
  if (reach < width()) {
    all.remarks.push_back(
        fmt::format("{} has {} {}, and the support vectors of {} reach only {}. Check that the "
                    "two belong together.",
                    learning::name_of(dataset), width(), kind, path, reach));
  }
}

/// The id that a model's label has in this dataset, or a new one.
ClassId Input::adopt(int label, const ModelFiles& files) {
  const auto named = files.names.find(label);
  if (!dataset.table) {
    if (label < 1 || label > UINT16_MAX) {
      throw InputError{fmt::format(
          "The model has the label {}, and a map's classes are from 1 to 65,535.", label)};
    }
    names.emplace(label,
                  named != files.names.end() ? named->second : fmt::format("Class {}", label));
    return static_cast<ClassId>(label);
  }
  const std::string name = named != files.names.end() ? named->second : std::to_string(label);
  const auto known = std::ranges::find(names, name, &learning::ClassNames::value_type::second);
  return known != names.end() ? known->first : names.emplace(names.size() + 1, name).first->first;
}

void Input::save(const std::string& path, Model model) const {
  ModelFiles files{std::move(model), scaling};
  const auto number = [&](int id) { return parse<int>(names.at(static_cast<ClassId>(id))); };
  const bool numbered = dataset.table && std::ranges::all_of(files.model.labels, [&](int id) {
                          return number(id).has_value();
                        });
  const bool named = dataset.table || (dataset.truth && !dataset.truth->names.empty());
  for (int& label : files.model.labels) {
    if (numbered) {
      label = number(label).value_or(label);
    } else if (named) {
      files.names[label] = names.at(static_cast<ClassId>(label));
    }
  }
  write_model_files(path, files, first_index());
}

}  // namespace cagtp::svm
