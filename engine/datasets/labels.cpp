#include "engine/datasets/labels.hpp"

#include <algorithm>

#include <fmt/core.h>

#include "engine/base/csv_cell.hpp"
#include "engine/base/output_file.hpp"
#include "engine/data/table.hpp"

namespace cagtp::learning {

std::string name_in(const ClassNames& names, ClassId id) {
  return names.contains(id) ? names.at(id) : fmt::format("Class {}", id);
}

void write_text(const std::filesystem::path& path, std::string_view text) {
  OutputFile file{path};
  file.write(text);
  file.commit();
}

std::string labels_csv(const data::Table& table, std::span<const ClassId> groups,
                       const ClassNames& names, const std::string& heading) {
  const bool labelled = !table.labels.empty();
  std::string text = fmt::format("row,{}{}\n", csv_cell(heading), labelled ? ",label" : "");
  const std::vector<std::uint32_t> in_file = data::rows_in_file(table);
  for (std::size_t row = 0; row < groups.size(); ++row) {
    const auto name = names.find(groups[row]);
    text += fmt::format("{},{}", in_file[row] + 1,
                        name == names.end() ? std::to_string(groups[row]) : csv_cell(name->second));
    text += labelled ? ',' + csv_cell(table.classes[table.labels[row]]) + '\n' : "\n";
  }
  return text;
}

data::GroundTruth map_of(const Samples& samples, std::span<const ClassId> groups,
                         const Dataset& dataset, const ClassNames& names) {
  data::GroundTruth map{dataset.scene.rows, dataset.scene.columns,
                        std::vector<ClassId>(dataset.scene.pixels()), names};
  for (std::size_t s = 0; s < samples.count; ++s) {
    map.classes[samples.origins[s]] = groups[s];
  }
  if (const auto& truth = dataset.truth) {
    map.names.insert(truth->names.begin(), truth->names.end());
    map.colors = truth->colors;
  }
  return map;
}

}  // namespace cagtp::learning
