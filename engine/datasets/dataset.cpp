#include "engine/datasets/dataset.hpp"

#include <fmt/core.h>

#include "engine/base/errors.hpp"
#include "engine/data/strips.hpp"
#include "engine/data/table.hpp"
#include "engine/datasets/dataset_files.hpp"
#include "engine/datasets/matrix_preview.hpp"
#include "engine/datasets/scene_labels.hpp"
#include "engine/datasets/scene_preview.hpp"
#include "engine/datasets/table_preview.hpp"
#include "engine/datasets/training_record.hpp"

namespace cagtp {
namespace {

Dataset read_tables(const DatasetFiles& files) {
  if (!files.split.empty()) {
    throw InputError{fmt::format(
        "{} is a table, and a mask splits a scene. Give the test rows as a second table.",
        files.input)};
  }
  data::TableChoices choices{files.drop_columns, files.keep_columns, files.drop_missing,
                             !files.model.empty()};
  choices.variable = files.variable;
  if (const auto record = learning::read_training_record(files.model)) {
    choices.follows = record->columns;
  }
  data::Table table =
      data::read_table(files.input, files.labels.empty() ? files.label : "none", choices);
  if (!files.labels.empty()) {
    data::read_labels_into(table, files.labels, files.drop_missing, files.label_field);
  }
  Dataset dataset;
  if (!files.test.empty()) {
    data::Table test =
        data::read_table(files.test, files.label,
                         {.drop_columns = table.column_names.empty() ? files.drop_columns : "",
                          .drop_missing = files.drop_missing,
                          .follows = data::columns_of(table)});
    data::match_tables(table, test);
    dataset.test = std::make_shared<data::Table>(std::move(test));
  }
  dataset.table = std::make_shared<data::Table>(std::move(table));
  return dataset;
}

/// `known` is the same scene as it was read before, or null.
Dataset read_scene(const DatasetFiles& files, const data::Scene* known) {
  const std::size_t in_memory = files.in_strips ? data::most_bytes_in_memory : SIZE_MAX;
  Dataset dataset{known != nullptr ? *known
                  : files.input.empty()
                      ? data::sample_scene()
                      : data::open_scene(files.input, files.variable,
                                         files.ranks.alone() ? in_memory : 0, files.axes)};
  learning::read_scene_labels(files, dataset);
  return dataset;
}

}  // namespace

std::shared_ptr<const Dataset> Datasets::open_scene(const std::string& input,
                                                    const std::string& labels,
                                                    const std::string& variable) {
  return open({.input = input, .labels = labels, .variable = variable});
}

std::shared_ptr<const Dataset> Datasets::open(const DatasetFiles& files) {
  const bool table = means_table(files);
  const std::string input_key =
      (table ? fmt::format("table\n{}\n{}\n{}\n{}\n{}{}", files.label, files.variable,
                           files.drop_columns, files.keep_columns, files.drop_missing,
                           stamps_of(files.model, {learning::TrainingRecord::ending}))
             : fmt::format("scene\n{}\n{}\n{}", files.in_strips && !files.input.empty(), files.axes,
                           files.variable)) +
      '\n' + stamps_of(files.input) + '\0';
  const std::string key =
      input_key + stamps_of(files.labels) + stamps_of(files.test) + stamps_of(files.split) +
      fmt::format("{}\n{}\n{}{}", files.label_field, files.label_layer,
                  files.zero_is_class.has_value(), files.zero_is_class.value_or(false));
  if (key != key_ || latest_->ranks.size() != files.ranks.size()) {
    // Labels that are being drawn change with every stroke, and the scene does not.
    const data::Scene* known = key_.starts_with(input_key) ? &latest_->scene : nullptr;
    Dataset dataset = table ? read_tables(files) : read_scene(files, known);
    dataset.ranks = files.ranks;
    latest_ = std::make_shared<Dataset>(std::move(dataset));
    key_ = key;
  }
  return latest_;
}

std::shared_ptr<const Dataset> Datasets::open_matrix(const std::string& input) {
  if (input.empty()) {
    return nullptr;
  }
  if (const std::string key = "matrix\n" + stamps_of(input); key != key_) {
    latest_ = std::make_shared<Dataset>(Dataset{.matrix = data::read_matrix(input)});
    key_ = key;
  }
  return latest_;
}

void send_preview(const Dataset& dataset, trace::Sink& sink) {
  if (dataset.matrix) {
    send_matrix_preview(*dataset.matrix, sink);
  } else if (dataset.table) {
    send_table_preview(dataset, sink);
  } else {
    send_scene_preview(dataset, sink);
  }
}

}  // namespace cagtp
