#include <algorithm>
#include <cmath>
#include <limits>
#include <span>

#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include "app/cagtp/commands.hpp"
#include "engine/base/printable.hpp"
#include "engine/base/units.hpp"
#include "engine/data/file_kind.hpp"
#include "engine/data/matrix.hpp"
#include "engine/data/scene.hpp"
#include "engine/data/strips.hpp"
#include "engine/data/table.hpp"
#include "engine/datasets/scene_preview.hpp"
#include "engine/harness/run_config.hpp"
#include "engine/profiler/import/open.hpp"
#include "engine/service/command_line.hpp"
#include "engine/service/terminal.hpp"

namespace cagtp::app {

using namespace service;

namespace {

/// What a file holds, for people and for programs.
struct Report {
  std::string title;
  Json json;
  std::vector<std::vector<std::string>> rows;
};

/// Of the finite values.
template <class Value>
struct Range {
  void add(std::span<const Value> values) {
    for (const Value value : values) {
      if (value >= lowest && value <= highest) {
        continue;
      }
      if (std::isfinite(value)) {
        lowest = std::min(lowest, value);
        highest = std::max(highest, value);
      } else {
        ++not_finite;
      }
    }
  }

  void add_to(Report& report, double sum) const {
    report.json.update(
        {{"sum", sum}, {"minimum", lowest}, {"maximum", highest}, {"not_finite", not_finite}});
    if (lowest <= highest) {
      report.rows.push_back({"Range", fmt::format("{} to {}", lowest, highest)});
    }
    report.rows.push_back({"Sum", fmt::format("{}", sum)});
    if (not_finite != 0) {
      report.rows.push_back(
          {"NaN or infinite", units::count(not_finite) + " of the values, left out of the sum"});
    }
  }

  Value lowest = std::numeric_limits<Value>::infinity();
  Value highest = -lowest;
  std::uint64_t not_finite = 0;
};

void add_range(Report& report, const std::vector<double>& values) {
  Range<double> range;
  range.add(values);
  long double sum = 0;
  for (const double value : values) {
    sum += std::isfinite(value) ? value : 0;
  }
  range.add_to(report, static_cast<double>(sum));
}

/// The first few, so that a wide table takes one line.
std::string some_of(const std::vector<std::string>& names) {
  constexpr std::size_t most = 12;
  return fmt::format("{}{}", fmt::join(std::span{names}.first(std::min(names.size(), most)), ", "),
                     names.size() > most ? ", …" : "");
}

Report report_on(const data::Scene& scene) {
  Report report{scene.name + ": a scene",
                {{"kind", "scene"}, {"shape", {scene.rows, scene.columns, scene.bands}}},
                {{"Shape", fmt::format("{} × {} × {} (rows × columns × bands)", scene.rows,
                                       scene.columns, scene.bands)}}};
  Range<float> range;
  const double sum = data::scan(scene, [&](std::span<const float> rows) { range.add(rows); });
  range.add_to(report, sum);
  for (const auto& [name, value] : file_facts(scene)) {
    report.rows.push_back({name, value});
  }
  if (!scene.wavelengths.empty()) {
    report.json.update(
        {{"wavelengths", scene.wavelengths}, {"wavelength_unit", scene.wavelength_unit}});
  }
  for (const std::size_t band : scene.bad_bands) {
    report.json["bad_bands"].push_back(band + 1);
  }
  if (!scene.scale.empty()) {
    report.json.update({{"scale", scene.scale}, {"offset", scene.offset}});
  }
  if (scene.no_data) {
    report.json["no_data"] = *scene.no_data;
  }
  if (const data::Georeference& place = scene.georeference; !place.transform.empty()) {
    report.json.update({{"transform", place.transform}, {"projection", place.projection}});
  } else if (!place.control_points.empty()) {
    report.json.update({{"control_points", place.control_points.size()},
                        {"projection", place.control_projection}});
  }
  return report;
}

Report report_on(const data::Matrix& matrix) {
  const bool symmetric = data::is_symmetric(matrix);
  Report report{fmt::format("{}: a {}matrix", matrix.name, symmetric ? "symmetric " : ""),
                {{"kind", "matrix"},
                 {"shape", {matrix.rows, matrix.columns}},
                 {"entries", matrix.entries()},
                 {"symmetric", symmetric}},
                {{"Shape", fmt::format("{} × {} (rows × columns)", matrix.rows, matrix.columns)},
                 {"Entries", units::count(matrix.entries())}}};
  add_range(report, matrix.values);
  return report;
}

Report report_on(const data::Table& table) {
  Report report{table.name + ": a table",
                {{"kind", "table"}, {"shape", {table.rows, table.columns}}},
                {{"Shape", fmt::format("{} × {} (rows × features)", table.rows, table.columns)},
                 {"Read as", table.format}}};
  add_range(report, table.values);
  std::vector<std::size_t> counts(table.classes.size());
  for (const std::uint32_t label : table.labels) {
    ++counts[label];
  }
  std::vector<std::string> classes;
  classes.reserve(counts.size());
  for (std::size_t c = 0; c < counts.size(); ++c) {
    classes.push_back(fmt::format("{} ({})", table.classes[c], units::count(counts[c])));
  }
  report.json.update({{"format", table.format},
                      {"columns", table.column_names},
                      {"label", table.label_name},
                      {"classes", table.classes},
                      {"class_rows", counts},
                      {"notes", table.notes}});
  if (!table.column_names.empty()) {
    report.rows.push_back({"Features", some_of(table.column_names)});
  }
  if (!classes.empty()) {
    report.rows.push_back({"Classes (rows)", some_of(classes)});
  }
  for (const std::string& note : table.notes) {
    report.rows.push_back({"Note", note});
  }
  return report;
}

data::Table table_in(const InspectArguments& arguments) {
  const auto given = service::parse_settings(arguments.settings);
  std::vector<ParameterInfo> declared = table_parameters();
  declared.push_back(label_parameter(arguments.label));
  const DatasetFiles files = files_of({.parameters = Parameters{declared, given}.all()}, nullptr);
  return data::read_table(arguments.file, files.label,
                          {.drop_columns = files.drop_columns,
                           .keep_columns = files.keep_columns,
                           .drop_missing = files.drop_missing,
                           .variable = arguments.variable});
}

Report report_on(const InspectArguments& arguments) {
  const auto& [file, variable, axes, label, settings] = arguments;
  const data::DatasetKind kind = data::kind_of(file);
  if (kind == data::DatasetKind::table || !label.empty() || !settings.empty()) {
    return report_on(table_in(arguments));
  }
  return kind == data::DatasetKind::matrix ? report_on(data::read_matrix(file))
                                           : report_on(data::open_scene(file, variable, 0, axes));
}

}  // namespace

int inspect_command(const InspectArguments& arguments, bool json) {
  if (!trace::trace_format(arguments.file).empty()) {
    return inspect_trace_command(arguments.file, json);
  }
  const Report report = report_on(arguments);
  if (json) {
    print_json(report.json, one_line);
  } else {
    fmt::print("{}\n", printable(report.title));
    print_table(report.rows, "  ");
  }
  return 0;
}

}  // namespace cagtp::app
