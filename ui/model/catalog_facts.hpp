#pragma once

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

/// False if there is no experiment.
bool takes(const trace::ExperimentInfo* experiment, trace::DatasetKind kind);

/// The featured one among those that take that kind, or else the first. Empty if none does.
std::string readerAmong(const trace::Catalog& catalog, trace::DatasetKind kind);

/// Whether it makes a model. False if there is no experiment.
bool learns(const trace::ExperimentInfo* experiment);

/// Of those that make a model of that kind, one that takes no other if there is any. Empty if none.
std::string learnerAmong(const trace::Catalog& catalog, trace::DatasetKind kind);

/// Whether a parameter of the experiment has an effect under these settings, in either of their
/// modes.
bool applies(const trace::ParameterInfo& info, const trace::ExperimentInfo* experiment,
             const trace::Settings& settings, trace::DatasetKind dataset);

/// Null if there is no experiment, or it has no such parameter.
const trace::ParameterInfo* parameterOf(const trace::ExperimentInfo* experiment,
                                        const std::string& name);

}  // namespace cagtp::ui
