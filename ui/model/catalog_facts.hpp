#pragma once

#include <QString>
#include <string>
#include <vector>

#include "engine/trace/events.hpp"

/// Questions that a catalog answers.
namespace cagtp::ui {

/// Null if there is none of that name.
const trace::ExperimentInfo* experimentOf(const trace::Catalog& catalog, const std::string& name);

/// The entry of a device, or of each member of a group.
std::vector<const trace::DeviceInfo*> devicesOf(const trace::Catalog& catalog,
                                                const std::string& device);

/// Those of the settings' device, less what their experiment lacks.
std::vector<trace::ModeInfo> modesOf(const trace::Catalog& catalog,
                                     const trace::Settings& settings);

/// `kind` is "scene", "table" or "matrix". False if there is no experiment.
bool takes(const trace::ExperimentInfo* experiment, const std::string& kind);

/// Null if there is no experiment, or it has no such parameter.
const trace::ParameterInfo* parameterOf(const trace::ExperimentInfo* experiment,
                                        const std::string& name);

/// The parameter that names a saved model to apply; empty if there is none.
std::string modelParameter(const trace::ExperimentInfo& experiment);

/// The ending of the models that the experiment saves; empty if it saves none.
QString modelEnding(const trace::ExperimentInfo& experiment);

}  // namespace cagtp::ui
