#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "engine/data/table_choices.hpp"
#include "engine/datasets/trained_on.hpp"

namespace cagtp::learning {

/// What a model in LIBSVM's format cannot hold, and needs in order to be applied and scored. It
/// lies beside the model, as JSON.
struct TrainingRecord {
  static constexpr auto ending = ".training";

  data::Columns columns;  // or a scene's bands
  std::vector<double> wavelengths = {};
  std::string wavelength_unit = {};
  bool scaled = false;     // if not, a range file only shifts features or leaves some out
  bool has_range = false;  // the model's other companions
  bool has_names = false;
  std::vector<std::uint64_t> rows = {};  // of a table: the `row_hashes` of those that trained
  std::optional<TrainedOn> scene = {};
};

/// It is tied to the text of its model.
std::string record_text(const TrainingRecord& record, std::string_view model_text);

/// Nothing if there is none beside that model. Throws InputError if it is damaged, or belongs to
/// another model.
std::optional<TrainingRecord> read_training_record(const std::string& model_path);

/// Of each row's label and of the values in the columns that are used. `first` is the number that
/// the model gives the first column.
std::vector<std::uint64_t> row_hashes(const data::Table& table, std::size_t first);

/// The places in `rows` of those that are training rows, each of which counts once. None if chance
/// explains them, as in a table whose rows often repeat.
std::vector<std::uint32_t> seen_rows(std::span<const std::uint64_t> trained,
                                     std::span<const std::uint64_t> rows);

}  // namespace cagtp::learning
