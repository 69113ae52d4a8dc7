#include "engine/datasets/training_record.hpp"

#include <bit>
#include <filesystem>
#include <fstream>
#include <unordered_map>

#include <fmt/core.h>

#include "engine/data/detail/lines.hpp"
#include "engine/data/table.hpp"
#include "engine/datasets/json_fields.hpp"

namespace cagtp::learning {
namespace {

constexpr auto record_format = "cagtp-svm-training";
constexpr int record_version = 1;
constexpr std::size_t most_recorded_columns = std::size_t{1} << 26U;

/// FNV-1a. Saved records depend on it.
class RecordHash {
 public:
  RecordHash& add(std::string_view bytes) {
    for (const char byte : bytes) {
      value_ = (value_ ^ static_cast<unsigned char>(byte)) * 0x100000001b3;
    }
    return *this;
  }
  RecordHash& add(std::uint64_t number) {
    for (unsigned shift = 0; shift < 64; shift += 8) {
      value_ = (value_ ^ ((number >> shift) & 0xFFU)) * 0x100000001b3;
    }
    return *this;
  }
  /// 53 bits, which every reader of JSON keeps.
  [[nodiscard]] std::uint64_t value() const { return value_ >> 11U; }

 private:
  std::uint64_t value_ = 0xcbf29ce484222325;
};

/// As that of its text, whatever its line endings have become.
std::uint64_t hash_of_model(const std::string& path) {
  RecordHash hash;
  data::detail::Lines lines{path};
  while (const auto line = lines.next()) {
    if (!line->empty()) {
      hash.add(*line).add("\n");
    }
  }
  return hash.value();
}

data::Columns columns_in(const nlohmann::json& object) {
  using fields::number, fields::numbers, fields::require;
  data::Columns columns{.source = {},
                        .count = number<std::size_t>(object.at("count"), "count"),
                        .names = object.at("names").get<std::vector<std::string>>(),
                        .unused = numbers<std::size_t>(object, "unused"),
                        .label_name = object.at("label").get<std::string>(),
                        .width = number<std::size_t>(object.at("width"), "width"),
                        .dropped = numbers<std::size_t>(object, "dropped")};
  if (object.contains("first_index")) {
    columns.first_index = number<std::size_t>(object.at("first_index"), "first_index");
  }
  const auto within = [](const std::vector<std::size_t>& places, std::size_t size) {
    return fields::ascends(places) && (places.empty() || places.back() < size);
  };
  require(columns.count > 0 && columns.count <= most_recorded_columns, "count");
  require(columns.names.empty() || columns.names.size() == columns.count, "names");
  require(within(columns.unused, columns.count), "unused");
  require(within(columns.dropped, columns.width), "dropped");
  require(columns.first_index.value_or(0) <= 1, "first_index");
  return columns;
}

}  // namespace

std::string record_text(const TrainingRecord& record, std::string_view model_text) {
  const data::Columns& columns = record.columns;
  nlohmann::json object{{"about", record_format},
                        {"version", record_version},
                        {"model_hash", RecordHash{}.add(model_text).value()},
                        {"columns",
                         {{"count", columns.count},
                          {"names", columns.names},
                          {"unused", columns.unused},
                          {"label", columns.label_name},
                          {"width", columns.width},
                          {"dropped", columns.dropped}}},
                        {"wavelengths", record.wavelengths},
                        {"wavelength_unit", record.wavelength_unit},
                        {"scaled", record.scaled},
                        {"has_range", record.has_range},
                        {"has_labels", record.has_names},
                        {"rows", record.rows}};
  if (columns.first_index) {
    object["columns"]["first_index"] = *columns.first_index;
  }
  if (record.scene) {
    object["scene"] = *record.scene;
  }
  return object.dump(-1, ' ', false, nlohmann::json::error_handler_t::replace) + '\n';
}

std::optional<TrainingRecord> read_training_record(const std::string& model_path) {
  const std::string path = model_path + TrainingRecord::ending;
  if (std::error_code missing; model_path.empty() || !std::filesystem::exists(path, missing)) {
    return std::nullopt;
  }
  const std::uint64_t model = hash_of_model(model_path);
  const auto refusal = [&](std::string_view cause) {
    return InputError{fmt::format(
        "Cannot load {}: {} Copy the model again with its files, or remove this one to apply the "
        "model by the position of its columns.",
        path, cause)};
  };
  try {
    std::ifstream file{path, std::ios::binary};
    const auto object = nlohmann::json::parse(file);
    fields::require(object.at("about") == record_format, "about");
    fields::require(object.at("version") == record_version, "version");
    if (object.at("model_hash") != model) {
      throw InputError{"it belongs to another model, or the model has been cut or changed."};
    }
    TrainingRecord record{.columns = columns_in(object.at("columns")),
                          .wavelengths = fields::numbers<double>(object, "wavelengths"),
                          .wavelength_unit = object.at("wavelength_unit").get<std::string>(),
                          .scaled = object.at("scaled").get<bool>(),
                          .has_range = object.at("has_range").get<bool>(),
                          .has_names = object.at("has_labels").get<bool>()};
    record.columns.source = std::filesystem::path{model_path}.filename();
    for (const nlohmann::json& row : object.at("rows")) {
      fields::require(row.is_number_unsigned(), "rows");
      record.rows.push_back(row.get<std::uint64_t>());
    }
    if (object.contains("scene")) {
      record.scene = object.at("scene").get<TrainedOn>();
    }
    return record;
  } catch (const InputError& error) {
    throw refusal(error.what());
  } catch (const nlohmann::json::exception&) {
    throw refusal("it is cut or damaged.");
  }
}

std::vector<std::uint64_t> row_hashes(const data::Table& table, std::size_t first) {
  std::vector<RecordHash> of_class;
  of_class.reserve(table.classes.size());
  for (const std::string& name : table.classes) {
    of_class.push_back(RecordHash{}.add(data::class_key(name)));
  }
  std::vector<bool> unused(table.columns);
  for (const std::size_t c : table.unused) {
    unused[c] = true;
  }
  std::vector<std::uint64_t> hashes;
  hashes.reserve(table.labels.size());
  for (std::size_t row = 0; row < table.labels.size(); ++row) {
    RecordHash hash = of_class[table.labels[row]];
    // Zeros do not count, since a LIBSVM file has as many as it is padded with.
    for (std::size_t c = 0; c < table.columns; ++c) {
      if (const double value = table.values[row * table.columns + c]; value != 0 && !unused[c]) {
        hash.add(first + c).add(std::bit_cast<std::uint64_t>(value));
      }
    }
    hashes.push_back(hash.value());
  }
  return hashes;
}

std::vector<std::uint32_t> seen_rows(std::span<const std::uint64_t> trained,
                                     std::span<const std::uint64_t> rows) {
  std::unordered_map<std::uint64_t, std::size_t> left;
  for (const std::uint64_t hash : trained) {
    ++left[hash];
  }
  // A new row equals a training row about as often as one training row equals another.
  const auto twins = std::ranges::count_if(trained, [&](auto hash) { return left[hash] > 1; });
  const double by_chance = static_cast<double>(rows.size()) * static_cast<double>(twins + 1) /
                           static_cast<double>(trained.size() + 1);
  std::vector<std::uint32_t> seen;
  for (std::uint32_t row = 0; row < rows.size(); ++row) {
    if (const auto found = left.find(rows[row]); found != left.end() && found->second > 0) {
      --found->second;
      seen.push_back(row);
    }
  }
  constexpr double margin = 3;
  if (seen.size() < trained.size() && static_cast<double>(seen.size()) <= margin * by_chance) {
    seen.clear();
  }
  return seen;
}

}  // namespace cagtp::learning
