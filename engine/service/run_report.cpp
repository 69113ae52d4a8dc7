#include "engine/service/run_report.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <map>

#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include "engine/base/units.hpp"

namespace cagtp::service {
namespace {

Json json_of(const RunConfig& config, const trace::Comparison& comparison,
             const std::vector<trace::Plot>& plots) {
  Json object{{"experiment", comparison.experiment}, {"device", comparison.device},
              {"device_name", config.device.name()}, {"ranks", Ranks::world().size()},
              {"parameters", Json::object()},        {"runs", Json::array()},
              {"unavailable", Json::object()}};
  for (const auto& info : config.experiment->info.parameters) {
    const bool number =
        info.type == ParameterInfo::Type::integer || info.type == ParameterInfo::Type::real;
    const std::string& text = config.parameters.text(info.name);
    object["parameters"][info.name] = number ? Json::parse(text) : Json(text);
  }
  for (const auto& mode : comparison.modes) {
    if (!mode.unavailable.empty()) {
      object["unavailable"][mode.mode] = mode.unavailable;
      continue;
    }
    // A number that was left at 0 is reported as the experiment chose it.
    for (const auto& [name, value] : mode.metrics) {
      Json& parameters = object["parameters"];
      if (parameters.contains(name) && parameters[name] == 0) {
        parameters[name] =
            value == std::floor(value) ? Json(static_cast<std::int64_t>(value)) : Json(value);
      }
    }
    Json run{{"mode", mode.mode},         {"seconds", mode.seconds}, {"tasks", mode.tasks},
             {"verified", mode.verified}, {"metrics", mode.metrics}, {"fastest", mode.fastest},
             {"slowest", mode.slowest},   {"repeats", mode.repeats}};
    if (mode.predicted_seconds > 0) {
      run["predicted_seconds"] = mode.predicted_seconds;
    }
    if (!mode.tuning.empty()) {
      run["tuning"] = mode.tuning;
      run["tuning_ratio"] = mode.tuning_ratio;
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
                            {"speedup", comparison.speedup},
                            {"tie", comparison.tie}};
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

void print_table_result(const trace::Table& table) {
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

/// A confusion matrix's columns go by letter where names would make them too wide. Numbers would
/// pass for the classes' ids.
void print_heat_map(const trace::HeatMap& map) {
  constexpr std::size_t most_columns = 32;
  if (map.columns.size() > most_columns) {
    return;
  }
  const bool counts = map.role == trace::HeatMap::Role::confusion;
  const auto letter = [](std::size_t i) {
    return std::string(i / 26 + 1, static_cast<char>('A' + i % 26));
  };
  const bool lettered =
      counts && std::ranges::any_of(map.columns, [](const auto& name) { return name.size() > 5; });
  Rows rows{{map.row_label + " \\ " + map.column_label}};
  for (std::size_t c = 0; c < map.columns.size(); ++c) {
    rows[0].push_back(lettered ? letter(c) : map.columns[c]);
  }
  for (std::size_t r = 0; r < map.rows.size(); ++r) {
    auto& row = rows.emplace_back(
        1, lettered ? fmt::format("{:2} {}", letter(r), map.rows[r]) : map.rows[r]);
    for (std::size_t c = 0; c < map.columns.size(); ++c) {
      const double value = map.values[r * map.columns.size() + c];
      row.push_back(!counts ? fmt::format("{:.2f}", value) : value > 0 ? figure(value) : "·");
    }
  }
  fmt::print("\n{}: {}\n", map.title, map.value_label);
  for (std::size_t c = map.rows.size(); lettered && c < map.columns.size(); ++c) {
    rows.push_back({fmt::format("Column {} is {}.", letter(c), map.columns[c])});
  }
  rows.push_back({map.note});
  print_table(rows, "  ");
}

/// A row per metric, with a column per mode only where the modes differ.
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

/// By Checking: in JSON, and for a result that passes and one that fails.
constexpr std::array<std::array<const char*, 3>, 3> checking_words{
    {{"reference", "checked", "WRONG"},
     {"other-modes", "compared", "DIFFERS"},
     {"nothing", "unchecked", ""}}};

Json json_of(const ModeSetting& setting) {
  return {{"mode", setting.mode},
          {"workers_per_sm", setting.workers_per_sm},
          {"seconds", setting.seconds}};
}

Json json_of(const Advice& advice) {
  Json object = json_of(advice.best);
  object.update({{"speedup", advice.speedup}, {"options", advice.options}, {"text", advice.text}});
  for (const auto& [setting, problem] : advice.tried) {
    object["tried"].push_back(json_of(setting));
    if (!problem.empty()) {
      object["tried"].back()["problem"] = problem;
    }
  }
  return object;
}

void print_comparison(const RunConfig& config, const trace::Comparison& comparison,
                      const Verdict& verdict) {
  const Ranks ranks = Ranks::world();
  fmt::print("{} on {} ({}){}\n\n", comparison.experiment, comparison.device, config.device.name(),
             ranks.alone() ? "" : fmt::format(", the first of {} ranks", ranks.size()));
  Rows rows{{"mode", "median", "spread", "tasks", "per task", "result"}};
  for (const auto& mode : comparison.modes) {
    if (!mode.unavailable.empty()) {
      rows.push_back({mode.mode, "unavailable: " + mode.unavailable});
      continue;
    }
    std::string result =
        checking_words.at(static_cast<std::size_t>(verdict.checking))[mode.verified ? 1 : 2];
    if (mode.predicted_seconds > 0) {
      result += "; the model predicts " + units::duration(mode.predicted_seconds);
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
  if (verdict.advice) {
    print_table({{verdict.advice->text}});
  }
  if (!config.experiment->spans_modes) {
    print_metrics(comparison);
  }
}

}  // namespace

void print_run(const RunConfig& config, const trace::Comparison& comparison, const Verdict& verdict,
               const std::vector<trace::Plot>& sweeps, const TerminalSink& sink) {
  print_comparison(config, comparison, verdict);
  std::ranges::for_each(sweeps, print_plot);
  std::ranges::for_each(sink.tables(), print_table_result);
  std::ranges::for_each(sink.heat_maps(), print_heat_map);
}

void print_run_json(const RunConfig& config, const trace::Comparison& comparison,
                    const Verdict& verdict, const std::vector<trace::Plot>& sweeps,
                    const TerminalSink& sink) {
  Json object = json_of(config, comparison, sweeps);
  object["checked_against"] = checking_words.at(static_cast<std::size_t>(verdict.checking))[0];
  if (verdict.advice) {
    object["advice"] = json_of(*verdict.advice);
  }
  add_results(object, sink);
  print_json(object);
}

}  // namespace cagtp::service
