#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <vector>

#include "engine/trace/protocol/catalog.hpp"

namespace cagtp {

using trace::FileInfo;
using trace::MetricInfo;
using trace::ParameterInfo;

struct Range {
  double minimum;
  double maximum;
};

ParameterInfo integer_parameter(std::string name, std::string label, std::int64_t default_value,
                                Range range, std::string help);
ParameterInfo real_parameter(std::string name, std::string label, double default_value, Range range,
                             std::string unit, std::string help);
/// The first choice is the default.
ParameterInfo choice_parameter(std::string name, std::string label,
                               std::vector<std::string> choices, std::string help);
ParameterInfo text_parameter(std::string name, std::string label, std::string help);
/// The path of a file that the run reads.
ParameterInfo file_parameter(std::string name, std::string label, FileInfo file, std::string help);

/// Declares that 0 leaves the value to the experiment.
ParameterInfo automatic(ParameterInfo info);
/// Declares that it has an effect only while `condition` holds.
ParameterInfo only(trace::Condition condition, ParameterInfo info);
trace::Condition with_parameter(std::string name, std::vector<std::string> values);
trace::Condition with_dataset(trace::DatasetKind kind);
/// Appends `more` under one heading.
void add_group(std::vector<ParameterInfo>& all, const std::string& group,
               std::vector<ParameterInfo> more);

/// Lower case, without surrounding spaces, and with - for _: how names and choices are compared.
std::string plain_name(std::string text);

/// A value for each declared parameter, checked against its declaration.
class Parameters {
 public:
  /// Throws InputError for a name that is not declared or a value that its declaration refuses.
  Parameters(std::vector<ParameterInfo> declared, const std::map<std::string, std::string>& given);

  /// A copy with other values for some. Throws as the constructor does.
  [[nodiscard]] Parameters with(const std::map<std::string, std::string>& changes) const;

  [[nodiscard]] std::int64_t integer(const std::string& name) const;
  [[nodiscard]] double real(const std::string& name) const;
  [[nodiscard]] const std::string& text(const std::string& name) const { return values_.at(name); }

  [[nodiscard]] const std::vector<ParameterInfo>& declared() const { return declared_; }

  /// Numbers are in their shortest form, so equal values have equal text.
  [[nodiscard]] const std::map<std::string, std::string>& all() const { return values_; }

 private:
  void set(const std::map<std::string, std::string>& given);

  std::vector<ParameterInfo> declared_;
  std::map<std::string, std::string> values_;
};

}  // namespace cagtp
