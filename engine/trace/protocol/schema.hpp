#pragma once

#include <array>

#include "engine/trace/detail/fields.hpp"
#include "engine/trace/protocol/requests.hpp"

/// The names under which requests and the catalog's parts are sent.
namespace cagtp::trace::detail {

CAGTP_FIELDS(Fact, name, value)
CAGTP_FIELDS(ModeInfo, name, pool, summary, unavailable)
CAGTP_FIELDS(DeviceInfo, id, name, gpu, sms, facts, modes, defaults, simulates)
CAGTP_FIELDS(FileInfo, ending, label, role, companions, other_endings)
CAGTP_FIELDS(Condition, subject, name, values)
CAGTP_FIELDS(ParameterInfo, name, label, help, type, default_value, unit, minimum, maximum, choices,
             pool, file, zero_is_automatic, affects_reading, group, applies)
CAGTP_FIELDS(ExperimentInfo, name, title, group, summary, look_for, input, parameters, input_kind,
             library, takes_table, takes_test, takes_split, outputs, metrics, long_runs, featured)
CAGTP_FIELDS(Settings, experiment, device, mode, against, input, labels, parameters, test, split)
CAGTP_FIELDS(Region, row, column, rows, columns)
CAGTP_FIELDS(Composite, red, green, blue, clip)
CAGTP_FIELDS(Request, id, verb, settings, region, composite, path, counters)
CAGTP_FIELDS(MetricInfo, name, label, unit)

// The names of an enumeration's values, in the order of their declaration.
constexpr auto names_of(DatasetKind /*any*/) { return dataset_kind_names; }
constexpr auto names_of(ParameterInfo::Type /*any*/) {
  return std::array{"integer", "real", "choice", "text", "file", "region"};
}
constexpr auto names_of(FileInfo::Role /*any*/) {
  return std::array{"other", "map", "labels", "scores", "model"};
}
constexpr auto names_of(Condition::Subject /*any*/) {
  return std::array{"parameter", "dataset", "device", "mode"};
}
constexpr auto names_of(Request::Verb /*any*/) {
  return std::array{"describe", "measure", "preview", "region", "run",        "loop",  "step",
                    "set",      "stop",    "picture", "save",   "synthesize", "draft", "refine"};
}

}  // namespace cagtp::trace::detail
