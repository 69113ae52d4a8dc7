#include "engine/experiments/svm/input.hpp"

#include <algorithm>
#include <numeric>
#include <utility>

#include <fmt/core.h>

#include "engine/algorithms/learning/options.hpp"
#include "engine/base/text.hpp"
#include "engine/base/units.hpp"
#include "engine/data/table.hpp"

namespace cagtp::svm {
namespace {

using learning::ClassId;
using learning::Samples;

template <class T>
std::vector<T> up_to(std::size_t count) {
  std::vector<T> all(count);
  std::iota(all.begin(), all.end(), 0);
  return all;
}

Samples without_values(const Dataset& dataset) {
  if (dataset.table) {
    return learning::outline_of(dataset.test ? *dataset.test : *dataset.table);
  }
  Samples samples = learning::samples_of(dataset);
  samples.values = {};
  return samples;
}

void give_values(Samples& samples, std::vector<float> values, std::size_t features) {
  samples.values = std::move(values);
  samples.features = samples.stride = features;
  samples.columns = up_to<std::size_t>(features);
}

}  // namespace

Input::Input(const Setup& setup)
    : tables_{setup.dataset->table ? *setup.dataset : Dataset{}},
      dataset{setup.dataset->table ? tables_ : *setup.dataset},
      all{without_values(dataset)},
      names{learning::class_names(dataset)} {
  const std::string& model = setup.parameters.text("load");
  model.empty() ? prepare_training(setup.parameters) : load(setup, model);
  if (split) {
    learning::send_remarks(split->remarks, setup.sink);
  }
  learning::send_remarks(all.remarks, setup.sink);
}

std::size_t Input::width() const {
  return dataset.table ? dataset.table->columns : dataset.scene.bands;
}

learning::Unrounded Input::view_of_all(const learning::Calibration& calibration,
                                       std::size_t features) const {
  if (dataset.table) {
    learning::Unrounded view = learning::unrounded(dataset.test ? *dataset.test : *dataset.table,
                                                   up_to<std::size_t>(width()));
    view.features = features;
    return view;
  }
  return {dataset.scene.name, all.count, features,
          [this, calibration, bands = all.columns](std::size_t sample, std::span<double> values) {
            const data::Scene& scene = dataset.scene;
            const float* const stored = &scene.values[all.origins[sample] * scene.bands];
            for (const std::size_t band : bands) {
              values[band] = calibration(stored[band], band);
            }
          }};
}

void Input::fill_all(const learning::Unrounded& view) {
  give_values(all, scaled_values(view, scaling_, view.features), view.features);
}

void Input::choose_scored(const Parameters& parameters) {
  if (!dataset.table) {
    split = learning::split_of(dataset, parameters);
  } else if (const double share = parameters.real("test-share");
             share > 0 && !dataset.test && !all.classes.empty()) {
    split = learning::random_split(all.classes, 1 - share,
                                   static_cast<std::uint64_t>(parameters.integer("split-seed")));
    split->description = fmt::format("{:g}% of each class, at random", 100 * share);
  } else {
    scored = up_to<std::uint32_t>(all.classes.size());
    scored_on = dataset.test ? dataset.test->name : dataset.table->name;
  }
  score_test_side();
}

void Input::score_test_side() {
  if (split) {
    scored = split->rows(all, learning::testing);
    trained = split->rows(all, learning::training);
    scored_on = fmt::format("the test {} ({})", kind(), split->description);
  }
}

learning::Scaling Input::scaling_for(learning::Rows rows) const {
  learning::Scaling scaling = scale_ == learning::Scale::none && shifts_
                                  ? fit_shift(source, rows)
                                  : fit_scaling(source, scale_, rows);
  if (scaling.units.empty() && !unused_.empty()) {
    scaling = {std::vector<double>(width()), std::vector<double>(width(), 1)};
  }
  // As svm-scale does, `range` goes from −1 to 1.
  for (std::size_t f = 0; f < width() && scale_ == learning::Scale::range; ++f) {
    scaling.units[f] /= 2;
    scaling.origins[f] += scaling.units[f];
  }
  for (const std::size_t f : unused_) {
    scaling.origins[f] = scaling.units[f] = 0;
  }
  return scaling;
}

void Input::prepare_training(const Parameters& parameters) {
  choose_scored(parameters);
  if (!split && !dataset.test) {
    trained = std::exchange(scored, {});
  }
  const learning::Unrounded view = view_of_all(learning::calibration_of(dataset.scene), width());
  learning::Rows rows;
  if (dataset.test) {
    source = learning::unrounded(*dataset.table, up_to<std::size_t>(width()));
    training = learning::outline_of(*dataset.table);
  } else {
    source = view;
    rows = trained;
    training = {.count = trained.size(), .features = all.features, .columns = all.columns};
    for (const std::uint32_t sample : trained) {
      training.origins.push_back(all.origins[sample]);
      training.classes.push_back(all.classes[sample]);
    }
  }
  if (training.classes.empty()) {
    throw InputError{fmt::format("{} has no labelled {} to train on. {}",
                                 learning::name_of(dataset), kind(),
                                 dataset.table ? "Set label to the column that holds them."
                                               : "Check the labels and the mask.")};
  }
  labels.assign(training.classes.begin(), training.classes.end());
  std::ranges::set_difference(up_to<std::size_t>(width()), training.columns,
                              std::back_inserter(unused_));
  features_in_training = dataset.table && dataset.table->indices
                             ? dataset.table->indices->columns - unused_.size()
                             : training.features;
  scale_ = learning::scale_of(parameters, dataset);
  shifts_ = parameters.text("kernel") != "polynomial";
  scaling_ = scaling_for(rows);
  give_values(training, scaled_values(source, scaling_, width(), rows), width());
  fill_all(view);

  if (std::string remark = learning::range_remark(training, dataset);
      scale_ == learning::Scale::none && !remark.empty()) {
    all.remarks.push_back(std::move(remark));
  }
  if (!dataset.table && scored.empty()) {
    all.remarks.emplace_back("There are no test pixels, so no accuracy is claimed.");
  }
  if (dataset.test) {
    if (const std::size_t seen = learning::seen_rows(learning::row_hashes(*dataset.table, 0),
                                                     learning::row_hashes(*dataset.test, 0))
                                     .size()) {
      all.remarks.push_back(fmt::format(
          "{} of the {} rows of {} are training rows too, so its accuracy is optimistic. Leave out "
          "--test to have it cross-validated.",
          units::count(seen), units::count(all.count), dataset.test->name));
    }
  }
}

void Input::save(const std::string& path, Model model) const {
  ModelFiles files{std::move(model), scaling_};
  if (loaded) {
    files.first_index = first_index_;
    files.record = record_;
  } else if (dataset.table) {
    learning::TrainingRecord record{data::columns_of(*dataset.table)};
    files.first_index = record.columns.first_index.value_or(1);
    const auto hashes = learning::row_hashes(*dataset.table, files.first_index);
    for (const std::uint32_t row : training.origins) {
      record.rows.push_back(hashes[row]);
    }
    files.record = std::move(record);
  } else {
    const data::Scene& scene = dataset.scene;
    std::vector<std::size_t> bands;
    std::ranges::set_difference(all.columns, unused_, std::back_inserter(bands));
    files.record = {
        .columns = {.source = scene.name, .count = scene.bands, .unused = unused_},
        .wavelengths = scene.wavelengths,
        .wavelength_unit = scene.wavelength_unit,
        .scene = learning::trained_on(scene, training.origins, split ? split->guard : 0, bands)};
  }
  if (!loaded && files.record) {
    files.record->scaled = scale_ != learning::Scale::none;
  }

  const auto number = [&](int id) {
    const std::string& name = names.at(static_cast<ClassId>(id));
    const auto value = parse<int>(name);
    return value && std::to_string(*value) == name ? value : std::nullopt;
  };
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
  write_model_files(path, std::move(files));
}

}  // namespace cagtp::svm
