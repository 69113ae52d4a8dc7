#include "ui/model/catalog_facts.hpp"

#include <QStringList>
#include <algorithm>

#include "ui/common/text.hpp"

namespace cagtp::ui {

const trace::ExperimentInfo* experimentOf(const trace::Catalog& catalog, const std::string& name) {
  const auto found = std::ranges::find(catalog.experiments, name, &trace::ExperimentInfo::name);
  return found == catalog.experiments.end() ? nullptr : &*found;
}

std::vector<const trace::DeviceInfo*> devicesOf(const trace::Catalog& catalog,
                                                const std::string& device) {
  std::vector<const trace::DeviceInfo*> members;
  for (const QString& part : text(device).split(',')) {
    const std::string id = part.startsWith("cpu:") ? "cpu" : part.toStdString();
    const auto found = std::ranges::find(catalog.devices, id, &trace::DeviceInfo::id);
    if (found != catalog.devices.end()) {
      members.push_back(&*found);
    }
  }
  return members;
}

std::vector<trace::ModeInfo> modesOf(const trace::Catalog& catalog,
                                     const trace::Settings& settings) {
  if (catalog.devices.empty()) {
    return {};
  }
  const auto members = devicesOf(catalog, settings.device);
  const trace::DeviceInfo& device = members.empty() ? catalog.devices.front() : *members.front();
  std::vector<trace::ModeInfo> all = device.modes;
  const auto library = std::ranges::find(all, libraryMode, &trace::ModeInfo::name);
  const trace::ExperimentInfo* chosen = experimentOf(catalog, settings.experiment);
  if (library != all.end() && chosen != nullptr) {
    if (chosen->library.empty()) {
      library->unavailable = "No library does this experiment's work.";
    } else if (device.gpu) {
      library->summary = chosen->library;
    }
  }
  return all;
}

bool takes(const trace::ExperimentInfo* experiment, trace::DatasetKind kind) {
  return experiment != nullptr && experiment->takes(kind);
}

std::string readerAmong(const trace::Catalog& catalog, trace::DatasetKind kind) {
  std::string name;
  for (const trace::ExperimentInfo& experiment : catalog.experiments) {
    if (experiment.takes(kind) && (experiment.featured || name.empty())) {
      name = experiment.name;
    }
  }
  return name;
}

bool learns(const trace::ExperimentInfo* experiment) {
  return experiment != nullptr &&
         std::ranges::count(experiment->outputs, trace::FileInfo::Role::model,
                            &trace::FileInfo::role) > 0;
}

std::string learnerAmong(const trace::Catalog& catalog, trace::DatasetKind kind) {
  std::string name;
  for (const trace::ExperimentInfo& experiment : catalog.experiments) {
    if (experiment.takes(kind) && learns(&experiment) &&
        (!experiment.takes_table || name.empty())) {
      name = experiment.name;
    }
  }
  return name;
}

bool applies(const trace::ParameterInfo& info, const trace::ExperimentInfo* experiment,
             const trace::Settings& settings, trace::DatasetKind dataset) {
  using Subject = trace::Condition::Subject;
  return std::ranges::all_of(info.applies, [&](const trace::Condition& condition) {
    const auto is = [&](std::string_view value) {
      return std::ranges::count(condition.values, value) > 0;
    };
    switch (condition.subject) {
      case Subject::dataset:
        return is(name_of(dataset));
      case Subject::device:
        return is(settings.device);
      case Subject::mode:
        return is(settings.mode) || is(settings.against);
      case Subject::parameter:
        break;
    }
    const auto given = settings.parameters.find(condition.name);
    const trace::ParameterInfo* declared = parameterOf(experiment, condition.name);
    return given != settings.parameters.end() ? is(given->second)
                                              : declared != nullptr && is(declared->default_value);
  });
}

const trace::ParameterInfo* parameterOf(const trace::ExperimentInfo* experiment,
                                        const std::string& name) {
  if (experiment == nullptr) {
    return nullptr;
  }
  const auto found = std::ranges::find(experiment->parameters, name, &trace::ParameterInfo::name);
  return found == experiment->parameters.end() ? nullptr : &*found;
}

}  // namespace cagtp::ui
