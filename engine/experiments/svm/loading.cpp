#include <algorithm>
#include <cmath>
#include <set>

#include <fmt/core.h>

#include "engine/base/units.hpp"
#include "engine/data/detail/words.hpp"
#include "engine/data/table.hpp"
#include "engine/experiments/svm/input.hpp"

/// How an input is made to fit a model that is loaded.
namespace cagtp::svm {
namespace {

/// Of a wavelength. Two processings of one sensor differ by far less.
constexpr double other_band_share = 0.02;

/// Without its scaling, a model still has features that it does not use, and any shift.
learning::Scaling without_units(learning::Scaling shift, const data::Columns& columns,
                                std::size_t before, std::size_t features) {
  shift.origins.resize(features);
  shift.units.assign(features, 1);
  for (const std::size_t f : columns.unused) {
    shift.units[f + before] = 0;
  }
  return shift;
}

}  // namespace

void Input::load(const Setup& setup, const std::string& path) {
  const Parameters& parameters = setup.parameters;
  const std::string& scale = parameters.text("scale");
  if (scale != "auto" && scale != "none") {
    throw InputError{fmt::format(
        "A model needs the scaling that it was trained with, which is read from {}.range. Set "
        "scale to auto, or to none if the input is scaled already.",
        path)};
  }
  const std::optional<learning::TrainingRecord> record = learning::read_training_record(path);
  record_ = record;
  if (record && !dataset.table && dataset.truth) {
    split = learning::unseen_split(record->scene.value_or(learning::TrainedOn{}), dataset);
    score_test_side();
  } else if (dataset.table || dataset.truth) {
    // A model that does not say what it trained on is likeliest to come from a random split.
    choose_scored(parameters.text("split-by") == "auto" ? parameters.with({{"split-by", "random"}})
                                                        : parameters);
    if (scored.empty() && !record) {
      scored = trained;
      scored_on = fmt::format("all labelled {}", kind());
    }
    trained.clear();
  }
  if (record) {
    first_index_ = record->columns.first_index.value_or(1);
    dataset.table ? follow_model(*record) : check_bands(*record);
  } else {
    if (dataset.table && dataset.table->indices) {
      first_index_ = dataset.table->indices->first;
    }
    all.remarks.push_back(fmt::format(
        "{} has no {} file beside it, so its features go by position{}, and its training {} cannot "
        "be left out of the scores.",
        path, learning::TrainingRecord::ending, dataset.table ? "" : " and as stored", kind()));
  }
  if (record && dataset.table) {
    leave_out_seen_rows(*record);
  }

  const bool scaled_already = scale == "none" && (!record || record->scaled);
  ModelFiles files = read_model_files(path, record, width(), first_index_, !scaled_already);
  check_width(files, path);
  const std::size_t features = files.model.features;
  if (record && !record->columns.first_index && features != record->columns.count) {
    throw InputError{
        fmt::format("{} and its other files differ in their number of features. Copy "
                    "them again together.",
                    path)};
  }
  if (!files.scaling.units.empty() && (!record || record->scaled)) {
    setup.sink.send(trace::Notice{trace::Notice::Level::info,
                                  fmt::format("The features are scaled as {}.range says.", path)});
  } else if (record && (!files.scaling.units.empty() || !record->columns.unused.empty())) {
    files.scaling = without_units(std::move(files.scaling), record->columns,
                                  record->columns.first_index.value_or(1) - first_index_, features);
  }
  scaling_ = files.scaling;

  learning::Calibration calibration;
  if (record && !dataset.table) {
    std::vector<std::size_t> bands;
    std::ranges::set_difference(all.columns, record->columns.unused, std::back_inserter(bands));
    calibration = record->scene && record->scene->units && !scaled_already
                      ? calibration_for(*record->scene->units, dataset.scene, bands, all.remarks)
                      : learning::calibration_of(dataset.scene);
  }
  learning::Unrounded view = view_of_all(calibration, features);
  if (files.rounds_first) {
    view.read = [read = std::move(view.read)](std::size_t sample, std::span<double> values) {
      read(sample, values);
      std::ranges::for_each(values, [](double& value) {
        value = std::abs(value) > learning::largest_value ? value : static_cast<float>(value);
      });
    };
  }
  fill_all(view);
  adopt_classes(files, path);
  loaded = std::move(files.model);
}

void Input::follow_model(const learning::TrainingRecord& record) {
  data::Table table = dataset.test ? *dataset.test : *dataset.table;
  table.notes.clear();
  first_index_ -= data::follow(table, record.columns);
  for (const std::string& note : table.notes) {
    all.remarks.push_back(fmt::format("{}: {}", table.name, note));
  }
  all.columns = learning::outline_of(table).columns;
  tables_ = {.table = std::make_shared<data::Table>(std::move(table))};
}

void Input::check_bands(const learning::TrainingRecord& record) const {
  const data::Scene& scene = dataset.scene;
  const data::Columns& columns = record.columns;
  if (columns.first_index ? scene.bands < columns.count : scene.bands != columns.count) {
    throw InputError{
        fmt::format("{} has {} bands, but {} was trained on {}. Give a scene with the same bands.",
                    scene.name, scene.bands, columns.source, columns.count)};
  }
  const bool comparable = scene.wavelengths.size() == record.wavelengths.size() &&
                          scene.wavelength_unit == record.wavelength_unit;
  for (std::size_t band = 0; comparable && band < scene.wavelengths.size(); ++band) {
    if (const double own = record.wavelengths[band];
        std::abs(scene.wavelengths[band] - own) > other_band_share * std::abs(own)) {
      throw InputError{fmt::format(
          "Band {} of {} has the wavelength {:g}, but {} was trained with {:g}. Give a scene with "
          "the same bands, in the same order.",
          band + 1, scene.name, scene.wavelengths[band], columns.source, own)};
    }
  }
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
  const char* const parts = dataset.table ? "features" : "bands";
  if (!lacking.empty()) {
    throw InputError{fmt::format(
        "{} uses {} {}, which {} lacks. {}", path, parts, learning::band_list(lacking),
        learning::name_of(dataset),
        dataset.table ? "Give the columns that it was trained on; without a label column, set "
                        "label to none."
                      : "Give a scene with the bands that it was trained on.")};
  }
  if ((files.record ? files.record->columns.count : reach) < width()) {
    all.remarks.push_back(
        fmt::format("{} has {} {}, and the support vectors of {} reach only {}. Check that the "
                    "two belong together.",
                    learning::name_of(dataset), width(), parts, path, reach));
  }
}

void Input::leave_out_seen_rows(const learning::TrainingRecord& record) {
  const std::vector<std::uint64_t> hashes = learning::row_hashes(*dataset.table, first_index_);
  // Of two equal rows, the one that test-share does not hold out is taken for the training row.
  std::vector<std::uint32_t> order = all.origins;
  order.resize(hashes.size());
  std::ranges::stable_partition(
      order, [&](std::uint32_t row) { return !std::ranges::binary_search(scored, row); });
  std::vector<std::uint64_t> ordered;
  ordered.reserve(order.size());
  for (const std::uint32_t row : order) {
    ordered.push_back(hashes[row]);
  }
  for (const std::uint32_t place : learning::seen_rows(record.rows, ordered)) {
    trained.push_back(order[place]);
  }
  std::ranges::sort(trained);
  std::vector<std::uint32_t> unseen;
  std::ranges::set_difference(scored, trained, std::back_inserter(unseen));
  if (unseen.size() == scored.size()) {
    return;
  }
  const std::string& name = dataset.table->name;
  if (unseen.empty()) {
    scored_on += ", which the model was trained on";
    all.remarks.push_back(fmt::format(
        "{} was trained on the rows of {} that it is scored on, so this accuracy says nothing of "
        "new rows.",
        record.columns.source, name));
    return;
  }
  all.remarks.push_back(fmt::format("{} was trained on {} rows of {}, which are not scored.",
                                    record.columns.source,
                                    units::count(scored.size() - unseen.size()), name));
  scored_on += ", without the rows that the model was trained on";
  scored = std::move(unseen);
}

/// Gives each of the model's labels the id that it has in this dataset, or a new one.
void Input::adopt_classes(ModelFiles& files, const std::string& path) {
  const learning::ClassNames own = names;
  std::set<int> given;
  const auto id_where = [&](const auto& fits) {
    const auto found = std::ranges::find_if(
        own, [&](const auto& each) { return !given.contains(each.first) && fits(each.second); });
    return found == own.end() ? 0 : int{found->first};
  };
  for (int& label : files.model.labels) {
    const auto named = files.names.find(label);
    if (!dataset.table) {
      if (label < 1 || label > UINT16_MAX) {
        throw InputError{fmt::format(
            "The model has the label {}, and a map's classes are from 1 to 65,535.", label)};
      }
      names.emplace(label,
                    named != files.names.end() ? named->second : fmt::format("Class {}", label));
      continue;
    }
    const std::string name = named != files.names.end() ? named->second : std::to_string(label);
    const std::string key = data::class_key(name);
    label = id_where([&](const std::string& other) { return data::class_key(other) == key; });
    // A model without a record has a number in its shortest form.
    if (const auto number = data::detail::parse_number(name);
        label == 0 && number && !files.record) {
      label = id_where([value = number->value](const std::string& other) {
        const auto theirs = data::detail::parse_number(other);
        return theirs && theirs->value == value;
      });
    }
    label = label != 0 ? label : names.emplace(names.size() + 1, name).first->first;
    given.insert(label);
  }
  if (!scored.empty() && std::ranges::none_of(files.model.labels, [&](int id) {
        return own.contains(static_cast<learning::ClassId>(id));
      })) {
    all.remarks.push_back(fmt::format(
        "No class of {} is a label in {}. If its rows have no labels, set label to none.", path,
        learning::name_of(dataset)));
  }
}

}  // namespace cagtp::svm
