#include "engine/harness/registry.hpp"

#include <algorithm>
#include <utility>

#include <fmt/format.h>

#include "engine/harness/modes.hpp"

namespace cagtp {

Device Simulator::device() const {
  if (!unavailable.empty()) {
    throw InputError{unavailable};
  }
  Processor host = cpu().processors().front();
  host.id = id;
  host.name = name;
  host.simulated = true;
  return Device{{host}};
}

trace::ExperimentInfo Experiment::info_here() const {
  trace::ExperimentInfo here = info;
  if (!defaults_without_gpu.empty() && gpus().empty()) {
    const Parameters values{info.parameters, defaults_without_gpu};
    for (ParameterInfo& parameter : here.parameters) {
      parameter.default_value = values.text(parameter.name);
    }
  }
  return here;
}

Registry::Registry(std::vector<Experiment> experiments, std::vector<BenchCase> cases)
    : experiments_{std::move(experiments)}, cases_{std::move(cases)} {
  for (auto& experiment : experiments_) {
    std::ranges::copy(pool_parameters(), std::back_inserter(experiment.info.parameters));
  }
}

const Experiment& Registry::find(const std::string& name) const {
  std::vector<std::string> names;
  for (const auto& experiment : experiments_) {
    if (experiment.info.name == plain_name(name)) {
      return experiment;
    }
    names.push_back(experiment.info.name);
  }
  throw InputError{
      fmt::format("There is no experiment '{}'. Choose one of: {}.", name, fmt::join(names, ", "))};
}

Device Registry::device(const std::string& id) const {
  if (const Experiment* owner = simulating(id); owner != nullptr && owner->simulator) {
    return owner->simulator->device();
  }
  return id.empty() ? best_device() : cagtp::device(id);
}

const Experiment* Registry::simulating(const std::string& id) const {
  const auto found = std::ranges::find_if(experiments_, [&](const Experiment& each) {
    return each.simulator && each.simulator->id == plain_name(id);
  });
  return found != experiments_.end() ? &*found : nullptr;
}

}  // namespace cagtp
