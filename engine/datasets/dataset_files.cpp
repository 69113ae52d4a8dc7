#include "engine/datasets/dataset_files.hpp"

#include <algorithm>
#include <filesystem>

#include <fmt/core.h>

#include "engine/data/companions.hpp"
#include "engine/data/file_kind.hpp"

namespace cagtp {

std::string stamps_of(const std::string& path, const std::vector<std::string>& declared) {
  std::string stamps = "\n";
  for (const auto& file : data::files_read_for(path, declared)) {
    std::error_code missing;
    stamps +=
        fmt::format("{}\n{}\n{}\n", file.string(), std::filesystem::file_size(file, missing),
                    std::filesystem::last_write_time(file, missing).time_since_epoch().count());
  }
  return stamps;
}

void choose_reading(DatasetFiles& files, const std::map<std::string, std::string>& parameters) {
  for (const auto& [name, field] : {std::pair{"label-field", &files.label_field},
                                    {"label-layer", &files.label_layer},
                                    {"variable", &files.variable},
                                    {"axes", &files.axes},
                                    {"label", &files.label},
                                    {"drop-columns", &files.drop_columns},
                                    {"keep-columns", &files.keep_columns},
                                    {"load", &files.model}}) {
    if (const auto given = parameters.find(name); given != parameters.end()) {
      *field = given->second;
    }
  }
  if (const auto zero = parameters.find("label-zero");
      zero != parameters.end() && zero->second != "ask") {
    files.zero_is_class = zero->second == "class";
  }
  files.drop_missing = parameters.contains("missing") && parameters.at("missing") == "drop";
}

/// An array of two dimensions is a table, unless a map beside it shows it to be one band.
bool means_table(const DatasetFiles& files) {
  if (!files.takes_table || files.input.empty()) {
    return false;
  }
  if (const auto shape = data::array_shape(files.input, files.variable);
      shape.size() == 1 || shape.size() == 2) {
    return files.split.empty() &&
           (files.labels.empty() || data::holds_a_column(files.labels, shape[0]));
  }
  return data::kind_of(files.input) == data::DatasetKind::table;
}

}  // namespace cagtp
