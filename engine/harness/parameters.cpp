#include "engine/harness/parameters.hpp"

#include <algorithm>
#include <cctype>
#include <charconv>
#include <cmath>
#include <optional>
#include <utility>

#include <fmt/format.h>

#include "engine/base/errors.hpp"

namespace cagtp {
namespace {

using Type = ParameterInfo::Type;

std::optional<double> number_in(const std::string& text) {
  double value = 0;
  const char* end = text.data() + text.size();
  const auto parsed = std::from_chars(text.data() + (text.starts_with('+') ? 1 : 0), end, value);
  if (parsed.ec != std::errc{} || parsed.ptr != end || !std::isfinite(value)) {
    return std::nullopt;
  }
  return value;
}

std::string checked(const ParameterInfo& info, const std::string& given) {
  if (info.type == Type::text || info.type == Type::file || info.type == Type::region) {
    return given;
  }
  std::string text = plain_name(given);
  if (info.type == Type::choice) {
    if (std::ranges::find(info.choices, text) == info.choices.end()) {
      throw InputError{fmt::format("{} cannot be '{}'. Choose one of: {}.", info.name, given,
                                   fmt::join(info.choices, ", "))};
    }
    return text;
  }
  const bool whole = info.type == Type::integer;
  const auto value = given.find('_') == std::string::npos ? number_in(text) : std::nullopt;
  if (!value || (whole && *value != std::floor(*value))) {
    throw InputError{fmt::format("{} must be a {}, not '{}'. Write it like {}, without separators.",
                                 info.name, whole ? "whole number" : "number", given,
                                 whole ? "20000 or 2e4" : "2.5")};
  }
  if (*value < info.minimum || *value > info.maximum) {
    throw InputError{fmt::format("{} must be from {} to {}, not {}.", info.name, info.minimum,
                                 info.maximum, given)};
  }
  return fmt::format("{}", *value + 0.0);
}

}  // namespace

ParameterInfo integer_parameter(std::string name, std::string label, std::int64_t default_value,
                                Range range, std::string help) {
  auto info = real_parameter(std::move(name), std::move(label), static_cast<double>(default_value),
                             range, "", std::move(help));
  info.type = Type::integer;
  return info;
}

ParameterInfo real_parameter(std::string name, std::string label, double default_value, Range range,
                             std::string unit, std::string help) {
  return {.name = std::move(name),
          .label = std::move(label),
          .help = std::move(help),
          .type = Type::real,
          .default_value = fmt::format("{}", default_value),
          .unit = std::move(unit),
          .minimum = range.minimum,
          .maximum = range.maximum};
}

ParameterInfo choice_parameter(std::string name, std::string label,
                               std::vector<std::string> choices, std::string help) {
  auto info = text_parameter(std::move(name), std::move(label), std::move(help));
  info.type = Type::choice;
  info.default_value = choices.front();
  info.choices = std::move(choices);
  return info;
}

ParameterInfo text_parameter(std::string name, std::string label, std::string help) {
  return {.name = std::move(name),
          .label = std::move(label),
          .help = std::move(help),
          .type = Type::text};
}

ParameterInfo file_parameter(std::string name, std::string label, FileInfo file, std::string help) {
  auto info = text_parameter(std::move(name), std::move(label), std::move(help));
  info.type = Type::file;
  info.file = std::move(file);
  return info;
}

ParameterInfo automatic(ParameterInfo info) {
  info.zero_is_automatic = true;
  return info;
}

ParameterInfo only(trace::Condition condition, ParameterInfo info) {
  info.applies.push_back(std::move(condition));
  return info;
}

trace::Condition with_parameter(std::string name, std::vector<std::string> values) {
  return {trace::Condition::Subject::parameter, std::move(name), std::move(values)};
}

trace::Condition with_dataset(trace::DatasetKind kind) {
  return {.subject = trace::Condition::Subject::dataset, .values = {name_of(kind)}};
}

void add_group(std::vector<ParameterInfo>& all, const std::string& group,
               std::vector<ParameterInfo> more) {
  for (ParameterInfo& info : more) {
    info.group = group;
    all.push_back(std::move(info));
  }
}

std::string plain_name(std::string text) {
  text.erase(0, text.find_first_not_of(" \t"));
  text.erase(text.find_last_not_of(" \t") + 1);
  std::ranges::transform(text, text.begin(),
                         [](unsigned char c) { return c == '_' ? '-' : std::tolower(c); });
  return text;
}

Parameters::Parameters(std::vector<ParameterInfo> declared,
                       const std::map<std::string, std::string>& given)
    : declared_{std::move(declared)} {
  for (const auto& info : declared_) {
    values_[info.name] = info.default_value;
  }
  set(given);
}

Parameters Parameters::with(const std::map<std::string, std::string>& changes) const {
  Parameters changed = *this;
  changed.set(changes);
  return changed;
}

void Parameters::set(const std::map<std::string, std::string>& given) {
  for (const auto& [name, value] : given) {
    const auto info = std::ranges::find(declared_, plain_name(name), &ParameterInfo::name);
    if (info == declared_.end()) {
      std::vector<std::string> names;
      std::ranges::transform(declared_, std::back_inserter(names), &ParameterInfo::name);
      throw InputError{fmt::format("There is no parameter '{}'. This experiment has: {}.", name,
                                   fmt::join(names, ", "))};
    }
    values_[info->name] = checked(*info, value);
  }
}

double Parameters::real(const std::string& name) const { return number_in(text(name)).value_or(0); }

std::int64_t Parameters::integer(const std::string& name) const {
  return static_cast<std::int64_t>(real(name));
}

}  // namespace cagtp
