#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include "engine/harness/modes.hpp"
#include "engine/service/commands.hpp"
#include "engine/service/devices.hpp"
#include "engine/service/terminal.hpp"

namespace cagtp::service {
namespace {

using Type = trace::ParameterInfo::Type;

bool is_number(const ParameterInfo& info) {
  return info.type == Type::integer || info.type == Type::real;
}

std::string values_of(const trace::ParameterInfo& info) {
  if (info.type == Type::choice) {
    return fmt::format("{}", fmt::join(info.choices, "|"));
  }
  return is_number(info) ? fmt::format("{} to {}", info.minimum, info.maximum) : "text";
}

/// The options of `run` that name files to read.
Rows inputs_of(const trace::ExperimentInfo& info) {
  Rows rows;
  if (info.takes_dataset()) {
    rows.push_back({"--input", fmt::format("A {}{} (default: {})", name_of(info.input_kind),
                                           info.takes_table ? " or a table" : "", info.input)});
  }
  if (const auto input = std::ranges::find(info.parameters, "input", &ParameterInfo::name);
      input != info.parameters.end()) {
    rows.push_back({"--input", "The same as --set input=FILE"});
  }
  if (info.input_kind == DatasetKind::scene) {
    rows.push_back({"--labels", "Its ground truth"});
  }
  if (info.takes_test) {
    rows.push_back({"--test", info.takes_table
                                  ? "A second table or a map of test pixels, to score on"
                                  : "A map of test pixels, to score on"});
  }
  if (info.takes_split) {
    rows.push_back({"--split", "A scene's mask: 0 unused, 1 train, 2 test"});
  }
  return rows;
}

Json json_of(const Experiment& experiment) {
  const trace::ExperimentInfo info = experiment.info_here();
  Json outputs = Json::object();
  for (const FileInfo& output : info.outputs) {
    outputs[output.ending] = output.label;
  }
  Json parameters = Json::array();
  for (const auto& parameter : info.parameters) {
    parameters.push_back({{"name", parameter.name},
                          {"default", parameter.default_value},
                          {"values", values_of(parameter)},
                          {"unit", parameter.unit},
                          {"help", parameter.help},
                          {"label", parameter.label},
                          {"group", parameter.group}});
  }
  Json metrics = Json::object();
  for (const MetricInfo& metric : info.metrics) {
    metrics[metric.name] = {{"label", metric.label}, {"unit", metric.unit}};
  }
  return {{"name", info.name},
          {"title", info.title},
          {"summary", info.summary},
          {"input", info.input},
          {"input_kind", name_of(info.input_kind)},
          {"takes_table", info.takes_table},
          {"takes_test", info.takes_test},
          {"takes_split", info.takes_split},
          {"long_runs", info.long_runs},
          {"outputs", outputs},
          {"metrics", metrics},
          {"parameters", parameters}};
}

/// The help, and then what the parameter may be.
std::string meaning_of(const trace::ParameterInfo& info) {
  constexpr double no_limit = 2e9;
  if (is_number(info) ? info.minimum < -no_limit && info.maximum > no_limit
                      : info.type != Type::choice) {
    return info.help;
  }
  return fmt::format("{} [{}{}{}]", info.help, values_of(info), info.unit.empty() ? "" : " ",
                     info.unit);
}

void print_experiment(const trace::ExperimentInfo& info) {
  Rows rows{{fmt::format("{}: {}", info.name, info.title)}, {info.summary}};
  for (const bool pool : {false, true}) {
    rows.push_back({""});
    rows.push_back(
        {pool ? "The pool's parameters:" : "Parameters for --set, with their defaults:"});
    for (const auto& parameter : info.parameters) {
      if (parameter.pool == pool) {
        rows.push_back({fmt::format("  {}={}", parameter.name, parameter.default_value),
                        meaning_of(parameter)});
      }
    }
  }
  print_table(rows);
  Rows files = inputs_of(info);
  for (const FileInfo& output : info.outputs) {
    files.push_back({"--output F" + output.ending, output.label});
  }
  if (!files.empty()) {
    fmt::print("\nFiles:\n");
    print_table(files, "  ");
  }
}

}  // namespace

int devices_command(const Registry& registry, bool json) {
  const trace::Catalog machine = catalog(registry);
  std::vector<const Experiment*> all;
  for (const auto& experiment : registry.experiments()) {
    all.push_back(&experiment);
  }
  Json devices = Json::array();
  for (const auto& info : machine.devices) {
    std::vector<trace::Fact> facts = info.facts;
    std::ranges::copy(measure_device(registry.device(info.id), all).facts,
                      std::back_inserter(facts));
    Json object{{"id", info.id}, {"name", info.name}, {"gpu", info.gpu}, {"sms", info.sms}};
    Rows rows;
    for (const auto& [name, value] : facts) {
      object["facts"][name] = value;
      rows.push_back({name, value});
    }
    for (const auto& mode : info.modes) {
      if (mode.unavailable.empty()) {
        object["modes"].push_back(mode.name);
      }
    }
    devices.push_back(object);
    if (!json) {
      fmt::print("{}: {}\n", info.id, info.name);
      print_table(rows, "  ");
    }
  }
  if (json) {
    print_json({{"devices", devices}, {"no_gpu", machine.no_gpu}});
  } else if (!machine.no_gpu.empty()) {
    fmt::print("No GPU. {}\n", machine.no_gpu);
  }
  return 0;
}

int list_command(const Registry& registry, const std::string& experiment, bool json) {
  if (!experiment.empty()) {
    const auto& found = registry.find(experiment);
    json ? print_json(json_of(found)) : print_experiment(found.info_here());
    return 0;
  }
  Json object;
  Rows rows{{"Experiments (`cagtp list NAME` gives the parameters):"}};
  for (const auto& each : registry.experiments()) {
    object["experiments"].push_back(json_of(each));
    const std::string& summary = each.info.summary;
    rows.push_back({"  " + each.info.name, summary.substr(0, (summary + ' ').find(". ") + 1)});
  }
  rows.insert(rows.end(), {{""}, {"Modes:"}});
  for (const auto& mode : modes_of(best_device())) {
    object["modes"].push_back({{"name", mode.name},
                               {"pool", mode.pool},
                               {"summary", mode.summary},
                               {"unavailable", mode.unavailable}});
    rows.push_back({"  " + mode.name,
                    mode.unavailable.empty() ? mode.summary : "Unavailable. " + mode.unavailable});
  }
  rows.insert(rows.end(), {{""}, {"Benchmark cases:"}});
  for (const auto& each : registry.cases()) {
    object["cases"].push_back(
        {{"name", each.name}, {"work", each.work}, {"peer", each.peers.front().name}});
    rows.push_back({"  " + each.name, each.work});
  }
  json ? print_json(object) : print_table(rows);
  return 0;
}

}  // namespace cagtp::service
