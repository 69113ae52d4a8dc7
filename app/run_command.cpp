#include <algorithm>
#include <cmath>
#include <map>
#include <optional>

#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include "app/commands.hpp"
#include "app/terminal.hpp"
#include "engine/data/table.hpp"
#include "engine/experiments/comparison.hpp"
#include "engine/experiments/modes.hpp"
#include "engine/experiments/outputs.hpp"
#include "engine/trace/file.hpp"
#include "engine/trace/units.hpp"

namespace cagtp::app {
namespace {

using experiments::Choice;
using Rows = std::vector<std::vector<std::string>>;

void refuse_unused(const RunArguments& arguments, const trace::ExperimentInfo& info) {
  const bool takes_data = !info.input_kind.empty();
  const bool takes_scene = info.input_kind == "scene";
  for (const auto& [flag, refused] :
       {std::pair{"--input", !arguments.input.empty() && !takes_data},
        {"--labels", !arguments.labels.empty() && !takes_scene},
        {"--output", !arguments.outputs.empty() && info.outputs.empty()},
        {"--test", !arguments.test.empty() && !info.takes_test},
        {"--split", !arguments.split.empty() && !info.takes_split}}) {
    if (refused) {
      throw InputError{fmt::format("{} has no use for {}. Leave it out.", info.name, flag)};
    }
  }
}

/// What a reader passed over or assumed is said even where there is no preview to show it.
void tell_notes(const experiments::Dataset& dataset) {
  for (const auto& table : {dataset.table, dataset.test}) {
    for (const std::string& note : table ? table->notes : std::vector<std::string>{}) {
      fmt::print(stderr, "cagtp: {}: {}\n", table->name, note);
    }
  }
}

/// The modes to report, in order. Only `all` and the default may include unavailable ones.
std::vector<trace::ModeInfo> chosen_modes(const std::vector<std::string>& names,
                                          const Choice& choice) {
  auto modes = experiments::modes_of(choice.device, choice.experiment);
  if (std::ranges::count(names, "all", experiments::plain_name) > 0 ||
      (names.empty() && choice.experiment->spans_modes)) {
    return modes;
  }
  if (names.empty()) {
    std::erase_if(modes, [&](const auto& mode) {
      return mode.name != "device-queue" && (mode.pool || choice.experiment->info.long_runs);
    });
    return modes;
  }
  modes.clear();
  for (const auto& name : names) {
    const auto mode = experiments::require_mode(choice.device, name, *choice.experiment);
    if (std::ranges::count(modes, mode) == 0) {
      modes.push_back(mode);
    }
  }
  return modes;
}

Json json_of(const Choice& choice, const trace::Comparison& comparison,
             const std::vector<trace::Plot>& plots) {
  using Type = trace::ParameterInfo::Type;
  Json object{{"experiment", comparison.experiment},
              {"device", comparison.device},
              {"device_name", choice.device.name()},
              {"parameters", Json::object()},
              {"runs", Json::array()},
              {"unavailable", Json::object()}};
  for (const auto& info : choice.experiment->info.parameters) {
    const bool number = info.type == Type::integer || info.type == Type::real;
    const std::string& text = choice.parameters.text(info.name);
    object["parameters"][info.name] = number ? Json::parse(text) : Json(text);
  }
  for (const auto& [former, present] : experiments::renamed_parameters(choice.experiment->info)) {
    object["parameters"][former] = choice.parameters.text(present);
  }
  for (const auto& mode : comparison.modes) {
    if (!mode.unavailable.empty()) {
      object["unavailable"][mode.mode] = mode.unavailable;
      continue;
    }
    // A whole number that was left at 0 is reported as the experiment chose it.
    for (const auto& [name, value] : mode.metrics) {
      Json& parameters = object["parameters"];
      if (parameters.contains(name) && parameters[name] == 0 && value == std::floor(value)) {
        parameters[name] = static_cast<std::int64_t>(value);
      }
    }
    Json run{{"mode", mode.mode},         {"seconds", mode.seconds}, {"tasks", mode.tasks},
             {"verified", mode.verified}, {"metrics", mode.metrics}, {"fastest", mode.fastest},
             {"slowest", mode.slowest},   {"repeats", mode.repeats}};
    if (mode.predicted_seconds > 0) {
      run["predicted_seconds"] = mode.predicted_seconds;
    }
    if (!mode.verified) {
      run["problem"] = mode.problem;
    }
    object["runs"].push_back(run);
  }
  object["headline"] = comparison.headline;
  object["reason"] = comparison.reason;
  if (comparison.speedup > 0) {
    object["comparison"] = {{"pool", comparison.pool},
                            {"standard", comparison.standard},
                            {"speedup", comparison.speedup}};
  }
  for (const auto& plot : plots) {
    Json& own = object["plots"][plot.title];
    own = {{"x", plot.x_label}, {"y", plot.y_label}, {"note", plot.note}};
    for (const auto& series : plot.series) {
      own["series"].push_back({{"name", series.name},
                               {"predicted", series.predicted},
                               {"x", series.x},
                               {"y", series.y}});
    }
  }
  return object;
}

void add_results(Json& object, const TerminalSink& sink) {
  for (const auto& table : sink.tables()) {
    object["tables"][table.title] = {
        {"columns", table.columns}, {"rows", table.rows}, {"note", table.note}};
  }
  for (const auto& map : sink.heat_maps()) {
    object["heat_maps"][map.title] = {{"row_label", map.row_label},
                                      {"column_label", map.column_label},
                                      {"value_label", map.value_label},
                                      {"rows", map.rows},
                                      {"columns", map.columns},
                                      {"values", map.values},
                                      {"note", map.note}};
  }
}

void print_result(const trace::Table& table) {
  fmt::print("\n{}\n", table.title);
  auto rows = table.rows;
  rows.insert(rows.begin(), table.columns);
  if (!table.note.empty()) {
    rows.push_back({table.note});
  }
  print_table(rows, "  ");
}

std::string figure(double value) {
  const bool count = value >= 0 && value < 1e15 && value == std::floor(value);
  return count ? units::count(static_cast<std::uint64_t>(value)) : fmt::format("{:.6g}", value);
}

/// A confusion matrix's columns go by number where names would make them too wide.
void print_heat_map(const trace::HeatMap& map) {
  constexpr std::size_t most_columns = 32;
  if (map.columns.size() > most_columns) {
    return;
  }
  const bool counts = map.role == trace::HeatMap::Role::confusion;
  const bool numbered =
      counts && std::ranges::any_of(map.columns, [](const auto& name) { return name.size() > 5; });
  Rows rows{{map.row_label + " \\ " + map.column_label}};
  for (std::size_t c = 0; c < map.columns.size(); ++c) {
    rows[0].push_back(numbered ? std::to_string(c + 1) : map.columns[c]);
  }
  for (std::size_t r = 0; r < map.rows.size(); ++r) {
    auto& row =
        rows.emplace_back(1, numbered ? fmt::format("{:2}  {}", r + 1, map.rows[r]) : map.rows[r]);
    for (std::size_t c = 0; c < map.columns.size(); ++c) {
      const double value = map.values[r * map.columns.size() + c];
      row.push_back(!counts ? fmt::format("{:.2f}", value) : value > 0 ? figure(value) : "·");
    }
  }
  fmt::print("\n{}: {}\n", map.title, map.value_label);
  rows.push_back({map.note});
  print_table(rows, "  ");
}

/// A row a metric, with a column a mode only where the modes differ.
void print_metrics(const trace::Comparison& comparison) {
  Rows rows{{"metric"}};
  std::map<std::string, std::vector<std::string>> figures;
  for (const auto& mode : comparison.modes) {
    for (const auto& [name, value] : mode.metrics) {
      figures[name].resize(rows[0].size() - 1, "–");
      figures[name].push_back(figure(value));
    }
    if (!mode.metrics.empty()) {
      rows[0].push_back(mode.mode);
    }
  }
  const std::size_t modes = rows[0].size() - 1;
  bool differ = false;
  for (auto& [name, cells] : figures) {
    cells.resize(modes, "–");
    const bool same = std::ranges::count(cells, cells.front()) == std::ssize(cells);
    differ = differ || !same;
    auto& row = rows.emplace_back(1, name);
    row.insert(row.end(), cells.begin(), cells.end());
  }
  if (!differ && modes > 1) {
    rows[0][1] = "every mode";
    std::ranges::for_each(rows, [](auto& row) { row.resize(2); });
  }
  if (!figures.empty()) {
    fmt::print("\n");
    print_table(rows);
  }
}

/// For plots whose series share their x values.
void print_plot(const trace::Plot& plot) {
  fmt::print("\n{}: {}\n", plot.title, plot.y_label);
  Rows rows{{plot.x_label}};
  for (const double x : plot.series.front().x) {
    rows[0].push_back(fmt::format("{}", x));
  }
  for (const auto& series : plot.series) {
    auto& row = rows.emplace_back(1, series.predicted ? "  predicted" : series.name);
    for (const double y : series.y) {
      row.push_back(fmt::format("{:.3g}", y));
    }
  }
  rows.push_back({plot.note});
  print_table(rows, "  ");
}

void print_comparison(const Choice& choice, const trace::Comparison& comparison) {
  fmt::print("{} on {} ({})\n\n", comparison.experiment, comparison.device, choice.device.name());
  Rows rows{{"mode", "median", "spread", "tasks", "a task", "result"}};
  for (const auto& mode : comparison.modes) {
    if (!mode.unavailable.empty()) {
      rows.push_back({mode.mode, "unavailable: " + mode.unavailable});
      continue;
    }
    std::string result = mode.verified ? "checked" : "WRONG";
    if (mode.predicted_seconds > 0) {
      result += ", predicted " + units::duration(mode.predicted_seconds);
    }
    rows.push_back(
        {mode.mode, units::duration(mode.seconds),
         mode.repeats > 1 ? fmt::format("{} to {} ({} runs)", units::duration(mode.fastest),
                                        units::duration(mode.slowest), mode.repeats)
                          : "(1 run)",
         mode.tasks > 0 ? units::count(mode.tasks) : "–",
         mode.tasks > 0 ? units::duration(mode.seconds / static_cast<double>(mode.tasks)) : "–",
         result});
  }
  print_table(rows);
  print_table({{""}, {comparison.headline}, {comparison.reason}});
  if (!choice.experiment->spans_modes) {
    print_metrics(comparison);
  }
}

}  // namespace

int run_command(const RunArguments& arguments, const Selection& selection) {
  const Choice choice{{.experiment = arguments.experiment,
                       .device = chosen_device(selection.device).id(),
                       .input = arguments.input,
                       .labels = arguments.labels,
                       .parameters = selection.parameters,
                       .test = arguments.test,
                       .split = arguments.split}};
  refuse_unused(arguments, choice.experiment->info);
  std::vector<std::string> reported;
  std::vector<std::string> modes;
  for (const auto& mode : chosen_modes(selection.modes, choice)) {
    reported.push_back(mode.name);
    if (mode.unavailable.empty()) {
      modes.push_back(mode.name);
    }
  }
  experiments::check_not_an_input(choice, arguments.trace);
  for (const auto& output : arguments.outputs) {
    experiments::check_output(choice, output);
  }

  experiments::Datasets datasets;
  const auto dataset = choice.dataset(datasets);
  if (dataset) {
    tell_notes(*dataset);
  }
  TerminalSink sink;
  std::optional<trace::FileWriter> file;
  if (!arguments.trace.empty()) {
    sink.copy_to(&file.emplace(arguments.trace));
    if (dataset) {
      send_preview(*dataset, sink);
    }
  }
  experiments::Interrupt never;
  experiments::Trial trial{choice, dataset, sink, never};
  trial.survey(modes);
  const std::vector<trace::Plot> surveyed = sink.plots();
  experiments::Repeats repeats;
  if (arguments.repeats > 0) {
    repeats = {arguments.repeats, arguments.repeats};
  } else if (choice.experiment->info.long_runs) {
    repeats = {.most = 1, .warm = modes.size() > 1};
  }
  trial.measure(modes, repeats);
  if (file) {
    std::uint32_t run = 0;
    for (const auto& mode : modes) {
      trial.trace(mode, {++run, 1}, {});
    }
  }
  const trace::Comparison comparison = compare(trial, reported);
  sink.send(comparison);
  sink.clear_progress();
  if (file) {
    file->close();
  }
  const bool right = std::ranges::all_of(comparison.modes, [](const auto& mode) {
    return mode.verified || !mode.unavailable.empty();
  });
  if (right) {
    for (const auto& output : arguments.outputs) {
      trial.save(output);
    }
  }

  if (selection.json) {
    Json object = json_of(choice, comparison, surveyed);
    add_results(object, sink);
    print_json(object);
  } else {
    print_comparison(choice, comparison);
    std::ranges::for_each(surveyed, print_plot);
    std::ranges::for_each(sink.tables(), print_result);
    std::ranges::for_each(sink.heat_maps(), print_heat_map);
  }
  return right ? 0 : 1;
}

}  // namespace cagtp::app
