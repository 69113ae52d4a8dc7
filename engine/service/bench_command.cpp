#include <algorithm>

#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include "engine/base/units.hpp"
#include "engine/harness/modes.hpp"
#include "engine/service/bench.hpp"
#include "engine/service/commands.hpp"
#include "engine/service/terminal.hpp"

namespace cagtp::service {

/// That this was built from. The build generates it.
const char* commit();

namespace {

/// In the list's order, in which cases that share their runs are neighbours.
std::vector<BenchCase> chosen_cases(std::vector<BenchCase> cases,
                                    const std::vector<std::string>& names) {
  std::vector<std::string> known;
  std::ranges::transform(cases, std::back_inserter(known), &BenchCase::name);
  for (const auto& name : names) {
    if (std::ranges::count(known, plain_name(name)) == 0) {
      throw InputError{
          fmt::format("There is no case '{}'. Choose among: {}.", name, fmt::join(known, ", "))};
    }
  }
  std::erase_if(cases, [&](const BenchCase& each) {
    return !names.empty() && std::ranges::count(names, each.name, plain_name) == 0;
  });
  return cases;
}

void print_result(const BenchCase& bench_case, const BenchResult& result) {
  fmt::print("\n{}: {}\n", bench_case.name, bench_case.work);
  std::vector<std::vector<std::string>> rows;
  for (const auto& [mode, seconds] : result.seconds) {
    auto& row = rows.emplace_back(std::vector{mode, units::duration(seconds)});
    if (const auto predicted = result.predicted.find(mode); predicted != result.predicted.end()) {
      row.push_back(fmt::format("predicted {} ({:+.0f}%)", units::duration(predicted->second),
                                100 * (predicted->second / seconds - 1)));
    }
    if (const auto tuned = result.tuned.find(mode); tuned != result.tuned.end()) {
      const auto& [tuning, ratio] = tuned->second;
      row.push_back(ratio == 1 ? tuning
                               : fmt::format("{}: {:.2f} of the plain time", tuning, ratio));
    }
  }
  print_table(rows, "  ");
  for (const BenchResult::Ratio& ratio : result.ratios) {
    fmt::print("  {} over {}: {:.4g} (the target on an H100 is {})\n", ratio.mode, result.pool,
               ratio.value, ratio.peer.target);
  }
  std::fflush(stdout);
}

}  // namespace

int bench_command(const Registry& registry, const std::vector<std::string>& cases,
                  const Selection& selection) {
  const auto chosen = chosen_cases(registry.cases(), cases);
  const Device device = chosen_device(registry, selection.device);
  std::vector<std::string> modes;
  if (std::ranges::count(selection.modes, "all", plain_name) == 0) {
    for (const auto& name : selection.modes) {
      modes.push_back(find_mode(device, name).name);
    }
  }
  TerminalSink sink;
  Bench bench{registry, device.id(), modes, selection.parameters, sink};
  Json object{{"device", device.id()},   {"device_name", device.name()},
              {"commit", commit()},      {"parameters", selection.parameters},
              {"cases", Json::object()}, {"ratios", Json::object()}};
  if (!selection.json) {
    fmt::print("{} ({}), commit {}\n", device.id(), device.name(), commit());
  }
  for (const BenchCase& bench_case : chosen) {
    const auto result = bench.run(bench_case);
    sink.clear_progress();
    object["cases"][bench_case.name] = result.seconds;
    for (const auto& [peer, mode, ratio] : result.ratios) {
      const bool first = peer.name == bench_case.peers.front().name;
      object["ratios"][bench_case.name + (first ? "" : '-' + peer.name)] = {
          {"pool", result.pool}, {"peer", mode}, {"ratio", ratio}, {"target", peer.target}};
    }
    for (const auto& [mode, tuned] : result.tuned) {
      object["tuned"][bench_case.name][mode] = {{"tuning", tuned.first}, {"ratio", tuned.second}};
    }
    if (!result.predicted.empty()) {
      object["predicted"][bench_case.name] = result.predicted;
    }
    if (!selection.json) {
      print_result(bench_case, result);
    }
  }
  if (selection.json) {
    print_json(object);
  }
  return 0;
}

}  // namespace cagtp::service
