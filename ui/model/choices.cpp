#include "ui/model/choices.hpp"

#include <algorithm>
#include <utility>

#include "ui/model/catalog_facts.hpp"

namespace cagtp::ui {
namespace {

constexpr const char* defaultOpponent = "fastest";

void defaultTo(std::string& field, const std::string& value) {
  if (field.empty()) {
    field = value;
  }
}

/// Whether a comparison, which repeats the run, would take too long to be the default.
bool runsLong(const trace::Catalog& catalog, const std::string& name) {
  const trace::ExperimentInfo* experiment = experimentOf(catalog, name);
  return experiment != nullptr && experiment->long_runs;
}

}  // namespace

void Choices::beginWith(const trace::Settings& wanted) {
  settings = wanted;
  chosen = !wanted.experiment.empty() || !wanted.parameters.empty();
  defaultTo(settings.mode, trace::default_mode);
  otherAgainst = wanted.against.empty() ? "none" : wanted.against;
  defaultTo(settings.against, defaultOpponent);
}

void Choices::resume(const trace::Catalog& catalog, const trace::Settings& kept) {
  settings = kept;
  otherAgainst = runsLong(catalog, kept.experiment) ? defaultOpponent : "none";
}

void Choices::suitCatalog(const trace::Catalog& catalog, bool first) {
  if (!catalog.devices.empty()) {
    defaultTo(settings.device, catalog.devices.front().id);
  }
  datasets.expect(settings.input);
  if (const std::string learner = learnerAmong(catalog, DatasetKind::scene);
      datasets.kind() == DatasetKind::scene && !settings.labels.empty() &&
      std::ranges::all_of(settings.parameters, [&](const auto& given) {
        return parameterOf(experimentOf(catalog, learner), given.first) != nullptr;
      })) {
    defaultTo(settings.experiment, learner);
  }
  defaultTo(settings.experiment, datasets.readerOf(catalog, datasets.kind()));
  if (!catalog.experiments.empty()) {
    defaultTo(settings.experiment, catalog.experiments.front().name);
  }
  if (first && runsLong(catalog, settings.experiment)) {
    std::swap(settings.against, otherAgainst);
  }
  datasets.turnTo(experimentOf(catalog, settings.experiment));
  if (!first) {
    suitDevice(catalog);
  }
}

void Choices::suitOwnExperiment(const trace::Catalog& catalog, bool first) {
  const trace::ExperimentInfo* own = &catalog.experiments.front();
  settings.experiment = own->name;
  // Before the first catalog, parameters come from the command line, where a wrong one is an error.
  if (!first) {
    std::erase_if(settings.parameters,
                  [own](const auto& given) { return parameterOf(own, given.first) == nullptr; });
    if (datasets.turnTo(own)) {
      restoreDataset();
    }
  }
  if (settings.device.starts_with("cuda") && devicesOf(catalog, settings.device).empty()) {
    settings.device.clear();
  }
}

void Choices::suitDevice(const trace::Catalog& catalog) {
  const trace::ExperimentInfo* experiment = experimentOf(catalog, settings.experiment);
  for (const trace::DeviceInfo* device : devicesOf(catalog, settings.device)) {
    for (const auto& [name, value] : device->defaults) {
      if (parameterOf(experiment, name) != nullptr) {
        settings.parameters.try_emplace(name, value);
      }
    }
  }
  for (const trace::ModeInfo& mode : modesOf(catalog, settings)) {
    if (!mode.unavailable.empty() && mode.name == settings.mode) {
      settings.mode = trace::default_mode;
    }
    if (!mode.unavailable.empty() && mode.name == settings.against) {
      settings.against = defaultOpponent;
    }
  }
}

void Choices::turnTo(const trace::Catalog& catalog, const std::string& experiment) {
  parameters[settings.experiment] = settings.parameters;
  if (runsLong(catalog, settings.experiment) != runsLong(catalog, experiment)) {
    std::swap(settings.against, otherAgainst);
  }
  settings.experiment = experiment;
  settings.parameters = parameters[experiment];
  suitDevice(catalog);
  if (datasets.turnTo(experimentOf(catalog, experiment))) {
    restoreDataset();
  }
}

void Choices::giveUsualOpponent(const trace::Catalog& catalog, trace::Settings& work) const {
  if (runsLong(catalog, settings.experiment) != runsLong(catalog, work.experiment)) {
    work.against = otherAgainst;
  }
}

void Choices::setMode(const std::string& mode) {
  if (mode == settings.against) {
    settings.against = settings.mode;
  }
  settings.mode = mode;
}

void Choices::setAgainst(const std::string& mode) {
  if (mode != settings.mode) {
    settings.against = mode;
  }
}

}  // namespace cagtp::ui
